// Made-up results for the tests of reports.
#pragma once

#include <kduel/report/report.hpp>

#include <gmock/gmock.h>

namespace kduel::sample {

inline constexpr std::array all_formats{report_format::table, report_format::md, report_format::html,
                                        report_format::csv, report_format::junit};

inline side_result timed_side(const std::string& label, double seconds) {
  return {.label = label,
          .variant = label,
          .checked_launches = 600,
          .median_s = seconds,
          .samples_s = {seconds * 0.99, seconds, seconds * 1.02}};
}

inline comparison compared(double old_s, double new_s, method how = method::paired) {
  const double speedup = old_s / new_s;
  const verdict found = speedup > 1.02 ? verdict::faster : speedup < 0.98 ? verdict::slower : verdict::same;
  return {{found, speedup, interval{speedup * 0.99, speedup * 1.01}}, how, default_threshold, old_s};
}

/// "after" against "before", on 1 GB with a floor of 1 ms.
inline case_result duel(named_values axes, double old_s, double new_s) {
  case_result one{
      .id = {"count", std::move(axes)}, .oracle = oracle::reference, .floor_s = 1e-3, .bytes = 1'000'000'000};
  one.sides = {timed_side("before", old_s), timed_side("after", new_s)};
  one.sides[0].role = side_role::old_side;
  one.sides[1].against = "before";
  one.sides[1].paired = compared(old_s, new_s);
  return one;
}

inline launched_work ran(const std::string& name, double seconds) {
  return {{.grid = {1024, 1, 1}, .block = {256, 1, 1}, .registers = 32, .occupancy = 1}, name, 1, seconds};
}

inline void fail(side_result& side, side_status status, const std::string& message) {
  side = {.label = side.label,
          .role = side.role,
          .against = side.against,
          .status = status,
          .message = message,
          .checked_launches = side.checked_launches};
}

/// Twice as fast, 8 times as fast after the old side's cliff, and half as fast.
inline result gate() {
  result whole{.activity = activity::gate, .command = "kduel gate count.json", .environment = {.gpu = "Test GPU"}};
  whole.cases = {duel({{"rows", 1000}, {"bins", 256}}, 4e-3, 2e-3), duel({{"rows", 1000}, {"bins", 257}}, 16e-3, 2e-3),
                 duel({{"rows", 1000}, {"bins", 4096}}, 16e-3, 32e-3)};
  return whole;
}

inline build_unit unit(const std::string& name, double old_s, double new_s) {
  const kernel_facts kernel{
      "void tally::add<long>(long const*, int)", 32, 2048, 0, 0, 300, {{"ATOMS.CAST.SPIN.64", 2}}};
  side_build before{.label = "before",
                    .compile_s = old_s,
                    .phases_s = {{"ptxas", old_s / 2}},
                    .peak_memory_bytes = 900'000'000,
                    .code_bytes = 2'000'000,
                    .kernels = {kernel}};
  side_build after = before;
  after.label = "after";
  after.against = "before";
  after.compile_s = new_s;
  after.identical_code = true;
  return {name, "count", "sm_90", {before, after}};
}

/// Has `text` in every place where a user's words can stand.
inline result saying(const std::string& text) {
  result whole = gate();
  whole.command = text;
  whole.environment = {text, text, text, text, text, text, text};
  whole.notices = {text};
  whole.selection = {{text, {text}}};
  whole.differences = {{text, text, {text}}};
  for (auto& one : whole.cases) {
    one.id.workload = text;
    one.id.axes[0] = {text, text};
    one.sides[0].label = one.sides[1].against = text;
    one.sides[1].label = one.sides[1].variant = text + "2";
    one.sides[1].notes = {{text, text}};
    one.sides[0].launched = {ran(text, *one.sides[0].median_s)};
    one.sides[1].launched = {ran(text + "2", *one.sides[1].median_s)};
  }
  whole.cases[0].id.axes[0].second = text + "2";
  whole.cases[0].sides[1].paired->verdict = verdict::undecided;
  whole.cases[0].sides[1].paired->advice = text;
  fail(whole.cases[2].sides[1], side_status::error, text);
  whole.builds = {unit(text, 2, 1)};
  side_build& built = whole.builds[0].sides[1];
  built.label = built.kernels[0].name = text;
  built.kernels[0].opcodes[text] = 1;
  built.phases_s[text] = 1;
  built.remarks = built.limits_exceeded = {text};
  return whole;
}

inline std::string render(const result& whole, report_format format) { return render_report(whole, format, false); }

/// The terminal report on one line with single spaces, so that tests do not depend on its layout.
inline std::string words_of(const result& whole) {
  std::string words;
  for (const char c : render(whole, report_format::table)) {
    if (c != ' ' && c != '\n') {
      words += c;
    } else if (!words.ends_with(' ')) {
      words += ' ';
    }
  }
  return words;
}

inline std::size_t occurrences(std::string_view text, std::string_view wanted) {
  std::size_t count = 0;
  for (auto at = text.find(wanted); at != std::string_view::npos; at = text.find(wanted, at + 1)) { ++count; }
  return count;
}

inline void expect_all(const std::string& text, const strings& wanted) {
  for (const auto& part : wanted) { EXPECT_THAT(text, testing::HasSubstr(part)); }
}

inline void expect_none(const std::string& text, const strings& barred) {
  for (const auto& part : barred) { EXPECT_THAT(text, testing::Not(testing::HasSubstr(part))); }
}

}  // namespace kduel::sample
