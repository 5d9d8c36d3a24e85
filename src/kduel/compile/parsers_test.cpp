// The readers of what other tools write: dependency rules, ptxas and cuobjdump listings, and ELF files.
#include <kduel/base/failure.hpp>
#include <kduel/base/mutate.hpp>
#include <kduel/base/process.hpp>
#include <kduel/compile/dependencies.hpp>
#include <kduel/compile/elf_digest.hpp>
#include <kduel/compile/fatbin.hpp>
#include <kduel/compile/limits.hpp>
#include <kduel/compile/machine_code.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

constexpr const char* ptxas_report = R"(ptxas info    : Compiling entry function '_Z1kPd' for 'sm_90'
ptxas info    : Function properties for _Z1kPd
    400 bytes stack frame, 12 bytes spill stores, 8 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 400 bytes cumulative stack size, 256 bytes smem
ptxas info    : Function properties for _Z1gPi
    8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
)";

constexpr const char* listing = R"(	code for sm_90
		Function : _Z1kPd
        /*0000*/                   LDG.E.128 R4, desc[UR4][R2.64] ;     /* 0x0000080402047981 */
                                                                        /* 0x000ea2000c1e1b00 */
        /*0010*/              @!P0 ATOMS.CAST.SPIN.64 R10, [R13] ;      /* 0x000000080d0a738d */
        /*0020*/                   EXIT ;                               /* 0x000000000000794d */
        /*0030*/                   NOP;                                 /* 0x0000000000007918 */
)";

TEST(parse_dependencies, undoes_the_escapes_of_any_names) {
  for (int trial = 0; trial < 300; ++trial) {
    strings names;
    std::string rule = "output :";
    for (int i = 0; i < 4; ++i) {
      names.push_back("/" + mutated("a/b.h", " #$:x", rng(trial, i)));
      rule += i % 2 == 0 ? " " : " \\\n    ";
      for (const char c : names.back()) {
        rule += std::string(c == '$' ? "$" : (c == ' ' || c == '#' ? "\\" : "")) + c;
      }
    }
    EXPECT_EQ(parse_dependencies(rule + "\n"), names);
  }
}

TEST(machine_code, reads_resources_and_instructions) {
  auto kernels = parse_ptxas(ptxas_report);
  ASSERT_EQ(kernels.size(), 1U);
  add_instructions(listing, kernels);
  const kernel_facts& kernel = kernels.begin()->second;
  EXPECT_EQ(kernel.name, "k(double*)");
  EXPECT_EQ(
      std::tuple(kernel.registers, kernel.shared_bytes, kernel.stack_bytes, kernel.spill_bytes, kernel.instructions),
      std::tuple(32, 256, 400, 20, 3));
  EXPECT_EQ(kernel.opcodes, (std::map<std::string, std::int64_t>{{"ATOMS.CAST.SPIN.64", 1}, {"LDG.E.128", 1}}));

  EXPECT_EQ(parse_phases("a.cu , gcc (preprocessing 1) , a , b , c , nvcc , 250.0 , ms\n"
                         "a.cu , gcc (preprocessing 4) , a , b , c , nvcc , 500.0 , ms\n")
                .at("preprocessor"),
            0.75);
}

TEST(machine_code, survives_damaged_listings) {
  for (int trial = 0; trial < 2000; ++trial) {
    auto kernels = parse_ptxas(mutated(ptxas_report, "' \n,9", rng(7, trial)));
    add_instructions(mutated(listing, "/*@ ;\n", rng(8, trial)), kernels);
    for (const auto& [name, kernel] : kernels) { EXPECT_LE(kernel.instructions, 6); }
  }
}

TEST(without_file_tags, gives_one_name_whatever_the_file) {
  for (int trial = 0; trial < 500; ++trial) {
    const std::string file = mutated("some_file_cu", "ab_19", rng(10, trial)) + std::string(trial % 50, 'x');
    const std::string tag = fmt::format("_2af71823_{}_{}_f1", file.size(), file);
    const std::string name = fmt::format("__nv_static_{0}_{1}__ZN{2}_INTERNAL{1}2v2{3}_GLOBAL__N_{1}1kE", tag.size(),
                                         tag, tag.size() + 9, tag.size() + 11);
    EXPECT_EQ(without_file_tags(name), "_ZN9_INTERNAL2v212_GLOBAL__N_11kE") << name;
    const std::string damaged = mutated(name, "_09", rng(11, trial));
    EXPECT_LE(without_file_tags(damaged).size(), damaged.size() + 20);
  }
}

