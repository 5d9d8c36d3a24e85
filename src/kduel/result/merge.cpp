#include <kduel/result/merge.hpp>

#include <kduel/result/match.hpp>
#include <kduel/stats/order.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kduel {

namespace {
constexpr std::string_view gap_notice = "missing shards: ";

/// The shard numbers that its records lack. None means that it holds whole runs.
std::vector<int> gaps_in(const std::vector<run_record>& runs) {
  std::map<std::pair<std::string, int>, std::set<int>> present;
  for (const auto& run : runs) { present[{run.sweep, run.shards}].insert(run.shard); }
  std::vector<int> gaps;
  for (const auto& [of, shards] : present) {
    for (int shard = 1; shard <= of.second && gaps.size() < 100; ++shard) {
      if (!shards.contains(shard)) { gaps.push_back(shard); }
    }
  }
  return gaps;
}

void require_distinct(const std::vector<named_result>& inputs, bool any_build) {
  std::map<std::string, const std::string*> ids;
  std::map<int, const std::string*> shards;
  const run_record* first_piece = nullptr;
  for (const auto& [name, content] : inputs) {
    const bool is_piece = !gaps_in(content.runs).empty();
    for (const auto& run : content.runs) {
      if (is_piece) {
        first_piece = first_piece != nullptr ? first_piece : &run;
        if (run.sweep != first_piece->sweep || run.shards != first_piece->shards) {
          fail_input("{} is a shard of another sweep, revision or shard count than {}", name, *shards.begin()->second);
        }
        if (run.code != first_piece->code && !any_build) {
          fail_input(
              "{} was measured on other code or inputs than {}; give --any-build if they are only separate builds",
              name, *shards.begin()->second);
        }
        if (const auto [other, is_new] = shards.emplace(run.shard, &name); !is_new) {
          fail_input("shard {}/{} is given twice, in {} and {}; to join repeated runs, merge each run's shards first",
                     run.shard, run.shards, *other->second, name);
        }
      }
      if (const auto [other, is_new] = ids.emplace(run.id, &name); !is_new && !run.id.empty()) {
        fail_input("the same run is given twice, in {} and {}", *other->second, name);
      }
    }
  }
}

/// A finished shard is complete. So is a merge of such shards, but for its gaps.
bool is_finished(const result& input) {
  return input.complete ||
         std::ranges::any_of(input.notices, [](const auto& text) { return text.starts_with(gap_notice); });
}

void keep_worse(std::optional<comparison>& kept, const std::optional<comparison>& other) {
  const auto badness = [](const comparison& one) {
    return std::pair(one.verdict, one.admits_large_slowdown(one.threshold));
  };
  if (other && (!kept || badness(*other) > badness(*kept))) { kept = other; }
  if (kept) { kept->launches_per_block = 0; }  // the samples of several runs no longer form its blocks
}

void add_repeat(side_result& kept, side_result repeat) {
  if (repeat.status != side_status::ok || kept.status != side_status::ok) {
    if (repeat.status > kept.status) { kept = std::move(repeat); }
    return;
  }
  kept.run_medians_s = run_medians(kept);
  std::ranges::copy(run_medians(repeat), std::back_inserter(kept.run_medians_s));
  if (!kept.run_medians_s.empty()) { kept.median_s = median(kept.run_medians_s); }
  kept.samples_s.insert(kept.samples_s.end(), repeat.samples_s.begin(), repeat.samples_s.end());
  keep_worse(kept.paired, repeat.paired);
  keep_worse(kept.stored, repeat.stored);
}

void add_repeat(case_result& kept, case_result repeat) {
  kept.sampling_s += repeat.sampling_s;
  if (repeat.floor_s) { kept.floor_s = std::min(kept.floor_s.value_or(*repeat.floor_s), *repeat.floor_s); }
  for (auto& side : repeat.sides) {
    const auto namesake = std::ranges::find(kept.sides, side.label, &side_result::label);
    if (namesake == kept.sides.end()) {
      kept.sides.push_back(std::move(side));
    } else {
      add_repeat(*namesake, std::move(side));
    }
  }
}

/// Shards were dealt cases in turn, so taking them in turn restores the sweep's order.
std::vector<case_result> interleave(std::vector<result*> pieces) {
  std::ranges::sort(pieces, {}, [](const result* piece) { return piece->runs.front().shard; });
  std::vector<std::pair<std::size_t, case_result*>> by_turn;
  for (result* piece : pieces) {
    for (auto& one : piece->cases) { by_turn.emplace_back(&one - piece->cases.data(), &one); }
  }
  std::ranges::stable_sort(by_turn, {}, [](const auto& entry) { return entry.first; });
  std::vector<case_result> cases;
  cases.reserve(by_turn.size());
  for (const auto& [turn, one] : by_turn) { cases.push_back(std::move(*one)); }
  return cases;
}

void add_summary(result& merged, result& input) {
  merged.complete = merged.complete && is_finished(input);
  std::ranges::copy(input.runs, std::back_inserter(merged.runs));
  for (auto& notice : input.notices) {
    if (!notice.starts_with(gap_notice) && !contains(merged.notices, notice)) {
      merged.notices.push_back(std::move(notice));
    }
  }
  for (auto& unit : input.builds) {
    const auto same = std::ranges::find_if(
        merged.builds, [&](const auto& other) { return other.name == unit.name && other.workload == unit.workload; });
    const auto passes_limit = [](const side_build& side) { return !side.limits_exceeded.empty(); };
    if (same == merged.builds.end()) {
      merged.builds.push_back(std::move(unit));
    } else if (std::ranges::any_of(unit.sides, passes_limit)) {
      *same = std::move(unit);
    }
  }
}
}  // namespace

