// What a run is to do: which side meets which, on which cases. Making a plan runs nothing and reads no file.
#pragma once

#include <kduel/compile/loadable.hpp>
#include <kduel/measure/timer.hpp>
#include <kduel/protocol/outline.hpp>
#include <kduel/result/result.hpp>
#include <kduel/sweep/axis_type.hpp>
#include <kduel/sweep/quantities.hpp>
#include <kduel/sweep/sweep.hpp>

#include <memory>

namespace kduel {

/// A module that has been built, and what it registers.
struct side_code {
  std::string name;  // for people
  loadable files;
  std::vector<workload_type> workloads;
  std::string fault;  // in one line, why it could not be built or loaded; it then registers nothing
  std::string commit;
  std::string commit_date;
};

/// A side as the result will have it, with what it takes to run it. One whose status is not `ok` is not run.
struct planned_side : side_result {
  const side_spec* spec = nullptr;
  std::shared_ptr<const side_code> code;
  abi::place where = abi::place::host;  // of its launch
  kduel::places places;

  // In a heat, each side has its own values of the tuned axes, and takes over the player of an earlier one.
  std::optional<named_values> axes;
  std::string seat;
};

struct planned_case {
  case_id id;
  double threshold = default_threshold;
  kduel::oracle oracle = oracle::none;
  bool like_old_side = false;  // some output's tolerance comes from the old side
  double flops = 0;
  std::vector<planned_side> sides;

  std::shared_ptr<const side_code> keeper;  // whose inputs and reference count
  bool keeper_is_new = false;
  places keeper_places;
  std::map<std::string, std::string> input_files;

  kduel::depth depth = depth::timed;
  std::uint64_t seed = 0;
  double budget_s = 0;
  double timeout_s = 0;
  effort soak;
  std::optional<heat_kind> heat;  // the new sides race each other, and there are no duels
  std::size_t sweep_number = 0;

  [[nodiscard]] bool needs_gpu() const;

  /// Whether a side's outputs can be judged only with the help of another side's.
  [[nodiscard]] bool needs_leader() const { return oracle != oracle::reference || like_old_side; }

  /// The result before anything has been measured.
  [[nodiscard]] case_result blank() const;
};

struct plan {
  std::vector<planned_case> cases;  // this shard's
  std::vector<case_id> elsewhere;   // those of the other shards
  std::size_t comparisons = 1;

  /// Of all shards' cases and of what is to be shown on them, but not of the code.
  std::string digest;
  std::map<std::string, strings> input_files;  // of all shards, by input
};

/// Joins the cases of several sweeps, and takes one shard of them. Fails as bad input if two give one name to a side.
plan make_plan(std::vector<planned_case> all, shard wanted);

}  // namespace kduel
