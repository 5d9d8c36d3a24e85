// Opens the page in Chromium, and reads what its script made of it.
#include <kduel/report/sample_results.hpp>

#include <kduel/base/process.hpp>

#include <unistd.h>

namespace kduel::sample {
namespace {

class browser : public testing::Test {
 protected:
  void SetUp() override {
    if (!find_program("chromium")) { GTEST_SKIP() << "chromium is not on PATH"; }
    fs::create_directories(folder_);
  }

  void TearDown() override {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  /// The page's body without its scripts, after `action` has run in it.
  std::string open(const result& whole, const std::string& fragment = "", const std::string& action = "") {
    const fs::path page = folder_ / "page.html";
    replace_file(page, render(whole, report_format::html) + "<script>" + action + "</script>");
    strings arguments{"chromium",
                      "--headless",
                      "--disable-gpu",
                      "--disable-quic",
                      "--no-first-run",
                      "--disable-background-networking",
                      "--disable-component-update",
                      "--disable-sync",
                      "--user-data-dir=" + (folder_ / "profile").string(),
                      "--dump-dom",
                      "file://" + page.string() + fragment};
    if (geteuid() == 0) { arguments.emplace_back("--no-sandbox"); }  // it does not start as root otherwise
    const process_result shown = run_process({.arguments = arguments, .limit = std::chrono::seconds(120)});
    EXPECT_TRUE(shown.succeeded()) << shown.ending << shown.err;
    const std::size_t start = std::min(shown.out.find("<body"), shown.out.size());
    return shown.out.substr(start, shown.out.find("<script", start) - start);
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("kduel-page-" + unique_id());
};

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
      document.querySelector('tr[data-case="125"]').click();
      const box = document.querySelector("input");
      box.value = "slower";
      box.dispatchEvent(new Event("input"));)");
  EXPECT_EQ(occurrences(page, "<g class=\"cell"), 3000);
  EXPECT_EQ(occurrences(page, " hidden=\"\""), 2999);
  EXPECT_EQ(occurrences(page, "NaN"), 0);
  for (const char* wanted : {"<b>Time against width", "<b>Speedup against height", "Samples: width=5 height=2"}) {
    EXPECT_EQ(occurrences(page, wanted), 1) << wanted;
  }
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
