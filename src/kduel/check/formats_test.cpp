// Which of CUDA's types are numbers, and whether they are read as CUDA itself reads them.
#include <kduel/check/element.hpp>
#include <kduel/check/formats.hpp>
#include <kduel/workload/element_type.hpp>

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <thrust/complex.h>
#include <cuda/std/complex>

#include <bit>
#include <complex>

namespace kduel {
namespace {

template <class T>
std::string name() {
  return describe_type(detail::element_type_of<T>());
}

template <class T>
void expect_every_number_as_cuda_reads_it() {
  checking::visit_format(checking::format_of(detail::element_type_of<T>()), []<class Format>(Format) {
    if constexpr (sizeof(typename Format::bits) == sizeof(T)) {
      for (unsigned pattern = 0; pattern < 1U << (8 * sizeof(T)); ++pattern) {
        const auto bits = static_cast<typename Format::bits>(pattern);
        const auto expected = static_cast<float>(std::bit_cast<T>(bits));
        const auto found = static_cast<float>(Format::value(bits));
        ASSERT_TRUE(found == expected || (std::isnan(found) && std::isnan(expected))) << name<T>() << ' ' << pattern;
        ASSERT_EQ(Format::is_finite(bits), std::isfinite(expected)) << name<T>() << ' ' << pattern;
      }
    } else {
      ADD_FAILURE() << name<T>() << " is read with another size";
    }
  });
}

TEST(formats, read_every_narrow_number_as_cuda_does) {
  expect_every_number_as_cuda_reads_it<__half>();
  expect_every_number_as_cuda_reads_it<__nv_bfloat16>();
  expect_every_number_as_cuda_reads_it<__nv_fp8_e4m3>();
  expect_every_number_as_cuda_reads_it<__nv_fp8_e5m2>();
#if CUDART_VERSION >= 12080
  expect_every_number_as_cuda_reads_it<__nv_fp8_e8m0>();
#endif
}

TEST(describe_type, knows_vectors_and_complex_numbers) {
  EXPECT_EQ(name<float3>(), "f32x3");
  EXPECT_EQ(name<int4>(), "i32x4");
  EXPECT_EQ(name<uchar1>(), "u8");
  EXPECT_EQ(name<__half2>(), "f16x2");
  EXPECT_EQ(name<__nv_bfloat162>(), "bf16x2");
  EXPECT_EQ(name<__nv_fp8x2_e5m2>(), "e5m2x2");
  EXPECT_EQ(name<__nv_fp8x4_e4m3>(), "e4m3x4");
  EXPECT_EQ(name<cuDoubleComplex>(), "f64x2");
  EXPECT_EQ(name<std::complex<double>>(), "complex_f64");
  EXPECT_EQ(name<cuda::std::complex<float>>(), "complex_f32");
  EXPECT_EQ(name<thrust::complex<float>>(), "complex_f32");
}

TEST(describe_type, leaves_other_structs_as_bytes) {
  struct mixed {
    float x;
    int y;
  };
  struct longer {
    float x, y, mass;
  };
  struct nested {
    float2 x, y;
  };
  struct with_array {
    int x[2];
  };
  EXPECT_EQ(name<mixed>(), "8-byte");
  EXPECT_EQ(name<longer>(), "12-byte");
  EXPECT_EQ(name<nested>(), "16-byte");
  EXPECT_EQ(name<with_array>(), "8-byte");
}

}  // namespace
}  // namespace kduel
