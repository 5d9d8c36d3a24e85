// Chooses a path and its sizes from the problem and the device's limits. Plain arithmetic: it needs no GPU.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tuned_histogram {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u32 warp_threads = 32;
/// Blocks are multiples of this, so that each position in a thread's vectors always belongs to the same channel.
inline constexpr u32 thread_step = 3 * warp_threads;
inline constexpr u32 block_threads = 10 * thread_step;
/// Fewer loads in flight, and 80 registers a thread in place of 64.
inline constexpr u32 smaller_block_threads = 8 * thread_step;
inline constexpr u32 vector_bytes = 16;
inline constexpr u32 line_bytes = 128;  // scratch is aligned to this, wherever it starts
inline constexpr u32 vectors_in_flight = 4;
inline constexpr u32 byte_values = 256;
inline constexpr u32 dispenser_words = 64;  // apart, so that each has a line of L2 to itself
inline constexpr u32 direct_cache_slots = 2048;

/// A thread of the split kernel holds at most 16 samples, which is what its registers allow.
constexpr u32 split_vectors(u32 sample_bytes) { return std::min(vectors_in_flight, sample_bytes); }

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

struct device_limits {
  u32 multiprocessors;
  u32 shared_bytes;  // the most that one block may ask for
};

struct shape {
  u64 pixels;
  u32 channels;
  u32 active_channels;
  u32 bins;
  u32 sample_bytes;
  u32 counter_bytes;
  bool range;
};

struct tuning {
  /// Lowers the shared memory that a block takes, for a caller who wants to leave some to other kernels.
  u32 most_shared_bytes = ~0U;
  /// Each slice reads every sample, mostly from L2. Beyond this many, partitioning is faster.
  /// A slice with a compact table costs more, and counts as two.
  u32 most_slices = 4;
  /// With fewer samples than this, building a whole compact table in each block costs more than slices do.
  u64 least_compact = 1U << 24U;
  /// With fewer samples than this, partitioning's fixed cost is more than it saves.
  u64 least_partitioned = 1U << 20U;
  /// Vectors a block from which the input is shared out by tickets. With fewer, whole tiles would balance worse.
  u32 least_ticketed_vectors = 1U << 16U;
  /// Samples a launch. The bound keeps indices and shared counters in 32 bits.
  u32 most_batch_samples = 1U << 31U;
  /// More waves balance the tally's load, and each costs a flush of its counters.
  u32 tally_waves = 4;
};

/// Each block counts one slice of the bins, for all channels. A spare counter ends each channel's row.
struct shared_plan {
  u32 slices;
  u32 width;     // bins a slice
  u32 replicas;  // copies of each counter: one, or one a lane
  u32 cells;     // of the level table
  bool compact;  // whether that is a compact_table
  u32 threads;
  u32 blocks;
  u32 shared_bytes;
  u32 ticket_words;  // of scratch for sharing out the input, or 0 for fixed shares
  u32 packed_words;  // of scratch for the flush, or 0 to flush straight to the output
};

/// Tiles are sorted by part, a power-of-two run of one channel's bins. Then each part is counted in shared memory.
struct partition_plan {
  u32 width_bits;
  u32 channel_parts;
  u32 parts;
  u32 replicas;      // cursors a part
  u32 threads;       // of a split block
  u32 tile_vectors;  // of sorted entries
  u32 split_cells;
  u32 split_bytes;
  u32 tally_cells;
  u32 tally_segments;  // how many a tally block takes at once
  u32 tally_bytes;
  std::size_t entries_offset;  // within scratch, which begins with each part's total
  std::size_t starts_offset;
};

enum class path { shared, partitioned, direct };

struct plan {
  path taken = path::direct;
  u64 batch_pixels = 0;
  std::size_t scratch_bytes = 1;  // never 0, so that a caller's allocation is never null
  u32 zeroed_words = 0;           // at the start of scratch, before each batch
  shared_plan shared{};
  partition_plan partition{};

  [[nodiscard]] const char* name() const {
    if (taken == path::shared) { return shared.slices > 1 ? "sliced" : "shared"; }
    return taken == path::partitioned ? "partitioned" : "direct";
  }
};

