#include <kduel/drive/revision_duels.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/result/match.hpp>

namespace kduel {

KDUEL_RECORD(commit_reading, is_broken, is_slower, is_undecided, ratio)
KDUEL_RECORD(revision_duels::witness, case_key, variant, title, threshold)

namespace {
constexpr std::size_t most_witnesses = 3;

commit_reading reading_of(const case_result& owner, const side_result& side) {
  const side_result* old_side = owner.find_side(side.against);
  if (old_side == nullptr || old_side->status != side_status::ok) { return {}; }
  if (!side.paired) { return {.is_broken = side.status > side_status::skipped}; }
  const comparison& compared = *side.paired;
  // Slow launches that recur fail a gate too, and only the total shows them.
  const bool has_tail = compared.has_slow_total();
  return {false, compared.verdict == verdict::slower || has_tail, compared.verdict == verdict::undecided,
          has_tail ? *compared.total_ratio : 1 / compared.speedup};
}

bool is_worse(const commit_reading& first, const commit_reading& second) {
  return std::tie(first.is_broken, first.is_slower, first.ratio) >
         std::tie(second.is_broken, second.is_slower, second.ratio);
}
}  // namespace

revision_duels::revision_duels(session_options options, strings commits)
    : options_(std::move(options)), commits_(std::move(commits)) {
  options_.revisions.against_themselves = true;
  strings key = options_.arguments;
  key.insert(key.end(), {fs::current_path(), digest_of(commits_)});
  for (const auto& file : options_.sweeps) { key.push_back(digest_of_file(file)); }
  const fs::path entry = cache_.entry("bisections", digest_of(key));
  lock_ = open_lock(entry / "lock");
  if (!try_lock(lock_, lock_kind::exclusive)) { fail_input("another kduel is making the same search"); }
  notebook_ = entry / "answers.json";
  if (!fs::exists(notebook_)) { return; }
  answers_ = parse_json(read_file(notebook_));
  tell(fmt::format("going on after the {} steps of a search that was cut short", answers_.size()));
}

json revision_duels::remembered(const std::function<json()>& find) {
  if (next_answer_ == answers_.size()) {
    answers_.push_back(find());
    replace_file(notebook_, dump(answers_));
  }
  return answers_[next_answer_++];
}

void revision_duels::forget() { fs::remove_all(notebook_.parent_path()); }

session& revision_duels::session_for(std::size_t earlier, std::size_t later) {
  if (session_ && session_is_of_ == std::pair(earlier, later)) { return *session_; }
  session_options options = options_;
  options.revisions.old_revision = commits_[earlier];
  options.revisions.new_revision = commits_[later];
  for (const auto& one : witnesses_) { options.only_cases.push_back(one.case_key); }
  session_is_of_ = {};
  session_.emplace(options, sweeps_of(options)).require_built();
  session_is_of_ = {earlier, later};
  return *session_;
}

result revision_duels::measure(std::size_t earlier, std::size_t later) {
  tell(fmt::format("measuring {} against {}", commits_[later].substr(0, 12), commits_[earlier].substr(0, 12)));
  result measured = session_for(earlier, later).measure();
  session_.reset();
  return measured;
}

commit_reading revision_duels::compare_ends() {
  const json answer = remembered([&] {
    std::vector<std::pair<commit_reading, witness>> failing;
    for (const result measured = measure(0, commits_.size() - 1); const auto& one : measured.cases) {
      for (const auto& side : one.sides) {
        const commit_reading found = reading_of(one, side);
        if (found.is_broken || found.is_slower) {
          failing.push_back({found, {portable_key(one.id), side.variant, one.id.title(), one.threshold}});
        } else if (side.role == side_role::old_side && side.status > side_status::skipped) {
          fail_unmeasured("{}: {} already fails at the good end: {}", one.id.title(), side.variant, side.message);
        }
      }
    }
    std::ranges::stable_sort(failing, is_worse, [](const auto& one) { return one.first; });
    std::vector<witness> kept;
    for (const auto& [found, seen_in] : failing) {
      if (kept.size() < most_witnesses && found.is_broken == failing.front().first.is_broken) {
        kept.push_back(seen_in);
      }
    }
    return json::array({failing.empty() ? commit_reading{} : failing.front().first, kept});
  });
  answer.at(1).get_to(witnesses_);
  return answer.at(0).get<commit_reading>();
}

std::optional<std::string> revision_duels::code_of(std::size_t commit) {
  const json answer = remembered([&]() -> json {
    try {
      return session_for(0, commit).code_of(commits_[commit]);
    } catch (const failure& problem) {
      stop_if_interrupted();
      const std::string_view cause = problem.what();
      tell(fmt::format("stepping over {}: {}", commits_[commit].substr(0, 12), cause.substr(0, cause.find('\n'))));
      return nullptr;
    }
  });
  return answer.get<std::optional<std::string>>();
}

commit_reading revision_duels::duel(std::size_t earlier, std::size_t later) {
  const json answer = remembered([&]() -> json {
    std::optional<commit_reading> worst;
    for (const result measured = measure(earlier, later); const auto& one : measured.cases) {
      for (const auto& side : one.sides) {
        const auto is_it = [&](const witness& w) {
          return w.case_key == portable_key(one.id) && w.variant == side.variant;
        };
        if (side.role == side_role::old_side || std::ranges::none_of(witnesses_, is_it)) { continue; }
        const commit_reading found = reading_of(one, side);
        if ((side.paired || found.is_broken) && (!worst || is_worse(found, *worst))) { worst = found; }
      }
    }
    return worst.value_or(commit_reading{.is_broken = true});  // what was not measured is not known to be good
  });
  return answer.get<commit_reading>();
}

}  // namespace kduel
