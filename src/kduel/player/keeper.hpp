// The keeper of a case: it makes the inputs and the right answer, and looks for damage. It never runs a side.
#pragma once

#include <kduel/player/case_buffers.hpp>
#include <kduel/player/step_runner.hpp>

namespace kduel {

class keeper {
 public:
  keeper(workbench& bench, protocol::open_keeper opened);

  [[nodiscard]] const std::vector<buffer_outline>& buffers() const { return declared_->buffers; }

  /// Returns a digest of the inputs.
  std::string generate(int input_set);

  /// Empty for a C++ workload.
  [[nodiscard]] std::optional<call_layout> layout() const;

  protocol::answer_kept keep_answer(const protocol::keep_answer& wanted);
  std::string passed_by_zeros(std::vector<double> old_errors);

  /// The name of the first of these outputs that its own check rejects, or empty.
  std::string run_own_checks(abi::place where, const std::vector<std::size_t>& outputs);

  /// Empty unless an input has changed or a band was written to. Either is mended.
  std::string inspect();

  floor_time time_floor(protocol::time_floor wanted);

 private:
  struct site {
    case_buffers buffers;
    std::vector<bool> is_current;  // by buffer: it holds this set of inputs
    std::vector<std::uint64_t> fingerprints;
    std::vector<std::byte*> kept;
  };

  site& site_at(abi::place where) { return sites_.at(where); }
  [[nodiscard]] abi::place main_place() const { return opened_.places.device ? abi::place::device : abi::place::host; }
  void open_sites();
  void make_python_inputs();
  void declare_returned(std::span<const array_form> forms);
  void run_reference();
  void bring(abi::place where, std::size_t buffer);
  region claim(abi::place where, std::size_t buffer);
  void run_generators();
  void load_files();
  std::vector<std::uint64_t> fingerprint_inputs(abi::place where);
  std::string find_damage(abi::place where);
  void copy_across(abi::place from, regions parts, output_memory to);

  workbench* bench_;
  protocol::open_keeper opened_;
  std::unique_ptr<description> declared_;
  std::vector<buffer_outline> generated_only_;  // the buffers at a place where nothing but generators runs
  step_runner steps_;
  std::map<abi::place, site> sites_;
  int input_set_ = 0;
  std::string digest_;
  answer right_;
  abi::place answer_at_ = abi::place::host;
};

}  // namespace kduel
