// sum_by_group by cub::DeviceReduce::ReduceByKey.
#pragma once

#include "hand_over.cuh"

#include <thrust/iterator/discard_iterator.h>
#include <cub/device/device_reduce.cuh>

namespace kduel::kernels::rows {

/// The CUB of CUDA 12.4 compares keys in the type of their output, which a plain discard iterator does not have.
struct discarded_labels : thrust::discard_iterator<> {
  using value_type = int;
};

template <form Form, class Term, class T>
void sum_by_group(on_gpu<Form> gpu, int rows, grouping groups, Term term, T* sums) {
  const auto terms = hand_over(gpu, rows, term);
  int* group_count = gpu.template scratch<int>(1);
  with_storage(gpu, [&](void* storage, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(storage, bytes, groups.labels, discarded_labels{}, terms, sums, group_count,
                                          cuda::std::plus<>{}, rows, gpu.stream());
  });
}

}  // namespace kduel::kernels::rows
