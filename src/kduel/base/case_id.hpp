// What makes a case the same case, in a sweep, a journal or a stored file.
#pragma once

#include <kduel/base/names.hpp>
#include <kduel/base/timing_mode.hpp>
#include <kduel/base/value.hpp>

namespace kduel {

struct case_id {
  std::string workload;
  named_values axes;
  timing_mode timing;

  /// The axes, followed by `cache` where it is warm, and `timer` where the sweep names it.
  [[nodiscard]] named_values coordinates() const {
    named_values all = axes;
    if (timing.cache != cache_mode::cold) { all.emplace_back("cache", std::string(name_of(timing.cache))); }
    if (timing.timer_is_named) { all.emplace_back("timer", std::string(name_of(timing.timer))); }
    return all;
  }

  [[nodiscard]] std::string key() const {
    return fmt::format("{}:{}{}{}{}", workload.size(), workload, name_of(timing.cache), name_of(timing.timer),
                       identity_of(axes));
  }

  /// "groupby rows=1000 cardinality=4"
  [[nodiscard]] std::string title() const {
    const std::string where = to_string(coordinates());
    return where.empty() ? workload : workload + " " + where;
  }
};

}  // namespace kduel
