// Holds each side of a result against its namesake in a stored one.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// Fails unless `baseline` is whole, holds times, and comes from the same kind of GPU as `now`.
void require_usable_baseline(const result& baseline, std::string_view name, const environment& now, bool any_gpu);

/// Gives each side its `stored` comparison, marks those that are new, and adds those that are gone as removed.
/// Where there is no reference, it also checks answers by their digests. Fails as bad input if the timers differ.
/// `of_other_shards` are cases that still exist, but were not this result's to measure.
void hold_against_baseline(result& current, const result& baseline, const std::vector<case_id>& of_other_shards);

/// The same between two files, where nothing that `current` concluded for itself counts.
result compare_results(const result& baseline, result current, std::optional<double> threshold);

}  // namespace kduel
