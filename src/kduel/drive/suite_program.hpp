// One build of a benchmark program: what it holds, and one run of some of that.
#pragma once

#include <kduel/compile/locate.hpp>
#include <kduel/drive/suite_tool.hpp>

#include <limits>
#include <set>

namespace kduel {

class suite_program {
 public:
  /// `device` is the GPU to use, if the machine has one.
  suite_program(const located_build& side, const suite_spec& suite, const cache_folder& cache, double timeout_s,
                std::optional<int> device);

  /// In the program's own order.
  [[nodiscard]] const std::vector<case_id>& listed() const { return listed_; }

  [[nodiscard]] std::size_t batch_size() const { return tool_->batch_size(); }

  /// Runs those of `titles` that it has. A crash or a hang is laid to its benchmark, and the rest are still measured.
  suite_readings run(strings titles);

 private:
  struct attempt {
    suite_readings found;
    side_status status = side_status::ok;
    std::string message;
  };

  [[nodiscard]] process_result start(const strings& options) const;
  [[nodiscard]] attempt try_once(const strings& titles) const;

  std::unique_ptr<suite_tool> tool_;
  command command_;
  fs::path output_;
  std::vector<case_id> listed_;
  std::set<std::string> titles_;
  std::size_t most_in_time_ = std::numeric_limits<std::size_t>::max();  // benchmarks that one run has time for
};

}  // namespace kduel
