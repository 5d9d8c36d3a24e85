#include <kduel/compile/git.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/process.hpp>

#include <algorithm>

namespace kduel::git {

namespace {
process_result attempt(const fs::path& folder, const strings& arguments, const strings& variables = {}) {
  command git{{"git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
               "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false"},
              folder,
              neutral_environment()};
  git.arguments.insert(git.arguments.end(), arguments.begin(), arguments.end());
  git.environment.insert(git.environment.end(), variables.begin(), variables.end());
  return run_process(git);
}

std::string output_of(const fs::path& folder, const strings& arguments, const strings& variables = {}) {
  auto ran = attempt(folder, arguments, variables);
  if (!ran.succeeded()) { fail_unmeasured("git {} {}: {}", arguments.front(), ran.ending, trim(ran.err)); }
  return std::move(ran.out);
}

std::string one_line(std::string text) {
  if (text.ends_with('\n')) { text.pop_back(); }
  return text;
}

/// A repository's objects, and its working tree if it has one.
struct store {
  fs::path git_folder;
  fs::path working_tree;
};

store store_of(const fs::path& working_tree) {
  return {one_line(output_of(working_tree, {"rev-parse", "--absolute-git-dir"})), working_tree};
}

/// Names the working tree outright, since that of a submodule which was removed no longer exists.
strings variables_for(const store& from, const fs::path& working_tree) {
  return {"GIT_DIR=" + from.git_folder.string(), "GIT_WORK_TREE=" + working_tree.string()};
}

std::string submodule_name(const store& parent, const std::string& commit, const std::string& path,
                           const fs::path& at) {
  const auto listed =
      attempt(at, {"config", "-z", "--blob", commit + ":.gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"},
              variables_for(parent, at));
  constexpr std::size_t before_name = std::string_view("submodule.").size();
  for (const auto& setting : split(listed.out, '\0')) {
    if (setting.ends_with(".path\n" + path)) {
      return setting.substr(before_name, setting.rfind(".path\n") - before_name);
    }
  }
  return path;
}

store find_submodule(const store& parent, const std::string& name, const std::string& path, const std::string& commit,
                     const fs::path& at) {
  const fs::path working_tree = parent.working_tree.empty() ? fs::path() : parent.working_tree / path;
  std::vector<store> candidates;
  if (!working_tree.empty() && fs::exists(working_tree / ".git")) { candidates.push_back(store_of(working_tree)); }
  const fs::path common = one_line(output_of(at, {"rev-parse", "--git-common-dir"}, variables_for(parent, at)));
  candidates.push_back({parent.git_folder / "modules" / name, {}});
  candidates.push_back({at / common / "modules" / name, {}});
  for (const auto& candidate : candidates) {
    if (attempt(at, {"cat-file", "-e", commit + "^{commit}"}, variables_for(candidate, at)).succeeded()) {
      return candidate;
    }
  }
  fail_input(
      "submodule {} is pinned to {}, which is not on this machine; run `git submodule update --init --recursive`, "
      "or fetch that commit in the submodule",
      path, commit.substr(0, 12));
}

/// Git LFS leaves a short text in place of a file that it cannot get. No build may take that for the file.
std::vector<fs::path> remove_lfs_pointers(const fs::path& tree, const strings& variables) {
  std::vector<fs::path> removed;
  for (const auto& name : split(output_of(tree, {"ls-files", "-z", ":(attr:filter=lfs)"}, variables), '\0')) {
    const fs::path file = tree / name;
    if (fs::is_regular_file(fs::symlink_status(file)) && fs::file_size(file) < 1024 &&
        read_file(file).starts_with("version https://git-lfs.github.com/spec/")) {
      fs::remove(file);
      removed.push_back(file);
    }
  }
  return removed;
}

std::vector<fs::path> write_tree(const store& from, const std::string& commit, const fs::path& destination,
                                 const fs::path& scratch) {
  fs::create_directories(destination);
  strings variables = variables_for(from, destination);
  variables.push_back("GIT_INDEX_FILE=" + (scratch / unique_id()).string());
  variables.insert(variables.end(), {"GIT_LFS_SKIP_DOWNLOAD_ERRORS=1", "GIT_LITERAL_PATHSPECS"});
  // Unlike checkout-index, this asks for all that a partial clone lacks in one fetch.
  output_of(destination, {"read-tree", "--reset", "-u", commit}, variables);
  auto absent = remove_lfs_pointers(destination, variables);
  for (const auto& entry : split(output_of(destination, {"ls-files", "--stage", "-z"}, variables), '\0')) {
    if (!entry.starts_with("160000 ")) { continue; }
    const std::string pinned = split(entry, ' ')[1];
    const std::string path = entry.substr(entry.find('\t') + 1);
    const std::string name = submodule_name(from, commit, path, destination);
    const store submodule = find_submodule(from, name, path, pinned, destination);
    std::ranges::move(write_tree(submodule, pinned, destination / path, scratch), std::back_inserter(absent));
  }
  return absent;
}
}  // namespace

strings neutral_environment() {
  return {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"};
}

std::optional<fs::path> repository_of(const fs::path& path, bool insist) {
  if (!path.is_absolute()) { return std::nullopt; }
  fs::path folder = path;
  while (!fs::is_directory(folder)) { folder = folder.parent_path(); }
  if (!find_program("git")) { return std::nullopt; }
  const auto found = attempt(folder, {"rev-parse", "--show-toplevel"}, {"LC_ALL=C"});
  if (insist && !found.succeeded() && found.err.find("not a git repository") == std::string::npos) {
    fail_input("git: {}", trim(found.err));
  }
  return found.succeeded() ? std::optional<fs::path>(one_line(found.out)) : std::nullopt;
}

std::string resolve(const fs::path& repository, const std::string& revision) {
  const auto found =
      attempt(repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (found.succeeded() && std::isxdigit(static_cast<unsigned char>(found.out.front())) != 0) {
    return one_line(found.out);
  }
  const bool shallow = attempt(repository, {"rev-parse", "--is-shallow-repository"}).out == "true\n";
  const strings names =
      split(attempt(repository, {"for-each-ref", "--count=40", "--format=%(refname:short)"}).out, '\n');
  fail_input("{}{}", unknown_name("revision", revision, names),
             shallow ? "; this clone is shallow, so fetch it first" : "");
}

std::string describe_working_tree(const fs::path& path) {
  const auto repository = repository_of(path);
  if (!repository) { return {}; }
  const auto head = attempt(*repository, {"rev-parse", "--verify", "--quiet", "HEAD"});
  if (!head.succeeded()) { return {}; }
  const bool dirty = !attempt(*repository, {"status", "--porcelain", "--untracked-files=no"}).out.empty();
  return one_line(head.out) + (dirty ? "-dirty" : "");
}

std::string date_of(const fs::path& path, const std::string& commit) {
  const auto repository = repository_of(path);
  if (!repository || commit.empty()) { return {}; }
  const strings asking{"rev-list", "-1", "--no-commit-header", "--format=%cd", "--date=format-local:%FT%TZ",
                       commit,     "--"};
  return one_line(attempt(*repository, asking, {"TZ=UTC"}).out);
}

std::string subject_of(const fs::path& repository, const std::string& commit) {
  return one_line(output_of(repository, {"rev-list", "-1", "--no-commit-header", "--format=%s", commit, "--"}));
}

strings first_parents(const fs::path& repository, const std::string& first, const std::string& last) {
  const std::string start = resolve(repository, first);
  const std::string range = start + ".." + resolve(repository, last);
  strings commits = split(output_of(repository, {"rev-list", "--first-parent", "--reverse", range, "--"}), '\n');
  if (commits.empty() || one_line(attempt(repository, {"rev-parse", commits.front() + "^"}).out) != start) {
    fail_input("{} is not among the first parents of {}; `git log --first-parent` lists them", first, last);
  }
  commits.insert(commits.begin(), start);
  return commits;
}

std::vector<fs::path> check_out(const fs::path& repository, const std::string& commit, const fs::path& destination,
                                const fs::path& scratch) {
  auto absent = write_tree(store_of(repository), commit, destination, scratch);
  for (auto& file : absent) { file = file.lexically_relative(destination); }
  return absent;
}

std::optional<fs::path> former_name(const fs::path& repository, const std::string& commit, const fs::path& file) {
  const strings fields = split(
      attempt(repository, {"diff-index", "-M", "--diff-filter=R", "--name-status", "-z", commit, "--"}).out, '\0');
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    if (fields[i + 2] == file) { return fields[i + 1]; }
  }
  return std::nullopt;
}

std::optional<std::string> content_at(const fs::path& repository, const std::string& commit, const fs::path& file) {
  if (output_of(repository, {"--literal-pathspecs", "ls-tree", commit, "--", file}).empty()) { return std::nullopt; }
  return output_of(repository, {"cat-file", "blob", commit + ":" + file.string()});
}

std::vector<fs::path> ignored_paths(const fs::path& repository) {
  std::vector<fs::path> paths;
  const strings listing{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"};
  for (const auto& name : split(output_of(repository, listing), '\0')) {
    paths.emplace_back(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
  }
  return paths;
}

std::vector<fs::path> working_files(const fs::path& repository) {
  std::vector<fs::path> files;
  const strings listed = split(
      output_of(repository, {"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"}), '\0');
  for (const auto& name : listed) {
    const auto status = fs::symlink_status(repository / name);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) {
      files.emplace_back(name);
    } else if (fs::exists(repository / name / ".git")) {
      for (const auto& inner : working_files(repository / name)) { files.push_back(name / inner); }
    }
  }
  return files;
}

strings uncommitted(const fs::path& repository, const strings& files) {
  strings status{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"};
  status.insert(status.end(), files.begin(), files.end());
  strings changed;
  for (const auto& entry : split(output_of(repository, status, {"GIT_LITERAL_PATHSPECS=1"}), '\0')) {
    changed.push_back(entry.substr(3));
  }
  return changed;
}

}  // namespace kduel::git