TEST(images_in, reads_a_fatbin_and_stays_within_a_damaged_one) {
  std::string fatbin(16 + 64 + 8, '\0');
  fatbin.replace(0, 4, "\x50\xED\x55\xBA");
  for (const auto& [at, byte] : {std::pair{6, 16}, {8, 72}, {16, 2}, {20, 64}, {24, 8}, {44, 90}}) {
    fatbin[at] = static_cast<char>(byte);
  }
  const device_image image = images_in(fatbin, "a.o").at(0);
  EXPECT_EQ(std::tuple(image.kind, image.arch, image.bytes.size()), std::tuple(image_kind::machine_code, 90, 8U));
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string damaged = mutated(fatbin, "\x01\x40\xFF", rng(12, trial));
    try {
      for (const auto& one : images_in(damaged, "a.o")) { EXPECT_LE(one.bytes.end(), std::string_view(damaged).end()); }
    } catch (const failure&) { ++refused; }
  }
  EXPECT_GT(refused, 0);
}

TEST(digest_of_elf, reads_a_damaged_object_or_refuses_it) {
  const std::string object = read_file(std::string(trim(run_process({{"c++", "-print-file-name=crtbeginS.o"}}).out)));
  const std::string whole = digest_of_elf({object, "whole"}, {}).code;
  int noticed = 0;
  for (int trial = 0; trial < 300; ++trial) {
    rng random(13, trial);
    std::string damaged = object;
    for (int i = 0; i < 4; ++i) { damaged[random.below(damaged.size())] = static_cast<char>(random.bits()); }
    try {
      noticed += digest_of_elf({damaged, "damaged"}, {}).code != whole ? 1 : 0;
    } catch (const failure& refusal) { EXPECT_THAT(refusal.what(), ::testing::HasSubstr("damaged")); }
  }
  EXPECT_GT(noticed, 0);
}

TEST(limits_exceeded, judges_each_architecture_by_itself) {
  const auto side = [](int older, int newer) {
    return side_build{.kernels = {{.name = "k", .registers = older, .spill_bytes = older, .arch = "sm_80"},
                                  {.name = "k", .registers = newer, .spill_bytes = newer, .arch = "sm_90"}}};
  };
  EXPECT_THAT(
      limits_exceeded(side(60, 20), side(20, 60), {{build_figure::registers, {}}, {build_figure::spills, {}}}),
      ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(::testing::HasSubstr("on sm_80 grew from 20 to 60"))));
}

TEST(limits_exceeded, sees_growth_that_a_hungrier_kernel_would_hide) {
  const side_build before{.compile_samples_s = {10, 30}, .kernels = {{"big", 200}, {"small", 20}}};
  const side_build after{.compile_samples_s = {10.5, 90}, .kernels = {{"big", 200}, {"small", 40}}};
  EXPECT_EQ(
      limits_exceeded(after, before, {{build_figure::registers, {.amount = 20}}, {build_figure::compile_time, {0.1}}}),
      strings{});
  EXPECT_THAT(limits_exceeded(after, before, {{build_figure::registers, {0.5}}}).at(0),
              ::testing::HasSubstr("small grew from 20 to 40"));
  EXPECT_EQ(limits_exceeded(after, before, {{build_figure::compile_time, {0.01}}}).size(), 1U);
}

TEST(elf_file, reads_sections_and_refuses_damage) {
  const std::string program = read_file(find_program("true").value());
  const elf_file elf(program, "true");
  EXPECT_EQ(std::ranges::count(elf.sections(), ".text", &elf_section::name), 1);

  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    rng random(9, trial);
    std::string damaged = program;
    const std::size_t at = random.below(2000);  // in the header, or the section table at the end
    damaged[at < 64 ? at : damaged.size() - at] = static_cast<char>(random.bits());
    try {
      const elf_file read(damaged, "damaged");
      for (const auto& section : read.sections()) { EXPECT_LE(section.bytes.size(), program.size()); }
    } catch (const failure&) { ++refused; }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace kduel
