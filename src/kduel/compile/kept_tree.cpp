#include <kduel/compile/kept_tree.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/file_state.hpp>
#include <kduel/base/process.hpp>

#include <algorithm>

namespace kduel {

namespace {
std::string source_state_of(const fs::path& file) {
  if (fs::is_symlink(file)) { return "link " + fs::read_symlink(file).string(); }
  return state_of(file) + ((fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none ? "x" : "");
}

bool is_compiled(const fs::path& name) {
  return contains({".o", ".a", ".so"}, name.extension().string()) ||
         name.filename().string().find(".so.") != std::string::npos;
}
}  // namespace

// The list holds a name, a source's state and a stamp for each file, all ended by zero bytes.
kept_tree::kept_tree(fs::path entry) : entry_(std::move(entry)) {
  const strings fields = fs::exists(entry_ / "ready") ? split(read_file(entry_ / "ready"), '\0') : strings{};
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) { files_[fields[i]] = {fields[i + 1], fields[i + 2]}; }
  if (!fs::exists(entry_ / "ready")) { clear(); }
}

void kept_tree::keep() const {
  std::string list;
  for (const auto& [name, file] : files_) {
    list += name.string() + '\0' + file.source_state + '\0' + file.stamp + '\0';
  }
  replace_file(entry_ / "ready", list);
}

void kept_tree::distrust() const { fs::remove(entry_ / "ready"); }

void kept_tree::clear() {
  distrust();
  files_.clear();
  fs::remove_all(root());
  fs::create_directory(root());
}

bool kept_tree::is_in_place(const fs::path& name) const {
  const auto file = files_.find(name);
  return file != files_.end() && !file->second.stamp.empty() && file->second.stamp == stamp_of(root() / name);
}

bool kept_tree::is_intact() const {
  return !is_fresh() && std::ranges::all_of(files_, [&](const auto& file) { return is_in_place(file.first); });
}

std::vector<fs::path> kept_tree::absent_files() const {
  std::vector<fs::path> names;
  for (const auto& [name, file] : files_) {
    if (file.stamp.empty()) { names.push_back(name); }
  }
  return names;
}

fs::path kept_tree::make_room_for(const fs::path& name) const {
  fs::path place = root() / name;
  fs::create_directories(place.parent_path());
  if (fs::is_directory(fs::symlink_status(place))) { fs::remove_all(place); }
  return place;
}

void kept_tree::restore(const fs::path& checkout, const std::vector<fs::path>& absent) {
  const std::vector<fs::path> found{fs::recursive_directory_iterator(checkout), fs::recursive_directory_iterator()};
  for (const auto& file : found) {
    const fs::path name = file.lexically_relative(checkout);
    if (fs::is_directory(fs::symlink_status(file)) || is_in_place(name)) { continue; }
    fs::rename(file, make_room_for(name));
    files_[name] = {"", stamp_of(root() / name)};
  }
  for (const auto& name : absent) { files_.try_emplace(name); }
  fs::remove_all(checkout);
}

void kept_tree::mirror(const fs::path& source, const std::vector<fs::path>& files) {
  std::map<fs::path, std::string> states;
  for (const auto& name : files) {
    stop_if_interrupted();
    states[name] = source_state_of(source / name);
  }
  // A build sees that a file is newer. It does not see that one is gone, nor that a library, dated as below, changed.
  const auto would_go_unseen = [&](const auto& file) {
    const auto now = states.find(file.first);
    return now == states.end() || (is_compiled(file.first) && now->second != file.second.source_state);
  };
  if (std::ranges::any_of(files_, would_go_unseen)) { clear(); }

  const bool first = is_fresh();
  for (const auto& [name, state] : states) {
    if (is_in_place(name) && files_[name].source_state == state) { continue; }
    const fs::path copy = make_room_for(name);
    fs::remove(copy);
    fs::copy(source / name, copy, fs::copy_options::copy_symlinks);
    if (source_state_of(source / name) != state) {
      fail_unmeasured("{} changed while it was being copied; run again", name.string());
    }
    if (!fs::is_symlink(copy) && is_compiled(name)) {
      // It may come from another build, so it is dated long ago, and is made again if there is a rule for that.
      fs::last_write_time(copy, std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(1))));
    } else if (!fs::is_symlink(copy) && first) {
      fs::last_write_time(copy, fs::last_write_time(source / name));
    }
    files_[name] = {state, stamp_of(copy)};
  }
}

}  // namespace kduel
