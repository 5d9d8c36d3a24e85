#include <kduel/compile/variables.hpp>

#include <kduel/compile/git.hpp>
#include <kduel/compile/toolchain.hpp>

#include <unistd.h>

#include <algorithm>

namespace kduel {

namespace {
constexpr const char* separators = ":;,= \t\n\"'";

/// These say where the user is, or where to keep things, and not what to read.
bool names_no_input(const std::string& name) {
  return contains({"PWD", "OLDPWD", "HOME", "TMPDIR", "_"}, name) || name.starts_with("GIT_") ||
         name.starts_with("XDG_") || name.starts_with("KDUEL_") || name.ends_with("CCACHE_DIR");
}

bool starts_a_path(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view word = before.substr(before.find_last_of(separators) + 1);
  return text[at] == '/' && (word.empty() || word == "@" || (word[0] == '-' && word.find('/') == std::string::npos));
}

std::string followed(const std::string& path, const located_build& side) {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(path, unreadable);
  if (unreadable || is_inside(real, side.cache_root)) { return path; }
  std::string moved = side.follow(path);
  if (moved == path || is_installed_tool(real, side)) { return path; }
  if (moved.ends_with('/') && !path.ends_with('/')) { moved.pop_back(); }
  return moved;
}

/// A folder that git ignores is in no revision. If it dropped out of a search, the system's copy of a library could be
/// found without a word, so it stays, behind the place where "prepare" would make the side's own.
std::string followed_search(const std::string& list, const located_build& side) {
  const auto ignored =
      git::repository_of(side.working_root) ? git::ignored_paths(side.working_root) : std::vector<fs::path>{};
  strings folders;
  for (const auto& folder : split(list + ":", ':')) {
    const std::string moved = folders.emplace_back(follow_text(folder, side));
    const auto holds_it = [&](const fs::path& name) { return is_inside(moved, side.root / name); };
    if (moved != folder && std::ranges::any_of(ignored, holds_it)) { folders.push_back(folder); }
  }
  return join(folders, ":");
}
}  // namespace

bool is_installed_tool(const fs::path& path, const located_build& side) {
  std::error_code absent;
  if (fs::exists(side.follow(path), absent)) { return false; }
  const std::vector<fs::path> toolchains = toolchain_folders(side.spec);
  for (fs::path above = path; above != side.working_root && is_inside(above, side.working_root);
       above = above.parent_path()) {
    if (fs::exists(above / "conda-meta", absent) || fs::exists(above / "pyvenv.cfg", absent) ||
        fs::exists(above / "bin/nvcc", absent) || std::ranges::count(toolchains, above) > 0) {
      return true;
    }
  }
  return false;
}

std::string follow_text(const std::string& text, const located_build& side) {
  if (side.working_root.empty()) { return text; }
  const std::string top = side.working_root;
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (!starts_a_path(text, at)) {
      result += text[at++];
      continue;
    }
    const std::size_t known = text.compare(at, top.size(), top) == 0 ? top.size() : 0;  // which may hold separators
    const std::string path = text.substr(at, text.find_first_of(separators, at + known) - at);
    result += followed(path, side);
    at += path.size();
  }
  return result;
}

strings followed_variables(const located_build& side) {
  strings changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string name(variable.substr(0, variable.find('=')));
    const std::string given = environment_variable(name.c_str());
    const std::string moved = names_no_input(name) ? given : follow_text(given, side);
    if (moved != given) {
      changes.push_back(name + "=" + (name.ends_with("PATH") ? followed_search(given, side) : moved));
    }
  }
  std::ranges::sort(changes);
  return changes;
}

std::string variable_after(const strings& changes, const char* name) {
  const std::string start = std::string(name) + "=";
  const auto change = std::ranges::find_if(changes, [&](const std::string& one) { return one.starts_with(start); });
  return change != changes.end() ? change->substr(start.size()) : environment_variable(name);
}

}  // namespace kduel
