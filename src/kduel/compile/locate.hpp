// Gives a side's paths their place on disk: the working tree, or a revision's tree in the cache.
#pragma once

#include <kduel/compile/folders.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

struct located_build {
  build_spec spec;        // with every path moved to where this side's files are, and known to exist
  fs::path root;          // what its files are named relative to
  fs::path working_root;  // the user's project, where `root` is a copy of some state of it
  fs::path cache_root;
  std::string commit;  // empty for the working tree
  strings notices;
  bool stood_in = false;  // the revision lacks the workload, so the working tree's copy takes its place
  strings environment;  // "NAME=value" for each variable that pointed into the working tree, and now points into `root`
  std::vector<fs::path> unfetched;  // files of the revision that Git LFS could not supply

  /// "abc123def456", or "the working tree".
  [[nodiscard]] std::string origin() const { return commit.empty() ? "the working tree" : commit.substr(0, 12); }

  /// Where a path of the sweep is for this side.
  [[nodiscard]] fs::path follow(const fs::path& path) const;

  /// Whether Git LFS could not supply this file of the side.
  [[nodiscard]] bool is_unfetched(const fs::path& file) const;

  /// Fails if `used` is the working tree's copy of something that this side has a copy of.
  void require_own(const fs::path& used) const;
};

/// The path whose repository the side's revisions come from.
fs::path anchor_of(const build_spec& spec);

/// A source may be a folder, which stands for the sources directly in it.
located_build locate(const build_spec& spec, const cache_folder& cache);

/// What a file was called before it was copied into a revision's tree.
fs::path original_name(const fs::path& file);

}  // namespace kduel
