// The buffers of one case, which all its sides share. Each exists on the host, the device or both, as steps need it.
#pragma once

#include <kduel/check/compare.hpp>
#include <kduel/run/worker/description.hpp>
#include <kduel/run/worker/guarded_block.hpp>

namespace kduel {

/// By abi::place. The device's is null for a case that needs none.
using machines = std::array<machine*, 2>;

class case_memory {
 public:
  /// `exam` says what the buffers are, and how outputs are compared.
  case_memory(const description& exam, machines available);

  [[nodiscard]] machine& machine_at(abi::place where) const;

  /// Starts a new set of inputs: until a generator or a file fills them, they are zero.
  void forget_inputs();

  /// Where a generator writes, by buffer. `only` is the one buffer that it fills, or no_buffer.
  std::vector<void*> for_generator(abi::place where, int only);
  void load_input(int buffer, const fs::path& npy_file, abi::place where);
  void set_used(int buffer, std::size_t count);

  /// Makes every buffer exist at `where`, with the current inputs.
  void prepare(abi::place where);

  /// The prepared buffers, in the order in which `side` declared them.
  [[nodiscard]] std::vector<void*> pointers_for(const description& side, abi::place where) const;

  void restore_in_place(abi::place where);

  /// Fills the outputs with `pattern`, and the bands of every buffer with `band_pattern`.
  void reset_outputs(abi::place where, std::uint8_t pattern, std::uint8_t band_pattern);

  /// Empty if no band was written to and no input has changed.
  [[nodiscard]] std::string damage(abi::place where, std::uint8_t band_pattern) const;

  /// Throws std::length_error if a length that was written is impossible.
  [[nodiscard]] std::vector<table> read_outputs(abi::place where) const;

  [[nodiscard]] std::vector<region> outputs(abi::place where) const;
  [[nodiscard]] std::vector<region> used_inputs(abi::place where) const;

  /// The parts of the outputs that `produced` covers.
  [[nodiscard]] std::vector<region> produced_outputs(abi::place where, const std::vector<table>& produced) const;

 private:
  struct copy {
    guarded_block block;
    guarded_block original;  // of an in-place buffer
    bool current = false;    // holds this set of inputs

    [[nodiscard]] std::byte* input() const { return (original ? original : block).data(); }
  };

  struct site {
    std::vector<copy> copies;
    std::optional<std::vector<std::uint64_t>> input_fingerprints;
  };

  site& site_at(abi::place where) { return sites_.at(static_cast<std::size_t>(where)); }
  [[nodiscard]] const site& site_at(abi::place where) const { return sites_.at(static_cast<std::size_t>(where)); }
  copy& allocated(abi::place where, std::size_t buffer);
  void bring(abi::place where, std::size_t buffer);
  std::byte* claim(abi::place where, std::size_t buffer);
  [[nodiscard]] std::vector<std::uint64_t> fingerprint_inputs(abi::place where) const;
  [[nodiscard]] std::size_t length_of(abi::place where, const declared_buffer& leader) const;

  const description* exam_;
  machines machines_;
  std::array<site, 2> sites_;
  std::vector<std::size_t> used_;
};

}  // namespace kduel
