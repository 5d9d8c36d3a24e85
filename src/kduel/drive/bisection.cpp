#include <kduel/drive/bisection.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

namespace kduel {

namespace {
/// How often a finding that the parent does not confirm may be put right.
constexpr int most_corrections = 4;

class search {
 public:
  search(commit_probe& probe, std::size_t last, const commit_reading& ends, double threshold)
      : probe_(&probe), last_(last), ends_(ends), threshold_(threshold), is_bad_{{0, false}, {last, true}} {}

  bisection run() {
    trusts_code_ = code_of(0) != code_of(last_);  // or the cause is a file that is read at run time
    for (int corrections = 0;; ++corrections) {
      while (const auto commit = next_commit()) { classify(*commit); }
      const auto [good, bad] = bounds();
      const commit_reading step = probe_->duel(good, bad);
      if (shows_it(step) || corrections == most_corrections) { return {good, bad, step}; }
      // Either a reading was unlucky, or the loss has crept in by steps that are too small to see.
      trusts_code_ = false;
      for (const std::size_t commit : guessed_) { is_bad_.erase(commit); }
      const bool had_guessed = !std::exchange(guessed_, {}).empty();
      if (!had_guessed && !correct(good) && !correct(bad)) { return {good, bad, step}; }
    }
  }

 private:
  [[nodiscard]] bool shows_it(const commit_reading& found) const {
    if (ends_.is_broken) { return found.is_broken; }
    return found.is_slower || (found.is_undecided && found.ratio > std::max(1 + threshold_, std::sqrt(ends_.ratio)));
  }

  const std::optional<std::string>& code_of(std::size_t commit) {
    const auto known = codes_.find(commit);
    return known != codes_.end() ? known->second : codes_[commit] = probe_->code_of(commit);
  }

  /// The first commit that is known to be bad, and the known one before it.
  [[nodiscard]] std::pair<std::size_t, std::size_t> bounds() const {
    const auto bad = std::ranges::find_if(is_bad_, [](const auto& known) { return known.second; });
    return {std::prev(bad)->first, bad->first};
  }

  /// One that builds, near the middle. Commits that do not build come in runs, so the stride doubles at first.
  std::optional<std::size_t> next_commit() {
    const auto [good, bad] = bounds();
    const std::size_t middle = good + (bad - good) / 2;
    for (const bool doubles : {true, false}) {
      for (std::size_t away = 0; away < bad - good; away = doubles ? 2 * away + 1 : away + 1) {
        for (const std::size_t commit : {middle + away, middle - std::min(away, middle)}) {
          if (commit > good && commit < bad && code_of(commit)) { return commit; }
        }
      }
    }
    return std::nullopt;
  }

  void classify(std::size_t commit) {
    const auto [good, bad] = bounds();
    const std::string& code = *code_of(commit);
    if (trusts_code_ && !code.empty() && (code == code_of(good) || code == code_of(bad))) {
      guessed_.push_back(commit);
      is_bad_[commit] = code != code_of(good);
      return;
    }
    const commit_reading found = probe_->duel(0, commit);
    if (found.is_broken && !ends_.is_broken) {
      codes_[commit].reset();  // it has no time, so a search for a slowdown steps over it
    } else {
      is_bad_[commit] = shows_it(found);
    }
  }

  /// Measures a bound again, and says whether it has changed sides.
  bool correct(std::size_t commit) {
    if (commit == 0 || commit == last_) { return false; }
    const bool is_bad = shows_it(probe_->duel(0, commit));
    return std::exchange(is_bad_[commit], is_bad) != is_bad;
  }

  commit_probe* probe_;
  std::size_t last_;
  commit_reading ends_;
  double threshold_;
  std::map<std::size_t, bool> is_bad_;
  std::map<std::size_t, std::optional<std::string>> codes_;
  std::vector<std::size_t> guessed_;  // from their code alone
  bool trusts_code_ = true;
};
}  // namespace

bisection bisect(commit_probe& probe, std::size_t last, const commit_reading& ends, double threshold) {
  return search(probe, last, ends, threshold).run();
}

}  // namespace kduel
