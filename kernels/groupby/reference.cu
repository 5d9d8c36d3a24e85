// Runs the reference on the device. CUB's sort has this file to itself because it is slow to compile.
#include "for_each.cuh"
#include "reference.hpp"
#include "variants.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace kduel::kernels::groupby {

struct device_machine {
  device d;

  template <class T>
  T* allocate(std::size_t count) {
    return d.scratch<T>(count);
  }

  template <class Action>
  void for_each(u32 count, const Action& action) {
    for_each_on_device(d.stream(), count, action);
  }

  reference::sorted_rows sort(std::uint64_t* keys, u32* rows, u32 count, int bits) {
    cub::DoubleBuffer<std::uint64_t> both_keys(keys, allocate<std::uint64_t>(count));
    cub::DoubleBuffer<u32> both_rows(rows, allocate<u32>(count));
    std::size_t bytes = 0;
    const auto radix_sort = [&](void* scratch) {
      check(cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_rows, count, 0, bits, d.stream()));
    };
    radix_sort(nullptr);
    radix_sort(d.scratch(bytes));
    return {both_keys.Current(), both_rows.Current()};
  }

  u32 read(const u32* counter) {
    u32 value = 0;
    check(cudaMemcpyAsync(&value, counter, sizeof value, cudaMemcpyDeviceToHost, d.stream()));
    check(cudaStreamSynchronize(d.stream()));
    return value;
  }

  // Its caller is compiled for the host too, though never run there.
  KDUEL_ANYWHERE static u32 take_next(u32* counter) {
    NV_IF_ELSE_TARGET(NV_IS_DEVICE, (return atomicAdd(counter, 1);), (return (*counter)++;))
  }
};

void run_reference(device d, const query& asked) {
  device_machine machine{d};
  reference::answer(machine, asked);
}

}  // namespace kduel::kernels::groupby
