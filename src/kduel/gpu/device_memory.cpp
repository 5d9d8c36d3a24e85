#include <kduel/gpu/device_memory.hpp>

#include <kduel/base/text.hpp>
#include <kduel/gpu/driver.hpp>
#include <kduel/workload/errors.hpp>

#include <fmt/format.h>

namespace kduel::gpu {

namespace {
constexpr auto by_descriptor = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

[[noreturn]] void refuse(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const auto text = [](std::size_t count) { return bytes_text(static_cast<double>(count)); };
  throw out_of_memory(fmt::format("too little GPU memory: {} more is needed, and {} of {} is free", text(bytes),
                                  text(free), text(total)));
}

/// All at once, since the driver heeds the wish for an address only in large reservations.
bool reserve_addresses() {
  CUdeviceptr start = 0;
  return KDUEL_DRIVER(cuMemAddressReserve)(&start, shared_span, 0, shared_device_start, 0) == CUDA_SUCCESS &&
         start == shared_device_start;
}
}  // namespace

bool can_share(int device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int found = 0;
    check_driver(KDUEL_DRIVER(cuDeviceGetAttribute)(&found, which, device), "asking about the card");
    return found;
  };
  return attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_DEFAULT &&
         attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) != 0 &&
         attribute(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED) != 0;
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    refuse(bytes);
  }
  check(status);
  return {static_cast<std::byte*>(memory), cudaFree};
}

descriptor create_shared(int device, std::size_t bytes) {
  CUmemAllocationProp wanted{};
  wanted.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  wanted.requestedHandleTypes = by_descriptor;
  wanted.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  CUmemGenericAllocationHandle handle = 0;
  const CUresult created =
      bytes < shared_span ? KDUEL_DRIVER(cuMemCreate)(&handle, bytes, &wanted, 0) : CUDA_ERROR_OUT_OF_MEMORY;
  if (created == CUDA_ERROR_OUT_OF_MEMORY) { refuse(bytes); }
  check_driver(created, "allocating shared buffers");
  int file = -1;
  const CUresult exported = KDUEL_DRIVER(cuMemExportToShareableHandle)(&file, handle, by_descriptor, 0);
  KDUEL_DRIVER(cuMemRelease)(handle);
  check_driver(exported, "sharing buffers");
  return descriptor(file);
}

std::shared_ptr<std::byte> map_shared(int device, const descriptor& file, std::uint64_t address, std::size_t bytes,
                                      bool writable) {
  static const bool reserved = reserve_addresses();
  if (!reserved) { throw std::runtime_error("the address of the shared buffers is not free; set KDUEL_ONE_PLAYER=1"); }
  CUmemGenericAllocationHandle handle = 0;
  void* number = reinterpret_cast<void*>(std::intptr_t{file.get()});  // NOLINT(performance-no-int-to-ptr)
  check_driver(KDUEL_DRIVER(cuMemImportFromShareableHandle)(&handle, number, by_descriptor), "opening shared buffers");
  const CUresult mapped = KDUEL_DRIVER(cuMemMap)(address, bytes, 0, handle, 0);
  KDUEL_DRIVER(cuMemRelease)(handle);
  check_driver(mapped, "mapping shared buffers");
  std::shared_ptr<std::byte> memory(reinterpret_cast<std::byte*>(address),  // NOLINT(performance-no-int-to-ptr)
                                    [=](void*) {
                                      cudaDeviceSynchronize();  // unlike freeing, unmapping need not wait for work
                                      KDUEL_DRIVER(cuMemUnmap)(address, bytes);
                                    });
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, device},
                               writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ};
  check_driver(KDUEL_DRIVER(cuMemSetAccess)(address, bytes, &access, 1), "mapping shared buffers");
  return memory;
}

}  // namespace kduel::gpu
