// Reads git repositories. Nothing here writes to a user's working tree, index or references.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/text.hpp>

#include <optional>

namespace kduel::git {

/// The top of the working tree that holds `path`, which need not exist.
/// With `insist`, a repository that git will not read is bad input, and not the same as none.
std::optional<fs::path> repository_of(const fs::path& path, bool insist = false);

/// The full id of a commit. Fails as bad input.
std::string resolve(const fs::path& repository, const std::string& revision);

/// HEAD's id, with "-dirty" if tracked files have changed; empty outside a repository.
std::string describe_working_tree(const fs::path& path);

/// When the commit was made, in UTC: "2026-01-31T09:30:00Z". Empty if the repository of `path` does not have it.
std::string date_of(const fs::path& path, const std::string& commit);

std::string subject_of(const fs::path& repository, const std::string& commit);

/// The commits from `first` to `last`, both included, along first parents. Fails as bad input if none lead there.
strings first_parents(const fs::path& repository, const std::string& first, const std::string& last);

/// Writes the whole tree of `commit`, with its submodules as pinned, into `destination`. Returns the files that are
/// left out because Git LFS could not supply them, relative to that.
std::vector<fs::path> check_out(const fs::path& repository, const std::string& commit, const fs::path& destination,
                                const fs::path& scratch);

/// What `file` of the working tree was called in `commit`, if git sees that it was renamed. Both are relative.
std::optional<fs::path> former_name(const fs::path& repository, const std::string& commit, const fs::path& file);

/// What `file`, which is relative, holds in `commit`; nothing if it is not there.
std::optional<std::string> content_at(const fs::path& repository, const std::string& commit, const fs::path& file);

/// The files and whole folders that git ignores, relative to `repository`.
std::vector<fs::path> ignored_paths(const fs::path& repository);

/// Tracked files and new ones that are not ignored, with those of submodules, relative to `repository`.
std::vector<fs::path> working_files(const fs::path& repository);

/// Those of `files` that are not as HEAD has them, and are not ignored. All are relative to `repository`.
strings uncommitted(const fs::path& repository, const strings& files);

/// Changes to the environment that stop a git hook's variables from pointing commands at the wrong repository.
strings neutral_environment();

}  // namespace kduel::git
