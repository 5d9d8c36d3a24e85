#include <kduel/drive/suite_tool.hpp>

#include <kduel/result/import/import.hpp>

namespace kduel {

namespace {
/// A POSIX extended expression for these names and no others.
std::string filter_for(const strings& names) {
  strings escaped;
  for (const auto& name : names) {
    std::string& text = escaped.emplace_back();
    for (const char c : name) {
      if (std::string_view(".[\\()*+?{|^$").find(c) != std::string_view::npos) { text += '\\'; }
      text += c;
    }
  }
  return "--benchmark_filter=^(" + join(escaped, "|") + ")$";
}

class google_benchmark final : public suite_tool {
 public:
  std::vector<case_id> list(const asker& ask) override {
    std::vector<case_id> listed;
    for (const auto& line : split(ask({"--benchmark_list_tests=true"}), '\n')) { listed.push_back({line}); }
    return listed;
  }

  [[nodiscard]] strings quick_settings() const override { return {"--benchmark_min_time=0.01"}; }

  [[nodiscard]] strings options_for(const strings& titles, const fs::path& report) const override {
    return {filter_for(titles), "--benchmark_out=" + report.string(), "--benchmark_out_format=json"};
  }

  [[nodiscard]] std::optional<suite_readings> read(const strings& titles, const process_result& ran,
                                                   const fs::path& report) const override {
    suite_readings found;
    if (ran.err.find("Failed to match any benchmarks") != std::string::npos) { return found; }
    result written;
    try {
      written = import_result(read_file(report), report);
    } catch (const std::exception&) { return std::nullopt; }
    for (auto& one : written.cases) {
      if (!contains(titles, one.id.workload)) {
        fail_unmeasured("the suite ran {}, which --benchmark_filter did not ask for", one.id.workload);
      }
      found[one.id.workload].push_back(std::move(one.sides.front()));
    }
    return found;
  }

  [[nodiscard]] std::size_t batch_size() const override { return 32; }
  [[nodiscard]] bool errors_spread() const override { return false; }
};
}  // namespace

std::unique_ptr<suite_tool> google_benchmark_tool() { return std::make_unique<google_benchmark>(); }

}  // namespace kduel
