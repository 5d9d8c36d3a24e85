// Does one thread's share of a job, on the host or the device.
#pragma once

#include <kduel/check/numbers.hpp>
#include <kduel/check/rows.hpp>

namespace kduel::checking {

/// Sign-extended, if it is signed.
KDUEL_ANYWHERE inline std::uint64_t first_integer(const column& holder) {
  return visit_format(holder.lane_format, [&]<class Format>(Format) {
    const auto first = Format::value(load<typename Format::bits>(holder.data, 0));
    return std::is_integral_v<decltype(first)> ? static_cast<std::uint64_t>(first) : std::uint64_t{0};
  });
}

template <unsigned RowBatch>
KDUEL_ANYWHERE findings run_job(const job& work, const column* columns, std::uint8_t poison, strided_range mine) {
  findings found;
  if (mine.first >= mine.end) { return found; }
  if (work.kind == job_kind::compare) {
    visit_format(work.right.lane_format,
                 [&]<class Format>(Format) { number_comparer<Format>(work, poison, found).compare(mine); });
  } else if (work.kind == job_kind::read_length) {
    found.sum = first_integer(work.right);
  } else {
    found.sum = sum_row_hashes<RowBatch>(work, columns, mine);
  }
  return found;
}

}  // namespace kduel::checking
