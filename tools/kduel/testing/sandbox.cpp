#include "sandbox.hpp"

#include <kduel/result/file.hpp>

namespace kduel {

sandbox::sandbox()
    : top(fs::canonical(fs::temp_directory_path()) / ("kduel-test-" + unique_id())), folder(top / "project") {
  fs::create_directories(folder);
  variables = {"KDUEL_CACHE=" + (top / "cache").string(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_DIR", "GIT_INDEX_FILE"};
}

sandbox::~sandbox() {
  std::error_code ignored;
  fs::remove_all(top, ignored);
}

fs::path sandbox::build_folder() { return own_program().parent_path().parent_path(); }

fs::path sandbox::source_folder() { return fs::canonical(build_folder() / "share/kduel/kernels").parent_path(); }

void sandbox::write(const fs::path& name, std::string_view content) const {
  fs::create_directories((folder / name).parent_path());
  replace_file(folder / name, content);
}

result sandbox::load(const fs::path& name) const { return load_result(folder / name); }

void sandbox::sweep_of(std::string_view workload, std::string_view members, std::string_view module) const {
  write("sweep.json", fmt::format(R"({{"module": "{}/tests/{}.so", "workload": "{}",{}{}}})", build_folder().string(),
                                  module, workload, "\n", members));
}

command sandbox::command_for(strings arguments) const {
  arguments.insert(arguments.begin(), program);
  return {arguments, folder, variables};
}

finished sandbox::expect(int code, const strings& arguments) const {
  auto ran = run_process(command_for(arguments));
  constexpr std::string_view exited = "exited with status ";
  finished ended{ran.succeeded() ? 0 : -1, std::move(ran.out), std::move(ran.err)};
  if (ran.ending.starts_with(exited)) { ended.code = std::stoi(ran.ending.substr(exited.size())); }
  EXPECT_EQ(ended.code, code) << "kduel " << shell_words(arguments) << "\n" << ended.out << ended.err;
  return ended;
}

std::string sandbox::call(const strings& arguments) const {
  const auto ran = run_process({arguments, folder, variables});
  EXPECT_TRUE(ran.succeeded()) << shell_words(arguments) << " " << ran.ending << "\n" << ran.out << ran.err;
  return ran.out;
}

}  // namespace kduel
