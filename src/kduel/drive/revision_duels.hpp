// Builds and duels the commits of a bisection, and keeps what it learns on disk until the search is over.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/drive/bisection.hpp>
#include <kduel/drive/session.hpp>

namespace kduel {

class revision_duels final : public commit_probe {
 public:
  /// `commits` run from the good end to the bad. An earlier search with the same arguments goes on where it stopped.
  revision_duels(session_options options, strings commits);

  /// A side of a case that shows the failure.
  struct witness {
    std::string case_key;
    std::string variant;
    std::string title;
    double threshold = 0;
  };

  /// Duels the two ends on every case, and keeps those that show the most for all later duels.
  commit_reading compare_ends();

  [[nodiscard]] const std::vector<witness>& witnesses() const { return witnesses_; }

  std::optional<std::string> code_of(std::size_t commit) override;
  commit_reading duel(std::size_t earlier, std::size_t later) override;

  /// The search is over, and the next one starts afresh.
  void forget();

 private:
  session& session_for(std::size_t earlier, std::size_t later);
  result measure(std::size_t earlier, std::size_t later);

  /// The next answer of the search that was cut short, or else `find`'s, which is then written down.
  json remembered(const std::function<json()>& find);

  session_options options_;
  strings commits_;
  std::vector<witness> witnesses_;
  cache_folder cache_;
  fs::path notebook_;
  descriptor lock_;
  json answers_ = json::array();
  std::size_t next_answer_ = 0;
  std::optional<session> session_;
  std::pair<std::size_t, std::size_t> session_is_of_;
};

}  // namespace kduel
