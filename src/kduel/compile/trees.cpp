#include <kduel/compile/trees.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/base/failure.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/base/process.hpp>
#include <kduel/compile/git.hpp>

#include <fstream>
#include <functional>

namespace kduel {

namespace {
constexpr std::chrono::hours prepare_limit{4};

/// Results and journals are no input to a build, and change with every run.
bool is_written_by_kduel(const fs::path& file) {
  if (!fs::is_regular_file(file)) { return false; }
  std::string start(32, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.starts_with("{\n\"format\": \"kduel-") || start.starts_with(R"({"format":"kduel-)");
}

fs::path cached_tree(const std::string& content, const strings& prepare, const cache_folder& cache,
                     const std::function<void(const fs::path&)>& write) {
  strings key{content, digest_of(prepare)};
  for (const char* name : {"CC", "CXX", "CUDACXX", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS"}) {
    key.push_back(prepare.empty() ? "" : environment_variable(name));
  }
  const fs::path entry = cache.entry("trees", digest_of(key));
  fs::path tree = entry / "tree";
  const descriptor making = open_lock(entry / "lock");
  wait_for_lock(making, lock_kind::exclusive, "another kduel to prepare the same revision", prepare_limit);
  if (!fs::exists(entry / "ready")) {
    fs::remove_all(tree);
    fs::create_directory(tree);
    write(tree);
    if (!prepare.empty()) { run_prepare(prepare, tree); }
    replace_file(entry / "ready", "");
  }
  return tree;
}
}  // namespace

fs::path revision_tree(const fs::path& repository, const std::string& commit, const strings& prepare,
                       const cache_folder& cache) {
  return cached_tree(commit, prepare, cache,
                     [&](const fs::path& tree) { git::check_out(repository, commit, tree, cache.scratch()); });
}

fs::path working_tree_copy(const fs::path& repository, const strings& prepare, const cache_folder& cache) {
  auto files = git::working_files(repository);
  std::erase_if(files, [&](const fs::path& file) {
    return is_inside(repository / file, cache.root()) || is_written_by_kduel(repository / file);
  });
  const auto state_of = [&](const fs::path& root) {
    strings parts;
    for (const auto& file : files) {
      const fs::path path = root / file;
      parts.push_back(file);
      parts.push_back(fs::is_symlink(path) ? fs::read_symlink(path).string() : digest_of_file(path));
      parts.push_back(std::to_string(static_cast<int>(fs::symlink_status(path).permissions() & fs::perms::owner_exec)));
    }
    return digest_of(parts);
  };
  const std::string state = state_of(repository);
  return cached_tree(state, prepare, cache, [&](const fs::path& tree) {
    for (const auto& file : files) {
      fs::create_directories((tree / file).parent_path());
      fs::copy(repository / file, tree / file, fs::copy_options::copy_symlinks);
    }
    if (state_of(tree) != state) { fail_unmeasured("the working tree changed while it was being copied; run again"); }
  });
}

void run_prepare(const strings& prepare, const fs::path& folder) {
  tell("preparing: " + shell_words(prepare));
  command preparation{prepare, folder, git::neutral_environment(), prepare_limit};
  preparation.environment.push_back("PWD=" + folder.string());
  const auto ran = run_process(preparation);
  if (!ran.succeeded()) { fail_unmeasured("{} {}:\n{}{}", shell_words(prepare), ran.ending, ran.out, ran.err); }
}

}  // namespace kduel
