#include <kduel/report/work_pairs.hpp>

#include <kduel/report/kernel_names.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace kduel::report {

namespace {
constexpr std::size_t nobody = SIZE_MAX;

/// Judging every name against every other would take too long beyond this.
constexpr std::size_t most_candidates = 20'000;

/// The share of their words that two names have in common.
double likeness(std::string_view first, std::string_view second) {
  const std::set<std::string> ours = words_in(first);
  const std::set<std::string> theirs = words_in(second);
  const auto shared = std::ranges::count_if(ours, [&](const std::string& word) { return theirs.contains(word); });
  return shared == 0 ? 0 : 2.0 * static_cast<double>(shared) / static_cast<double>(ours.size() + theirs.size());
}

void add_to(launched_work& sum, const launched_work& more, bool takes_shape) {
  if (takes_shape) { static_cast<work_shape&>(sum) = more; }
  sum.count += more.count;
  sum.median_s += more.median_s;
  sum.idle_s += more.idle_s;
  sum.overlap_s += more.overlap_s;
}

/// Works from the surest sign that two pieces of work are one and the same to the weakest.
class matching {
 public:
  matching(const launched_list& before, const launched_list& after)
      : before_(before), after_(after), old_of_(after.size(), nobody), new_of_(before.size(), nobody) {}

  std::vector<work_pair> run() && {
    match_equal([](const launched_work& one) { return std::tie(one.name, one.grid, one.block, one.bytes); });
    match_equal([](const launched_work& one) { return one.name; });
    match_alike([](const std::string& first, const std::string& second) {
      return function_name(first) == function_name(second) ? likeness(first, second) : 0;
    });
    match_alike([](const std::string& first, const std::string& second) {
      const double shared = likeness(function_name(first), function_name(second));
      return shared >= 0.4 ? shared : 0;
    });
    match_by_place();
    return in_order();
  }

 private:
  void match(std::size_t old_at, std::size_t new_at) {
    old_of_[new_at] = old_at;
    new_of_[old_at] = new_at;
  }

  static std::vector<std::size_t> unmatched(const std::vector<std::size_t>& partners, const launched_list& list) {
    std::vector<std::size_t> kernels;
    for (std::size_t at = 0; at < list.size(); ++at) {
      if (partners[at] == nobody && list[at].kind == work_kind::kernel) { kernels.push_back(at); }
    }
    return kernels;
  }

  template <class Key>
  void match_equal(Key key_of) {
    std::multimap<std::invoke_result_t<Key, launched_work>, std::size_t> waiting;
    for (std::size_t at = 0; at < before_.size(); ++at) {
      if (new_of_[at] == nobody) { waiting.emplace(key_of(before_[at]), at); }
    }
    for (std::size_t at = 0; at < after_.size(); ++at) {
      const auto [first, last] = waiting.equal_range(key_of(after_[at]));
      if (old_of_[at] != nobody || first == last) { continue; }
      match(first->second, at);
      waiting.erase(first);
    }
  }

  template <class Score>
  void match_alike(Score score_of) {
    const auto olds = unmatched(new_of_, before_);
    const auto news = unmatched(old_of_, after_);
    if (olds.size() * news.size() > most_candidates) { return; }
    std::multimap<double, std::pair<std::size_t, std::size_t>, std::greater<>> candidates;
    for (const std::size_t old_at : olds) {
      for (const std::size_t new_at : news) {
        candidates.emplace(score_of(before_[old_at].name, after_[new_at].name), std::pair(old_at, new_at));
      }
    }
    for (const auto& [score, places] : candidates) {
      if (score > 0 && new_of_[places.first] == nobody && old_of_[places.second] == nobody) {
        match(places.first, places.second);
      }
    }
  }

  /// Where as many kernels went as came after the same matched kernel, each took the place of one.
  void match_by_place() {
    std::map<std::size_t, std::array<std::vector<std::size_t>, 2>> runs;  // by the old place of that kernel
    const auto gather = [&](const launched_list& list, const std::vector<std::size_t>& partners, bool is_new) {
      for (std::size_t at = 0, anchor = nobody; at < list.size(); ++at) {
        if (list[at].kind != work_kind::kernel) { continue; }
        if (partners[at] == nobody) {
          runs[anchor][is_new ? 1 : 0].push_back(at);
        } else {
          anchor = is_new ? partners[at] : at;
        }
      }
    };
    gather(before_, new_of_, false);
    gather(after_, old_of_, true);
    for (const auto& [anchor, run] : runs) {
      for (std::size_t i = 0; i < run[0].size() && run[0].size() == run[1].size(); ++i) { match(run[0][i], run[1][i]); }
    }
  }

  [[nodiscard]] std::vector<work_pair> in_order() const {
    std::vector<work_pair> pairs;
    std::size_t next_old = 0;
    const auto add_gone = [&] {
      for (; next_old < before_.size() && new_of_[next_old] == nobody; ++next_old) {
        pairs.push_back({before_[next_old]});
      }
    };
    add_gone();
    for (std::size_t at = 0; at < after_.size(); ++at) {
      pairs.push_back({old_of_[at] == nobody ? std::nullopt : std::optional(before_[old_of_[at]]), after_[at]});
      while (next_old < before_.size() && new_of_[next_old] <= at) {
        ++next_old;
        add_gone();
      }
    }
    return pairs;
  }

  const launched_list& before_;
  const launched_list& after_;
  std::vector<std::size_t> old_of_;  // by place in `after_`
  std::vector<std::size_t> new_of_;
};

std::vector<work_pair> joined(const std::vector<work_pair>& pairs) {
  struct place {
    std::size_t at = 0;
    double largest_change_s = 0;
  };
  std::map<std::pair<std::string_view, std::string_view>, place> places;
  std::vector<work_pair> sums;
  for (const auto& [before, after] : pairs) {
    const work_pair one{before, after};
    const double change_s = std::abs(one.new_s() - one.old_s());
    const auto name_of = [](const auto& half) { return half ? std::string_view(half->name) : std::string_view(); };
    const auto [found, is_new] = places.try_emplace({name_of(before), name_of(after)}, place{sums.size(), change_s});
    if (is_new) {
      sums.push_back(one);
      continue;
    }
    auto& [at, largest_change_s] = found->second;
    if (before && sums[at].before) { add_to(*sums[at].before, *before, change_s > largest_change_s); }
    if (after && sums[at].after) { add_to(*sums[at].after, *after, change_s > largest_change_s); }
    largest_change_s = std::max(largest_change_s, change_s);
  }
  return sums;
}

launched_list folded(const launched_list& list) {
  std::vector<work_pair> halves;
  for (const auto& work : list) { halves.push_back({work}); }
  launched_list sums;
  for (auto& one : joined(halves)) { sums.push_back(std::move(*one.before)); }
  return sums;
}
}  // namespace

std::vector<work_pair> pair_work(const launched_list& before, const launched_list& after) {
  const auto is_sum = [](const launched_work& work) { return work.count > 1; };
  if (std::ranges::any_of(before, is_sum) || std::ranges::any_of(after, is_sum)) {
    return matching(folded(before), folded(after)).run();
  }
  return joined(matching(before, after).run());
}

}  // namespace kduel::report
