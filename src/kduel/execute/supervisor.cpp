#include <kduel/execute/supervisor.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/lock.hpp>

#include <algorithm>
#include <numeric>

namespace kduel {

namespace {
constexpr std::chrono::hours gpu_wait_limit{4};

void fail_side(side_result& side, side_status status, const std::string& message) {
  if (!is_live(side)) { return; }
  side.status = status;
  side.message = message;
}

/// A side answers to its old side. Without one it answers to the first, or to itself where a reference is enough.
std::size_t leader_of(std::size_t side, const planned_case& planned, const case_result& result) {
  if (const side_result* old_side = result.find_side(result.sides[side].against)) {
    return is_live(*old_side) || planned.needs_leader() ? old_side - result.sides.data() : side;
  }
  if (result.sides[side].role == side_role::old_side || !planned.needs_leader()) { return side; }
  return std::ranges::find_if(result.sides, is_live) - result.sides.begin();
}

/// Sides that failed keep no times, and those that relied on them have nothing to stand on.
void settle(const planned_case& planned, case_result& result) {
  for (std::size_t number = 0; number < result.sides.size(); ++number) {
    side_result& side = result.sides[number];
    if (const side_result& leader = is_live(side) ? result.sides[leader_of(number, planned, result)] : side;
        !is_live(leader)) {
      fail_side(side, side_status::error,
                fmt::format("{} failed, and without it this side could not be checked", leader.label));
    }
    const side_result* old_side = result.find_side(side.against);
    if (!is_live(side) || (old_side != nullptr && !is_live(*old_side))) { side.paired.reset(); }
    if (is_live(side)) { continue; }
    side.samples_s.clear();
    side.launched.clear();
    side.median_s = side.host_s = side.before_each_s = side.collect_s = std::nullopt;
  }
}

/// The live ones of `sides`, with their leaders.
std::vector<side_group> groups_of(std::span<const std::size_t> sides, const planned_case& planned,
                                  const case_result& result) {
  std::vector<side_group> groups;
  for (const std::size_t side : sides) {
    if (!is_live(result.sides[side])) { continue; }
    const std::size_t leader = leader_of(side, planned, result);
    auto group = std::ranges::find(groups, leader, &side_group::leader);
    if (group == groups.end()) { group = groups.insert(group, {leader}); }
    if (side != leader) { group->followers.push_back(side); }
  }
  return groups;
}

std::vector<std::size_t> sides_in(std::span<const side_group> groups) {
  std::vector<std::size_t> sides;
  for (const auto& group : groups) { std::ranges::copy(group.members(), std::back_inserter(sides)); }
  return sides;
}

/// A new side is unchecked if nothing but itself says that it is right, or how large its errors may be.
void mark_unchecked(const planned_case& planned, case_result& result) {
  std::vector<std::size_t> all(result.sides.size());
  std::iota(all.begin(), all.end(), 0);
  for (const auto& [leader, followers] : groups_of(all, planned, result)) {
    const bool stands_alone = planned.like_old_side || (planned.oracle != oracle::reference && followers.empty());
    result.sides[leader].unchecked = stands_alone && result.sides[leader].role == side_role::new_side;
  }
}
}  // namespace

const device_facts* supervisor::card() {
  const auto& devices = players_->devices().devices;
  if (devices.empty()) { return nullptr; }
  if (device_ >= std::ssize(devices)) {
    fail_input("--device {}: this machine has {} GPUs, numbered from 0", device_, devices.size());
  }
  return &devices[device_];
}

void supervisor::take_turn() {
  if (turn_ || card() == nullptr) { return; }
  // In /tmp and not the cache, since the turn is shared with other users.
  turn_ = open_lock(fmt::format("/tmp/kduel-gpu-{}.lock", card()->uuid));
  wait_for_lock(turn_, lock_kind::exclusive, "another kduel to finish with the GPU", gpu_wait_limit);
  monitor_.emplace(card()->pci_id);
  players_->most_sides = std::clamp<std::size_t>(card()->memory_bytes >> 32U, 2, players_->most_sides);
}

launch_setting supervisor::claim_gpu(const planned_case& planned, case_result& result) {
  launch_setting setting{.one_player = environment_variable("KDUEL_ONE_PLAYER") == "1"};
  if (!planned.needs_gpu()) { return setting; }
  if (card() == nullptr) {
    for (auto& side : result.sides) { fail_side(side, side_status::error, "no GPU: " + players_->devices().why_none); }
    return setting;
  }
  take_turn();
  return {device_, setting.one_player || !card()->can_share};
}

void supervisor::measure_batch(const planned_case& planned, std::vector<std::size_t> batch, launch_setting setting,
                               std::size_t comparisons, case_result& result) {
  std::optional<case_fault> unclear;
  for (;;) {
    settle(planned, result);
    const auto groups = groups_of(batch, planned, result);
    if (groups.empty()) { return; }
    case_result attempt = result;
    launcher launches(planned, sides_in(groups), *players_, setting, attempt);
    case_timing timing(launches, setting.device ? &*monitor_ : nullptr, comparisons, attempt);
    std::optional<case_fault> fault;
    try {
      launches.open();
      run_groups(groups, launches, timing, attempt);
    } catch (const case_fault& thrown) { fault = thrown; }
    launches.close();

    if (fault && fault->sides.size() > 1 && !setting.inspects_always) {
      // Fresh players do the same again, and this time the damage is looked for after every turn.
      unclear = fault;
      setting.inspects_always = true;
      players_->retire();
      continue;
    }
    if (!fault) { fault = unclear; }
    if (!fault) {
      result = std::move(attempt);
      return;
    }
    unclear.reset();
    setting.inspects_always = false;
    for (const std::size_t side : fault->sides.empty() ? sides_in(groups) : fault->sides) {
      result.sides[side] = attempt.sides[side];
      fail_side(result.sides[side], fault->status, fault->message);
    }
  }
}

case_result supervisor::measure(const planned_case& planned, std::size_t comparisons) {
  case_result result = planned.blank();
  const launch_setting setting = claim_gpu(planned, result);
  result.shared_player = setting.one_player;
  std::vector<std::size_t> batch;
  for (std::size_t side = 0; side < result.sides.size(); ++side) {
    batch.push_back(side);
    settle(planned, result);
    if (sides_in(groups_of(batch, planned, result)).size() <= players_->most_sides) { continue; }
    batch.pop_back();
    measure_batch(planned, std::exchange(batch, {side}), setting, comparisons, result);
  }
  measure_batch(planned, batch, setting, comparisons, result);
  settle(planned, result);
  if (planned.depth != depth::profiled) { mark_unchecked(planned, result); }
  if (setting.device) { look_for_other_processes(); }
  return result;
}

void supervisor::look_for_other_processes() {
  if (!monitor_ || seconds_now() < next_look_) { return; }
  next_look_ = seconds_now() + 0.25;
  const auto others = monitor_->other_processes(players_->players_on_device());
  others_are_unknown_ = others_are_unknown_ || !others;
  if (others.value_or(0) <= other_processes_) { return; }
  other_processes_ = *others;
  tell(notices().front());
}

strings supervisor::notices() const {
  if (other_processes_ > 0) {
    return {fmt::format("{} other process{} on the GPU, which can disturb the timings", other_processes_,
                        other_processes_ == 1 ? " was" : "es were")};
  }
  return others_are_unknown_ ? strings{"NVML could not say whether other processes were on the GPU"} : strings{};
}

}  // namespace kduel
