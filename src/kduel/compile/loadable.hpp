// What a player needs in order to run a side's code.
#pragma once

#include <kduel/base/text.hpp>

#include <map>

namespace kduel {

struct loadable {
  std::string module;
  strings program;      // that runs its player, with arguments; empty for kduel itself
  strings libraries;    // the user's own, in the order in which a program that linked them would search them
  std::string folder;   // where it starts; empty for kduel's own working directory
  strings environment;  // "NAME=value", for variables that follow its revision

  /// Of the module and the libraries, so that a player which starts later is known to load the same code.
  std::map<std::string, std::string> stamps;

  bool operator==(const loadable&) const = default;
};

}  // namespace kduel
