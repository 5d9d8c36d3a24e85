// Spreads the generator and the reference over the CPU's cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace kduel::kernels::rows {

inline constexpr int chunk_size = 4096;

inline int chunks_in(int count) { return static_cast<int>((std::int64_t{count} + chunk_size - 1) / chunk_size); }

/// Calls `action(first, end)` for each chunk of [0, count), in no particular order.
template <class Action>
void for_each_chunk(int count, Action action) {
  const int chunks = chunks_in(count);
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int chunk = next++; chunk < chunks; chunk = next++) {
      const int first = chunk * chunk_size;
      action(first, first + std::min(chunk_size, count - first));
    }
  };
  std::vector<std::jthread> others;
  const int threads = std::min(chunks, static_cast<int>(std::thread::hardware_concurrency()));
  for (int i = 1; i < threads; ++i) { others.emplace_back(work); }
  work();
}

}  // namespace kduel::kernels::rows
