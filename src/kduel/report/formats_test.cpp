// The rules of each format, on awkward results.
#include <kduel/report/sample_results.hpp>

#include <kduel/judge/judge.hpp>
#include <kduel/report/wording.hpp>

#include <random>

namespace kduel::sample {
namespace {
using enum report_format;

void expect_fits_terminal(const result& whole) {
  for (const auto& line : split(render(whole, table), '\n')) { ASSERT_LE(report::width_of(line), 100) << line; }
}

std::vector<strings> parse_csv(std::string_view text) {
  std::vector<strings> lines{{""}};
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quoted && text.substr(at).starts_with("\"\"")) {
      lines.back().back() += text[++at];
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[at] == ',') {
      lines.back().emplace_back();
    } else if (!quoted && text.substr(at).starts_with("\r\n")) {
      lines.push_back({""});
      ++at;
    } else {
      lines.back().back() += text[at];
    }
  }
  lines.pop_back();
  return lines;
}

std::string field(const std::vector<strings>& lines, std::size_t line, std::string_view column) {
  return lines.at(line).at(std::ranges::find(lines[0], column) - lines[0].begin());
}

TEST(wording, spells_out_what_is_not_plain_text) {
  EXPECT_EQ(report::plain("gr\u00f6\u00dfe \U0001f600"), "gr\u00f6\u00dfe \U0001f600");
  EXPECT_EQ(report::plain("\x1b\xc2\x9b\x9b\xc0\xaf\xed\xa0\x80\xef\xbf\xbf\xe2\x82"),
            R"(\x1b\x9b\x9b\xc0\xaf\xed\xa0\x80\uffff\xe2\x82)");
  EXPECT_EQ(report::width_of("a\u00f6\u65e5"), 4);
  EXPECT_EQ(report::time_text(0.0009996), "1.00 ms");
}

TEST(terminal, has_colour_only_when_asked) {
  expect_none(render(saying("\x1b[2J\r\a\xc2\x9b"), table), {"\x1b", "\r", "\a", "\x9b"});
  expect_all(render_report(gate(), table, true), {"\x1b[31mslower\x1b[0m"});
}

TEST(terminal, keeps_every_axis_when_they_do_not_fit_on_a_line) {
  result whole;
  for (const char digit : {'1', '2'}) {
    named_values axes;
    for (const char* name : {"a", "b", "c", "d"}) { axes.emplace_back(name, name + std::string(20, digit)); }
    whole.cases.push_back(duel(axes, 2e-3, 1e-3));
  }
  expect_fits_terminal(whole);
  for (const auto& one : whole.cases) {
    for (const auto& [name, given] : one.id.axes) { expect_all(words_of(whole), {to_string(given)}); }
  }
}

TEST(terminal, cuts_a_table_of_many_sides_into_bands) {
  result whole{.builds = {unit("unique", 40, 10)}};
  for (int i = 11; i < 30; ++i) {
    whole.builds[0].sides.push_back({.label = std::to_string(i), .against = "before", .compile_s = 1.0 * i});
  }
  expect_fits_terminal(whole);
  expect_all(words_of(whole), {"11.0 s (3.64x)", "29.0 s (1.38x)"});
}

TEST(markdown, has_the_verdict_first_and_the_worst_row_next) {
  const std::string text = render(gate(), md);
  EXPECT_TRUE(text.starts_with("## FAIL, regression")) << text;
  EXPECT_LT(text.find("| 4096 | 16.0 ms | 32.0 ms | **0.500x**"), text.find("| 256 | 4.00 ms"));
  expect_all(text, {"Test GPU", "checked against", "```sh\nkduel gate count.json\n```\n"});
}

