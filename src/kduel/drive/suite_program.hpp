// One build of a Google Benchmark program: what it holds, and one run of some of that.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/locate.hpp>
#include <kduel/result/result.hpp>

#include <limits>

namespace kduel {

class suite_program {
 public:
  /// What a run says of each name. Several benchmarks can share one, and a line of the listing may name none.
  using readings = std::map<std::string, std::vector<side_result>>;

  suite_program(const located_build& side, const strings& arguments, const cache_folder& cache, double timeout_s);

  /// In the program's own order, each once.
  [[nodiscard]] const strings& names() const { return names_; }

  /// A crash or a hang is laid to its benchmark, and the rest are still measured.
  readings run(const strings& names);

 private:
  struct attempt {
    readings found;
    side_status status = side_status::ok;
    std::string message;
  };

  [[nodiscard]] process_result start(const strings& options) const;
  [[nodiscard]] attempt try_once(const strings& names) const;

  command command_;
  fs::path output_;
  strings names_;
  std::size_t most_in_time_ = std::numeric_limits<std::size_t>::max();  // benchmarks that one run has time for
};

}  // namespace kduel
