#include <kduel/compile/locate.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/compile/trees.hpp>
#include <kduel/compile/variables.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::string_view borrowed_prefix = "kduel-borrowed-";
constexpr std::size_t borrowed_tag_size = 33;

std::string name_in(const located_build& side, const fs::path& path) {
  return (is_inside(path, side.root) ? path.lexically_relative(side.root) : path).string();
}

std::vector<fs::path> sources_of(const fs::path& given) {
  if (!fs::is_directory(given)) { return {given}; }
  std::vector<fs::path> sources;
  for (const fs::path& file : fs::directory_iterator(given)) {
    const bool source = file.extension() == ".cu" || file.extension() == ".cpp";
    if (source && !file.stem().string().ends_with("_test")) { sources.push_back(file); }
  }
  std::ranges::sort(sources);
  return sources;
}

/// The copy lies where the file would, so that its relative includes find the revision's headers. Its name holds its
/// hash, so runs that share the tree cannot disturb each other.
fs::path borrow(const std::string& content, const fs::path& wanted) {
  fs::path copy =
      wanted.parent_path() / fmt::format("{}{}-{}", borrowed_prefix, digest_of(content), wanted.filename().string());
  fs::create_directories(copy.parent_path());
  if (!fs::exists(copy)) { replace_file(copy, content); }
  return copy;
}

/// A toolchain can live in an ignored folder of the repository, as conda environments do.
bool is_toolchain_file(const fs::path& file, const located_build& side) {
  return !fs::exists(side.follow(file)) &&
         std::ranges::any_of(toolchain_folders(side.spec), [&](const fs::path& tools) {
           return tools != side.working_root && is_inside(tools, side.working_root) && is_inside(file, tools);
         });
}

void require_fetched(const fs::path& wanted, const located_build& side) {
  if (side.is_unfetched(wanted)) { fail_unmeasured("{}", unfetched_text({name_in(side, wanted)}, side)); }
}

void locate_source(const fs::path& given, bool is_only_source, located_build& side) {
  const fs::path wanted = side.follow(given);
  if (fs::exists(wanted)) {
    for (auto& source : sources_of(wanted)) { side.spec.sources.push_back(std::move(source)); }
    return;
  }
  require_fetched(wanted, side);
  if (!fs::is_regular_file(given)) {
    fail_input("source {} does not exist in {}", name_in(side, wanted), side.origin());
  }
  const auto former =
      side.commit.empty() ? std::nullopt : git::former_name(side.working_root, side.commit, name_in(side, wanted));
  if (former) {
    side.spec.sources.push_back(side.root / *former);
    side.notices.push_back(fmt::format("{} is {} in {}", name_in(side, wanted), former->string(), side.origin()));
    return;
  }
  // Only the workload's own file is borrowed: borrowing the code under test would put it on both sides.
  const std::string content = read_file(given);
  const bool is_workload = is_only_source || content.find("kduel/workload.hpp") != std::string::npos;
  if (is_workload) {
    side.spec.sources.push_back(borrow(content, wanted));
    side.stood_in = !side.commit.empty();
  }
  side.notices.push_back(fmt::format("{} does not exist in {}, so {}", name_in(side, wanted), side.origin(),
                                     is_workload
                                         ? "the working tree's copy was compiled against that revision's headers"
                                         : "that side was built without it"));
}

void locate_include(const fs::path& given, located_build& side) {
  const fs::path wanted = side.follow(given);
  if (fs::is_directory(wanted) && !fs::is_empty(wanted)) {
    side.spec.includes.push_back(wanted);
  } else if (wanted != given && !fs::exists(wanted) && fs::is_directory(given)) {
    side.notices.push_back(fmt::format("include folder {} does not exist in {}, so that side was built without it",
                                       name_in(side, wanted), side.origin()));
  } else {
    // The compiler would pass over it, and might find the toolkit's copy of the same library.
    fail_input("include folder {} {} in {}", name_in(side, wanted),
               fs::is_directory(wanted) ? "is empty (a submodule that is not checked out?)" : "does not exist",
               side.origin());
  }
}

