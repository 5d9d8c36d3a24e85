// count_rows, any_row and all_rows by cub::DeviceReduce.
#pragma once

#include "hand_over.cuh"

#include <cub/device/device_reduce.cuh>

namespace kduel::kernels::rows {

template <form Form, class Predicate, class Combine, class T>
void reduce_rows(on_gpu<Form> gpu, int rows, Predicate predicate, Combine combine, T initial, T* result) {
  const auto flags = hand_over(gpu, rows, predicate);
  with_storage(gpu, [&](void* storage, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(storage, bytes, flags, result, rows, combine, initial, gpu.stream());
  });
}

template <form Form, class Predicate>
void count_rows(on_gpu<Form> gpu, int rows, Predicate predicate, int* count) {
  reduce_rows(gpu, rows, predicate, cuda::std::plus<>{}, 0, count);
}

template <form Form, class Predicate>
void any_row(on_gpu<Form> gpu, int rows, Predicate predicate, bool* answer) {
  reduce_rows(gpu, rows, predicate, cuda::std::logical_or<>{}, false, answer);
}

template <form Form, class Predicate>
void all_rows(on_gpu<Form> gpu, int rows, Predicate predicate, bool* answer) {
  reduce_rows(gpu, rows, predicate, cuda::std::logical_and<>{}, true, answer);
}

}  // namespace kduel::kernels::rows
