#include <kduel/compile/nvcc_words.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/failure.hpp>

#include <algorithm>

namespace kduel {

namespace {
bool is_plain(std::string_view text, std::string_view also = "") {
  return std::ranges::all_of(text, [&](unsigned char c) {
    const auto among = [&](std::string_view set) { return set.find(static_cast<char>(c)) != std::string_view::npos; };
    return std::isalnum(c) != 0 || c >= 0x80 || among("_-+./=:@%") || among(also);
  });
}

fs::path plain_path(const fs::path& path, const cache_folder& cache) {
  if (is_plain(path.string())) { return path; }
  fs::path link = cache.entry("links", digest_of(path.string())) / "link";
  if (!fs::is_directory(path)) { link += path.extension(); }
  std::error_code already_there;
  fs::create_symlink(path, link, already_there);
  return link;
}
}  // namespace

strings nvcc_inputs(const fs::path& source, const std::vector<fs::path>& includes,
                    const std::map<std::string, std::string>& defines, const cache_folder& cache) {
  if (!is_plain(cache.root().string(), " ")) {
    fail_input("nvcc cannot work in {}; set KDUEL_CACHE to a path without punctuation", cache.root().string());
  }
  strings words;
  const fs::path folder = plain_path(source.parent_path(), cache);
  if (is_plain(source.filename().string())) {
    words.push_back(folder / source.filename());
  } else {
    words = {plain_path(source, cache), "-I" + folder.string()};  // its neighbours are no longer beside it
  }
  for (const auto& include : includes) { words.push_back("-I" + plain_path(include, cache).string()); }

  std::string header;
  for (const auto& [name, text] : defines) {
    if (is_plain(text)) {
      words.push_back(fmt::format("-D{}={}", name, text));
    } else {
      header += fmt::format("#define {} {}\n", name, text.substr(0, text.find('\n')));
    }
  }
  if (!header.empty()) {
    const fs::path file = cache.entry("links", digest_of(header)) / "defines.h";
    if (!fs::exists(file)) { replace_file(file, header); }
    words.insert(words.end(), {"--pre-include", file});
  }
  return words;
}

const std::string& checked_nvcc_flag(const std::string& flag) {
  if (!is_plain(flag, " ,[]")) {
    fail_input(R"(nvcc would hand the flag {} to a shell; give paths in "include" and macros in "defines")", flag);
  }
  return flag;
}

}  // namespace kduel
