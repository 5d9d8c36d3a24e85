#include <kduel/result/merge.hpp>

#include <kduel/result/repeats.hpp>
#include <kduel/result/timers.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kduel {

namespace {
constexpr std::string_view any_build_remedy = "give --any-build if they are only separate builds";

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
          fail_input("{} was measured on other code or inputs than {}; {}", name, *shards.begin()->second,
                     any_build_remedy);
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

/// The cases of one whole run or baseline, and the code that they were measured on.
struct repeat {
  std::string name;
  std::set<std::string> codes;  // none for a file of another tool
  std::vector<case_result> cases;
};

repeat repeat_of(std::string name, const std::vector<run_record>& runs, std::vector<case_result> cases) {
  repeat made{std::move(name), {}, std::move(cases)};
  for (const auto& run : runs) {
    if (!run.code.empty()) { made.codes.insert(run.code); }
  }
  return made;
}

/// A baseline may hold several sweeps or builds, and grows by a run of any of them.
void require_same_code(const repeat& first, const repeat& second) {
  if (!std::ranges::includes(first.codes, second.codes) && !std::ranges::includes(second.codes, first.codes)) {
    fail_input("{} was measured on other code or inputs than {}, so it is no repeat; {}", second.name, first.name,
               any_build_remedy);
  }
}

std::vector<case_result> join_repeats(std::vector<repeat> repeats, const case_matcher& matcher, bool any_build) {
  std::vector<case_result> joined;
  std::unordered_map<std::string, std::size_t> positions;
  std::map<std::pair<std::size_t, std::string>, const repeat*> first_with_side;
  stored_timers timers(matcher);
  for (auto& run : repeats) {
    timers.require_same(ids_of(run.cases));
    timers.learn(run.cases);
    std::unordered_map<std::string, int> occurrences;  // a case that stands twice in one run is not a second run
    for (auto& one : run.cases) {
      const std::string key = matcher.key(one.id);
      const auto [position, is_new] = positions.emplace(fmt::format("{} {}", occurrences[key]++, key), joined.size());
      for (const auto& side : one.sides) {
        const repeat* first = first_with_side.try_emplace({position->second, side.label}, &run).first->second;
        if (first != &run && !any_build) { require_same_code(*first, run); }
      }
      if (is_new) {
        joined.push_back(std::move(one));
      } else {
        add_repeat(joined[position->second], std::move(one));
      }
    }
  }
  return joined;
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

void add_difference(std::vector<build_difference>& all, build_difference added) {
  const auto facts = [](const build_difference& one) {
    return std::tie(one.old_build, one.new_build, one.files, one.same_code, one.stood_in, one.uncovered);
  };
  if (std::ranges::none_of(all, [&](const auto& other) { return facts(other) == facts(added); })) {
    all.push_back(std::move(added));
  }
}

void add_summary(result& merged, result& input) {
  merged.complete = merged.complete && (input.complete || input.gaps);
  std::ranges::copy(input.runs, std::back_inserter(merged.runs));
  for (auto& notice : input.notices) {
    if (!contains(merged.notices, notice)) { merged.notices.push_back(std::move(notice)); }
  }
  for (auto& difference : input.differences) { add_difference(merged.differences, std::move(difference)); }
  if (!input.cases.empty()) {
    // One file's waiver must not excuse what another lacks.
    merged.waivers = {merged.waivers.removed && input.waivers.removed, merged.waivers.added && input.waivers.added};
    if (input.selection != merged.selection) { merged.selection.clear(); }
  }
  for (auto& unit : input.builds) {
    const auto same = std::ranges::find_if(
        merged.builds, [&](const auto& other) { return other.name == unit.name && other.workload == unit.workload; });
    const auto exceeds_limit = [](const side_build& side) { return !side.limits_exceeded.empty(); };
    if (same == merged.builds.end()) {
      merged.builds.push_back(std::move(unit));
    } else if (std::ranges::any_of(unit.sides, exceeds_limit)) {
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
                .waivers = first.waivers,
                .selection = first.selection};

  case_matcher matcher;
  std::vector<repeat> repeats;
  std::vector<result*> pieces;
  std::vector<run_record> piece_runs;
  for (auto& [name, input] : inputs) {
    if (!allowed.any_gpu) { require_same_gpu(merged.environment, input.environment); }
    if (merged.environment.gpu.empty()) { merged.environment.gpu = input.environment.gpu; }
    if (!input.cases.empty() && input.depth != merged.depth) {
      fail_input("{} was not taken as far as {} was", name, inputs.front().name);
    }
    matcher.learn_defaults(input.axis_defaults);
    add_summary(merged, input);
    if (gaps_in(input.runs).empty()) {
      repeats.push_back(repeat_of(name, input.runs, std::move(input.cases)));
    } else {
      pieces.push_back(&input);
      std::ranges::copy(input.runs, std::back_inserter(piece_runs));
    }
  }
  repeats.push_back(repeat_of("the sharded run", piece_runs, interleave(pieces)));
  merged.axis_defaults = matcher.defaults();
  if (auto gaps = gaps_in(piece_runs); !gaps.empty()) {
    if (merged.complete) { merged.gaps = {std::move(gaps), piece_runs.front().shards}; }
    merged.complete = false;
  }
  merged.cases = join_repeats(std::move(repeats), matcher, allowed.any_build);
  return merged;
}

}  // namespace kduel
