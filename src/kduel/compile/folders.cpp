#include <kduel/compile/folders.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/base/process.hpp>

#include <algorithm>

namespace kduel {

namespace {
const fs::path& prefix() {
  static const fs::path folder = own_program().parent_path().parent_path();
  return folder;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

void keep_newest(const fs::path& folder, std::size_t count) {
  const auto entries = entries_of(folder);
  if (entries.size() <= count) { return; }
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> by_age;
  by_age.reserve(entries.size());
  for (const auto& entry : entries) { by_age.emplace_back(fs::last_write_time(entry, ignored), entry); }
  std::ranges::sort(by_age, std::greater{});
  for (std::size_t i = count; i < by_age.size(); ++i) {
    fs::remove(by_age[i].second / "ready", ignored);  // first, so that half a tree is never taken for a whole one
    fs::remove_all(by_age[i].second, ignored);
  }
}

void evict(const fs::path& root) {
  const std::map<fs::path, std::size_t> kept = {{"scratch", 0}, {"trees", 12}, {"steps", 400}, {"links", 1000}};
  constexpr std::size_t of_other_kinds = 40;
  for (const auto& kind : entries_of(root)) {
    keep_newest(kind, kept.contains(kind.filename()) ? kept.at(kind.filename()) : of_other_kinds);
  }
  for (const auto& step : entries_of(root / "steps")) { keep_newest(step, 4); }
}

void make_folder(const fs::path& folder) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) {
    fail_unmeasured("cannot make the cache folder {}: {}; set KDUEL_CACHE", folder.string(), problem.message());
  }
}

fs::path chosen_root() {
  if (fs::path given = environment_variable("KDUEL_CACHE"); !given.empty()) { return given; }
  if (const auto given = environment_variable("XDG_CACHE_HOME"); !given.empty()) { return fs::path(given) / "kduel"; }
  if (const auto home = environment_variable("HOME"); !home.empty()) { return fs::path(home) / ".cache/kduel"; }
  fail_input("there is no folder for kduel's cache: set HOME or KDUEL_CACHE");
}
}  // namespace

fs::path header_folder() { return prefix() / "include"; }
fs::path python_folder() { return prefix() / "share/kduel/python"; }
fs::path python_player() { return prefix() / "lib/libkduel_python.so"; }

strings bundled_workloads() {
  strings names;
  for (const auto& module : entries_of(prefix() / "lib/kduel")) {
    if (module.extension() == ".so") { names.push_back(module.stem()); }
  }
  std::ranges::sort(names);
  return names;
}

fs::path bundled_module(const std::string& workload) { return prefix() / "lib/kduel" / (workload + ".so"); }

fs::path bundled_sources(const std::string& workload) {
  const fs::path kernels = prefix() / "share/kduel/kernels";
  for (const auto& candidate :
       {kernels / workload, kernels / "examples" / (workload + ".cpp"), kernels / "examples" / (workload + ".cu")}) {
    if (fs::exists(candidate)) { return fs::canonical(candidate); }
  }
  return {};
}

fs::path required_bundled_sources(const std::string& workload) {
  fs::path sources = bundled_sources(workload);
  if (sources.empty()) { fail_unmeasured("the sources of the bundled workload {} are not installed", workload); }
  return sources;
}

cache_folder::cache_folder() {
  // A folder of its own inside the chosen one, so that eviction can never meet a user's files.
  const fs::path chosen = fs::absolute(chosen_root()) / "kduel-1";
  make_folder(chosen);
  root_ = fs::canonical(chosen);
  in_use_ = open_lock(root_ / "lock");
  if (try_lock(in_use_, lock_kind::exclusive)) { evict(root_); }
  wait_for_lock(in_use_, lock_kind::shared, "another kduel to tidy the cache", std::chrono::minutes(10));
  scratch_ = entry("scratch", unique_id());
}

cache_folder::~cache_folder() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

fs::path cache_folder::entry(const char* kind, const std::string& key) const {
  fs::path folder = root_ / kind / key;
  make_folder(folder);
  std::error_code ignored;
  fs::last_write_time(folder, fs::file_time_type::clock::now(), ignored);
  return folder;
}

fs::path cache_folder::own_entry(const char* kind, const std::string& key,
                                 const std::function<void(const fs::path&)>& fill) const {
  const std::scoped_lock guard(owning_);
  const fs::path name = fs::path(kind) / key;
  // To wait would be to risk a deadlock, since each run takes several entries and keeps them.
  for (int spare = 0; !owned_.contains(name); ++spare) {
    const fs::path folder = entry(kind, fmt::format("{}-{}", key, spare));
    descriptor lock = open_lock(folder / "lock");
    if (!try_lock(lock, lock_kind::exclusive)) { continue; }
    fill(folder);
    owned_.emplace(name, std::pair(folder, std::move(lock)));
  }
  return owned_.at(name).first;
}

fs::path cache_folder::new_scratch() const {
  fs::path folder = scratch_ / unique_id();
  fs::create_directory(folder);
  return folder;
}

}  // namespace kduel
