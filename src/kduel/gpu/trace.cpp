#include <kduel/gpu/trace.hpp>

#include <stdexcept>

#ifdef KDUEL_CUPTI_FOLDER

#include <kduel/gpu/kernels.hpp>

#include <cupti.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <utility>

namespace kduel::gpu {

namespace {
constexpr std::size_t buffer_bytes = 1 << 20;

void* library() {
  static void* const handle = [] {
    const std::string name = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
    void* found = nullptr;
    for (const std::string folder :
         {"", KDUEL_CUPTI_FOLDER "/", "/usr/local/cuda/lib64/", "/usr/local/cuda/extras/CUPTI/lib64/"}) {
      found = found != nullptr ? found : ::dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (found == nullptr) { throw std::runtime_error(name + " was not found"); }
    return found;
  }();
  return handle;
}

#define KDUEL_CUPTI(name) (reinterpret_cast<decltype(name)*>(::dlsym(library(), #name)))

void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) { return; }
  const char* words = "an unknown error";
  KDUEL_CUPTI(cuptiGetResultString)(status, &words);
  throw std::runtime_error(fmt::format("CUPTI says {}", words));
}

/// CUPTI may deliver a full buffer from a thread of its own, even while the process exits.
struct delivery {
  std::mutex guard;
  std::vector<activity_record> records;
  std::set<std::string, std::less<>> names;
  bool is_whole = true;
};

delivery& delivered() {
  static auto* const kept = new delivery;
  return *kept;
}

std::string_view copy_name(std::uint8_t direction) {
  switch (direction) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "copy from the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "copy to the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "copy on the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "copy between GPUs";
    default: return "copy on the GPU";
  }
}

template <class Record>
activity_record read_transfer(const CUpti_Activity* any) {
  const auto* moved = reinterpret_cast<const Record*>(any);
  activity_record record{activity_record::kind::work,
                         moved->start,
                         moved->end,
                         "fill",
                         {.kind = work_kind::fill, .bytes = static_cast<std::int64_t>(moved->bytes)}};
  if constexpr (requires { moved->copyKind; }) {
    record.name = copy_name(moved->copyKind);
    record.shape.kind = work_kind::copy;
  }
  return record;
}

/// CUPTI does not say how long its own copy of a name lasts.
std::string_view kept_name(const char* given) {
  const std::string_view name = given != nullptr ? given : "";
  auto& names = delivered().names;
  const auto found = names.find(name);
  return found != names.end() ? *found : *names.emplace(name).first;
}

// Later releases add members at the ends of these records, and keep the ones that are read here in place.
activity_record read_record(const CUpti_Activity* any) {
  if (any->kind == CUPTI_ACTIVITY_KIND_MEMSET) { return read_transfer<CUpti_ActivityMemset4>(any); }
  if (any->kind == CUPTI_ACTIVITY_KIND_MEMCPY) { return read_transfer<CUpti_ActivityMemcpy5>(any); }
  if (any->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) { return read_transfer<CUpti_ActivityMemcpyPtoP4>(any); }
  const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(any);
  activity_record record{activity_record::kind::work,
                         kernel->start,
                         kernel->end,
                         kept_name(kernel->name),
                         {.grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
                          .block = {kernel->blockX, kernel->blockY, kernel->blockZ},
                          .registers = kernel->registersPerThread,
                          .shared_bytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory},
                         kernel->graphId != 0};
  if (record.name == hold_kernel_name) { record.what = activity_record::kind::hold; }
  if (record.name == end_mark_kernel_name) { record.what = activity_record::kind::end_mark; }
  return record;
}

constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *bytes = buffer_bytes;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t filled) {
  static auto* const next_record = KDUEL_CUPTI(cuptiActivityGetNextRecord);
  const std::scoped_lock lock(delivered().guard);
  for (CUpti_Activity* any = nullptr; next_record(buffer, filled, &any) == CUPTI_SUCCESS;) {
    if (std::ranges::count(traced_kinds, any->kind) == 0) { continue; }
    const activity_record& record = delivered().records.emplace_back(read_record(any));
    delivered().is_whole = delivered().is_whole && record.start_ns > 0 && record.end_ns >= record.start_ns;
  }
  std::free(buffer);
}
}  // namespace

void set_tracing(bool on) {
  static bool is_on = false;
  if (on == is_on) { return; }
  if (on) {
    // Or it would clear each megabyte itself, which takes longer than the launches in it.
    std::uint8_t zeroed = 1;
    std::size_t size = sizeof zeroed;
    KDUEL_CUPTI(cuptiActivitySetAttribute)(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
    check_cupti(KDUEL_CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer));
  }
  for (const auto kind : traced_kinds) {
    check_cupti(on ? KDUEL_CUPTI(cuptiActivityEnable)(kind) : KDUEL_CUPTI(cuptiActivityDisable)(kind));
  }
  is_on = on;
}

std::vector<activity_record> take_activity() {
  check_cupti(KDUEL_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  std::size_t dropped = 0;
  check_cupti(KDUEL_CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped));
  const std::scoped_lock lock(delivered().guard);
  auto records = std::exchange(delivered().records, {});
  if (!std::exchange(delivered().is_whole, true) || dropped > 0) {
    throw std::runtime_error(R"(CUPTI dropped records, so the times are not known; give "timer": "events")");
  }
  return records;
}

}  // namespace kduel::gpu

#else

void kduel::gpu::set_tracing(bool on) {
  if (on) { throw std::runtime_error("kduel was built without CUPTI's headers"); }
}

std::vector<kduel::activity_record> kduel::gpu::take_activity() { return {}; }

#endif

std::string kduel::gpu::why_no_trace() {
  try {
    set_tracing(true);
    set_tracing(false);
  } catch (const std::runtime_error& problem) { return problem.what(); }
  return {};
}