fs::path existing_file(const char* what, const fs::path& given, const located_build& side) {
  fs::path wanted = side.follow(given);
  if (!fs::is_regular_file(wanted)) {
    require_fetched(wanted, side);
    fail_input("{} {} does not exist in {}", what, name_in(side, wanted), side.origin());
  }
  return wanted;
}
}  // namespace

fs::path anchor_of(const build_spec& spec) {
  if (!spec.repository.empty()) {
    if (!fs::is_directory(spec.repository)) { fail_input("repository {} does not exist", spec.repository.string()); }
    return spec.repository;
  }
  return spec.module.empty() ? spec.sources.front() : spec.module;
}

fs::path located_build::follow(const fs::path& path) const {
  if (working_root.empty() || is_inside(path, root)) { return path; }
  for (const auto& spelling : {path, fs::weakly_canonical(path)}) {
    if (is_inside(spelling, working_root)) {
      return (root / spelling.lexically_relative(working_root)).lexically_normal();
    }
  }
  return path;
}

bool located_build::is_unfetched(const fs::path& file) const {
  return std::ranges::count(unfetched, fs::path(name_in(*this, file))) > 0;
}

void located_build::require_own(const fs::path& used) const {
  if (commit.empty() || is_inside(used, header_folder())) { return; }
  const fs::path real = fs::weakly_canonical(used);
  if (follow(real) == real || is_inside(real, cache_root)) { return; }
  if (is_toolchain_file(real, *this)) { return; }
  fail_unmeasured(
      "the build of {} uses the working tree's {}, so both sides could run the same code; reach it by a "
      "relative path, and let \"prepare\" build it if git does not track it",
      origin(), name_in(*this, follow(real)));
}

located_build locate(const build_spec& spec, const cache_folder& cache) {
  located_build side{.spec = spec, .cache_root = cache.root()};
  const fs::path anchor = anchor_of(spec);
  const auto repository = git::repository_of(anchor, !spec.revision.empty() || !spec.prepare.empty());
  side.root = repository.value_or(spec.folder);
  if (!spec.revision.empty()) {
    if (!repository) {
      fail_input("revision {} was asked for, but git finds no repository that holds {}", spec.revision,
                 anchor.string());
    }
    side.commit = git::resolve(*repository, spec.revision);
  }
  if (!spec.revision.empty() || !spec.prepare.empty()) {
    side.working_root = repository.value_or(spec.repository.empty() ? spec.project : fs::canonical(spec.repository));
    place_in_tree(side, repository.has_value(), cache);
  }
  if (!side.unfetched.empty()) { side.notices.push_back(unfetched_text(side.unfetched, side)); }

  side.spec.folder = side.follow(spec.folder);
  fs::create_directories(side.spec.folder);
  side.spec.sources.clear();
  side.spec.includes.clear();
  for (const auto& source : spec.sources) { locate_source(source, spec.sources.size() == 1, side); }
  for (const auto& include : spec.includes) { locate_include(include, side); }
  for (auto& flag : side.spec.flags) { flag = follow_text(flag, side); }
  for (auto& item : side.spec.link) {
    item = item.starts_with('-') ? follow_text(item, side) : existing_file("library", item, side).string();
  }
  if (!spec.module.empty()) {
    side.spec.module = existing_file("module", spec.module, side);
  } else if (side.spec.sources.empty()) {
    fail_input("none of the sources exists in {}", side.origin());
  }
  return side;
}

fs::path original_name(const fs::path& file) {
  const std::string name = file.filename();
  const std::size_t added = borrowed_prefix.size() + borrowed_tag_size;
  return name.starts_with(borrowed_prefix) && name.size() > added ? file.parent_path() / name.substr(added) : file;
}

}  // namespace kduel