TEST(markdown, fits_a_comment_and_counts_the_rows_left_out) {
  result whole = gate();
  whole.cases.clear();
  for (int i = 0; i < 2000; ++i) { whole.cases.push_back(duel({{"n", i}}, 1e-3, i < 1999 ? 1.1e-3 : 1.2e-3)); }
  const std::string text = render(whole, md);
  EXPECT_LE(text.size(), 65'536);
  EXPECT_LT(text.find("| 1999 |"), text.find("| 0 |"));
  expect_all(text, {fmt::format("{} rows left out", 2000 - occurrences(text, "**slower**")), "Test GPU", "kduel gate"});
}

TEST(markdown, keeps_users_words_from_becoming_markup) {
  result whole =
      saying("<img src=x> [a](b) @team #12 https://a.example www.example.com a@b.example a|b `c` **d** :x:\n# e");
  whole.command = "``` x";
  const std::string text = render(whole, md);
  expect_none(text, {"<img", "[a]", "@team", "#12", "://", "www.e", "@b.", "a|b", "`c`", "**d", ":x:", "\n# e"});
  expect_all(text, {"&lt;img src=x&gt;", "````sh\n``` x\n````"});
  expect_all(render(saying("per_lane@old"), md), {"per_lane@old"});
}

TEST(csv, holds_raw_numbers) {
  result whole = gate();
  whole.cases[0].id.axes = {{"bins", -1}, {"status", "on"}};
  whole.builds = {unit("unique", 40, 12.5)};
  const auto lines = parse_csv(render(whole, csv));
  const named_values wanted{
      {"label", "after"},      {"bins", -1},          {"axis:status", "on"}, {"status", "ok"},
      {"median_s", 0.002},     {"speedup_low", 1.98}, {"verdict", "faster"}, {"share_of_floor", 0.5},
      {"bytes", 1'000'000'000}};
  for (const auto& [column, given] : wanted) { EXPECT_EQ(field(lines, 2, column), to_string(given)) << column; }
  EXPECT_EQ(field(lines, 6, "cliff"), "bins 257 to 4096");
  EXPECT_EQ(field(lines, 9, "compile_s"), "12.5");
  EXPECT_EQ(field(lines, 9, "identical_code"), "true");
  EXPECT_EQ(field(lines, 10, "opcodes"), "ATOMS.CAST.SPIN.64=2");
}

TEST(csv, holds_no_formula) {
  for (const std::string text : {"=SUM(1,\"2\")", "+1", "-x", "@a", " =1", "\t=1"}) {
    for (const auto& line : parse_csv(render(saying(text), csv))) {
      for (const auto& one : line) { EXPECT_NE(trim(one).find_first_of("=+-@"), 0) << one; }
    }
  }
  EXPECT_EQ(field(parse_csv(render(saying("=SUM(1,\"2\")"), csv)), 1, "label"), "'=SUM(1,\"2\")");
}

TEST(junit, is_valid_for_any_bytes) {
  const std::string text = render(saying(std::string("]]><x y=\"&z;\">\xff\x01\xef\xbf\xbe\0", 20)), junit);
  expect_none(text, {"]]>", "<x", "y=\"", "&z", "\xff", "\x01", "\xef\xbf\xbe", std::string(1, '\0')});
  expect_all(text, {R"(<failure type="not_measured")", R"(<failure type="regression")"});
}

TEST(junit, has_one_name_for_one_test_and_counts_skips_only_on_the_suite) {
  result whole = gate();
  whole.cases.assign(3, duel({}, 1, 1));
  expect_all(render(whole, junit),
             {R"("count: after")", "\"count: after (2)\"", "\"count: after (3)\"",
              R"(<testsuites name="kduel" tests="6" failures="0" errors="0">)", R"(errors="0" skipped="0">)"});
}

/// Has what a damaged or edited file may: zeros, huge numbers, missing sides, and long or broken text.
result awkward_result(std::mt19937& random) {
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  std::string text;
  for (auto n = pick(std::array{0, 1, 8, 30, 120}); n > 0; --n) {
    text += pick(strings{"w", "wordy", " ", "\u65e5", "\xff", "\"", ",", "\n", "<"});
  }
  const auto number = [&] { return pick(std::array{0.0, 1e-300, 1e-6, 1e-3, 1.0, 1e300}); };
  const auto sometimes = [&] { return random() % 4 == 0; };
  result whole = saying(text);
  whole.complete = !sometimes();
  whole.activity = static_cast<activity>(random() % 5);
  for (auto& one : whole.cases) {
    one.floor_s = number();
    one.flops = number();
    one.bytes = pick(std::array<std::uint64_t, 3>{0, 1, ~0ULL});
    for (auto& side : one.sides) {
      side.median_s = number();
      side.host_s = side.collect_s = side.tolerance_used = number();
      if (sometimes()) { side.status = static_cast<side_status>(random() % 5); }
      if (sometimes()) { side.against = "absent"; }
      if (sometimes()) {
        side.stored = compared(number(), number());
        side.stored->verdict = static_cast<verdict>(random() % 5);
        side.stored->speedup = number() + 1e-300;
        side.stored->speedup_interval = {number(), number()};
        side.stored->total_ratio = number();
      }
    }
    if (sometimes()) { one.sides.resize(random() % 2); }
  }
  for (auto& side : whole.builds[0].sides) { side.compile_s = number(); }
  if (sometimes()) { whole.cases.clear(); }
  if (sometimes()) { whole.builds[0].sides.clear(); }
  return whole;
}

TEST(formats, keep_their_rules_on_awkward_results) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    const result whole = awkward_result(random);
    expect_fits_terminal(whole);
    for (const auto format : all_formats) {
      std::string text = render(whole, format);
      text.resize(std::min(text.size(), text.find("<script>")));
      expect_none(text, {"nan", "inf ", "infx", "inf,", "inf%", "\xff"});
    }
    EXPECT_LE(render(whole, md).size(), 65'536);
    const auto lines = parse_csv(render(whole, csv));
    for (const auto& line : lines) { ASSERT_EQ(line.size(), lines[0].size()); }
    const std::size_t problems = judge(whole).problems.size();
    EXPECT_EQ(occurrences(render(whole, junit), "<failure "), problems);
    expect_all(render(whole, junit), {fmt::format("failures=\"{}\"", problems)});
  }
}

}  // namespace
}  // namespace kduel::sample
