// A pass is one launch: each block does one piece, and writes what it found straight to pinned memory.
#include <kduel/check/backend.hpp>
#include <kduel/check/run_job.hpp>
#include <kduel/workload/errors.hpp>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_merge_sort.cuh>

#include <algorithm>
#include <bit>

namespace kduel {

namespace checking {
namespace {
constexpr unsigned threads = 256;
constexpr unsigned blocks_per_processor = 3;  // with more, the loops would run out of registers
constexpr unsigned waves = 2;                 // evens out jobs whose bytes cost unequal time
constexpr std::size_t least_block_bytes = 4 * threads * sizeof(word);
constexpr unsigned row_batch = 4;

__global__ void __launch_bounds__(threads, blocks_per_processor)
    run_pieces(const piece* pieces, const job* jobs, const column* columns, std::uint8_t poison, findings* by_piece) {
  using reduce = cub::BlockReduce<findings, threads>;
  __shared__ reduce::TempStorage storage;
  const piece part = pieces[blockIdx.x];
  const findings mine =
      run_job<row_batch>(jobs[part.job_index], columns, poison, {part.first + threadIdx.x, part.end, threads});
  const findings all = reduce(storage).Reduce(mine, merge_findings{});
  if (threadIdx.x == 0) { by_piece[blockIdx.x] = all; }
}

__device__ std::size_t thread_row() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

__global__ void list_rows(row_order order, sort_entry* entries) {
  if (const std::size_t row = thread_row(); row < order.rows) { entries[row] = order.entry(row); }
}

__global__ void gather_rows(column from, const sort_entry* entries, std::size_t rows, std::byte* to) {
  if (const std::size_t row = thread_row(); row < rows) { copy_element(from, entries[row].row, to, row); }
}

void check_allocation(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // or the next launch would be blamed
    throw std::bad_alloc();
  }
  check(status);
}

growing_block::allocation allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes));
  return {memory, [](void* allocated) { cudaFree(allocated); }};
}

growing_block::allocation allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check_allocation(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return {memory, [](void* allocated) { cudaFreeHost(allocated); }};
}

std::size_t processor_count() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

class device_backend final : public backend {
 public:
  explicit device_backend(cudaStream_t stream) : stream_(stream) {}

  void run(const pass& work, std::uint8_t poison, std::span<findings> found) override {
    if (work != uploaded_) { upload_pass(work); }
    // Room for a full grid from the start, since pinning memory is slow.
    auto* by_piece = by_piece_.room_for<findings>(wanted_pieces_ + std::bit_ceil(work.jobs.size()));
    launch(run_pieces, pieces_.size(), device_pieces_, device_jobs_, device_columns_, poison, by_piece);
    check(cudaStreamSynchronize(stream_));
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      findings& of_job = found[pieces_[index].job_index];
      of_job = merge_findings{}(of_job, by_piece[index]);
    }
  }

  void sort_rows(std::span<const column> columns, std::size_t rows, std::span<std::byte* const> sorted) override {
    if (rows == 0) { return; }
    const row_order order{upload(columns, sort_columns_), columns.size(), rows};
    auto* entries = entries_.room_for<sort_entry>(rows);
    const std::size_t blocks = (rows + threads - 1) / threads;
    launch(list_rows, blocks, order, entries);

    std::size_t bytes = 0;
    check(cub::DeviceMergeSort::SortKeys(nullptr, bytes, entries, rows, order, stream_));
    void* scratch = sort_scratch_.room_for(std::max<std::size_t>(bytes, 1));
    check(cub::DeviceMergeSort::SortKeys(scratch, bytes, entries, rows, order, stream_));
    for (std::size_t c = 0; c < columns.size(); ++c) {
      launch(gather_rows, blocks, columns[c], entries, rows, sorted[c]);
    }
  }

  void release_sort_memory() override {
    entries_.release();
    sort_scratch_.release();
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    if (bytes > 0) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_)); }
  }

  void read(std::byte* to_host, const std::byte* from, std::size_t bytes) override {
    copy(to_host, from, bytes);
    check(cudaStreamSynchronize(stream_));
  }

  growing_block new_block() override { return growing_block(allocate_on_device); }

 private:
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), std::size_t blocks, Arguments... arguments) {
    if (blocks == 0) { return; }
    cudaLaunchConfig_t shape{};
    shape.gridDim = dim3(static_cast<unsigned>(blocks));
    shape.blockDim = dim3(threads);
    shape.stream = stream_;
    check(cudaLaunchKernelEx(&shape, kernel, arguments...));
  }

  /// A copy from pageable memory has read its source by the time that it returns.
  template <class T>
  const T* upload(std::span<const T> items, growing_block& block) {
    T* on_device = block.room_for<T>(std::bit_ceil(items.size()));
    copy(reinterpret_cast<std::byte*>(on_device), std::as_bytes(items).data(), items.size_bytes());
    return on_device;
  }

  /// One launch after another is compared by the same pass, so this is seldom needed.
  void upload_pass(const pass& work) {
    uploaded_.reset();
    cut_into_pieces(work, wanted_pieces_, least_block_bytes, pieces_);
    device_pieces_ = upload<piece>(pieces_, piece_block_);
    device_jobs_ = upload<job>(work.jobs, job_block_);
    device_columns_ = upload<column>(work.columns, column_block_);
    uploaded_ = work;
  }

  cudaStream_t stream_;
  std::size_t wanted_pieces_ = processor_count() * blocks_per_processor * waves;

  std::optional<pass> uploaded_;
  std::vector<piece> pieces_;
  const piece* device_pieces_ = nullptr;
  const job* device_jobs_ = nullptr;
  const column* device_columns_ = nullptr;
  growing_block piece_block_{allocate_on_device};
  growing_block job_block_{allocate_on_device};
  growing_block column_block_{allocate_on_device};
  growing_block by_piece_{allocate_pinned};

  growing_block sort_columns_{allocate_on_device};
  growing_block entries_{allocate_on_device};
  growing_block sort_scratch_{allocate_on_device};
};
}  // namespace
}  // namespace checking

std::unique_ptr<checker> make_device_checker(CUstream_st* stream) {
  return checking::make_checker(std::make_unique<checking::device_backend>(stream));
}

}  // namespace kduel
