// The header as a user would call it. variants_test.cpp checks its counts on every path.
#include "histogram.cuh"

#include "../../common/gpu_test.cuh"

namespace {

using kduel::check;
using kduel::kernels::device_array;
using histogram_header = kduel::kernels::gpu_test;

TEST_F(histogram_header, rejects_bad_arguments) {
  std::size_t bytes = 0;
  const float* samples = nullptr;
  int* counts = nullptr;
  const auto even = [&](int bins, float lower, float upper, const tuned_histogram::options& given = {}) {
    return tuned_histogram::even(nullptr, bytes, samples, 0, counts, bins, lower, upper, nullptr, given);
  };
  EXPECT_EQ(even(4, 0, 1), cudaSuccess);
  EXPECT_EQ(even(0, 0, 1), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 1, 1), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 1, 0), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 0, NAN), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 0, INFINITY), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 0, 1, {.channels = 5}), cudaErrorInvalidValue);
  EXPECT_EQ(even(4, 0, 1, {.channels = 2, .active_channels = 3}), cudaErrorInvalidValue);
  EXPECT_EQ(tuned_histogram::range(nullptr, bytes, samples, 0, counts, 0, nullptr), cudaErrorInvalidValue);
}

// Capture fails if a call allocates or waits, and the graph holds only the work that went on the stream.
TEST_F(histogram_header, runs_from_a_graph_with_unaligned_scratch) {
  for (const int bins : {4, 1 << 20}) {
    const device_array<float> samples(std::vector<float>(1 << 21, 0.5F));
    const device_array<int> counts(bins);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    std::size_t bytes = 0;
    const auto run = [&](void* scratch, std::size_t& size) {
      return tuned_histogram::even(scratch, size, samples.data(), samples.size(), counts.data(), bins, 0, 1, stream);
    };
    check(run(nullptr, bytes));
    const device_array<char> scratch(bytes + 1);
    std::size_t too_few = bytes - 1;
    EXPECT_EQ(run(scratch.data(), too_few), cudaErrorInvalidValue);

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check(run(scratch.data() + 1, bytes));
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&runnable, graph));
    EXPECT_NE(counts.to_host().front(), 0) << "work ran outside the graph";
    check(cudaGraphLaunch(runnable, stream));
    check(cudaGraphLaunch(runnable, stream));

    std::vector<int> expected(bins);
    expected[bins / 2] = static_cast<int>(samples.size());
    EXPECT_EQ(counts.to_host(), expected);
    check(cudaGraphExecDestroy(runnable));
    check(cudaGraphDestroy(graph));
    check(cudaStreamDestroy(stream));
  }
}

}  // namespace
