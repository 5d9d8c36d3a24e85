#include <kduel/execute/case_run.hpp>

namespace kduel {

namespace {
using protocol::launch_kind;

/// A side is remembering its inputs if it is slow at first on this many new sets in a row.
constexpr int sets_that_must_agree = 4;

class case_run {
 public:
  case_run(launcher& launches, case_timing& timing, case_result& result)
      : launches_(&launches), timing_(&timing), planned_(&launches.planned()), result_(&result) {}

  void run(std::span<const side_group> groups) {
    result_->input_digest = generate(0);
    if (planned_->depth == depth::profiled) { return launch_each(groups, launch_kind::profiled); }
    for (const auto& group : groups) {
      check(group);
      if (!planned_->heat) { planned_->depth == depth::timed ? time(group) : launch_again(group); }
    }
    if (planned_->heat) { race(groups, *planned_->heat); }
    check_on_other_inputs(groups);
    if (planned_->depth != depth::timed) { return; }
    for (const auto& group : groups) {
      for (const std::size_t side : group.members()) { timing_->list_work(side); }
    }
  }

  void launch_each(std::span<const side_group> groups, launch_kind kind) {
    for (const auto& group : groups) {
      for (const std::size_t side : group.members()) {
        if (kind == launch_kind::profiled) { launches_->ask_side(side, protocol::set_up{}); }
        const std::size_t wanted = kind == launch_kind::profiled ? planned_->soak.launches : 1;
        launches_->launch(side, static_cast<int>(std::max<std::size_t>(wanted, 1)), kind, {});
      }
    }
  }

 private:
  [[nodiscard]] bool has_reference() const { return planned_->oracle == oracle::reference; }

  [[nodiscard]] bool is_duel(const side_group& group, std::size_t side) const {
    return planned_->sides[side].against == planned_->sides[group.leader].label;
  }

  std::string generate(int input_set) {
    input_set_ = input_set;
    std::string digest = launches_->ask_keeper(protocol::generate{input_set}).digest;
    if (has_reference() && planned_->depth != depth::profiled) {
      right_ = launches_->ask_keeper(protocol::keep_answer{}).right;
    }
    return digest;
  }

  /// Poisons and inspects all that the side can reach. On later inputs it is timed as well.
  check_report launch_thoroughly(std::size_t side, std::optional<answer> right) {
    launches_->ask_side(side, protocol::expect{{}, std::move(right)});
    const bool is_timed = input_set_ > 0 && planned_->depth == depth::timed;
    auto checked = launches_->launch(side, 1, is_timed ? launch_kind::fresh : launch_kind::first,
                                     is_timed ? timing_->fresh_pacing(side) : pacing{timing_style::untimed});
    launches_->inspect();
    return checked;
  }

  /// With no reference, what the leader gives is taken to be right, once it has given it twice.
  check_report consult(std::size_t leader) {
    launch_thoroughly(leader, std::nullopt);
    auto kept = launches_->ask_keeper(protocol::keep_answer{launches_->place_of(leader)});
    if (!kept.impossible.empty()) { throw case_fault{{leader}, side_status::wrong, kept.impossible}; }
    right_ = std::move(kept.right);
    try {
      return launch_thoroughly(leader, right_);
    } catch (case_fault& fault) {
      if (fault.status == side_status::wrong) {
        fault.message = "it disagrees with its own last launch: " + fault.message;
      }
      throw;
    }
  }

  void check(const side_group& group) {
    launches_->ask_side(group.leader, protocol::set_up{});
    const check_report of_leader = has_reference() ? launch_thoroughly(group.leader, right_) : consult(group.leader);
    answer right = right_;
    right.old_errors = of_leader.largest_errors;
    if (input_set_ == 0) { require_meaningful_tolerances(right); }
    if (input_set_ <= 1) { record_answer(group); }
    for (const std::size_t side : group.followers) {
      launches_->ask_side(side, protocol::set_up{});
      launch_thoroughly(side, right);
    }
  }

  void require_meaningful_tolerances(const answer& right) {
    const auto is_tolerant = [](const buffer_outline& one) { return one.allowed || one.like_old_side; };
    if (std::ranges::none_of(launches_->buffers(), is_tolerant)) { return; }
    const std::string output = launches_->ask_keeper(protocol::vet_tolerances{right.old_errors}).text;
    if (output.empty()) { return; }
    fail_input(
        "{}: the tolerance of \"{}\" would pass an output of nothing but zeros, so it proves nothing; tighten it",
        planned_->id.title(), output);
  }

  void record_answer(const side_group& group) {
    if (input_set_ == 1) {
      result_->same_answer = result_->same_answer || first_digests_[group.leader] == right_.digests;
      return;
    }
    first_digests_[group.leader] = right_.digests;
    if (!result_->output_digests.empty()) { return; }
    auto digest = right_.digests.begin();
    for (const auto& buffer : launches_->buffers()) {
      if (!buffer.is_output()) { continue; }
      const bool is_exact = !buffer.allowed && !buffer.like_old_side && !buffer.has_own_check;
      result_->output_digests[buffer.name] = is_exact ? fmt::format("{:016x}", *digest) : "";
      ++digest;
    }
  }

