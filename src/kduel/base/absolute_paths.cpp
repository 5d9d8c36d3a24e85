// Finds the absolute paths in free text. "GB/s", "/api/v1/users" and URLs are none.
#include <kduel/base/text.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/files.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::string_view borders = " \t\r\n\"'`()[]{}<>=:,;|";
constexpr std::string_view url_start = "file://";
constexpr std::size_t longest_name = 255;

bool is_folder(std::string_view path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

/// Whether a path can start after `before`: at the start of a word, after an option such as -I, or in a file URL.
bool can_start_path(std::string_view before) {
  if (before.ends_with(url_start)) { return true; }
  constexpr std::size_t longest_option = 24;
  before.remove_prefix(before.size() - std::min(before.size(), longest_option));
  const std::string_view word = before.substr(before.find_last_of(borders) + 1);
  const auto in_option = [](unsigned char c) { return std::isalpha(c) != 0 || c == '-'; };
  return word.empty() || word == "@" || (word.starts_with('-') && std::ranges::all_of(word, in_option));
}

/// It ends at a border, unless that lies within the name of a folder that exists.
std::string_view path_at_start_of(std::string_view text) {
  std::size_t end = text.find_first_of(borders);
  while (end != std::string_view::npos) {
    const std::size_t slash = text.substr(0, end + longest_name).find('/', end);
    if (slash == std::string_view::npos || !is_folder(text.substr(0, slash))) { break; }
    end = text.find_first_of(borders, slash);
  }
  return text.substr(0, end);
}

/// A file may come from another machine, so a usual top folder or an extension will do in place of a folder that
/// exists.
bool is_path(std::string_view word) {
  const std::size_t top_end = word.find('/', 1);
  if (top_end == 1 || word.find_first_not_of('/', top_end) == std::string_view::npos) { return false; }
  static const strings usual{"/home", "/Users", "/root",    "/tmp",    "/usr",       "/opt",  "/var",
                             "/mnt",  "/data",  "/scratch", "/builds", "/workspace", "/work", "/__w"};
  const std::string_view top = word.substr(0, top_end);
  const std::string extension = fs::path(word).extension();
  const bool names_file = extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0;
  return names_file || contains(usual, top) || is_folder(top);
}

std::string last_part(std::string_view path, bool tagged) {
  const std::size_t cut = path.rfind('/', path.find_last_not_of('/'));
  const std::string_view folders = path.substr(0, cut);
  const bool names_user = folders == "/home" || folders == "/Users";
  const std::string kept(names_user ? "~" : path.substr(cut + 1));
  return tagged ? kept + "#" + digest_of(strings{std::string(path)}).substr(0, 6) : kept;
}

std::string with_paths_cut(std::string_view text, bool tagged) {
  std::string kept;
  std::size_t copied = 0;
  for (std::size_t at = text.find('/'); at != std::string_view::npos; at = text.find('/', at)) {
    if (text.substr(at).starts_with("//") || !can_start_path(text.substr(0, at))) {
      ++at;
      continue;
    }
    const std::string_view word = path_at_start_of(text.substr(at));
    if (is_path(word)) {
      kept.append(text.substr(copied, at - copied)).append(last_part(word, tagged));
      copied = at + word.size();
    }
    at += word.size();
  }
  return kept.append(text.substr(copied));
}
}  // namespace

std::string without_absolute_paths(std::string_view text) { return with_paths_cut(text, false); }

std::string portable_name(std::string_view text) { return with_paths_cut(text, true); }

}  // namespace kduel
