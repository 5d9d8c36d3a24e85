// What one block can learn about the keys from some scattered rows, while the others clear the key table.
#pragma once

#include "../workspace.cuh"

namespace tuned_groupby::detail {

constexpr u32 sample_threads = 1024;  // the largest block

template <class Keys>
class key_sample {
 public:
  /// Estimates how often each key occurs, in `counters` zeroed words of shared memory.
  __device__ key_pattern draw(const Keys& keys, u32 counters, u32 frequent_key_rows) {
    // A thread's rows are adjacent: one multiprocessor can have only so many loads in flight.
    const u32 first = __umulhi(hash(threadIdx.x), keys.rows) / each * each;
    const auto batch = keys.template load<each>(first);
    const auto later = keys.of_row(min(first + run_rows, keys.rows - 1));
    const u32 present = batch.present(keys.rows);
#pragma unroll
    for (int i = 0; i < each; ++i) { keys_[i] = batch[i]; }
    const auto counter = [&](int i) { return dynamic_shared<u32>() + __umulhi(hash(keys_[i]), counters); };
    const u32 in_runs = __syncthreads_count(later == keys_[0]);
#pragma unroll
    for (int i = 0; i < each; ++i) {
      if (has_bit(present, i)) { atomicAdd(counter(i), 1); }
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < each; ++i) { seen_[i] = has_bit(present, i) ? *counter(i) : 0; }

    const u32 costly = most<u64>(u64{frequent_key_rows} * sample_threads * each / keys.rows, frequent);
    const bool any_costly = __syncthreads_or(seen_at_least(costly) != 0) != 0;
    // With no rare key to get ahead of them, the frequent ones come first anyway.
    const bool any_rare = __syncthreads_or(seen_at_least(1) != seen_at_least(frequent)) != 0;
    return {.frequent_first = any_costly && any_rare, .scattered = in_runs < sample_threads / 2};
  }

  __device__ void number_frequent(const Keys& keys, const key_table<Keys>& table) const {
#pragma unroll 1
    for (u32 times = very_frequent; times >= frequent; times /= very_frequent / frequent) {
      u32 numbers[each] = {};
      table.find_or_add(keys, keys_, seen_at_least(times), numbers);
      __syncthreads();
    }
  }

 private:
  static constexpr int each = 4;             // rows a thread, which one load of 4-byte keys gives
  static constexpr u32 run_rows = 16;        // equal keys this far apart are taken for a run
  static constexpr u32 frequent = 16;        // 0.4% of the rows: about what one address in L2 can take
  static constexpr u32 very_frequent = 128;  // at most 32 keys, so these are sure to be among the hot groups

  [[nodiscard]] __device__ u32 seen_at_least(u32 times) const {
    u32 chosen = 0;
#pragma unroll
    for (int i = 0; i < each; ++i) { chosen |= seen_[i] >= times ? 1U << i : 0; }
    return chosen;
  }

  typename Keys::word keys_[each] = {};
  u32 seen_[each] = {};
};

}  // namespace tuned_groupby::detail
