// Opens a result's page in Chromium, for tests.
#pragma once

#include <kduel/report/sample_results.hpp>

#include <kduel/base/process.hpp>

#include <unistd.h>

namespace kduel::sample {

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
    replace_file(page, render(whole, report_format::html) + "<script>onload = () => {" + std::string(user_steps) +
                           action + "}</script>");
    strings arguments{"chromium",
                      "--headless",
                      "--disable-gpu",
                      "--disable-quic",
                      "--no-first-run",
                      "--disable-background-networking",
                      "--disable-component-update",
                      "--disable-sync",
                      "--user-data-dir=" + (folder_ / "profile").string(),
                      "--window-size=1920,1080",
                      dark_ ? "--blink-settings=preferredColorScheme=0" : "--blink-settings=preferredColorScheme=1",
                      "--dump-dom",
                      "file://" + page.string() + fragment};
    if (geteuid() == 0) { arguments.emplace_back("--no-sandbox"); }  // it does not start as root otherwise
    const process_result shown = run_process({.arguments = arguments, .limit = std::chrono::seconds(120)});
    EXPECT_TRUE(shown.succeeded()) << shown.ending << shown.err;
    const std::size_t start = std::min(shown.out.find("<body"), shown.out.size());
    return shown.out.substr(start, shown.out.find("<script", start) - start);
  }

  /// What `action` passed to see(), in order.
  strings seen(const result& whole, const std::string& action, const std::string& fragment = "") {
    const std::string page = open(whole, fragment, action + R"(;document.body.replaceChildren(sights.join("|"));)");
    const std::size_t start = page.find('>') + 1;
    return split(page.substr(start, page.find("</body>") - start), '|');
  }

  void use_dark_mode() { dark_ = true; }

 private:
  static constexpr std::string_view user_steps = R"(
      const sights = [];
      const see = (...given) => sights.push(given.join(" "));
      const one = (selector) => document.querySelector(selector);
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((node) => node.textContent).join(",");
      const button = (text) => all("button").find((node) => node.textContent === text);
      const send = (node, type) => node.dispatchEvent(new Event(type));
      const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key}));
      const filter = (text) => { one("input").value = text; send(one("input"), "input"); };
      const select = (name, text) => { const node = one(`[name=${name}]`); node.value = text; send(node, "change"); };
  )";

  bool dark_ = false;
  fs::path folder_ = fs::temp_directory_path() / ("kduel-page-" + unique_id());
};

}  // namespace kduel::sample
