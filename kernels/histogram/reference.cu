// Runs the reference on the device, with 64-bit global atomics.
#include "reference.hpp"
#include "variants.hpp"

namespace kduel::kernels::histogram {
namespace {

using total = unsigned long long;

constexpr unsigned blocks = 2048;
constexpr unsigned threads = 256;

/// Blocks spread over several tables, and lanes that agree add once, since atomics on one address take turns.
template <class Sample>
__global__ void count_in_tables(reference<Sample> rules, const Sample* samples, std::uint64_t pixels, int channels,
                                total* tables, std::size_t table_size, unsigned table_count) {
  const int channel = static_cast<int>(blockIdx.y);
  total* table = tables + blockIdx.x % table_count * table_size;
  for (std::uint64_t first = blockIdx.x * threads; first < pixels; first += blocks * threads) {
    const std::uint64_t pixel = first + threadIdx.x;
    const auto counter = static_cast<int>(
        pixel < pixels ? rules.counter_of(samples[pixel * channels + channel], channel) : rules.not_counted);
    const unsigned alike = __match_any_sync(~0U, counter);
    if (counter != rules.not_counted && __ffs(alike) - 1 == static_cast<int>(threadIdx.x) % warpSize) {
      atomicAdd(table + counter, static_cast<total>(__popc(alike)));
    }
  }
}

template <class Counter>
__global__ void sum_tables(const total* tables, std::size_t table_size, unsigned table_count, Counter* counts) {
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < table_size; i += blocks * threads) {
    total sum = 0;
    for (unsigned table = 0; table < table_count; ++table) { sum += tables[table * table_size + i]; }
    counts[i] = static_cast<Counter>(sum);
  }
}

}  // namespace

void run_reference(const task& job, scratch_space& scratch) {
  const std::size_t table_size = job.counter_count();
  unsigned table_count = 128;
  while (table_count > 1 && table_count * table_size > (1U << 21U)) { table_count /= 2; }
  scratch.bytes = table_count * table_size * sizeof(total);
  if (scratch.data == nullptr) { return; }

  auto* tables = static_cast<total*>(scratch.data);
  check(cudaMemsetAsync(tables, 0, scratch.bytes, job.stream));
  job.type.visit([&]<class Sample>() {
    count_in_tables<<<dim3(blocks, job.active_channels), threads, 0, job.stream>>>(
        reference<Sample>(job), static_cast<const Sample*>(job.samples), job.pixels, job.channels, tables, table_size,
        table_count);
  });
  job.visit_counter([&]<class Counter>() {
    sum_tables<<<blocks, threads, 0, job.stream>>>(tables, table_size, table_count, static_cast<Counter*>(job.counts));
  });
  check(cudaGetLastError());
}

}  // namespace kduel::kernels::histogram
