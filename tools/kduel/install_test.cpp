// An installation, moved from where it was made, and the files that ship in it.
#include "testing/repository.hpp"

#include <kduel/base/json.hpp>

namespace kduel {
namespace {

class installed : public repository {
 protected:
  installed() {
    call({KDUEL_CMAKE, "--install", build_folder(), "--prefix", top / "first"});
    fs::rename(top / "first", prefix);
    program = prefix / "bin/kduel";
  }

  fs::path prefix = top / "moved here";
  fs::path shared = prefix / "share/kduel";
};

TEST_F(installed, starts_gates_and_reports_from_anywhere) {
  for (const auto& entry : fs::recursive_directory_iterator(prefix)) {
    EXPECT_FALSE(entry.is_symlink()) << entry.path();
  }
  expect(0, {"init", "mine", "--host"});
  expect(0, {"gate", "mine.json", "-o", "r.json"});
  EXPECT_THAT(expect(0, {"report", "r.json", "--format", "md"}).out, HasSubstr("faster"));
  expect(0, {"run", shared / "configs/host.json", "--check-only"});
}

TEST_F(installed, lists_the_rest_if_one_workload_cannot_be_loaded) {
  replace_file(prefix / "lib/kduel/damaged.so", "not a library");
  const finished listed = expect(0, {"list"});
  EXPECT_THAT(listed.err, HasSubstr("damaged"));
  EXPECT_THAT(listed.out, ::testing::AllOf(HasSubstr("in_memory"), HasSubstr("devices")));
}

TEST_F(installed, builds_modules_for_cmake_projects) {
  write("w.cpp", workload("inline int& kept() { static int value = MARK; return value; }", "kept()"));
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(user CXX)
    find_package(kduel 0.1 REQUIRED)
    foreach(mark 1 2)
      kduel_add_module(w${mark} w.cpp)
      target_compile_definitions(w${mark} PRIVATE MARK=${mark})
    endforeach())");
  call({KDUEL_CMAKE, "-S", ".", "-B", "out", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix.string()});
  call({KDUEL_CMAKE, "--build", "out"});
  write("sweep.json", R"({"old": {"module": "out/w1.so"}, "new": {"module": "out/w2.so"}})");
  EXPECT_EQ(marks({}), "1 2");
}

TEST_F(installed, builds_a_cuda_module_in_a_project_that_is_on_cpp17) {
  write("w.cu", workload("", "1"));
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(user CXX CUDA)
    set(CMAKE_CXX_STANDARD 17)
    set(CMAKE_CUDA_STANDARD 17)
    find_package(kduel 0.1 REQUIRED)
    kduel_add_module(w w.cu))");
  call({KDUEL_CMAKE, "-S", ".", "-B", "out", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix.string(),
        fmt::format("-DCMAKE_CUDA_COMPILER={}", KDUEL_NVCC), "-DCMAKE_CUDA_ARCHITECTURES=90"});
  call({KDUEL_CMAKE, "--build", "out"});
  write("sweep.json", R"({"module": "out/w.so"})");
  EXPECT_EQ(marks({}), "1");
}

TEST_F(installed, ships_sweeps_that_are_valid) {
  int tried = 0;
  for (const fs::path& file : fs::directory_iterator(shared / "configs")) {
    const std::string text = read_file(file);
    const auto names_it = [&](const fs::path& module) {
      return text.find(fmt::format(R"("workload": "{}")", module.stem().string())) != std::string::npos;
    };
    if (std::ranges::none_of(fs::directory_iterator(prefix / "lib/kduel"), names_it)) { continue; }
    EXPECT_NE(expect(0, {"run", file, "--dry-run"}).out, "");
    ++tried;
  }
  EXPECT_GE(tried, 2);
}

TEST_F(installed, ships_a_schema_with_the_keys_that_sweeps_take) {
  const json schema = parse_json(read_file(shared / "sweep.schema.json"));
  strings in_schema;
  for (const json* part : {&schema, &schema["$defs"]["build"], &schema["$defs"]["settings"]}) {
    for (const auto& member : part->at("properties").items()) { in_schema.push_back(member.key()); }
  }
  write("sweep.json", R"({"?": 1})");
  const std::string complaint = expect(2, {"run", "sweep.json"}).err;
  const std::string known = complaint.substr(complaint.find("(known: ") + 8);
  strings taken;
  for (const auto& key : split(known.substr(0, known.find(')')), ',')) { taken.emplace_back(trim(key)); }
  EXPECT_THAT(in_schema, ::testing::UnorderedElementsAreArray(taken));
}

TEST_F(installed, shows_in_its_readme_examples_that_the_tests_run) {
  EXPECT_THAT(read_file(shared / "README.md"), HasSubstr(read_file(shared / "kernels/examples/total.cu")));
  EXPECT_THAT(read_file(shared / "README.md"), HasSubstr(read_file(shared / "kernels/examples/python/rms_norm.py")));
}

}  // namespace
}  // namespace kduel
