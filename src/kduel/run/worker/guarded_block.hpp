// Memory with a band on each side, in which stray writes show.
#pragma once

#include <kduel/measure/machine.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace kduel {

class guarded_block {
 public:
  guarded_block() = default;
  guarded_block(machine& owner, std::size_t bytes)
      : owner_(&owner), storage_(owner.allocate(bytes + 2 * band_bytes)), capacity_(bytes) {}

  explicit operator bool() const { return storage_ != nullptr; }
  [[nodiscard]] std::byte* data() const { return storage_.get() + band_bytes; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Paints the bands around the first `bytes`.
  void paint_bands(std::size_t bytes, std::uint8_t pattern) const {
    owner_->fill(storage_.get(), band_bytes, pattern);
    owner_->fill(data() + bytes, band_bytes, pattern);
  }

  /// Paints the first `bytes` too.
  void poison(std::size_t bytes, std::uint8_t pattern) const {
    owner_->fill(storage_.get(), bytes + 2 * band_bytes, pattern);
  }

  /// Empty if the bands are as they were painted; otherwise "wrote 4 bytes past the end of `name`".
  [[nodiscard]] std::string damage(std::size_t bytes, std::uint8_t pattern, std::string_view name) const {
    std::array<std::uint8_t, band_bytes> band;
    for (const bool after : {true, false}) {
      owner_->copy(band.data(), after ? data() + bytes : storage_.get(), band_bytes);
      if (band.front() == pattern && std::equal(band.begin() + 1, band.end(), band.begin())) { continue; }
      return fmt::format("wrote {} bytes {} of {}", band_bytes - std::ranges::count(band, pattern),
                         after ? "past the end" : "before the start", name);
    }
    return {};
  }

 private:
  static constexpr std::size_t band_bytes = 4096;

  machine* owner_ = nullptr;
  std::shared_ptr<std::byte> storage_;
  std::size_t capacity_ = 0;
};

}  // namespace kduel
