// Decides who meets whom: from a sweep's "old" and "new" and the revisions asked for, to the labelled sides of a case.
#pragma once

#include <kduel/result/result.hpp>
#include <kduel/sweep/sweep.hpp>

#include <functional>

namespace kduel {

/// From --old and --new. Empty leaves the sweep's own choice.
struct revisions {
  std::string old_revision;
  std::string new_revision;
};

struct matchup {
  std::optional<side_spec> old_side;
  side_spec new_side;
};

/// Bundled sources stand in where a side has build keys but no source of its own.
std::vector<matchup> matchups_of(const sweep& swept, const revisions& asked);

/// Whether the side is a bundled workload as it was built with kduel.
bool is_bundled(const build_spec& spec);

/// A side's own value for a macro holds even where that macro is an axis.
build_spec with_macros(build_spec spec, const named_values& axes, const strings& macro_axes);

struct lined_up_side {
  side_result blank;
  const side_spec* spec = nullptr;
  bool is_missing = false;  // named in the sweep, but not declared
};

/// `variants_of` says which variants a side's build declares: none, for an old build that skips the case.
/// An old side comes before those that meet it.
std::vector<lined_up_side> line_up(const std::vector<matchup>& matchups,
                                   const std::function<strings(const side_spec&)>& variants_of);

}  // namespace kduel
