// Keeps a run's work on disk as it is done, and an earlier result safe until there is a better one.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/judge/judge.hpp>

namespace kduel {

/// RESULT.partial holds each case from the moment that it is finished, and goes when RESULT is whole.
class journal {
 public:
  /// With no `output`, or one that is a device, it keeps nothing.
  /// With `resume`, takes over an earlier run's cases and id into `started`, or fails if anything has changed.
  journal(fs::path output, bool resume, result& started);

  /// Writes the header, unless an earlier run has. `started` must by now hold its builds.
  void begin(const result& started);

  /// What an earlier run found for the case at that position. One that timed out is tried again, as its limit may be
  /// new.
  [[nodiscard]] const case_result* earlier(std::size_t number, const case_id& id) const;

  void record(std::size_t number, const case_result& finished);

  void finish(const result& whole, exit_code code);

  /// For a run that was cut short: says how to go on, and writes `partial` if that destroys nothing.
  void abandon(const result& partial) noexcept;

 private:
  void recover(bool resume, result& started);
  bool remove_if_empty() const;
  void take_over(result earlier_run, result& started);
  void append(const std::string& line);
  [[nodiscard]] bool holds_other_result(const result& ours) const;

  fs::path output_;
  fs::path path_;
  descriptor file_;
  bool has_header_ = false;
  std::map<std::size_t, case_result> earlier_;
  double last_flush_ = 0;
};

}  // namespace kduel
