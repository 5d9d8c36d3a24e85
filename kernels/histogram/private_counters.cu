// `global_private` and `shared_dynamic`: each block keeps a histogram of its own, and adds it to the output at the end.
// They differ only in where that histogram lives. Both find bins with the same rules as `tuned`.
#include "../common/device_limit.cuh"
#include "tuned/rules.cuh"
#include "variants.hpp"

namespace kduel::kernels::histogram {
namespace {

using tuned_histogram::u32;
using tuned_histogram::u64;

enum class storage { static_shared, dynamic_shared, global };

constexpr u32 threads = 384;  // a multiple of every channel count, so that a thread stays with one channel
constexpr u32 static_bins = 256;
constexpr u32 most_channels = 4;

template <class Sample>
constexpr u32 thread_items = sizeof(Sample) == 1 ? 16 : 32 / sizeof(Sample);

template <class Sample, class Counter>
struct arguments {
  const Sample* samples;
  u64 count;
  u32 channels;
  u32 active_channels;
  u32 bins;
  Counter* counts;
  Counter* scratch;
};

template <storage Where, class Counter>
__device__ Counter* block_counters(Counter* scratch, u32 count) {
  if constexpr (Where == storage::static_shared) {
    __shared__ Counter fixed[most_channels * static_bins];
    return fixed;
  } else if constexpr (Where == storage::dynamic_shared) {
    extern __shared__ unsigned long long sized_at_launch[];
    return reinterpret_cast<Counter*>(sized_at_launch);
  } else {
    return scratch + u64{blockIdx.x} * count;
  }
}

template <storage Where, class Sample, class Counter, class Rule>
__global__ __launch_bounds__(threads) void count_privately(arguments<Sample, Counter> given, Rule rule) {
  constexpr u32 items = thread_items<Sample>;
  constexpr u32 tile = threads * items;
  const u32 counter_count = given.active_channels * given.bins;
  Counter* counters = block_counters<Where>(given.scratch, counter_count);
#pragma unroll 1
  for (u32 i = threadIdx.x; i < counter_count; i += threads) { counters[i] = 0; }
  __syncthreads();

  const u32 channel = threadIdx.x % given.channels;
  u32 run_bin = given.bins;
  Counter run_length = 0;
  const auto count = [&](u32 bin) {
    if (bin != run_bin) {
      if (run_bin != given.bins) { atomicAdd(counters + channel * given.bins + run_bin, run_length); }
      run_bin = bin;
      run_length = 0;
    }
    ++run_length;
  };

  if (channel < given.active_channels) {
    const bool by_vector = given.channels == 1 && reinterpret_cast<std::uintptr_t>(given.samples) % sizeof(uint4) == 0;
    const u64 full_tiles = given.count / tile;
    for (u64 index = blockIdx.x; index < full_tiles; index += gridDim.x) {
      const Sample* first = given.samples + index * tile;
      Sample loaded[items];
      if (by_vector) {
        uint4 vectors[sizeof loaded / sizeof(uint4)];
        for (u32 k = 0; k < sizeof loaded / sizeof(uint4); ++k) {
          vectors[k] = __ldg(reinterpret_cast<const uint4*>(first) + k * threads + threadIdx.x);
        }
        memcpy(loaded, vectors, sizeof loaded);
      } else {
        for (u32 k = 0; k < items; ++k) { loaded[k] = __ldg(first + k * threads + threadIdx.x); }
      }
#pragma unroll
      for (const Sample sample : loaded) { count(rule(sample)); }
    }
#pragma unroll 1
    for (u64 i = full_tiles * tile + blockIdx.x * threads + threadIdx.x; i < given.count; i += gridDim.x * threads) {
      count(rule(given.samples[i]));
    }
    count(given.bins);  // ends the last run
  }
  __syncthreads();

  for (u32 i = threadIdx.x; i < counter_count; i += threads) {
    const Counter total = counters[i];
    if (total != 0) { atomicAdd(given.counts + i, total); }
  }
}

template <storage Where, class Sample, class Counter, class Rule>
void launch(const task& job, scratch_space& scratch, Rule rule) {
  const auto kernel = count_privately<Where, Sample, Counter, Rule>;
  const std::size_t histogram_bytes = job.counter_count() * sizeof(Counter);
  const std::size_t shared_bytes = Where == storage::dynamic_shared ? histogram_bytes : 0;
  if constexpr (Where == storage::dynamic_shared) {
    if (shared_bytes > device_limit(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
      refuse("smem_budget admits counters that need more shared memory than this GPU gives a block");
    }
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)));
  }
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, shared_bytes));
  const u64 tiles = tuned_histogram::divide_up<u64>(job.sample_count(), threads * thread_items<Sample>);
  const u32 blocks = std::clamp<u64>(tiles, 1, resident * device_limit(cudaDevAttrMultiProcessorCount));
  if (scratch.data == nullptr) {
    scratch.bytes = Where == storage::global ? blocks * histogram_bytes : 0;
    return skip_if_beyond_the_card(scratch.bytes);
  }
  check(cudaMemsetAsync(job.counts, 0, histogram_bytes, job.stream));
  kernel<<<blocks, threads, shared_bytes, job.stream>>>(
      {static_cast<const Sample*>(job.samples), job.sample_count(), static_cast<u32>(job.channels),
       static_cast<u32>(job.active_channels), static_cast<u32>(job.bins), static_cast<Counter*>(job.counts),
       static_cast<Counter*>(scratch.data)},
      rule);
  check(cudaGetLastError());
}

template <class Sample, class Counter, class Rule>
const char* choose_storage(const task& job, scratch_space& scratch, std::size_t smem_budget, Rule rule) {
  if (static_cast<u32>(job.bins) <= static_bins) {
    launch<storage::static_shared, Sample, Counter>(job, scratch, rule);
    return "static shared";
  }
  if constexpr (sizeof(Sample) > 1) {
    if (job.channels == 1 && job.bins * sizeof(Counter) <= smem_budget) {
      launch<storage::dynamic_shared, Sample, Counter>(job, scratch, rule);
      return "dynamic shared";
    }
  }
  launch<storage::global, Sample, Counter>(job, scratch, rule);
  return "global";
}

}  // namespace

const char* run_private_counters(const task& job, scratch_space& scratch, std::size_t smem_budget) {
  const char* path = nullptr;
  job.type.visit([&]<class Sample>() {
    job.visit_counter([&]<class Counter>() {
      using level = level_t<Sample>;
      if (job.levels == nullptr) {
        const tuned_histogram::even_rule<level> rule(static_cast<level>(job.lower), static_cast<level>(job.upper),
                                                     job.bins);
        path = choose_storage<Sample, Counter>(job, scratch, smem_budget, rule);
      } else {
        const tuned_histogram::range_rule<level> rule{static_cast<const level*>(job.levels),
                                                      static_cast<u32>(job.bins)};
        path = choose_storage<Sample, Counter>(job, scratch, smem_budget, rule);
      }
    });
  });
  return path;
}

}  // namespace kduel::kernels::histogram
