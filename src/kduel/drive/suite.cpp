#include <kduel/drive/suite.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/drive/environment.hpp>
#include <kduel/drive/sweeps.hpp>
#include <kduel/result/select.hpp>
#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

#include <set>

namespace kduel {

namespace {
void refuse_other_options(const session_options& options, bool takes_device) {
  const std::array<std::pair<const char*, bool>, 7> uses{
      {{"another sweep beside it", options.sweeps.size() > 1},
       {"--check-only or --profile", options.cases.depth != depth::timed},
       {"--baseline", options.baseline != nullptr},
       {"--shard", options.shard.count > 1},
       {"--find-cliff", !options.cliff_axis.empty()},
       {"--build-cost", options.build_cost},
       {"--device", options.device != 0 && !takes_device}}};
  for (const auto& [name, is_used] : uses) {
    if (is_used) { fail_input(R"(a sweep with a "suite" cannot take {})", name); }
  }
  if (options.revisions.old_revision.empty()) { fail_input(R"(a sweep with a "suite" needs --old REV)"); }
}

/// A release of a tool that states only a mean is held against the mean of one that states a median too.
void use_like_figures(std::vector<side_result>& first, std::vector<side_result>& second) {
  const auto has_means = [](const auto& found) { return std::ranges::any_of(found, &side_result::time_is_mean); };
  if (!has_means(first) && !has_means(second)) { return; }
  for (auto* found : {&first, &second}) {
    for (auto& side : *found) {
      if (side.stated) { side.median_s = side.stated->mean_s; }
    }
  }
}

/// Takes the reading of the benchmark that comes `at` that place among its namesakes.
void add_run(side_result& side, const std::vector<side_result>& found, std::size_t at, bool is_first_round) {
  if (side.status != side_status::ok || (!is_first_round && side.samples_s.empty())) { return; }
  // A crash comes as one reading for all of them.
  if (found.size() == 1 && found.front().status > side_status::skipped) { at = 0; }
  if (at < found.size()) {
    side.status = found[at].status;
    side.message = found[at].message;
    if (found[at].median_s) { side.samples_s.push_back(*found[at].median_s); }
  } else if (!is_first_round) {
    side.status = side_status::error;
    side.message = "a later run did not report it";
  }
}

/// Judges what has been run so far, and says whether more runs could tell more.
bool is_in_doubt(case_result& one, std::size_t comparisons, std::size_t least_rounds) {
  const side_result& old_side = one.sides.front();
  side_result& new_side = one.sides.back();
  new_side.paired.reset();
  const auto is_timed = [](const side_result& side) {
    return side.status == side_status::ok && !side.samples_s.empty();
  };
  if (!is_timed(old_side) || !is_timed(new_side)) { return false; }
  std::vector<block> rounds(new_side.samples_s.size());
  std::ranges::transform(old_side.samples_s, new_side.samples_s, rounds.begin(),
                         [](double old_s, double new_s) { return block{old_s, new_s}; });
  comparison& compared = new_side.paired.emplace(comparison{judge_median(rounds, {one.threshold, comparisons})});
  compared.threshold = one.threshold;
  compared.old_median_s = median(old_side.samples_s);
  compared.new_median_s = compared.old_median_s / compared.speedup;
  compared.launches_per_block = 1;
  // A median that is fine does not excuse slow runs that recur.
  if (compared.verdict < verdict::undecided && compared.total_ratio >= 1 + one.threshold) {
    compared.verdict = verdict::undecided;
  }
  compared.advice = compared.verdict == verdict::undecided ? "give a larger --budget" : "";
  return compared.verdict == verdict::undecided || rounds.size() < least_rounds;
}

/// Gives each side its time, and marks a benchmark that only one revision has.
void settle(case_result& one) {
  for (auto& side : one.sides) {
    if (side.status == side_status::ok && !side.samples_s.empty()) { side.median_s = median(side.samples_s); }
  }
  const auto is_absent = [](const side_result& side) { return side.status == side_status::ok && !side.median_s; };
  if (side_result& new_side = one.sides.back(); is_absent(new_side)) {
    new_side.status = side_status::skipped;
    new_side.presence = presence::removed;
    new_side.message = "the new program does not have it";
  } else if (is_absent(one.sides.front())) {
    new_side.against.clear();
    new_side.presence = presence::added;
    one.sides.erase(one.sides.begin());
  }
}
}  // namespace

suite_duel::suite_duel(session_options options, matched_sweep matched)
    : options_(std::move(options)), matched_(std::move(matched)), bed_(options_.device, depth::timed) {
  refuse_other_options(options_, is_nvbench());
  // Built as the working tree's sweep says, both sides would have any change to "prepare".
  if (!matched_.former_fault.empty()) { fail_unmeasured("{}", matched_.former_fault); }
  if (matched_.former && !matched_.former->suite) {
    fail_unmeasured(R"({} has no "suite" in {})", matched_.path.string(), options_.revisions.old_revision);
  }
  const double timeout_s = options_.cases.timeout_for(matched_.swept);
  blank_ = {.threshold = options_.cases.threshold_for(matched_.swept.entries.front().settings),
            .launches_uncounted = true,
            .sides = {{.label = "benchmark@old", .variant = "benchmark", .role = side_role::old_side},
                      {.label = "benchmark@new", .variant = "benchmark", .against = "benchmark@old"}}};
  const auto device = bed_.supervisor().card() != nullptr ? std::optional(options_.device) : std::nullopt;
  for (const side_spec* side : matched_.sides()) {
    side_result& blank = blank_.sides.at(programs_.size());
    const auto made_at = matched_.swept.where.blame([&] { return places_.commit_of(side->build, ""); });
    blank.commit = made_at.commit;
    blank.commit_date = made_at.date;
    const sweep& owner = programs_.empty() && matched_.former ? *matched_.former : matched_.swept;
    const located_build built = matched_.swept.where.blame([&] { return places_.locate_side(side->build); });
    programs_.emplace_back(built, *owner.suite, places_.cache(), timeout_s, device);
  }
  std::set<std::string> seen;
  result listed;
  for (const suite_program* program : {&programs_.back(), &programs_.front()}) {
    for (const auto& id : program->listed()) {
      if (seen.insert(id.title()).second) { listed.cases.push_back({.id = id}); }
    }
  }
  if (listed.cases.size() > max_cases) { fail_input("the suite has more than the limit of {} cases", max_cases); }
  result none;
  keep_selected(none, listed, chosen_ = selection_of(options_.cases.chosen));
  for (const auto& one : listed.cases) { ids_.push_back(one.id); }
}

strings suite_duel::titles() const {
  strings all(ids_.size());
  std::ranges::transform(ids_, all.begin(), &case_id::title);
  return all;
}

result suite_duel::start() {
  strings code;
  for (const side_spec* side : matched_.sides()) {
    code.push_back(digest_of_file(places_.locate_side(side->build).spec.module));
  }
  result started{.complete = false,
                 .activity = options_.activity,
                 .command = describe_command(options_.arguments),
                 .environment = describe_environment(matched_, places_),
                 .runs = {{unique_id(), digest_of(titles()), digest_of(code)}},
                 .selection = chosen_,
                 .notices = places_.notices()};
  if (is_nvbench()) { bed_.describe_gpu(started.environment, false); }
  return started;
}

void suite_duel::run_both(std::span<entry* const> batch, bool old_leads) {
  strings names(batch.size());
  std::ranges::transform(batch, names.begin(), [](const entry* one) { return one->id.title(); });
  const double begun = seconds_now();
  std::array<suite_readings, 2> found;
  for (const bool is_new : {!old_leads, old_leads}) { found.at(is_new ? 1 : 0) = programs_[is_new ? 1 : 0].run(names); }
  for (entry* one : batch) {
    auto& old_found = found.front()[one->id.title()];
    auto& new_found = found.back()[one->id.title()];
    use_like_figures(old_found, new_found);
    const bool is_first_round = one->cases.empty();
    if (is_first_round) {
      one->cases.resize(std::max(old_found.size(), new_found.size()), blank_);
      for (auto& its : one->cases) { its.id = one->id; }
    }
    for (std::size_t at = 0; at < one->cases.size(); ++at) {
      add_run(one->cases[at].sides.front(), old_found, at, is_first_round);
      add_run(one->cases[at].sides.back(), new_found, at, is_first_round);
    }
    one->spent_s += (seconds_now() - begun) / static_cast<double>(batch.size());
  }
}

void suite_duel::measure_cases(result& into) {
  const double budget_s = options_.cases.budget_for(matched_.swept);
  rng coin(options_.cases.seed_for(matched_.swept), 0);
  std::vector<entry> entries;
  std::vector<entry*> open;
  entries.reserve(ids_.size());
  open.reserve(ids_.size());
  for (const auto& id : ids_) { open.push_back(&entries.emplace_back(entry{id})); }
  const std::size_t batch_size = programs_.back().batch_size();
  // Whether a Google Benchmark program uses the GPU cannot be told, so it waits for its turn too.
  bed_.supervisor().take_turn();
  for (std::size_t round = 1; !open.empty(); ++round) {
    for (std::size_t first = 0; first < open.size(); first += batch_size) {
      show_progress(entries.size() - open.size(), entries.size(),
                    fmt::format("round {}: {}", round, open[first]->id.title()));
      run_both(std::span(open).subspan(first, std::min(batch_size, open.size() - first)), coin.chance(0.5));
      if (is_nvbench()) { bed_.supervisor().look_for_other_processes(); }
    }
    std::size_t comparisons = 0;
    for (const auto& one : entries) { comparisons += one.cases.size(); }
    const std::size_t least_rounds =
        least_observations(paired_test{.comparisons = std::max<std::size_t>(comparisons, 1)}.strict_level());
    std::erase_if(open, [&](entry* one) {
      bool is_open = false;
      for (auto& its : one->cases) { is_open |= is_in_doubt(its, comparisons, least_rounds); }
      return !is_open || (round >= least_rounds && one->spent_s >= budget_s);
    });
  }
  for (auto& one : entries) {
    for (auto& its : one.cases) { settle(into.cases.emplace_back(std::move(its))); }
  }
  bed_.finish(into);
}

}  // namespace kduel
