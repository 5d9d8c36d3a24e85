#include <kduel/compile/trees.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/compile/kept_tree.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/compile/variables.hpp>

#include <fstream>

namespace kduel {

namespace {
constexpr std::chrono::hours prepare_limit{4};
constexpr std::size_t most_files_outside_git = 100'000;

/// Results and journals are no input to a build, and change with every run.
bool is_written_by_kduel(const fs::path& file) {
  if (!fs::is_regular_file(file)) { return false; }
  std::string start(32, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.starts_with("{\n\"format\": \"kduel-") || start.starts_with(R"({"format":"kduel-)");
}

/// Without git to say what is ignored, all files count but those of environments and of CMake's build folders. A copy
/// of one of those would go on building in the original.
std::vector<fs::path> files_outside_git(const fs::path& top, const cache_folder& cache) {
  std::vector<fs::path> files;
  fs::recursive_directory_iterator walk(top, fs::directory_options::skip_permission_denied);
  for (const auto& found : walk) {
    const auto holds = [&](const char* name) {
      std::error_code unreadable;
      return fs::exists(found.path() / name, unreadable);
    };
    if (found.is_symlink() || found.is_regular_file()) {
      files.push_back(found.path().lexically_relative(top));
    } else if (found.path() == cache.root() || holds("CMakeCache.txt") || holds("conda-meta") || holds("pyvenv.cfg")) {
      walk.disable_recursion_pending();
    }
    if (files.size() > most_files_outside_git) {
      fail_input(R"("prepare" runs in a copy of {}, which holds over {} files; name a smaller folder as "repository")",
                 top.string(), most_files_outside_git);
    }
  }
  return files;
}

void bring_up_to_date(kept_tree& tree, located_build& side, bool is_in_git, const cache_folder& cache) {
  if (side.commit.empty()) {
    auto files = is_in_git ? git::working_files(side.working_root) : files_outside_git(side.working_root, cache);
    std::erase_if(files, [&](const fs::path& file) {
      return is_inside(side.working_root / file, cache.root()) || is_written_by_kduel(side.working_root / file);
    });
    tree.mirror(side.working_root, files);
  } else if (!tree.is_intact()) {
    const fs::path checkout = cache.new_scratch();
    tree.restore(checkout, git::check_out(side.working_root, side.commit, checkout, cache.scratch()));
  }
  side.root = tree.root();
}

/// exec would look on kduel's own PATH, which may lead into the working tree.
std::string program_on_path(const std::string& name, const strings& environment) {
  if (name.find('/') != std::string::npos) { return name; }
  for (const auto& folder : split(variable_after(environment, "PATH"), ':')) {
    const fs::path file = fs::path(folder) / name;
    if (file.is_absolute() && find_program(file.string())) { return file; }
  }
  return name;
}

/// At the top of a repository, or else in the sweep's folder.
process_result run_prepare(const located_build& side, bool is_in_git) {
  const fs::path folder = is_in_git || !side.spec.repository.empty() ? side.root : side.follow(side.spec.folder);
  tell(fmt::format("preparing {}: {}", side.origin(), shell_words(side.spec.prepare)));
  command preparation{{}, folder, followed_variables(side), prepare_limit};
  for (const auto& word : side.spec.prepare) { preparation.arguments.push_back(follow_text(word, side)); }
  preparation.arguments.front() = program_on_path(preparation.arguments.front(), preparation.environment);
  std::ranges::copy(git::neutral_environment(), std::back_inserter(preparation.environment));
  preparation.environment.push_back("PWD=" + folder.string());
  return run_process(preparation);
}

/// A build's own description, or a list that it leaves of what it read.
bool may_name_inputs(const fs::path& file) {
  return contains({".d", ".mk", ".cmake", ".sh"}, file.extension().string()) ||
         contains({".ninja_deps", "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build", "setup.py"},
                  file.filename().string());
}

/// A path that is written into a Makefile cannot be redirected, but it can be seen.
void require_own_inputs(const located_build& side) {
  const std::string top = side.working_root.string() + "/";
  for (const auto& list : fs::recursive_directory_iterator(side.root, fs::directory_options::skip_permission_denied)) {
    if (!may_name_inputs(list) || !list.is_regular_file()) { continue; }
    const std::string text = read_file(list);
    for (std::size_t at = 0; (at = text.find(top, at)) != std::string::npos; ++at) {
      const fs::path used =
          text.substr(at, text.find_first_of(std::string_view(" :;)\"'\n\0", 8), at + top.size()) - at);
      const bool follows_option = at > 1 && text[at - 2] == '-';
      const bool is_tail =
          at > 0 && !follows_option && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0;  // of another path
      if (!is_tail && !is_installed_tool(used, side)) { side.require_own(used); }
    }
  }
}

void prepare_in(const fs::path& entry, located_build& side, bool is_in_git, const cache_folder& cache) {
  kept_tree tree(entry);
  const bool was_fresh = tree.is_fresh();
  tree.distrust();
  bring_up_to_date(tree, side, is_in_git, cache);
  auto ran = run_prepare(side, is_in_git);
  // Some commands work only once, such as one that begins with "mkdir build".
  if (!ran.succeeded() && !was_fresh && ran.ending.starts_with("exited")) {
    tell("that failed among the files of an earlier run, so it is tried in a fresh tree");
    tree.clear();
    bring_up_to_date(tree, side, is_in_git, cache);
    ran = run_prepare(side, is_in_git);
  }
  if (!ran.succeeded()) {
    const auto absent = tree.absent_files();
    fail_unmeasured("{} {}:\n{}{}{}", shell_words(side.spec.prepare), ran.ending, ran.out, ran.err,
                    absent.empty() ? "" : unfetched_text(absent, side));
  }
  if (!side.commit.empty()) { require_own_inputs(side); }
  tree.keep();
}

/// A build does not notice that these have changed, so each setting of them has its own tree.
std::string prepared_key(const located_build& side, bool is_in_git) {
  strings key{side.working_root, is_in_git ? "" : side.spec.folder.string(), side.commit, digest_of(side.spec.prepare),
              native_processor()};
  for (const char* name :
       {"CC", "CXX", "CUDACXX", "CUDAHOSTCXX", "CPPFLAGS", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS"}) {
    key.push_back(environment_variable(name));
  }
  for (const char* name : search_variables) { key.push_back(environment_variable(name)); }
  return digest_of(key);
}
}  // namespace

std::string unfetched_text(const std::vector<fs::path>& files, const located_build& side) {
  return fmt::format("{} lacks {}{}, which Git LFS could not supply; if that is needed, run `git lfs fetch origin {}`",
                     side.origin(), files.front().string(),
                     files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "", side.origin());
}

void place_in_tree(located_build& side, bool is_in_git, const cache_folder& cache) {
  const auto take = [&](const kept_tree& tree) {
    side.root = tree.root();
    side.unfetched = tree.absent_files();
  };
  if (side.spec.prepare.empty()) {  // nothing changes such a tree, so runs can share it
    const fs::path entry = cache.entry("trees", side.commit);
    const descriptor checking = open_lock(entry / "lock");
    wait_for_lock(checking, lock_kind::exclusive, "another kduel to check out the same revision", prepare_limit);
    kept_tree tree(entry);
    if (!tree.is_intact()) {
      bring_up_to_date(tree, side, is_in_git, cache);
      tree.keep();
    }
    take(tree);
  } else {
    const auto prepare = [&](const fs::path& entry) { prepare_in(entry, side, is_in_git, cache); };
    take(kept_tree(cache.own_entry("trees", prepared_key(side, is_in_git), prepare)));
  }
  side.environment = followed_variables(side);
}

}  // namespace kduel
