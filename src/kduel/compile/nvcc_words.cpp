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

fs::path stored(const std::string& text, const std::string& name, const cache_folder& cache) {
  fs::path file = cache.entry("links", digest_of(text)) / name;
  if (!fs::exists(file)) { replace_file(file, text); }
  return file;
}

fs::path plain_folder(const fs::path& folder, const cache_folder& cache) {
  if (is_plain(folder.string())) { return folder; }
  fs::path link = cache.entry("links", digest_of(folder.string())) / "link";
  std::error_code already_there;
  fs::create_symlink(folder, link, already_there);
  return link;
}

/// A link would not do here, since nvcc hands on a source's real path as well.
fs::path plain_source(const fs::path& source, const cache_folder& cache) {
  if (is_plain(source.string()) && is_plain(fs::canonical(source).string())) { return source; }
  const std::string path = plain_folder(source.parent_path(), cache) / source.filename();
  if (path.find_first_of("\"\n") != std::string::npos) {
    fail_input("nvcc cannot compile a file named {}", source.filename().string());
  }
  return stored(fmt::format("#include \"{}\"\n", path), "source" + source.extension().string(), cache);
}
}  // namespace

strings nvcc_inputs(const fs::path& source, const std::vector<fs::path>& includes,
                    const std::map<std::string, std::string>& defines, const cache_folder& cache) {
  if (!is_plain(cache.root().string(), " ")) {
    fail_input("nvcc cannot work in {}; set KDUEL_CACHE to a path without punctuation", cache.root().string());
  }
  strings words{plain_source(source, cache)};
  for (const auto& include : includes) { words.push_back("-I" + plain_folder(include, cache).string()); }

  std::string header;
  for (const auto& [name, text] : defines) {
    if (is_plain(text)) {
      words.push_back(fmt::format("-D{}={}", name, text));
    } else {
      header += fmt::format("#define {} {}\n", name, text.substr(0, text.find('\n')));
    }
  }
  if (!header.empty()) { words.insert(words.end(), {"--pre-include", stored(header, "defines.h", cache)}); }
  return words;
}

void require_safe_for_nvcc(const std::string& flag) {
  if (!is_plain(flag, " ,[]")) {
    fail_input(R"(nvcc would hand the flag {} to a shell; give paths in "include" and macros in "defines")", flag);
  }
}

}  // namespace kduel
