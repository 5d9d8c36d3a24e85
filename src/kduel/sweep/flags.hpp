// Reads compiler flags as the options that they stand for, however they are spelt.
#pragma once

#include <kduel/base/text.hpp>

namespace kduel {

struct compiler_option {
  /// What it decides, such as "-O", "-arch" or "-DNAME": the same for all options that contradict each other.
  /// Empty for one that only adds to others, or that kduel does not know.
  std::string setting;
  std::string value;
  strings words;  // one flag, or a flag and its value
};

/// A list that nvcc hands on, such as -Xcompiler=-O2,-g, gives an option for each of its parts.
std::vector<compiler_option> options_in(const strings& flags);

/// `flags` less the options that decide any of `settings`.
strings without_settings(const strings& flags, const strings& settings);

/// The flags under which each of `own` prevails over those `inherited`.
strings overriding(const strings& inherited, const strings& own);

}  // namespace kduel
