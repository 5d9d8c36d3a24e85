// What one launch of a side put on the GPU.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kduel {

enum class work_kind { kernel, copy, fill };
constexpr auto names_of(work_kind /*tag*/) { return std::array{"kernel", "copy", "fill"}; }

using extent = std::array<std::int64_t, 3>;

inline double volume(const extent& size) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

/// How a kernel was launched, or how much a copy or fill moved.
struct work_shape {
  work_kind kind = work_kind::kernel;
  extent grid{};
  extent block{};
  std::int64_t registers = 0;     // a thread
  std::int64_t shared_bytes = 0;  // a block, static and dynamic
  double occupancy = 0;           // the share of a multiprocessor's warps that fit at once; 0 if unknown
  std::int64_t bytes = 0;
};

/// A launch lasts as long as the sum of `median_s + idle_s - overlap_s` over its work.
struct launched_work : work_shape {
  std::string name;
  std::int64_t count = 1;  // more where a long list was folded by name. The times are then sums, and the shape is the
                           // longest one's
  double median_s = 0;
  double idle_s = 0;     // for which the GPU had nothing to do just before it
  double overlap_s = 0;  // for which it ran beside earlier work
};

/// In the order in which the work started.
using launched_list = std::vector<launched_work>;

}  // namespace kduel
