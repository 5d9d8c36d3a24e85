// Puts the kernels of a plan on a stream.
#pragma once

#include "direct_path.cuh"
#include "shared_path.cuh"
#include "tally.cuh"

namespace tuned_histogram::detail {

inline constexpr u32 plain_threads = 256;

template <class Word>
__global__ void zero_counts(Word* words, std::size_t count, Word* scratch, u32 scratch_count) {
  let_next_kernel_start();
  const u32 first = blockIdx.x * blockDim.x + threadIdx.x;
  const u32 stride = gridDim.x * blockDim.x;
  for (std::size_t i = first; i < count; i += stride) { words[i] = 0; }
  for (u32 i = first; i < scratch_count; i += stride) { scratch[i] = 0; }
}

/// Makes CUDA calls until one fails, and keeps that one's status.
class launcher {
 public:
  explicit launcher(cudaStream_t stream) : stream_(stream) {
    int device = 0;
    status_ = cudaGetDevice(&device);
    limits_ = {attribute(cudaDevAttrMultiProcessorCount, device),
               attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device)};
  }

  [[nodiscard]] cudaError_t status() const { return status_; }
  [[nodiscard]] const device_limits& limits() const { return limits_; }

  struct grid {
    u32 blocks;
    u32 threads;
    u32 shared_bytes = 0;
    bool overlaps_previous = false;  // the kernel calls wait_for_previous_kernel()
  };

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), grid size, std::type_identity_t<Parameters>... arguments) {
    void* addresses[] = {static_cast<void*>(&arguments)...};
    launch_untyped(reinterpret_cast<const void*>(kernel), size, addresses);
  }

 private:
  u32 attribute(cudaDeviceAttr which, int device) {
    int value = 0;
    if (status_ == cudaSuccess) { status_ = cudaDeviceGetAttribute(&value, which, device); }
    return value;
  }

  void launch_untyped(const void* kernel, grid size, void** arguments) {
    cudaFuncAttributes facts{};
    if (status_ == cudaSuccess) { status_ = cudaFuncGetAttributes(&facts, kernel); }
    // Always the device's limit, so that calls from several threads cannot lower it under each other.
    if (status_ == cudaSuccess && size.shared_bytes > static_cast<u32>(facts.maxDynamicSharedSizeBytes)) {
      status_ = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(limits_.shared_bytes - facts.sharedSizeBytes));
    }
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    // Code built for an older architecture lacks the wait, even when it runs on a newer card.
    const bool overlaps = size.overlaps_previous && facts.ptxVersion >= 90;
    const cudaLaunchConfig_t config{size.blocks, size.threads, size.shared_bytes,
                                    stream_,     &overlap,     overlaps ? 1U : 0U};
    if (status_ == cudaSuccess) { status_ = cudaLaunchKernelExC(&config, kernel, arguments); }
  }

  cudaStream_t stream_;
  cudaError_t status_;
  device_limits limits_{};
};

template <class Sample, class Rule>
void launch_shared(launcher& gpu, const input<Sample>& in, const Rule& rule, const output& out,
                   const shared_plan& layout, u32* scratch) {
  const packed_counts packed{scratch + layout.ticket_words, layout.packed_words};
  constexpr bool may_be_compact = Rule::searches && sizeof(Sample) > 1;
  const auto kernel = layout.compact ? count_in_shared<Sample, Rule, may_be_compact> : count_in_shared<Sample, Rule>;
  gpu.launch(kernel, {layout.blocks, layout.threads, layout.shared_bytes, true}, in, rule, out, layout,
             layout.ticket_words != 0 ? scratch : nullptr, packed);
  if (packed.count != 0) {
    gpu.launch(widen_counts<packed_counts>, {divide_up(packed.count, plain_threads), plain_threads, 0, true}, packed,
               out);
  }
}

template <class Sample, class Rule>
void launch_partitioned(launcher& gpu, const input<Sample>& in, const Rule& rule, const output& out,
                        const partition_plan& layout, const tuning& tune, char* base) {
  const sorted_tiles tiles{reinterpret_cast<uint4*>(base + layout.entries_offset),
                           reinterpret_cast<u16*>(base + layout.starts_offset), reinterpret_cast<u32*>(base),
                           divide_up(in.vectors, layout.threads * split_vectors(sizeof(Sample)))};
  const u32 multiprocessors = gpu.limits().multiprocessors;
  gpu.launch(split_tiles<Sample, Rule>,
             {std::clamp(tiles.count, 1U, multiprocessors), layout.threads, layout.split_bytes}, in, rule, out, layout,
             tiles);

  // A block's share is never so small that clearing and flushing its counters is most of its work.
  const u32 counted = in.count / in.channels * in.active_channels;
  const u32 share = std::max(counted / (std::max(tune.tally_waves, 1U) * multiprocessors), 4U << layout.width_bits);
  const launcher::grid size{counted / share + layout.parts, block_threads, layout.tally_bytes};
  if constexpr (Rule::searches) {
    gpu.launch(tally_parts<Sample, Rule>, size, rule, out, layout, tiles, share);
  } else {
    gpu.launch(tally_parts<u16, binned>, size, {}, out, layout, tiles, share);
  }
}

template <class Sample, class Rule>
void launch_plan(launcher& gpu, const Sample* samples, const Rule& rule, const output& out, const shape& problem,
                 const plan& chosen, const tuning& tune, void* scratch) {
  char* base = static_cast<char*>(scratch) + -reinterpret_cast<std::uintptr_t>(scratch) % line_bytes;
  const u64 resident_blocks = 4 * gpu.limits().multiprocessors;
  const auto zero = [&](u64 output_words) {
    const u32 blocks = std::clamp<u64>(divide_up(output_words, 8 * plain_threads), 1, resident_blocks);
    gpu.launch(zero_counts<u32>, {blocks, plain_threads}, static_cast<u32*>(out.counters), output_words,
               reinterpret_cast<u32*>(base), chosen.zeroed_words);
  };
  zero(u64{problem.bins} * problem.active_channels * problem.counter_bytes / sizeof(u32));

  for (u64 done = 0; done < problem.pixels; done += chosen.batch_pixels) {
    if (done != 0) { zero(0); }
    const input<Sample> in(samples + done * problem.channels, std::min(problem.pixels - done, chosen.batch_pixels),
                           problem);
    if (chosen.taken == path::shared) {
      launch_shared(gpu, in, rule, out, chosen.shared, reinterpret_cast<u32*>(base));
    } else if constexpr (sizeof(Sample) > 1) {  // the values of a byte always fit in shared memory
      if (chosen.taken == path::partitioned) {
        launch_partitioned(gpu, in, rule, out, chosen.partition, tune, base);
      } else {
        const u32 blocks = std::min(divide_up<u64>(in.count, direct_threads), resident_blocks);
        gpu.launch(count_directly<Sample, Rule>, {blocks, direct_threads, 0, true}, in, rule, out);
      }
    }
  }
}

}  // namespace tuned_histogram::detail
