// count_rows, any_row and all_rows by cub::DeviceReduce.
#pragma once

#include "hand_over.cuh"

#include <cub/device/device_reduce.cuh>

namespace kduel::kernels::rows {

/// Always combines ints: for bools CUB gives a thread twice the rows, which is slower both to compile and to run.
template <form Form, class Predicate, class Combine, class T>
void reduce_rows(on_gpu<Form> gpu, int rows, Predicate predicate, Combine combine, int initial, T* result) {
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
  reduce_rows(gpu, rows, predicate, cuda::std::bit_or<int>{}, 0, answer);
}

template <form Form, class Predicate>
void all_rows(on_gpu<Form> gpu, int rows, Predicate predicate, bool* answer) {
  reduce_rows(gpu, rows, predicate, cuda::std::bit_and<int>{}, 1, answer);
}

}  // namespace kduel::kernels::rows
