// Opens the page in Chromium, and reads what its script made of it.
#include <kduel/report/browser_fixture.hpp>

namespace kduel::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

result grid(int widths, int heights) {
  result whole;
  for (int i = 0; i < widths * heights; ++i) {
    whole.cases.push_back(duel({{"width", i % widths}, {"height", i / widths}}, 4e-3, i == 7 ? 8e-3 : 2e-3));
  }
  return whole;
}

TEST_F(browser, draws_times_speedups_cliffs_and_the_samples_of_the_worst_case) {
  const std::string page = open(gate());
  expect_all(page, {"Time against bins", "Speedup against bins", R"(class="series floor")", R"(class="interval")",
                    R"(class="cliff exact")", "Samples: bins=4096", "32 ms, 3 samples"});
  expect_none(page, {"NaN", "undefined", "Heat map"});
}

TEST_F(browser, maps_two_axes_of_3000_cases_and_follows_clicks_and_filters) {
  const std::string page = open(grid(60, 50), "", R"(
      button("Show all").click();
      one('tr[data-case="125"]').click();
      filter("slower");)");
  EXPECT_EQ(occurrences(page, "<g class=\"cell"), 3000);
  EXPECT_EQ(occurrences(page, ">1 of 3000 rows<"), 1);
  EXPECT_EQ(occurrences(page, "NaN"), 0);
  for (const char* wanted : {"<b>Time against width", "<b>Speedup against height", "Samples: width=5 height=2"}) {
    EXPECT_EQ(occurrences(page, wanted), 1) << wanted;
  }
}

result along_bins(const std::vector<int>& counts) {
  result whole;
  for (const int bins : counts) { whole.cases.push_back(duel({{"bins", bins}}, 4e-3, 2e-3)); }
  return whole;
}

TEST_F(browser, joins_only_cases_that_are_alike) {
  result whole;
  for (const auto& [rows, keys, nulls] : {std::array{10, 1, 0}, {20, 1, 0}, {4000, 2, 0}, {4000, 2, 5}}) {
    whole.cases.push_back(duel({{"rows", rows}, {"keys", keys}, {"nulls", nulls}}, 4e-3, 2e-3));
  }
  EXPECT_THAT(seen(whole, R"(
      see(texts(".time figcaption"));
      one("#explorer button").click();
      see(texts(".time figcaption"));)"),
              ElementsAre("Time against rows keys=1 nulls=0", "Time against nulls rows=4000 keys=2"));
}

TEST_F(browser, names_the_axes_that_move_together) {
  result whole;
  for (const int bins : {32, 64, 128}) {
    for (const int channels : {1, 4}) {
      whole.cases.push_back(
          duel({{"bins", bins}, {"upper", bins}, {"channels", channels}, {"active", channels - 1}}, 4e-3, 2e-3));
    }
  }
  whole.cases.push_back(duel({{"bins", 256}, {"upper", 32}, {"channels", 4}, {"active", 3}}, 4e-3, 2e-3));
  EXPECT_THAT(seen(whole, R"(see(texts(".time b"), all(".cell").length);)"),
              ElementsAre("Time against bins and upper,Time against channels and active 6"));
}

TEST_F(browser, shows_the_same_view_at_the_same_address) {
  const std::string look = R"(
      see(all("select, input").map((node) => node.value), texts("[aria-sort]"), one("[data-case]").dataset.case);)";
  const strings first = seen(grid(4, 3), R"(
      select("width", "2"); select("across", "height"); select("figure", "Time of after");
      filter("width=1"); button("height").click(); button("height").click();
      see(location.hash.replaceAll("&", " "));)" +
                                             look);
  ASSERT_THAT(first, ElementsAre(HasSubstr("width=2"), "width=1,2,1,Time of after,height,width height 9"));
  EXPECT_THAT(seen(grid(4, 3), look, join(split(first[0], ' '), "&")), ElementsAre(first[1]));
}

TEST_F(browser, lists_the_worst_first_and_sorts_by_amount) {
  const result whole{
      .cases = {duel({{"n", 9}}, 4, 1.5), duel({{"n", 100}}, 1e-3, 9e-4), duel({{"n", 20}}, 1e-3, 2e-3)}};
  EXPECT_THAT(seen(whole, R"(
      const look = () => see(texts("[data-case] .word + td + .key"));
      look();
      for (const name of ["n", "new", "new", "new"]) { button(name).click(); look(); })"),
              ElementsAre("20,100,9", "9,20,100", "100,20,9", "9,20,100", "20,100,9"));
}

TEST_F(browser, gives_the_figures_of_a_point_to_mouse_finger_and_keyboard) {
  const strings tips = seen(gate(), R"(
      const look = () => see(one("#tip").hidden || texts("#tip"));
      send(one(".strip"), "pointerenter"); look();
      send(all(".strip")[1], "click"); look();
      one('.speedup [tabindex="0"]').focus(); press("ArrowRight"); look();)");
  ASSERT_THAT(tips, ElementsAre(HasSubstr("bins=256"), HasSubstr("bins=257"), HasSubstr("bins=4096")));
  expect_all(tips[0], {"after: 2 ms (middle 80% 1.98 ms to 2.04 ms)", "(interval 1.98\u00d7 to 2.02\u00d7), faster"});
}

