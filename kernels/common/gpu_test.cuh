// What the workloads' GPU tests share. It avoids Thrust, whose headers would cost more than the tests do.
#pragma once

#include <kduel/workload/errors.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace kduel::kernels {

/// A fixture that skips its tests where there is no GPU.
class gpu_test : public ::testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) { GTEST_SKIP() << "no GPU"; }
  }
};

template <class T>
class device_array {
 public:
  /// Starts as rubbish, like kduel's outputs and scratch.
  explicit device_array(std::size_t count) : count_(count) {
    check(cudaMalloc(&data_, count * sizeof(T)));
    check(cudaMemset(data_, 0xa5, count * sizeof(T)));
  }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) {
    check(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  device_array(device_array&& other) noexcept : data_(other.data_), count_(other.count_) { other.data_ = nullptr; }
  device_array& operator=(device_array&&) = delete;
  ~device_array() { cudaFree(data_); }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return count_; }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(count_);
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

}  // namespace kduel::kernels
