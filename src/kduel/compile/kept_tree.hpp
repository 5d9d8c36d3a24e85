// A folder of the cache that holds a project's files, and whatever its build made of them.
#pragma once

#include <kduel/base/files.hpp>

#include <map>
#include <vector>

namespace kduel {

/// Touches only the files that have to change, so that the project's own build sees what is stale. The caller must
/// have `entry` to itself.
class kept_tree {
 public:
  explicit kept_tree(fs::path entry);

  [[nodiscard]] fs::path root() const { return entry_ / "tree"; }

  /// Whether nothing is left of an earlier run.
  [[nodiscard]] bool is_fresh() const { return files_.empty(); }

  /// Whether it was filled, and each file is still as it was put there.
  [[nodiscard]] bool is_intact() const;

  /// Takes from `checkout`, which is a whole commit and is used up, the files that are missing or were changed.
  /// Those `absent` from the checkout leave the tree short of intact.
  void restore(const fs::path& checkout, const std::vector<fs::path>& absent);

  /// Makes it hold `files` as they now are in `source`.
  void mirror(const fs::path& source, const std::vector<fs::path>& files);

  [[nodiscard]] std::vector<fs::path> absent_files() const;

  void clear();

  /// Until keep() is called, the next run starts afresh: a build that is killed can leave half a file.
  void distrust() const;
  void keep() const;

 private:
  struct placed_file {
    std::string source_state;
    std::string stamp;
  };

  [[nodiscard]] bool is_in_place(const fs::path& name) const;
  [[nodiscard]] fs::path make_room_for(const fs::path& name) const;

  fs::path entry_;
  std::map<fs::path, placed_file> files_;
};

}  // namespace kduel
