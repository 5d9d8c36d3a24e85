// The options and the output of one benchmark library, as one build of a program has them.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/result/result.hpp>

#include <functional>
#include <memory>

namespace kduel {

/// What a run says of each benchmark, by its title. Several can share one, and a line of a listing may name none.
using suite_readings = std::map<std::string, std::vector<side_result>>;

class suite_tool {
 public:
  /// Starts the program with these options, and returns its output.
  using asker = std::function<std::string(const strings&)>;

  virtual ~suite_tool() = default;

  /// In the program's own order. It is called once, before all else.
  virtual std::vector<case_id> list(const asker& ask) = 0;

  /// Many short runs tell more than few long ones, since processes differ more than iterations do.
  /// They come before the user's own arguments, which can override them.
  [[nodiscard]] virtual strings quick_settings() const = 0;

  [[nodiscard]] virtual strings options_for(const strings& titles, const fs::path& report) const = 0;

  /// Nothing if the report is not whole.
  [[nodiscard]] virtual std::optional<suite_readings> read(const strings& titles, const process_result& ran,
                                                           const fs::path& report) const = 0;

  /// Few enough that the two sides of a benchmark run close in time, and enough to be worth a start of the program.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;

  /// Whether one benchmark's error can show as that of later ones too.
  [[nodiscard]] virtual bool errors_spread() const = 0;
};

std::unique_ptr<suite_tool> google_benchmark_tool();

/// `arguments` are the user's. Fails as bad input if they choose what kduel has to.
std::unique_ptr<suite_tool> nvbench_tool(const strings& arguments, std::optional<int> device);

}  // namespace kduel
