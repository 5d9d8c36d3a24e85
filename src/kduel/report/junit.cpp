// The report for CI servers: a test a side, and exactly one failure for each problem that judge() finds.
#include <kduel/report/formats.hpp>

#include <kduel/report/document.hpp>
#include <kduel/report/wording.hpp>

#include <cmath>
#include <set>

namespace kduel::report {

namespace {
struct test_case {
  std::string class_name;
  std::string name;
  double seconds = 0;
  problem_found problem;
  std::optional<std::string> skipped;
  strings output;
};

class suite {
 public:
  void add(const test_case& test) {
    ++tests_;
    body_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}">)", markup_text(test.class_name),
                         unique(markup_text(test.name)), test.seconds);
    if (test.problem.code != exit_code::fine) {
      constexpr std::array kinds{"", "regression", "bad_input", "wrong", "not_measured", "undecided"};
      ++failures_;
      body_ += fmt::format(R"(<failure type="{0}" message="{1}">{1}</failure>)",
                           kinds[static_cast<std::size_t>(test.problem.code)], markup_text(test.problem.text));
    } else if (test.skipped) {
      ++skipped_;
      body_ += fmt::format(R"(<skipped message="{}"/>)", markup_text(*test.skipped));
    }
    body_ += output_element(test.output) + "</testcase>\n";
  }

  [[nodiscard]] std::string finish(const strings& output) const {
    // Jenkins's schema allows "skipped" on a suite, but not on the list of suites.
    const std::string counts = fmt::format(R"(name="kduel" tests="{}" failures="{}" errors="0")", tests_, failures_);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n{2}    {3}\n "
        " "
        "</testsuite>\n</testsuites>\n",
        counts, skipped_, body_, output_element(output));
  }

 private:
  /// GitLab shows only one of the tests that share a name.
  std::string unique(const std::string& name) {
    std::string numbered = name;
    while (!names_.insert(numbered).second) { numbered = fmt::format("{} ({})", name, ++repeats_[name] + 1); }
    return numbered;
  }

  static std::string output_element(const strings& lines) {
    std::string text;
    for (const auto& line : lines) { text += line.empty() ? "" : (text.empty() ? "" : "\n") + markup_text(line); }
    return text.empty() ? "" : "<system-out>" + text + "</system-out>";
  }

  std::string body_;
  std::set<std::string> names_;
  std::map<std::string, int> repeats_;
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t skipped_ = 0;
};

std::string row_text(const row& one) {
  if (one.compared == nullptr) {
    return fmt::format("{}: {}, {}", one.side->label, one.state(), time_text(one.new_s()));
  }
  return fmt::format("{}: {}, {} to {}, speedup {} ({}){}", one.pairing(), one.state(), time_text(one.old_s()),
                     time_text(one.new_s()), figure_text(one.speedup(), 4, "x"),
                     interval_text(one.compared->speedup_interval),
                     one.compared->advice.empty() ? "" : "; " + one.compared->advice);
}

/// A side can have two rows, which share some of their lines.
void add_row(strings& output, const row& one) {
  named_values figures;
  const auto add_figure = [&](const char* name, std::optional<double> figure) {
    if (figure && std::isfinite(*figure)) { figures.emplace_back(name, number_value(*figure)); }
  };
  add_figure("checked_launches", ratio_of(one.side->checked_launches, 1));
  add_figure("tolerance_used", one.side->tolerance_used);
  add_figure("flops_per_s", one.flops_per_s());
  if (one.owner->throttled && one.owner->sm_clock_mhz) { add_figure("clock_low_mhz", one.owner->sm_clock_mhz->low); }
  strings lines{row_text(one), to_string(figures)};
  for (auto& remark : remarks_on(one)) { lines.push_back(std::move(remark.text)); }
  for (auto& line : lines) {
    if (!contains(output, line)) { output.push_back(std::move(line)); }
  }
}

test_case build_test(const build_unit& unit, const side_build& side) {
  test_case test{"build", fmt::format("{}: {}", unit.name, side.label), std::max(0.0, side.compile_s)};
  test.output = {fmt::format("compile_s={} code_bytes={} peak_memory_bytes={}{}", side.compile_s, side.code_bytes,
                             side.peak_memory_bytes,
                             side.identical_code ? fmt::format(" identical_code={}", *side.identical_code) : ""),
                 to_string(named_values(side.phases_s.begin(), side.phases_s.end())), join(side.remarks, "; "),
                 join(side.limits_exceeded, "; ")};
  for (const auto& kernel : side.kernels) {
    test.output.push_back(fmt::format("{}: registers={} shared_bytes={} stack_bytes={} spill_bytes={} {}", kernel.name,
                                      kernel.registers, kernel.shared_bytes, kernel.stack_bytes, kernel.spill_bytes,
                                      opcodes_text(kernel.opcodes)));
  }
  return test;
}
}  // namespace

std::string render_junit(const result& reported) {
  suite tests;
  std::set<std::string> told;
  const case_titles titles(reported);
  auto cliffs = cliffs_by_side(reported.cases);
  for (const auto& owner : reported.cases) {
    const std::vector<row> rows = rows_of(reported, owner);
    for (const auto& side : owner.sides) {
      test_case test{owner.id.workload, owner.id.title() + ": " + side.label, side.median_s.value_or(0),
                     judge_side(reported, owner, side, titles)};
      if (side.status == side_status::skipped || is_dropped(reported, side)) { test.skipped = side.message; }
      for (const auto& one : rows) {
        if (one.side == &side) { add_row(test.output, one); }
      }
      test.output.insert(test.output.end(), {side.message, to_string(side.notes)});
      if (cliffs.contains(&side)) { test.output.push_back("cliff: " + cliffs[&side]); }
      tests.add(test);
      told.insert(std::move(test.problem.text));
    }
  }
  for (const auto& unit : reported.builds) {
    for (const auto& side : unit.sides) { tests.add(build_test(unit, side)); }
  }
  for (const auto& found : judge(reported).problems) {
    if (!told.contains(found.text)) { tests.add({"result", found.text, 0, found}); }
  }
  const std::vector<group> groups = groups_of(reported);
  strings summary;
  for (auto& line : about_section(reported, groups).lines) { summary.push_back(std::move(line.text)); }
  for (const auto& one : overall_section(reported, groups).rows) {
    summary.push_back(one.cells.front().text + ": " + one.cells.back().text);
  }
  for (const auto& best : reported.best) {
    if (!best.choice.empty()) {
      summary.push_back(fmt::format("Best for {}: {} with {}", best.id.title(), best.side, to_string(best.choice)));
    }
  }
  return tests.finish(summary);
}

}  // namespace kduel::report