namespace detail {

/// With three cells a bin, levels may stray by a third of a bin before two share a cell.
inline constexpr u32 least_cells_per_bin = 3;
/// A larger table would leave L1 too small to hold the loads in flight.
inline constexpr u32 most_cells = 40960;
/// A table entry has 15 bits for its bin.
inline constexpr u32 most_table_bins = 1U << 14U;
/// A compact table's entry has 16 bits for its bin, and 16 for its notches.
inline constexpr u32 most_compact_bins = 0xffff;
inline constexpr u32 cell_notches = 16;
/// With five notches for two bins, levels may stray by 0.3 of a bin before two share a notch.
inline constexpr u32 least_notches_per_two_bins = 5;
/// What a compact table leaves of a counter. Fewer bits would need more launches, and more would blur the levels.
inline constexpr u32 compact_count_bits = 20;
inline constexpr u32 most_cursors = 4096;
/// L1 and shared memory are one store. A block that comes this near its limit leaves L1 at its smallest.
inline constexpr u32 last_l1_step = 31 * 1024 + 512;
/// With fewer, a plain flush costs less than another kernel.
inline constexpr u32 least_packed_counters = 16384;

/// The most bins that a block can count in `words` with a compact table.
inline u32 compact_bins(u32 active_channels, u32 words) {
  constexpr u32 scale = 2 * cell_notches;
  return std::min(words * scale / (active_channels * scale + least_notches_per_two_bins) - 4, most_compact_bins);
}

inline bool plan_shared(const shape& problem, u32 multiprocessors, u32 words, const tuning& tune, plan& result) {
  const bool by_value = problem.sample_bytes == 1;
  const bool table = problem.range && !by_value;
  const u32 bins = by_value ? byte_values : problem.bins;
  const u32 fitting = words / (problem.active_channels + (table ? least_cells_per_bin : 0)) - 2;
  shared_plan& s = result.shared;
  const u32 plain_bins = table ? std::min(fitting, most_table_bins) : fitting;
  s.compact = table && bins > plain_bins && problem.pixels * problem.channels >= tune.least_compact;
  s.slices = divide_up(bins, s.compact ? compact_bins(problem.active_channels, words) : plain_bins);
  if (s.slices > std::clamp(tune.most_slices / (s.compact ? 2 : 1), 1U, multiprocessors)) { return false; }
  s.width = divide_up(bins, s.slices);
  if (s.compact) {
    // No count may reach the table's bits, and a fixed share exceeds the mean by less than a vector for each thread.
    const u32 block_samples = (1U << compact_count_bits) - block_threads * vector_bytes;
    result.batch_pixels =
        std::min(result.batch_pixels, u64{block_samples} * (multiprocessors / s.slices) / problem.channels);
  }

  const u32 samples = std::min(problem.pixels, result.batch_pixels) * problem.channels;
  const u32 vectors = samples / (vector_bytes / problem.sample_bytes);
  // Smaller blocks start and finish sooner, which is most of the time that a short input takes.
  const bool brief = vectors <= 16 * block_threads * multiprocessors && s.width <= 4096;
  s.threads = brief ? block_threads / 2 : block_threads;
  const u32 peers = std::clamp(divide_up(vectors, s.threads), 1U, multiprocessors / s.slices);
  s.blocks = peers * s.slices;

  // Extra cells and replicas have to be filled and summed, which only a long run of samples repays.
  const u32 affordable = samples / peers / 4;
  const u32 counters = problem.active_channels * (s.width + 1);
  if (table) {
    const u32 wanted = s.compact ? s.width / 2  // eight notches a bin leave few of them crowded
                                 : std::max(std::min(affordable / 8, most_cells), least_cells_per_bin * s.width);
    s.cells = std::min(wanted, words - counters - 1);
  }
  const u32 table_words = table ? s.cells + 1 : by_value * byte_values;
  // A counter for each lane has no bank conflicts. They limit only samples so narrow that memory does not.
  const bool replicate =
      problem.sample_bytes <= 2 && counters * warp_threads <= std::min(affordable, words - table_words);
  s.replicas = replicate ? warp_threads : 1;
  s.shared_bytes = (counters * s.replicas + table_words) * sizeof(u32);
  // Loads that overrun L1 are slower than fewer loads, and a compact table needs the registers.
  if (s.compact || s.shared_bytes + last_l1_step > words * sizeof(u32)) {
    s.threads = std::min(s.threads, smaller_block_threads);
  }
  const bool packable = s.slices == 1 && s.replicas == 1 && counters / 2 <= 64 * s.threads;
  if (packable && counters >= least_packed_counters && samples / peers >= counters) {
    s.packed_words = counters / 2;  // an odd one out is a spare
  }
  if (s.slices == 1 && !s.compact && vectors / peers >= tune.least_ticketed_vectors) {
    s.ticket_words = warp_threads * dispenser_words;
  }
  result.zeroed_words = s.ticket_words + s.packed_words;
  if (result.zeroed_words != 0) { result.scratch_bytes = result.zeroed_words * sizeof(u32) + line_bytes; }
  return true;
}

inline bool plan_partition(const shape& problem, u32 words, const tuning& tune, plan& result) {
  if (problem.sample_bytes == 1 || problem.pixels * problem.active_channels < tune.least_partitioned) { return false; }
  partition_plan& p = result.partition;
  p.tally_segments = std::min(words / 16, 4096U);
  const u32 tally_words = words - 2 * p.tally_segments - 3;
  const u32 fitting = problem.range ? std::min(tally_words / (1 + least_cells_per_bin), most_table_bins)
                                    : std::min(tally_words, 1U << 15U);
  const u32 width = std::bit_floor(fitting);
  p.width_bits = std::countr_zero(width);
  p.tally_cells = problem.range ? std::min(tally_words - width, 4 * width) : 0;
  p.tally_bytes = (width + p.tally_cells + 2 * p.tally_segments + 3) * sizeof(u32);
  p.channel_parts = divide_up(problem.bins, width);
  p.parts = p.channel_parts * problem.active_channels;
  if (p.parts > most_cursors) { return false; }

  p.replicas = std::min(std::bit_floor(most_cursors / p.parts), warp_threads);
  p.split_cells = problem.range ? std::max(least_cells_per_bin * p.channel_parts, 32U) : 0;
  const u32 fixed_words = 2 * (p.parts + 1) * p.replicas + p.split_cells + 1;
  const u32 thread_samples = split_vectors(problem.sample_bytes) * vector_bytes / problem.sample_bytes;
  const u32 thread_bytes = thread_samples * (problem.range ? problem.sample_bytes : sizeof(u16));
  if (fixed_words + thread_step * thread_bytes / sizeof(u32) > words) { return false; }
  p.threads =
      std::min<u32>((words - fixed_words) * sizeof(u32) / thread_bytes / thread_step * thread_step, block_threads);
  p.tile_vectors = p.threads * thread_bytes / vector_bytes;
  p.split_bytes = p.threads * thread_bytes + fixed_words * sizeof(u32);

  // Equal batches, as few as keep scratch within the size of the input plus the output.
  const u64 tile_pixels = p.threads * thread_samples / problem.channels;
  const u64 starts_bytes = (p.parts + 2) / 2 * sizeof(u32);
  p.entries_offset = divide_up(p.parts * sizeof(u32), line_bytes) * line_bytes;
  const u64 fixed_bytes = p.entries_offset + line_bytes;
  const u64 allowed = problem.pixels * problem.channels * problem.sample_bytes +
                      u64{problem.bins} * problem.active_channels * problem.counter_bytes;
  const u64 most_tiles = std::min((allowed - fixed_bytes) / (p.tile_vectors * vector_bytes + starts_bytes),
                                  result.batch_pixels / tile_pixels);
  if (most_tiles == 0) { return false; }
  const u64 all_tiles = std::max<u64>(divide_up(problem.pixels, tile_pixels), 1);
  const u64 tiles = divide_up(all_tiles, divide_up(all_tiles, most_tiles));
  result.batch_pixels = tiles * tile_pixels;
  p.starts_offset = p.entries_offset + tiles * p.tile_vectors * vector_bytes;
  result.zeroed_words = p.parts;
  result.scratch_bytes = p.starts_offset + tiles * starts_bytes + line_bytes;
  return true;
}

}  // namespace detail

inline plan make_plan(const shape& problem, const device_limits& device, const tuning& tune = {}) {
  constexpr u32 least_bytes = 2 * direct_cache_slots * sizeof(u32);
  constexpr u32 static_bytes = 512;  // what the kernels declare themselves
  const u32 bytes = std::min(device.shared_bytes, std::max(tune.most_shared_bytes, least_bytes));
  const u32 words = (bytes - static_bytes) / sizeof(u32);
  plan result;
  result.batch_pixels = std::clamp(tune.most_batch_samples, problem.channels, 1U << 31U) / problem.channels;
  if (detail::plan_shared(problem, device.multiprocessors, words, tune, result)) {
    result.taken = path::shared;
  } else if (detail::plan_partition(problem, words, tune, result)) {
    result.taken = path::partitioned;
  }
  return result;
}

}  // namespace tuned_histogram
