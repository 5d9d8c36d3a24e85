// Digests and orders the rows of a table by their values, on the host or the device.
#pragma once

#include <kduel/check/job.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel::checking {

/// Baselines store digests, so neither this nor the way in which rows are hashed may change.
inline constexpr std::uint64_t digest_salt = 0x6b6475656c726f77ULL;

/// The sum of the hashes of `Batch` rows, `step` apart. A row's position counts only if it is hashed too.
template <unsigned Batch>
KDUEL_ANYWHERE std::uint64_t hash_batch(const job& work, const column* columns, std::size_t first, std::size_t step) {
  const bool in_order = work.kind == job_kind::digest_in_order;
  std::uint64_t hashes[Batch];
  KDUEL_UNROLL
  for (unsigned i = 0; i < Batch; ++i) { hashes[i] = in_order ? mix(digest_salt + first + i * step) : digest_salt; }

  for (std::size_t c = 0; c < work.column_count; ++c) {
    const column values = columns[work.first_column + c];
    visit_format(values.lane_format, [&]<class Format>(Format) {
      for (std::size_t lane = 0; lane < values.lanes; ++lane) {
        KDUEL_UNROLL
        for (unsigned i = 0; i < Batch; ++i) {
          const auto number = load<typename Format::bits>(values.data, (first + i * step) * values.lanes + lane);
          hashes[i] = mix(hashes[i] + Format::key(number));
        }
      }
    });
  }
  std::uint64_t sum = 0;
  KDUEL_UNROLL
  for (const std::uint64_t hash : hashes) { sum += hash; }
  return sum;
}

/// Rows are taken in batches, so that each column's format is looked at seldom, and many loads are in flight.
template <unsigned Batch>
KDUEL_ANYWHERE std::uint64_t sum_row_hashes(const job& work, const column* columns, strided_range rows) {
  const std::size_t step = rows.step;
  std::uint64_t sum = 0;
  std::size_t row = rows.first;
  for (; row + (Batch - 1) * step < rows.end; row += Batch * step) {
    sum += hash_batch<Batch>(work, columns, row, step);
  }
  for (; row < rows.end; row += step) { sum += hash_batch<1>(work, columns, row, step); }
  return sum;
}

inline std::uint64_t finish_digest(std::uint64_t sum, std::size_t rows) { return mix(sum + mix(digest_salt ^ rows)); }

/// Out of line, since a sort would hold many copies of it.
[[gnu::noinline]] KDUEL_ANYWHERE inline std::uint64_t key_at(const column& values, std::size_t row, std::size_t lane) {
  return visit_format(values.lane_format, [&]<class Format>(Format) {
    return Format::key(load<typename Format::bits>(values.data, row * values.lanes + lane));
  });
}

/// A row that is being sorted. The key of its first number settles most comparisons without a look at the columns.
struct sort_entry {
  std::uint64_t key;
  std::size_t row;
};

struct row_order {
  const column* columns = nullptr;
  std::size_t column_count = 0;
  std::size_t rows = 0;

  [[nodiscard]] KDUEL_ANYWHERE sort_entry entry(std::size_t row) const { return {key_at(columns[0], row, 0), row}; }

  KDUEL_ANYWHERE bool operator()(const sort_entry& a, const sort_entry& b) const {
    if (a.key != b.key) { return a.key < b.key; }
    if (a.row >= rows || b.row >= rows) { return false; }  // a GPU sort may compare the padding of its last tile
    for (std::size_t c = 0; c < column_count; ++c) {
      for (std::size_t lane = c == 0 ? 1 : 0; lane < columns[c].lanes; ++lane) {
        const std::uint64_t key_of_a = key_at(columns[c], a.row, lane);
        const std::uint64_t key_of_b = key_at(columns[c], b.row, lane);
        if (key_of_a != key_of_b) { return key_of_a < key_of_b; }
      }
    }
    return false;
  }
};

KDUEL_ANYWHERE inline void copy_element(const column& from, std::size_t from_row, std::byte* to, std::size_t to_row) {
  visit_format(from.lane_format, [&]<class Format>(Format) {
    using bits = typename Format::bits;
    for (std::size_t lane = 0; lane < from.lanes; ++lane) {
      reinterpret_cast<bits*>(to)[to_row * from.lanes + lane] = load<bits>(from.data, from_row * from.lanes + lane);
    }
  });
}

}  // namespace kduel::checking