TEST_F(browser, filters_by_whole_values_and_counts_the_rows) {
  result whole = along_bins({1, 2, 3, 257, 500, 2570, 10'000, 100'000, 1'000'000});
  whole.cases[0].sides[1].paired->verdict = verdict::not_slower;
  whole.cases[1].sides[1].paired->verdict = verdict::slower;
  EXPECT_THAT(
      seen(whole, R"(
      for (const text of ["bins=257", "10000", "1e5 faster", "500", "slower"]) {
        filter(text);
        see(texts("[data-case] .key"), texts("output"));
      })"),
      ElementsAre("257 1 of 9 rows", "10000 1 of 9 rows", "100000 1 of 9 rows", "500 1 of 9 rows", "2 1 of 9 rows"));
}

TEST_F(browser, keeps_the_verdict_in_sight_beside_many_axes) {
  result whole = gate();
  for (auto& one : whole.cases) {
    for (int i = 0; i < 30; ++i) { one.id.axes.emplace_back(fmt::format("axis_{}", i), one.id.axes[1].second); }
  }
  EXPECT_THAT(seen(whole, R"(
      const cell = one("[data-case] .word");
      const [inner, outer] = [cell, cell.closest(".scroll")].map((node) => node.getBoundingClientRect());
      see(cell.textContent, inner.right < outer.right);)"),
              ElementsAre("slower true"));
}

TEST_F(browser, calls_a_wrong_side_wrong_in_a_short_line) {
  result whole = gate();
  whole.activity = activity::run;
  for (auto& one : whole.cases) { one.id.axes.emplace_back("skew", 0); }
  fail(whole.cases[0].sides[0], side_status::wrong, "counts[0] is 0");
  whole.cases[0].sides[1].paired.reset();
  const std::string page = open(whole);
  expect_all(page, {">wrong</td>", ">count bins=256: before is wrong: counts[0] is 0<"});
  expect_none(page, {"fixed", "fixes", "OK means"});
}

TEST_F(browser, takes_a_value_typed_into_a_menu) {
  EXPECT_THAT(seen(along_bins({2, 256, 257, 2570, 7000, 50'000}), R"(
      one("[name=bins]").focus();
      [..."257"].forEach(press);
      see(document.activeElement.value, texts("h3"));)"),
              ElementsAre("257 Samples: bins=257"));
}

TEST_F(browser, draws_readable_charts_and_a_true_key_on_a_dark_phone) {
  use_dark_mode();
  EXPECT_THAT(seen(grid(4, 3), R"js(
      select("figure", "Time of after");
      document.body.style.width = "350px";
      send(window, "resize");
      see(matchMedia("(prefers-color-scheme: dark)").matches);
      see(all("svg text").every((text) => text.getBoundingClientRect().height >= 11));
      see(all("svg").every((chart) => chart.getBoundingClientRect().width <= 350));
      const [cell, swatch] = [one(".cell.picked rect"), all(".swatch").at(-1)].map((node) => getComputedStyle(node));
      see(all(".heat .legend span").at(-1).textContent);
      see(cell.fill === swatch.backgroundColor, cell.fillOpacity === swatch.opacity);)js"),
              ElementsAre("true", "true", "true", "8 ms", "true true"));
}

TEST_F(browser, tells_kernels_apart_and_remarks_on_every_side_with_the_same_code) {
  result whole{.activity = activity::build, .builds = {unit("unique", 40, 10)}};
  whole.builds[0].sides[0].remarks = {"it has retry loops"};
  const std::string start = "void cub::scan<" + std::string(200, 'x') + ", mine::less<";
  for (auto& side : whole.builds[0].sides) {
    side.kernels = {{.name = start + "int> >()"}, {.name = start + "long> >()"}};
  }
  const std::string page = open(whole);
  expect_all(page, {"unique: before, after: it has retry loops", "less ...&gt; [int]</summary>",
                    "less ...&gt; [long]</summary>", "xxx, mine::less&lt;long&gt; &gt;()</code>"});
}

TEST_F(browser, starts_with_what_a_reviewer_needs) {
  result whole = gate();
  whole.activity = activity::run;
  whole.cases[0].sides[1].paired->verdict = verdict::not_slower;
  const strings top = seen(whole, R"(see(texts("header")); see(one("header").getBoundingClientRect().bottom < 400);)");
  ASSERT_THAT(top, ElementsAre(HasSubstr("OK: 1 slower"), "true"));
  expect_all(top[0], {"Worst case: count rows=1000 bins=4096: after is 2.0 times as slow as before", "GPU: Test GPU",
                      "Threshold: 2%", "not_slower means", "The floor is", "Slower rows do not fail kduel run"});
}

TEST_F(browser, shows_one_pair_of_charts_for_a_screenshot) {
  const std::string page = open(grid(4, 3), "#plot=height&width=2&depth=9");
  expect_all(page, {"<b>Time against height</b> <span>width=2", R"(data-unmet="depth=9")"});
  expect_none(page, {"<table", "against width"});
}

TEST_F(browser, shows_users_words_as_text) {
  const std::string page = open(saying("</script></title><!--<hr>\\\"&lt;"));
  expect_all(page, {"Time against bins", "&lt;hr&gt;\\\"&amp;lt;"});
  EXPECT_EQ(occurrences(page, "<hr>"), 0);
}

TEST(html, refers_to_nothing_outside_itself) {
  const std::string page = render(gate(), report_format::html);
  expect_all(page, {"default-src 'none'"});
  expect_none(page, {"http:", "https:", "src=", "href=", "url(", "@import"});
}

}  // namespace
}  // namespace kduel::sample
