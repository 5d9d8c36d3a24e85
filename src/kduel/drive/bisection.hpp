// The search for the commit that made a sweep fail. Commits are numbered from the good end, 0, to the bad one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace kduel {

/// One commit against an earlier one.
struct commit_reading {
  bool is_broken = false;  // it is wrong, crashes or hangs
  bool is_slower = false;
  bool is_undecided = false;
  double ratio = 1;  // its time over the earlier one's
};

class commit_probe {
 public:
  /// Equal for commits with the same code, and empty where that is not known. Nothing if the commit does not build.
  virtual std::optional<std::string> code_of(std::size_t commit) = 0;

  /// Each call measures afresh.
  virtual commit_reading duel(std::size_t earlier, std::size_t later) = 0;

 protected:
  ~commit_probe() = default;
};

struct bisection {
  std::size_t last_good = 0;
  std::size_t first_bad = 0;  // those in between do not build, or cannot be timed
  commit_reading step;        // of the one against the other
};

/// `ends` is the last commit against the first, and is broken or slower.
bisection bisect(commit_probe& probe, std::size_t last, const commit_reading& ends, double threshold);

}  // namespace kduel
