#include <kduel/check/testing/site.hpp>

#include <kduel/workload/errors.hpp>

#include <cuda_runtime_api.h>

namespace kduel::test::site {

bool is_available() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

std::unique_ptr<checker> make_checker() { return make_device_checker(cudaStreamPerThread); }

std::shared_ptr<std::byte> copy_of(const raw_bytes& contents) {
  if (contents.empty()) { return nullptr; }
  void* memory = nullptr;
  check(cudaMalloc(&memory, contents.size()));
  check(cudaMemcpy(memory, contents.data(), contents.size(), cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  return {static_cast<std::byte*>(memory), [](std::byte* allocated) { cudaFree(allocated); }};
}

}  // namespace kduel::test::site
