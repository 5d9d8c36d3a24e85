#include <kduel/gpu/devices.hpp>

#include <kduel/gpu/device_memory.hpp>
#include <kduel/gpu/gpu_queue.hpp>
#include <kduel/workload/errors.hpp>

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <link.h>

#include <array>

namespace kduel::gpu {

namespace {
std::string cuda_version(int number) { return fmt::format("CUDA {}.{}", number / 1000, number % 1000 / 10); }

device_facts facts_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  std::array<char, 32> pci_id{};
  check(cudaDeviceGetPCIBusId(pci_id.data(), pci_id.size(), device));
  std::string uuid;
  for (const char byte : properties.uuid.bytes) { uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte)); }
  return {properties.name,
          uuid,
          pci_id.data(),
          fmt::format("sm_{}{}", properties.major, properties.minor),
          properties.totalGlobalMem,
          can_share(device),
          gpu_queue::can_hold()};
}
}  // namespace

device_list list_devices() {
  device_list list;
  int count = 0;
  int driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    list.why_none = "no NVIDIA driver is installed";
  } else if (status == cudaErrorInsufficientDriver) {
    list.why_none = fmt::format("the driver supports {}, and kduel was built with {}", cuda_version(driver),
                                cuda_version(CUDART_VERSION));
  } else if (status != cudaSuccess) {
    list.why_none = cudaGetErrorString(status);
  } else {
    list.driver = cuda_version(driver);
    for (int device = 0; device < count; ++device) { list.devices.push_back(facts_of(device)); }
  }
  return list;
}

bool is_under_sanitizer() {
  const auto is_its_library = [](dl_phdr_info* loaded, std::size_t /*size*/, void* /*data*/) {
    return std::string_view(loaded->dlpi_name).find("libsanitizer-collection") != std::string_view::npos ? 1 : 0;
  };
  return ::dl_iterate_phdr(is_its_library, nullptr) != 0;
}

}  // namespace kduel::gpu
