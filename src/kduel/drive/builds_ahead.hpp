// The modules of one sweep, compiled in the background in the order of its macro settings, and loaded when first
// needed.
#pragma once

#include <kduel/drive/code.hpp>

#include <deque>
#include <thread>

namespace kduel {

class builds_ahead final : public catalog {
 public:
  builds_ahead(const matched_sweep& matched, locator& places, roster& players, int device);
  builds_ahead(const builds_ahead&) = delete;
  builds_ahead& operator=(const builds_ahead&) = delete;
  ~builds_ahead() { stop(); }

  /// Waits for the compiles that have started, and starts no more.
  void stop();

  /// Waits until they are built.
  module_set& modules_for(const named_values& axes);

  std::shared_ptr<const side_code> code_of(const matched_sweep& owner, const side_spec& side,
                                           const named_values& axes) override;

  std::vector<case_outline> outline(const side_code& code, const std::string& workload,
                                    std::vector<named_values> cases) override {
    return players_->outline(code, workload, std::move(cases));
  }

  std::pair<fs::path, npy_header> find_input(const side_code& code, const fs::path& file) override {
    return owners_.at(&code)->find_input(code, file);
  }

 private:
  struct job {
    located_build side;
    std::promise<built_module> made;
    std::shared_future<built_module> module = made.get_future();
  };

  void work(const std::string& arch, const cache_folder& cache);

  const matched_sweep* matched_;
  locator* places_;
  roster* players_;
  std::map<std::string, module_set> loaded_;  // by macro setting
  std::map<const side_code*, module_set*> owners_;
  std::deque<job> jobs_;
  std::atomic<std::size_t> next_job_ = 0;
  std::vector<std::jthread> workers_;
};

/// The values that a case gives to the sweep's macros.
named_values macros_of(const sweep& swept, named_values axes);

}  // namespace kduel
