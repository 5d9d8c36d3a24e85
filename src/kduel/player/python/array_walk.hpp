// One pass over the numbers of two strided arrays. Plain data, for host and device.
#pragma once

#include <kduel/check/formats.hpp>

namespace kduel::python {

struct array_walk {
  struct dimension {
    std::int64_t length = 1;
    std::int64_t from_stride = 0;
    std::int64_t to_stride = 0;
  };
  static constexpr int most_dimensions = 16;

  const std::byte* from = nullptr;  // null stands for `pattern`
  std::byte* to = nullptr;
  std::uint8_t pattern = 0;
  checking::format from_format = checking::format::u8;
  checking::format to_format = checking::format::u8;
  std::int64_t to_size = 1;
  std::int64_t count = 1;
  int dimension_count = 0;
  dimension dimensions[most_dimensions];  // the innermost first

  [[nodiscard]] bool is_flat() const {
    return from_format == to_format && dimension_count == 1 && dimensions[0].to_stride == to_size &&
           (from == nullptr || dimensions[0].from_stride == to_size);
  }

  KDUEL_ANYWHERE void move(std::int64_t index) const {
    std::int64_t from_offset = 0;
    std::int64_t to_offset = 0;
    for (int i = 0; i < dimension_count; ++i) {
      const std::int64_t outer = i + 1 < dimension_count ? index / dimensions[i].length : 0;
      const std::int64_t position = index - outer * dimensions[i].length;
      from_offset += position * dimensions[i].from_stride;
      to_offset += position * dimensions[i].to_stride;
      index = outer;
    }
    const std::uint64_t bits = from != nullptr ? read(from + from_offset) : pattern * 0x0101'0101'0101'0101ULL;
    switch (to_size) {
      case 1: return store<std::uint8_t>(to + to_offset, bits);
      case 2: return store<std::uint16_t>(to + to_offset, bits);
      case 4: return store<std::uint32_t>(to + to_offset, bits);
      default: return store<std::uint64_t>(to + to_offset, bits);
    }
  }

 private:
  [[nodiscard]] KDUEL_ANYWHERE std::uint64_t read(const std::byte* number) const {
    return checking::visit_format(from_format, [&](auto format) -> std::uint64_t {
      using Format = decltype(format);
      const auto bits = checking::load<typename Format::bits>(number, 0);
      if (from_format == to_format) { return bits; }
      const auto value = Format::value(bits);
      if constexpr (std::is_integral_v<decltype(value)>) {
        return static_cast<std::uint64_t>(value);
      } else {
        return to_size == 4 ? checking::bit_cast<std::uint32_t>(static_cast<float>(value))
                            : checking::bit_cast<std::uint64_t>(static_cast<double>(value));
      }
    });
  }

  template <class Word>
  KDUEL_ANYWHERE static void store(std::byte* place, std::uint64_t bits) {
    const auto word = static_cast<Word>(bits);
#ifdef __CUDA_ARCH__
    *reinterpret_cast<Word*>(place) = word;
#else
    std::memcpy(place, &word, sizeof word);
#endif
  }
};

void walk_on_device(CUstream_st* stream, const array_walk& walk);

}  // namespace kduel::python
