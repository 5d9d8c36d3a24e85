// The manual's links lead somewhere, and its whole workload is one that the build compiles.
#include "testing/sandbox.hpp"

namespace kduel {
namespace {

/// The lines outside fenced code, where "](" and "#" mean something else.
strings prose_of(const fs::path& page) {
  strings lines;
  bool is_code = false;
  for (const auto& line : split(read_file(page), '\n')) {
    if (line.starts_with("```")) { is_code = !is_code; }
    if (!is_code) { lines.push_back(line); }
  }
  return lines;
}

strings links_in(const fs::path& page) {
  const std::string text = join(prose_of(page), "\n");
  strings targets;
  for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
    at += 2;
    targets.push_back(text.substr(at, text.find(')', at) - at));
  }
  return targets;
}

/// As GitHub makes them from the headings.
strings anchors_in(const fs::path& page) {
  strings anchors;
  for (const auto& line : prose_of(page)) {
    if (!line.starts_with('#')) { continue; }
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ') { anchor += '-'; }
      if (std::isalnum(c) != 0 || c == '-' || c == '_') { anchor += static_cast<char>(std::tolower(c)); }
    }
  }
  return anchors;
}

class manual : public sandbox {
 protected:
  static std::vector<fs::path> pages_in(const fs::path& place) {
    std::vector<fs::path> pages;
    for (const fs::path& file : fs::directory_iterator(place)) {
      if (file.extension() == ".md") { pages.push_back(file); }
    }
    EXPECT_FALSE(pages.empty()) << place;
    return pages;
  }

  fs::path docs = source_folder() / "docs";
};

TEST_F(manual, has_no_broken_link) {
  for (const auto& place : {source_folder(), docs}) {
    for (const auto& page : pages_in(place)) {
      for (const auto& target : links_in(page)) {
        if (target.starts_with("http")) { continue; }
        const strings parts = split(target, '#');
        const fs::path file = parts.at(0).empty() ? page : place / parts[0];
        EXPECT_TRUE(fs::exists(file) && (parts.size() == 1 || contains(anchors_in(file), parts[1])))
            << page.filename() << " links to " << target;
      }
    }
  }
}

TEST_F(manual, has_each_page_in_the_readme) {
  const strings links = links_in(source_folder() / "README.md");
  for (const auto& page : pages_in(docs)) {
    EXPECT_TRUE(contains(links, "docs/" + page.filename().string())) << page.filename();
  }
}

TEST_F(manual, shows_the_workload_that_init_writes) {
  EXPECT_THAT(read_file(docs / "workloads.md"), HasSubstr(read_file(source_folder() / "kernels/examples/total.cu")));
}

}  // namespace
}  // namespace kduel
