#include <kduel/compile/run_folder.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/git.hpp>

#include <mutex>

namespace kduel {

namespace {
/// Makes `inner` of the view a real folder, which holds a link to each entry that the tree has there. The tree itself
/// must not get links to the user's files: a build in it could write through them. False if a file is in the way.
bool unfold(const fs::path& view, const fs::path& tree, const fs::path& inner) {
  if (!inner.empty() && !unfold(view, tree, inner.parent_path())) { return false; }
  const fs::path folder = inner.empty() ? view : view / inner;
  const auto status = fs::symlink_status(folder);
  if (fs::is_directory(status)) { return true; }
  if (fs::exists(status) && !fs::is_directory(folder)) { return false; }
  fs::remove(folder);
  fs::create_directory(folder);
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(tree / inner, absent)) {
    fs::create_symlink(entry, folder / entry.filename());
  }
  return true;
}

void link_ignored(const fs::path& view, const located_build& side, const fs::path& ignored) {
  if (!unfold(view, side.root, ignored.parent_path())) { return; }
  const fs::path original = side.working_root / ignored;
  if (!fs::exists(fs::symlink_status(view / ignored))) {
    fs::create_symlink(original, view / ignored);
  } else if (fs::is_directory(fs::symlink_status(original)) && fs::is_directory(view / ignored)) {
    for (const fs::path& entry : fs::directory_iterator(original)) {
      link_ignored(view, side, ignored / entry.filename());
    }
  }
}
}  // namespace

fs::path run_folder(const located_build& side, const cache_folder& cache) {
  const fs::path here = fs::current_path();
  if (side.commit.empty() || !is_inside(here, side.working_root)) { return {}; }
  const fs::path inner = here == side.working_root ? fs::path() : here.lexically_relative(side.working_root);
  const fs::path view = cache.scratch() / digest_of(side.root.string());
  static std::mutex one_at_a_time;  // the builds of one tree share its view
  const std::scoped_lock lock(one_at_a_time);
  if (!fs::exists(view)) {
    unfold(view, side.root, inner);
    for (const auto& ignored : git::ignored_paths(side.working_root)) { link_ignored(view, side, ignored); }
  }
  return view / inner;
}

}  // namespace kduel
