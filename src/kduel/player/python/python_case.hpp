// One case of a Python workload, in the keeper or in a side. Its buffers are known only once its functions have run:
// the inputs when they are made, and the outputs when the reference or the old side first returns them.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/player/case_buffers.hpp>
#include <kduel/player/python/array.hpp>
#include <kduel/player/step_runner.hpp>

namespace kduel::python {

struct returned_arrays {
  std::vector<array> arrays;
  std::vector<array_form> forms;
};

class python_case {
 public:
  using buffers_at = std::function<const case_buffers&(abi::place)>;

  /// Gives `declared`, which owns this, its variants and its reference.
  python_case(description& declared, const std::string& workload, const named_values& axes);
  python_case(const python_case&) = delete;
  python_case& operator=(const python_case&) = delete;
  ~python_case();

  [[nodiscard]] bool may_use_gpu() const { return described_.at("may_use_gpu"); }
  [[nodiscard]] strings input_axes() const { return described_.at("input_axes"); }
  [[nodiscard]] bool is_like_old_side() const;

  /// In the keeper: calls `inputs`, and declares a buffer and a generator for each array.
  void make_inputs(workbench& bench, std::uint64_t seed, const std::map<std::string, std::string>& input_files);

  /// In the keeper: declares these as the outputs, in place of any earlier ones.
  void declare_returned(std::span<const array_form> forms);

  /// In the keeper: what the sides need to know.
  [[nodiscard]] call_layout layout() const;

  /// Makes the arguments of every later call, over the shared buffers.
  void take_inputs(workbench& bench, const call_layout& layout, const buffers_at& buffers);

  /// What the last call returned. It stays alive until it is let go. `runner` gets the notes.
  const returned_arrays& returned(step_runner& runner);

  /// Copies those arrays into the last of `buffers`, and says where all outputs now are. Unless `always`, an array
  /// that can be compared where it lies stays there.
  std::vector<std::byte*> store(const std::vector<buffer_outline>& outlines, const case_buffers& buffers, bool always);

  /// An allocator hands the same memory out again, so a side's arrays are poisoned first.
  void let_go(std::uint8_t poison);

  /// Gives the memory of whatever the keeper has made back to the machine.
  void release();

 private:
  json ask_case(const char* name, json arguments = json::object()) const;
  [[nodiscard]] declared_step step_for(abi::variant_stage stage) const;
  [[nodiscard]] declared_step own_check(int check, int buffer);

  description* declared_;
  int number_ = 0;
  json described_;
  workbench* bench_ = nullptr;
  abi::place where_ = abi::place::host;
  std::string arguments_;
  std::vector<region> inputs_;
  returned_arrays returned_;
  bool returns_to_host_ = false;
};

}  // namespace kduel::python
