#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/compile/folders.hpp>

#include <algorithm>

namespace kduel::cli {

namespace {
/// A bundled example, which the build compiles and the tests run, under the user's name.
struct starter {
  const char* file;
  const char* old_variant;
  const char* new_variant;
  const char* sizes;
};

constexpr starter device_starter{"total.cu", "one_each", "sixteen_each", "1048576, 16777216"};
constexpr starter host_starter{"sum.cpp", "in_memory", "masked", "4096, 262144"};
constexpr starter python_starter{"python/smallest.py", "by_sorting", "by_partition", "10000, 1000000"};

std::string source_of(const starter& example, const std::string& name) {
  const fs::path file = required_bundled_sources("examples") / example.file;
  std::string text = read_file(file);
  const std::string quoted = fmt::format("\"{}\"", file.stem().string());
  return text.replace(text.rfind(quoted), quoted.size(), fmt::format("\"{}\"", name));
}
}  // namespace

exit_code init(const arguments& given) {
  const fs::path stem = given.files.front();
  const std::string name = stem.filename();
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || !std::ranges::all_of(name, in_name)) {
    fail_input("a name is made of letters, digits, _ and -, unlike \"{}\"", name);
  }

  const starter& example = given.python ? python_starter : (given.host ? host_starter : device_starter);
  const fs::path source = with_suffix(stem, fs::path(example.file).extension().c_str());
  const fs::path sweep_file = with_suffix(stem, ".json");
  for (const auto& file : {source, sweep_file}) {
    if (fs::exists(fs::symlink_status(file))) { fail_input("{} already exists", file.string()); }
    require_writable(file);
  }
  replace_file(source, source_of(example, name));
  replace_file(sweep_file,
               fmt::format(R"({{
  "source": "{}",
  "old": "{}",
  "new": "{}",
  "axes": {{ "n": [{}] }}
}}
)",
                           source.filename().string(), example.old_variant, example.new_variant, example.sizes));
  tell(fmt::format("wrote {} and {}; next: {}", source.string(), sweep_file.string(),
                   shell_words({"kduel", "run", sweep_file})));
  return exit_code::fine;
}

}  // namespace kduel::cli
