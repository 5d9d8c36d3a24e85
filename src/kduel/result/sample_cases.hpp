// Made-up cases for the tests of results and of the judge.
#pragma once

#include <kduel/result/file.hpp>

#include <gmock/gmock.h>

#include <fstream>

namespace kduel::sample {

using testing::HasSubstr;

/// One side, "v", which is right.
inline case_result timed(std::int64_t n, double seconds, std::uint64_t bytes = 1000) {
  return {
      .id = {"w", {{"n", n}}},
      .oracle = oracle::reference,
      .bytes = bytes,
      .sides = {{.label = "v", .variant = "v", .checked_launches = 9, .median_s = seconds, .samples_s = {seconds}}}};
}

inline result run_of(std::vector<case_result> cases) { return {.runs = {{unique_id()}}, .cases = std::move(cases)}; }

inline result loaded(std::string_view text) {
  const fs::path path = fs::temp_directory_path() / unique_id();
  std::ofstream(path) << text;  // replace_file would wait for the disk each time
  const std::shared_ptr<void> removal(nullptr, [&](void*) { fs::remove(path); });
  return load_result(path);
}

/// The words with which `action` fails as bad input.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const failure& problem) { return problem.code() == exit_code::bad_input ? problem.what() : "other exit"; }
  return "accepted";
}

}  // namespace kduel::sample
