// select_rows by cub::DeviceSelect.
#pragma once

#include "hand_over.cuh"

#include <cub/device/device_select.cuh>

namespace kduel::kernels::rows {

template <form Form, class Predicate>
void select_rows(on_gpu<Form> gpu, int rows, Predicate predicate, int* selected, int* count) {
  const auto flags = hand_over(gpu, rows, predicate);
  const thrust::counting_iterator<int> numbers(0);
  with_storage(gpu, [&](void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(storage, bytes, numbers, flags, selected, count, rows, gpu.stream());
  });
}

}  // namespace kduel::kernels::rows