result merge_results(std::vector<named_result> inputs, merge_leniency allowed) {
  require_distinct(inputs, allowed.any_build);
  // Builds can be measured on a machine with no GPU, so the timings say where the result comes from.
  std::ranges::stable_partition(inputs, [](const named_result& input) { return !input.content.cases.empty(); });
  const result& first = inputs.front().content;
  result merged{.activity = activity::merge,
                .depth = first.depth,
                .command = first.command,
                .environment = first.environment,
                .selection = first.selection,
                .differences = first.differences};

  case_matcher matcher;
  std::vector<std::vector<case_result>> repeats;
  std::vector<result*> pieces;
  std::vector<run_record> piece_runs;
  for (auto& [name, input] : inputs) {
    if (!allowed.any_gpu) { require_same_gpu(merged.environment, input.environment); }
    if (merged.environment.gpu.empty()) { merged.environment.gpu = input.environment.gpu; }
    if (!input.cases.empty() && input.depth != merged.depth) {
      fail_input("{} was not taken as far as {} was", name, inputs.front().name);
    }
    if (!input.cases.empty() && input.selection != merged.selection) { merged.selection.clear(); }
    matcher.learn_defaults(input);
    add_summary(merged, input);
    if (gaps_in(input.runs).empty()) {
      repeats.push_back(std::move(input.cases));
    } else {
      pieces.push_back(&input);
      std::ranges::copy(input.runs, std::back_inserter(piece_runs));
    }
  }
  repeats.push_back(interleave(pieces));
  merged.axis_defaults = matcher.defaults();
  if (const auto gaps = gaps_in(piece_runs); !gaps.empty()) {
    if (merged.complete) {
      merged.notices.push_back(fmt::format("{}{} of {}", gap_notice, fmt::join(gaps, ", "), piece_runs.front().shards));
    }
    merged.complete = false;
  }

  std::unordered_map<std::string, std::size_t> positions;
  for (auto& cases : repeats) {
    std::unordered_map<std::string, int> occurrences;  // a case that stands twice in one run is not a second run
    for (auto& one : cases) {
      const std::string key = matcher.key(one.id);
      const auto [position, is_new] =
          positions.emplace(fmt::format("{} {}", occurrences[key]++, key), merged.cases.size());
      if (is_new) {
        merged.cases.push_back(std::move(one));
      } else {
        add_repeat(merged.cases[position->second], std::move(one));
      }
    }
  }
  return merged;
}

}  // namespace kduel
