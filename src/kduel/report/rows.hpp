// A result flattened to one row a comparison, which is what every format lists.
#pragma once

#include <kduel/judge/judge.hpp>
#include <kduel/result/cliffs.hpp>

namespace kduel::report {

/// How a piece of a report reads at a glance.
enum class tone { normal, quiet, good, doubtful, bad };
constexpr auto names_of(tone /*tag*/) { return std::array{"normal", "quiet", "good", "doubtful", "bad"}; }

/// One comparison of a side, or a side that has none. It points into the result.
struct row {
  const result* whole = nullptr;
  const case_result* owner = nullptr;
  const side_result* side = nullptr;
  const comparison* compared = nullptr;
  bool implied = false;  // an old side, which the rows of those held against it already show

  [[nodiscard]] bool is_stored() const { return side->stored && compared == &*side->stored; }

  /// The old side's label, "baseline", or empty.
  [[nodiscard]] std::string_view against() const;

  /// "tuned vs fixed32", or the label alone.
  [[nodiscard]] std::string pairing() const;

  [[nodiscard]] std::optional<double> old_s() const;
  [[nodiscard]] std::optional<double> new_s() const;
  [[nodiscard]] std::optional<double> speedup() const;
  [[nodiscard]] std::optional<double> bytes_per_s() const;
  [[nodiscard]] std::optional<double> flops_per_s() const;

  /// The old side of a paired row, or null.
  [[nodiscard]] const side_result* old_side() const;

  /// "unchecked" for an `ok` side that is.
  [[nodiscard]] std::string_view status() const;

  /// Floor time / side time.
  [[nodiscard]] std::optional<double> share_of_floor() const;

  /// The verdict, or else what became of the side: "wrong", "added" and so on.
  [[nodiscard]] std::string_view state() const;
  [[nodiscard]] report::tone tone() const;

  /// Zero if there is nothing amiss, and greater the worse it is.
  [[nodiscard]] double badness() const;

  /// Orders rows as badness() does, and those with nothing amiss by how little they gained.
  [[nodiscard]] double concern() const;

  /// A wrong old side that a gate lets pass, since its new sides are right.
  [[nodiscard]] bool is_excused() const;
};

std::vector<row> rows_of(const result& whole, const case_result& owner);

/// "bins 256 to 257", for the side that is slower after each cliff.
std::map<const side_result*, std::string> cliffs_by_side(const std::vector<case_result>& cases);

/// "256 to 257"
std::string cliff_span(const std::vector<case_result>& cases, const cliff& found);

/// The side of the unit that `side` is held against, or null.
const side_build* opponent_of(const build_unit& unit, const side_build& side);

/// The most that any of the side's kernels has.
std::int64_t most_of(const side_build& side, std::int64_t kernel_facts::* fact);

/// Cases with the same axes, which can share a table or a chart.
struct group {
  std::string heading;  // the workload, and those of the other axes that are worth naming
  strings axes;         // those that vary, and first "workload" if that does

  struct member {
    std::size_t index = 0;        // in the result's cases
    std::vector<value> position;  // on each of `axes`
    std::vector<row> rows;
  };
  std::vector<member> members;
};

/// In the order of the cases.
std::vector<group> groups_of(const result& whole);

template <class Visitor>
void for_each_row(const std::vector<group>& groups, Visitor visit) {
  for (const auto& one : groups) {
    for (const auto& member : one.members) {
      for (const auto& listed : member.rows) { visit(listed); }
    }
  }
}

}  // namespace kduel::report
