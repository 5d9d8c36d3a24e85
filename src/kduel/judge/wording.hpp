// How a case and a change of speed are put into words, in problems and in reports alike.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// From this factor on, "3.2 times" is easier to read than a percentage.
inline constexpr double least_factor_in_times = 1.5;

/// "3.0 times as fast" or "4% slower", from old time / new time.
std::string pace_text(double speedup);

/// "3.2 times as slow as `other`" or "4.3% slower than `other`"
std::string pace_against(double speedup, std::string_view other);

/// Names the cases of one result without the axes that are the same in all cases of their workload.
class case_titles {
 public:
  explicit case_titles(const result& whole);

  /// "groupby cardinality=4"
  [[nodiscard]] std::string of(const case_id& id) const;

  /// The same, but with the left-out axes that the sweep set to something other than their default, if those are few.
  [[nodiscard]] std::string heading(const case_id& id) const;

  /// What titles leave out, by workload. Where cases have only one or two axes, nothing is.
  [[nodiscard]] const std::map<std::string, named_values>& left_out() const { return left_out_; }

 private:
  std::map<std::string, named_values> left_out_;
  std::map<std::string, named_values> left_out_of_headings_;
};

}  // namespace kduel
