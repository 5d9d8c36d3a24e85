#include <kduel/sweep/npy.hpp>

#include <kduel/base/failure.hpp>

#include <gmock/gmock.h>
#include <sys/stat.h>

namespace kduel {
namespace {

using enum abi::element_kind;
using ::testing::HasSubstr;

std::string start_of_file(std::string_view code, std::string_view shape) {
  const auto dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}\n", code, shape);
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(dictionary.size()), dictionary);
}

bool fills_six(std::string_view code, std::string_view shape, abi::element_type wanted) {
  return npy_fits(parse_npy_header(start_of_file(code, shape)), wanted, 6);
}

TEST(npy_fits, needs_the_type_and_the_count_of_plain_numbers) {
  EXPECT_TRUE(fills_six("<i4", "2, 3", {signed_integer, 4}));
  EXPECT_TRUE(fills_six("<f2", "6,", {floating, 2}));
  EXPECT_TRUE(fills_six("|b1", "6,", {unsigned_integer, 1}));
  EXPECT_FALSE(fills_six("<i4", "7,", {signed_integer, 4}));
  EXPECT_FALSE(fills_six("<u4", "6,", {signed_integer, 4}));
  EXPECT_FALSE(fills_six("<f8", "3,", {floating, 4}));
}

TEST(npy_fits, takes_what_ml_dtypes_saves) {
  EXPECT_TRUE(fills_six("<V2", "6,", {bfloat16, 2}));
  EXPECT_TRUE(fills_six("|V2", "6, 2", {bfloat16, 4, 2}));
  for (const auto kind : {e4m3, e5m2, e8m0}) { EXPECT_TRUE(fills_six("<V1", "6,", {kind, 1})); }
  EXPECT_TRUE(fills_six("<f1", "6,", {e5m2, 1}));
  EXPECT_FALSE(fills_six("<f1", "6,", {e4m3, 1}));
  EXPECT_FALSE(fills_six("<f2", "6,", {bfloat16, 2}));
  EXPECT_FALSE(fills_six("<V2", "6,", {floating, 2}));
  EXPECT_FALSE(fills_six("<V2", "6,", {e4m3, 2, 2}));
}

TEST(npy_fits, takes_complex_numbers_vectors_and_structs) {
  EXPECT_TRUE(fills_six("<c8", "6,", {floating, 8, 2, true}));
  EXPECT_TRUE(fills_six("<c16", "6,", {floating, 16, 2, true}));
  EXPECT_TRUE(fills_six("<c8", "6,", {floating, 8, 2}));
  EXPECT_TRUE(fills_six("<f4", "6, 2", {floating, 8, 2}));
  EXPECT_TRUE(fills_six("|V12", "6,", {bytes, 12}));
  EXPECT_FALSE(fills_six("<f4", "6,", {floating, 8, 2}));
  EXPECT_FALSE(fills_six("<c8", "3,", {floating, 4}));
  EXPECT_FALSE(fills_six("<c8", "6,", {floating, 8}));
  EXPECT_FALSE(fills_six("<i4", "6, 3", {bytes, 12}));
}

TEST(parse_npy_header, refuses_sizes_and_orders_that_it_would_misread) {
  for (const char* code : {">c8", ">V2", "<c32", "<f16", "|V0", "|V", "|V-1", "|V99999999999", "<i3", "<U4"}) {
    EXPECT_THROW(parse_npy_header(start_of_file(code, "6,")), failure) << code;
  }
}

class npy_file : public ::testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder); }
  void TearDown() override { fs::remove_all(folder); }

  static std::string refusal(const fs::path& path) {
    try {
      read_npy_header(path);
    } catch (const failure& problem) {
      EXPECT_EQ(problem.code(), exit_code::bad_input);
      return problem.what();
    }
    return "none";
  }

  fs::path folder = fs::temp_directory_path() / ("kduel-npy-" + unique_id());
};

TEST_F(npy_file, is_refused_at_once_unless_it_is_regular) {
  ASSERT_EQ(::mkfifo((folder / "pipe.npy").c_str(), 0600), 0);
  EXPECT_THAT(refusal(folder / "pipe.npy"), HasSubstr("pipe.npy: it is a pipe"));
  EXPECT_THAT(refusal(folder), HasSubstr("regular file"));
}

TEST_F(npy_file, is_refused_if_its_size_in_bytes_overflows) {
  replace_file(folder / "huge.npy", start_of_file("|V65536", "281474976710656,"));
  EXPECT_THAT(refusal(folder / "huge.npy"), HasSubstr("it ends before"));
}

}  // namespace
}  // namespace kduel