  /// In place of timing. Under a sanitizer a launch is far too slow for a soak.
  void launch_again(const side_group& group) {
    for (const std::size_t side : group.members()) {
      launches_->launch(side, 1, launch_kind::plain, {});
      for (effort done = launches_->spent(side); done.launches < planned_->soak.launches &&
                                                 done.seconds < planned_->soak.seconds && !launches_->is_sanitized();
           done = launches_->spent(side)) {
        launches_->launch(side, 1, launch_kind::plain, {});
      }
      launches_->inspect();
    }
  }

  void prepare(const std::vector<std::size_t>& members) {
    abi::place where = abi::place::host;
    for (const std::size_t side : members) { where = std::max(where, launches_->place_of(side)); }
    if (!floor_at_ || where > *floor_at_) { timing_->measure_floor(floor_at_.emplace(where)); }
    for (const std::size_t side : members) {
      timing_->prepare(side);
      if (members.size() > 2) { launches_->inspect(); }  // so that no more than two are ever suspected at once
    }
  }

  /// An old side is there only to give the answer.
  void race(std::span<const side_group> groups, heat_kind kind) {
    std::vector<std::size_t> members;
    for (const auto& group : groups) { std::ranges::copy(group.members(), std::back_inserter(members)); }
    prepare(members);
    std::vector<std::size_t> entrants;
    for (const std::size_t side : members) {
      planned_->sides[side].role == side_role::new_side ? entrants.push_back(side) : timing_->time_alone(side);
    }
    if (!entrants.empty()) { timing_->time_heat(entrants, kind); }
  }

  void time(const side_group& group) {
    prepare(group.members());
    bool leader_was_timed = false;
    for (const std::size_t side : group.followers) {
      leader_was_timed = leader_was_timed || is_duel(group, side);
      is_duel(group, side) ? timing_->time_pair(group.leader, side) : timing_->time_alone(side);
    }
    if (!leader_was_timed) { timing_->time_alone(group.leader); }
  }

  /// The sides that were slow at first, where their old side was not.
  std::vector<std::size_t> slow_at_first(const side_group& group) {
    std::vector<std::size_t> slow;
    const bool leader_was_slow = timing_->was_slow_at_first(group.leader);
    if (leader_was_slow && planned_->sides[group.leader].role == side_role::new_side) { slow.push_back(group.leader); }
    for (const std::size_t side : group.followers) {
      if (timing_->was_slow_at_first(side) && !(leader_was_slow && is_duel(group, side))) { slow.push_back(side); }
    }
    return slow;
  }

  /// An interpreter is several times slower after other processes have had its caches. So the same steps are taken
  /// again, on inputs that the sides have seen: only one that remembers them is much quicker then.
  void acquit_cold_interpreters(const side_group& group, const std::string& digest, std::vector<std::size_t>& slow) {
    const bool is_same = generate(input_set_) == digest;
    check_naming_the_seed(group);
    for (const std::size_t side : group.members()) {
      if (!timing_->was_quick_at_first_again(side) && is_same) { std::erase(slow, side); }
    }
  }

  void check_on_other_inputs(std::span<const side_group> groups) {
    std::map<std::size_t, int> slow_sets;  // by side
    const auto is_suspect = [&](std::size_t side) { return slow_sets[side] == input_set_; };
    for (std::vector open(groups.begin(), groups.end()); !open.empty();) {
      const std::string digest = generate(input_set_ + 1);
      for (const auto& group : open) {
        check_naming_the_seed(group);
        if (planned_->depth != depth::timed) { continue; }
        auto slow = slow_at_first(group);
        if (!slow.empty() && launches_->is_python()) { acquit_cold_interpreters(group, digest, slow); }
        for (const std::size_t side : slow) {
          if (++slow_sets[side] < sets_that_must_agree) { continue; }
          throw case_fault{{side},
                           side_status::error,
                           "it is much slower on its first launch with new inputs, so it seems to remember them; work "
                           "that may be done once for each set of inputs belongs in `setup`"};
        }
      }
      std::erase_if(open, [&](const side_group& group) { return std::ranges::none_of(group.members(), is_suspect); });
    }
  }

  void check_naming_the_seed(const side_group& group) {
    try {
      check(group);
    } catch (case_fault& fault) {
      if (fault.status == side_status::wrong) { fault.message = "on inputs from another seed, " + fault.message; }
      throw;
    }
  }

  launcher* launches_;
  case_timing* timing_;
  const planned_case* planned_;
  case_result* result_;
  int input_set_ = 0;
  answer right_;
  std::optional<abi::place> floor_at_;
  std::map<std::size_t, std::vector<std::uint64_t>> first_digests_;  // by leader
};
}  // namespace

void run_groups(std::span<const side_group> groups, launcher& launches, case_timing& timing, case_result& result) {
  case_run running(launches, timing, result);
  // The sanitizer's launch comes last, since a side may keep the pointers that it first saw. It comes after a wrong
  // result too: the sanitizer can then say which line is at fault.
  std::exception_ptr first_fault;
  const auto attempt = [&](auto stage) {
    try {
      stage();
      return side_status::ok;
    } catch (const case_fault& fault) {
      if (!first_fault) { first_fault = std::current_exception(); }
      return fault.status;
    }
  };
  const side_status ended = attempt([&] { running.run(groups); });
  if (launches.is_sanitized() && (ended == side_status::ok || ended == side_status::wrong)) {
    attempt([&] { running.launch_each(groups, launch_kind::sanitized); });
  }
  if (first_fault) { std::rethrow_exception(first_fault); }
}

}  // namespace kduel
