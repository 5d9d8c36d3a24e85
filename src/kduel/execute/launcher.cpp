#include <kduel/execute/launcher.hpp>

#include <kduel/base/clock.hpp>

namespace kduel {

namespace {
constexpr std::size_t memory_kept_between_cases = 256 << 20;
constexpr std::size_t costs_remembered = 8;

std::string folder_of(const side_code& code) {
  return code.files.folder.empty() ? fs::current_path().string() : code.files.folder;
}
}  // namespace

launcher::launcher(const planned_case& planned, std::span<const std::size_t> sides, roster& players,
                   launch_setting setting, case_result& result)
    : planned_(&planned), players_(&players), setting_(setting), result_(&result) {
  for (const std::size_t side : sides) { seats_[side]; }
}

std::shared_ptr<player_link> launcher::take(const side_code& code, const std::string& seat_name) {
  if (!setting_.one_player) { return players_->take(code.files, seat_name); }
  if (!code.files.libraries.empty()) {
    throw case_fault{{},
                     side_status::error,
                     fmt::format("all sides have to share one process here, in which {} cannot have its own {}",
                                 code.name, fs::path(code.files.libraries.front()).filename().string())};
  }
  if (code.files.program != planned_->keeper->files.program) {
    throw case_fault{{},
                     side_status::error,
                     "all sides have to share one process here, which can hold only one interpreter and revision"};
  }
  return players_->take(code.files.program.empty() ? loadable{} : code.files, "everybody");
}

void launcher::open() {
  keeper_ = take(*planned_->keeper, "keeper");
  places needed;
  for (auto& [side, one] : seats_) {
    const planned_side& wanted = planned_->sides[side];
    one.player =
        take(*wanted.code, fmt::format("side {} {}", wanted.seat.empty() ? wanted.label : wanted.seat, wanted.variant));
    if (wanted.places.device) { one.player->start_device(setting_.device.value()); }
    needed.add(wanted.places);
  }
  if (needed.device || planned_->keeper_places.device) { keeper_->start_device(setting_.device.value()); }

  const auto own_folder = [&](const side_code& code) { return setting_.one_player ? folder_of(code) : ""; };
  opened_ =
      ask_keeper(protocol::open_keeper{planned_->keeper->files.module, own_folder(*planned_->keeper), planned_->id,
                                       needed, planned_->input_files, planned_->seed, setting_.one_player});
  for (const auto& [side, one] : seats_) {
    const planned_side& wanted = planned_->sides[side];
    const case_id id{planned_->id.workload, wanted.axes.value_or(planned_->id.axes), planned_->id.timing};
    ask_side(side, protocol::open_side{
                       {}, wanted.code->files.module, own_folder(*wanted.code), id, wanted.variant, buffers()});
  }
}

void launcher::close() {
  if (keeper_) { keeper_->ask_if_alive(protocol::close_case{}); }
  for (const auto& [side, one] : seats_) {
    if (one.player) { one.player->ask_if_alive(protocol::close_case{}); }
  }
  players_->release_memory(memory_kept_between_cases);
}

// At the least recent cost, so that loading code or a stall of the machine does not use up the time for soaking.
effort launcher::spent(std::size_t side) const {
  const seat& one = seats_.at(side);
  return {one.launches, one.costs_s.empty() ? 0 : static_cast<double>(one.launches) * std::ranges::min(one.costs_s)};
}

void launcher::inspect() {
  const std::vector suspects(uninspected_.begin(), uninspected_.end());
  uninspected_.clear();
  const std::string damage = suspects.empty() ? "" : ask_keeper(protocol::inspect{}).text;
  if (!damage.empty()) {
    throw case_fault{suspects, side_status::wrong, (suspects.size() == 1 ? "it " : "one of the two ") + damage};
  }
}

void launcher::require_right(std::size_t side, check_report checked) {
  if (checked.mismatch.empty() && !checked.for_own_check.empty()) {
    const auto rejected = ask_keeper(protocol::run_own_checks{place_of(side), checked.for_own_check}).text;
    if (!rejected.empty()) {
      checked.mismatch = rejected + " differs from the right answer, and its own check rejects it";
    }
  }
  if (checked.mismatch.empty()) { return; }
  inspect();  // the other side may have spoiled the inputs
  throw case_fault{{side}, side_status::wrong, checked.mismatch};
}

check_report launcher::launch(std::size_t side, int count, protocol::launch_kind kind, pacing how) {
  seat& one = seats_.at(side);
  side_result& recorded = result_->sides[side];
  uninspected_.insert(side);
  protocol::launched done;
  for (; count > 0; count -= std::max(done.count, 1)) {
    const double start = seconds_now();
    done = ask_side(side, protocol::launch{{}, count, kind, how});
    if (done.notes) { recorded.notes = std::move(*done.notes); }
    recorded.tolerance_used = std::max(recorded.tolerance_used, done.checked.tolerance_used);
    recorded.checked_launches += done.count;
    require_right(side, done.checked);
    one.uses_threads = one.uses_threads || done.used_threads;
    one.launches += done.count;
    returned_bytes_ = done.returned_bytes;
    if (kind == protocol::launch_kind::plain) { one.costs_s.push_back((seconds_now() - start) / done.count); }
    if (one.costs_s.size() > costs_remembered) { one.costs_s.pop_front(); }
  }
  if (setting_.inspects_always) { inspect(); }
  return done.checked;
}

}  // namespace kduel
