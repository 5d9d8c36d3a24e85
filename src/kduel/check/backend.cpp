#include <kduel/check/backend.hpp>

#include <kduel/check/numbers.hpp>

#include <algorithm>

namespace kduel::checking {

namespace {
std::size_t bytes_of(const job& one, const pass& work) {
  std::size_t row_bytes = one.column_count == 0 ? one.right.element_size : 0;
  for (const column& values : std::span(work.columns).subspan(one.first_column, one.column_count)) {
    row_bytes += values.element_size;
  }
  return one.rows * row_bytes;
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
}  // namespace

std::size_t cut_into_pieces(const pass& work, std::size_t wanted, std::size_t least_bytes, std::vector<piece>& pieces) {
  constexpr std::size_t alignment = 32;  // so that the loads of a warp fill their cache lines
  std::size_t total = 0;
  for (const job& one : work.jobs) { total += bytes_of(one, work); }
  const std::size_t piece_bytes = std::max(least_bytes, divide_up(total, wanted));

  pieces.clear();
  for (std::size_t index = 0; index < work.jobs.size(); ++index) {
    const job& one = work.jobs[index];
    const std::size_t bytes = bytes_of(one, work);
    if (bytes == 0) { continue; }
    const std::size_t items = one.kind == job_kind::compare ? divide_up(bytes, sizeof(word)) : one.rows;
    // Rounded down, since one large piece too many would run on its own after all the others.
    const std::size_t parts = std::max<std::size_t>(bytes / piece_bytes, 1);
    const std::size_t each = divide_up(divide_up(items, parts), alignment) * alignment;
    for (std::size_t first = 0; first < items; first += each) {
      pieces.push_back({index, first, std::min(first + each, items)});
    }
  }
  return total;
}

}  // namespace kduel::checking
