// The modules that the sides of some sweeps need: found, built and asked what they register.
#pragma once

#include <kduel/compile/modules.hpp>
#include <kduel/execute/roster.hpp>
#include <kduel/plan/planner.hpp>

#include <future>

namespace kduel {

/// Finds each side's files, once for all the macro settings that share them.
class locator {
 public:
  /// The cache is opened only when it is first needed, so bundled workloads run without one.
  const cache_folder& cache();

  located_build locate_side(const build_spec& spec);

  struct dated_commit {
    std::string commit;  // with "-dirty" for a working tree that has changed; empty outside git
    std::string date;
  };

  const dated_commit& commit_of(const build_spec& spec, const std::string& workload);

  [[nodiscard]] const strings& notices() const { return notices_; }

 private:
  std::optional<cache_folder> cache_;
  std::vector<std::pair<build_spec, std::shared_future<located_build>>> located_;  // a failure is kept too
  std::map<std::pair<fs::path, std::string>, dated_commit> commits_;
  strings notices_;
};

/// What a side is built from under some setting of the macros. That of a bundled module has no folder.
build_spec spec_of(const matched_sweep& owner, const side_spec& side, const named_values& axes);

/// A build that fails has a `fault`, and costs only the cases that need it.
class module_set final : public catalog {
 public:
  struct entry {
    build_spec spec;
    built_module built;
    std::shared_ptr<side_code> code;
  };

  using builder = std::function<std::vector<built_module>(const std::vector<located_build>&)>;

  module_set(const std::vector<matched_sweep>& sweeps, locator& places, roster& players, const builder& build,
             bool will_run = false);

  /// `device` is the GPU to compile for, if anything has to be compiled with nvcc.
  module_set(const std::vector<matched_sweep>& sweeps, locator& places, roster& players, int device,
             bool will_run = false);

  [[nodiscard]] const std::vector<entry>& all() const { return entries_; }

  /// Those of the builds that failed, each once, with the compiler's words.
  [[nodiscard]] strings faults() const;

  /// For each two builds that meet in the sweep.
  [[nodiscard]] std::vector<build_difference> differences(const matched_sweep& owner) const;

  std::shared_ptr<const side_code> code_of(const matched_sweep& owner, const side_spec& side,
                                           const named_values& axes) override {
    return of(owner, side, axes).code;
  }

  std::vector<case_outline> outline(const side_code& code, const std::string& workload,
                                    std::vector<named_values> cases) override {
    return players_->outline(code, workload, std::move(cases));
  }

  std::pair<fs::path, npy_header> find_input(const side_code& code, const fs::path& file) override;

 private:
  void start_interpreters(bool will_run);
  void load(entry& added);
  [[nodiscard]] const entry& of(const matched_sweep& owner, const side_spec& side, const named_values& axes) const;
  [[nodiscard]] build_difference difference(const matched_sweep& owner, const matchup& match) const;
  void require_includes_used(const matched_sweep& owner, const side_spec& side, const side_spec& rival) const;

  roster* players_;
  std::vector<entry> entries_;
};

/// Asks a player what the module registers.
std::shared_ptr<const side_code> load_code(std::string name, loadable files, roster& players);

}  // namespace kduel
