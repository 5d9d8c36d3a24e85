// What the supervisor asks of a player, and what it hears back.
//
// A player is the keeper of a case, which makes its inputs and its right answer, or it runs one side. Only where the
// card allows no more does one player do everything, which is why a request to a side names it.
#pragma once

#include <kduel/base/case_id.hpp>
#include <kduel/check/checker.hpp>
#include <kduel/measure/device_facts.hpp>
#include <kduel/measure/launch_time.hpp>
#include <kduel/protocol/outline.hpp>
#include <kduel/sweep/axis_type.hpp>

#include <map>

namespace kduel::protocol {

/// Memory that the players share.
struct block_name {
  static constexpr int returned = -3;  // by a Python function
  static constexpr int buffers = -2;
  static constexpr int right_answer = -1;

  abi::place where = abi::place::host;
  int number = buffers;  // from 0 on, a block of scratch

  auto operator<=>(const block_name&) const = default;
};

// Replies.

struct done {};

/// Empty if nothing is wrong.
struct remark {
  std::string text;
};

struct workload_list {
  std::vector<workload_type> workloads;
};

struct outline_list {
  std::vector<case_outline> outlines;
};

struct case_opened {
  std::vector<buffer_outline> buffers;
  bool is_sanitized = false;
};

// In a Python case, every `layout` of a request is the latest that a reply has had.

struct generated {
  std::string digest;  // of the inputs
  std::optional<call_layout> layout;
};

struct answer_kept {
  kduel::answer right;
  std::string impossible;  // a length that makes no sense, in words
  std::optional<call_layout> layout;
};

struct launched {
  int count = 0;  // fewer than were asked for if one was wrong
  check_report checked;
  std::optional<named_values> notes;
  bool used_threads = false;
  std::size_t returned_bytes = 0;     // by a Python variant
  std::optional<call_layout> layout;  // of a launch that was held against nothing
};

struct launch_times {
  std::vector<launch_time> times;
};

struct work_list {
  launched_list work;
};

struct pinned {
  int core = -1;
};

/// In place of any reply.
struct thrown {
  std::string message;
  bool is_skip = false;
};

// A player may ask for shared memory before it replies. If the grant has no descriptor, the player makes the block.

struct block_wanted {
  block_name name;
  std::size_t bytes = 0;
};

struct block_granted {
  std::uint64_t address = 0;
  std::size_t bytes = 0;
};

struct block_made {};

// Requests to any player.

struct list_devices {
  using reply = device_list;
};

struct list_workloads {
  using reply = workload_list;
  std::string module;
};

struct outline_cases {
  using reply = outline_list;
  std::string module;
  std::string workload;
  std::vector<named_values> cases;
};

struct start_device {
  using reply = done;
  int device = 0;
};

/// The reply says why the `trace` timer cannot be had.
struct try_trace {
  using reply = remark;
};

/// A negative core lets it run on any again, unless `where_it_is`.
struct pin {
  using reply = pinned;
  int core = -1;
  bool where_it_is = false;
};

struct forget_blocks {
  using reply = done;
  std::vector<block_name> names;
};

struct close_case {
  using reply = done;
};

// Requests to the keeper.

struct open_keeper {
  using reply = case_opened;
  std::string module;
  std::string folder;  // to work in, where one player does everything
  case_id id;
  kduel::places places;  // that the sides need
  std::map<std::string, std::string> input_files;
  std::uint64_t seed = 0;
  bool is_alone = false;  // there is no other player to share memory with
};

struct generate {
  using reply = generated;
  int input_set = 0;
};

/// Runs the reference or, given a place, takes what a side has just left there.
struct keep_answer {
  using reply = answer_kept;
  std::optional<abi::place> from_side_at;
  std::optional<call_layout> layout;
};

/// Looks for an output whose tolerance would pass nothing but zeros.
struct vet_tolerances {
  using reply = remark;
  std::vector<double> old_errors;
};

struct run_own_checks {
  using reply = remark;
  abi::place where = abi::place::host;
  std::vector<std::size_t> outputs;
};

/// Looks for changed inputs and stray writes, and mends them.
struct inspect {
  using reply = remark;
};

struct time_floor {
  using reply = floor_time;
  abi::place where = abi::place::host;
  std::size_t returned_bytes = 0;  // which are fewer than the buffers hold where the reference is more precise
};

// Requests to a side.

struct open_side {
  using reply = done;
  std::string side;
  std::string module;
  std::string folder;
  case_id id;
  std::string variant;
  std::vector<buffer_outline> buffers;  // the keeper's, which say how outputs are compared
};

struct set_up {
  using reply = done;
  std::string side;
  std::optional<call_layout> layout;
};

/// What the next launches are held against. With nothing, they are not compared.
struct expect {
  using reply = done;
  std::string side;
  std::optional<kduel::answer> right;
  std::optional<call_layout> layout;
};

/// `first` and `fresh` poison and inspect all that the side can reach; `fresh` is the first on new inputs.
enum class launch_kind { plain, first, fresh, profiled, sanitized };
constexpr auto names_of(launch_kind /*tag*/) { return std::array{"plain", "first", "fresh", "profiled", "sanitized"}; }

/// The NVTX range around a `profiled` launch. A label may hold anything, so a digest stands for it.
std::string range_of_side(const std::string& label);

struct launch {
  using reply = launched;
  std::string side;
  int count = 1;
  launch_kind kind = launch_kind::plain;
  pacing how;
};

/// Of the side's launches since it was last asked.
struct take_times {
  using reply = launch_times;
  std::string side;
  double usual_gap_s = 0;
};

/// What a typical one of the side's traced launches put on the GPU.
struct list_work {
  using reply = work_list;
  std::string side;
};

using request = std::variant<list_devices, list_workloads, outline_cases, start_device, try_trace, pin, forget_blocks,
                             close_case, open_keeper, generate, keep_answer, vet_tolerances, run_own_checks, inspect,
                             time_floor, open_side, set_up, expect, launch, take_times, list_work, block_granted>;

using reply = std::variant<done, remark, device_list, workload_list, outline_list, case_opened, generated, answer_kept,
                           floor_time, launched, launch_times, work_list, pinned, thrown, block_wanted, block_made>;

std::string encode(const request& message);
std::string encode(const reply& message);

/// These throw at anything else.
request decode_request(std::string_view line);
reply decode_reply(std::string_view line);

}  // namespace kduel::protocol
