// Decides who meets whom: from a sweep's "old" and "new" and the revisions asked for, to the labelled sides of a case.
#pragma once

#include <kduel/plan/plan.hpp>

#include <functional>

namespace kduel {

/// From --old and --new. Empty leaves the sweep's own choice.
struct revisions {
  std::string old_revision;
  std::string new_revision;
  bool against_themselves = false;  // each new side meets its own former self, whatever "old" names
};

struct matchup {
  std::optional<side_spec> old_side;
  side_spec new_side;
};

struct matched_sweep {
  fs::path path;
  sweep swept;
  std::vector<matchup> matchups;
  std::vector<named_values> macro_settings;
  std::optional<sweep> former;  // the same file, as the old revision has it
  std::string former_fault;     // why it could not be read there

  /// Old before new, in the order of the file.
  [[nodiscard]] std::vector<const side_spec*> sides() const;
};

std::vector<matchup> matchups_of(const sweep& swept, const revisions& asked);

/// Whether the side is a bundled workload as it was built with kduel.
bool is_bundled(const build_spec& spec);

/// A side's own value for a macro holds even where that macro is an axis.
build_spec with_macros(build_spec spec, const named_values& axes, const strings& macro_axes);

/// `variants_of` says which variants a side's build declares: none, for an old build that skips the case.
/// An old side comes before those that meet it. One that the sweep names, but its build lacks, is skipped.
std::vector<planned_side> line_up(const std::vector<matchup>& matchups,
                                  const std::map<std::string, std::string>& renamed,
                                  const std::function<strings(const side_spec&)>& variants_of);

/// What a variant of that name now was called in a build that declares `declared`.
std::string name_then(const std::string& now, const std::map<std::string, std::string>& renamed,
                      const strings& declared);

}  // namespace kduel
