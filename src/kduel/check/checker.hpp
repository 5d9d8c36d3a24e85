// Holds a side's outputs against the right answer, in the memory where they lie.
#pragma once

#include <kduel/workload/buffer.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kduel {

/// How one output is compared. `leader` and `length` are positions among the outputs of the case.
struct output_rule {
  std::string name;
  abi::element_type type;
  std::size_t count = 0;
  std::size_t leader = 0;             // the first column of its table, which may be itself
  std::optional<std::size_t> length;  // of a leader: the output whose first element says how many rows count
  bool any_order = false;             // of a leader
  std::optional<tolerance> allowed;   // exact without this, or like_old_side
  bool like_old_side = false;
  bool has_own_check = false;  // where it differs, the workload's `accept` decides

  [[nodiscard]] bool is_exact() const { return !allowed && !like_old_side && !has_own_check; }
};

/// What is known of a right answer, by output. It is plain data, and holds for a copy of the answer at either place.
struct answer {
  std::vector<std::size_t> lengths;
  std::vector<std::uint64_t> digests;  // equal for equal values, in whatever order their table allows

  /// For like_old_side. Empty while the old side itself is compared, which may then have any finite error.
  std::vector<double> old_errors;
};

struct check_report {
  std::string mismatch;                    // empty unless the outputs are wrong
  std::vector<std::size_t> for_own_check;  // outputs that differ, and have a check of their own
  std::optional<double> tolerance_used;
  std::vector<double> largest_errors;  // by output
};

/// By output. Each starts on a multiple of 256 bytes.
using output_memory = std::span<std::byte* const>;

/// Serves one case after another, at one place. Every call is complete on return.
class checker {
 public:
  virtual ~checker() = default;

  virtual void start_case(std::vector<output_rule> rules) = 0;

  /// How many elements of each output count. Throws std::length_error, in words, at a length that is impossible.
  virtual std::vector<std::size_t> lengths(output_memory outputs) = 0;

  /// Makes `outputs` the right answer. `kept` is other memory with room for `lengths`, and takes what `compare` needs.
  virtual answer keep(output_memory outputs, std::vector<std::size_t> lengths, output_memory kept) = 0;

  /// An impossible length is a mismatch here. An own check's right answer is `kept[output]`, in its table's one order.
  /// Changes neither `kept` nor `outputs`. Elements made of the `poison` byte are called unwritten.
  virtual check_report compare(const answer& right, output_memory kept, output_memory outputs, std::uint8_t poison) = 0;

  /// The name of an output whose tolerance would pass nothing but zeros, although that is not the answer; or empty.
  virtual std::string passed_by_zeros(const answer& right, output_memory kept) = 0;
};

std::unique_ptr<checker> make_host_checker();

/// Works on `stream`, on the current device.
std::unique_ptr<checker> make_device_checker(CUstream_st* stream);

}  // namespace kduel
