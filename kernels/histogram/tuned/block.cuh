// What the kernels share: views of the input and output, and block-wide steps.
#pragma once

#include "rules.cuh"

namespace tuned_histogram::detail {

inline constexpr u32 all_lanes = ~0U;

template <class T>
struct alignas(vector_bytes) vector_of {
  static constexpr u32 size = vector_bytes / sizeof(T);
  T items[size];
};

/// Keeps out of L1, which shared memory leaves small. Vectors stay as four words until used, to save registers.
__device__ inline uint4 load_once(const uint4* address) {
  uint4 words;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(address));
  return words;
}

template <class T>
__device__ vector_of<T> unpack(uint4 words) {
  vector_of<T> items;
  memcpy(&items, &words, vector_bytes);
  return items;
}

__device__ inline u32* shared_words() {
  extern __shared__ uint4 dynamic_shared[];
  return reinterpret_cast<u32*>(dynamic_shared);
}

/// The counters, channel after channel. Their width is a run-time value, since it matters only in a flush.
struct output {
  void* counters;
  u32 bins;
  bool wide;

  __device__ void add(u32 index, u32 count) const {
    with_counters([&](auto* typed) { atomicAdd(typed + index, count); });
  }

  /// The block adds count_of(i) to counter first + i, for each i below `end`.
  template <class CountOf>
  __device__ void flush(u32 first, u32 end, CountOf count_of) const {
    with_counters([&](auto* typed) {
      constexpr u32 batch = 4;  // read together, since memory stands idle while the last blocks flush
#pragma unroll 1
      for (u32 i = threadIdx.x; i < end; i += batch * blockDim.x) {
        u32 counts[batch];
#pragma unroll
        for (u32 k = 0; k < batch; ++k) { counts[k] = i + k * blockDim.x < end ? count_of(i + k * blockDim.x) : 0; }
#pragma unroll
        for (u32 k = 0; k < batch; ++k) {
          if (counts[k] != 0) { atomicAdd(typed + (first + i + k * blockDim.x), counts[k]); }
        }
      }
    });
  }

  template <class Action>
  __device__ void with_counters(Action action) const {
    if (wide) {
      action(static_cast<unsigned long long*>(counters));
    } else {
      action(static_cast<u32*>(counters));
    }
  }
};

/// One batch of samples: a few before the first aligned vector, the vectors, and a few after.
template <class Sample>
struct input {
  static constexpr u32 vector_size = vector_of<Sample>::size;

  const Sample* samples;
  u32 count;
  u32 channels;
  u32 active_channels;
  u32 head;
  u32 vectors;

  input(const Sample* first, u32 pixels, const shape& problem)
      : samples(first),
        count(pixels * problem.channels),
        channels(problem.channels),
        active_channels(problem.active_channels),
        head(std::min<u32>(count, -reinterpret_cast<std::uintptr_t>(first) % vector_bytes / sizeof(Sample))),
        vectors((count - head) / vector_size) {}

  /// Loads those of the vectors first, first + stride, ... that exist.
  template <u32 Count>
  __device__ void load(uint4 (&loaded)[Count], u32 first, u32 stride) const {
#pragma unroll
    for (u32 k = 0; k < Count; ++k) {
      const u32 index = first + k * stride;
      if (index < vectors) { loaded[k] = load_once(reinterpret_cast<const uint4*>(samples + head) + index); }
    }
  }

  /// For each position in this thread's vectors, `base` plus its channel times `row`.
  __device__ void channel_offsets(u32 (&offsets)[vector_size], u32 row, u32 base = 0) const {
    u32 channel = (head + threadIdx.x * vector_size) % channels;
#pragma unroll
    for (u32& offset : offsets) {
      offset = base + channel * row;
      asm volatile("" : "+r"(offset));  // or the compiler works it out again for every sample
      channel = channel + 1 == channels ? 0 : channel + 1;
    }
  }

  /// The first block adds the samples outside the vectors straight to the output.
  template <class Rule>
  __device__ void count_loose_ends(const Rule& rule, const output& out) const {
    const u32 index = threadIdx.x < head ? threadIdx.x : threadIdx.x + vectors * vector_size;
    if (blockIdx.x != 0 || index >= count || index % channels >= active_channels) { return; }
    const u32 bin = rule(samples[index]);
    if (bin < out.bins) { out.add(index % channels * out.bins + bin, 1); }
  }
};

__device__ inline void block_fill(u32* words, u32 count, u32 value) {
  for (u32 i = threadIdx.x; i < count; i += blockDim.x) { words[i] = value; }
}

__device__ inline u32 warp_inclusive_sum(u32 value) {
#pragma unroll
  for (u32 distance = 1; distance < warp_threads; distance *= 2) {
    const u32 below = __shfl_up_sync(all_lanes, value, distance);
    if (threadIdx.x % warp_threads >= distance) { value += below; }
  }
  return value;
}

/// Calls put(i, get(0) + ... + get(i - 1), get(i)) for each i below `count`, and ends with a barrier.
template <class Get, class Put>
__device__ void block_scan(u32 count, Get get, Put put) {
  __shared__ u32 warp_sums[warp_threads];
  const u32 lane = threadIdx.x % warp_threads;
  const u32 warp = threadIdx.x / warp_threads;
  const u32 run = (count + blockDim.x - 1) / blockDim.x | 1U;  // odd, so that lanes fall in different banks
  const u32 begin = threadIdx.x * run;
  const u32 end = min(begin + run, count);
  u32 own = 0;
#pragma unroll 1
  for (u32 i = begin; i < end; ++i) { own += get(i); }
  const u32 in_warp = warp_inclusive_sum(own);
  if (lane == warp_threads - 1) { warp_sums[warp] = in_warp; }
  __syncthreads();
  const u32 earlier_warps = warp_inclusive_sum(lane < warp ? warp_sums[lane] : 0);
  u32 before = __shfl_sync(all_lanes, earlier_warps, warp_threads - 1) + in_warp - own;
#pragma unroll 1
  for (u32 i = begin; i < end; ++i) {
    const u32 value = get(i);
    put(i, before, value);
    before += value;
  }
  __syncthreads();
}

/// From sm_90 on, a kernel may start before the one ahead of it ends, and wait only when it needs that one's results.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace tuned_histogram::detail
