// The buffers of one case at one place, as every player sees them.
#pragma once

#include <kduel/player/description.hpp>
#include <kduel/player/workbench.hpp>

namespace kduel {

class case_buffers {
 public:
  /// `outlines` are the keeper's, and must outlive this.
  case_buffers(workbench& bench, abi::place where, const std::vector<buffer_outline>& outlines);

  /// Heeds a change in which of the outlines are returned by Python. The other buffers stay as they are.
  void lay_out_returned();

  [[nodiscard]] region buffer(std::size_t number) const {
    return number < originals_.size() ? laid_out_[number].memory : returned_[number - originals_.size()];
  }

  /// Where an input's contents stay. That of an in-place buffer is a second copy.
  [[nodiscard]] region input(std::size_t number) const { return laid_out_[originals_[number]].memory; }

  /// In the order in which `declared` has them.
  [[nodiscard]] std::vector<void*> pointers_for(const description& declared) const;

  [[nodiscard]] std::span<const guarded> with_bands() const { return laid_out_; }
  [[nodiscard]] output_memory outputs() const { return outputs_; }

  /// The part of each output that counts.
  [[nodiscard]] std::vector<region> produced(std::span<const std::size_t> lengths) const;

  /// Where the right answer of those lengths is kept, by output.
  [[nodiscard]] std::vector<std::byte*> kept_answer(std::span<const std::size_t> lengths, bool writable) const;

  /// Fills the outputs, in whole or as far as `lengths`, and puts back what in-place buffers held.
  void reset_outputs(std::uint8_t pattern, std::span<const std::size_t> lengths = {}) const;
  void restore_in_place() const;

 private:
  std::vector<region> packed_in(int block, std::span<const std::size_t> sizes, bool writable) const;

  workbench* bench_;
  abi::place where_;
  const std::vector<buffer_outline>* outlines_;
  std::vector<guarded> laid_out_;  // the buffers, and then the second copies
  std::vector<std::size_t> originals_;
  std::vector<region> returned_;  // only kduel writes these, so they have no bands
  std::vector<std::size_t> output_numbers_;
  std::vector<std::byte*> outputs_;
};

/// The numbers of the buffers that are outputs.
std::vector<std::size_t> output_numbers(const std::vector<buffer_outline>& outlines);

std::vector<output_rule> output_rules(const std::vector<buffer_outline>& outlines);

}  // namespace kduel
