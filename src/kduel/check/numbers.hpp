// Compares the numbers of one output with the right ones, on the host or the device.
#pragma once

#include <kduel/check/job.hpp>

namespace kduel::checking {

/// The widest load.
struct word {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  template <class Bits>
  [[nodiscard]] KDUEL_ANYWHERE Bits lane(unsigned index) const {
    const unsigned shift = index * 8 * sizeof(Bits);
    return static_cast<Bits>((shift < 64 ? low : high) >> (shift % 64));
  }
};

KDUEL_ANYWHERE inline word load_word(const std::byte* first, std::size_t index) {
#ifdef __CUDA_ARCH__
  const ulonglong2 loaded = __ldg(reinterpret_cast<const ulonglong2*>(first) + index);
  return {loaded.x, loaded.y};
#else
  return load<word>(first, index);
#endif
}

/// So that an opaque element counts once, however many of its bytes differ.
KDUEL_ANYWHERE inline bool differs_earlier_in_element(const job& work, std::size_t byte) {
  for (std::size_t before = byte % work.right.element_size; before > 0; --before) {
    --byte;
    if (work.right.data[byte] != work.given[byte]) { return true; }
  }
  return false;
}

/// The whole rule for one number. It is kept out of line, so that the loops that seldom need it stay small.
template <class Format>
[[gnu::noinline]] KDUEL_ANYWHERE void examine(const job& work, std::uint8_t poison, std::size_t position,
                                              typename Format::bits right, typename Format::bits given,
                                              findings& found) {
  if (Format::key(right) == Format::key(given)) { return; }
  if (work.right.is_opaque && differs_earlier_in_element(work, position)) { return; }
  const bool is_poison = given == static_cast<typename Format::bits>(0x0101010101010101ULL * poison);
  const double size = fabs(static_cast<double>(Format::value(right)));
  const double error = Format::distance(right, given);
  const double allowed = work.allowed.around(size);

  if (!Format::is_finite(right) || !Format::is_finite(given) ||
      (is_poison && work.poisoned == poison_rule::miss_is_stray && error > allowed)) {
    ++found.strays;
    found.first_stray = smaller(found.first_stray, position);
    return;
  }
  const bool apart = is_poison && work.poisoned == poison_rule::error_kept_apart;
  double& largest = apart ? found.largest_poisoned_error : found.largest_error;
  largest = larger(largest, error);
  if (allowed > 0) { found.largest_share = larger(found.largest_share, error / allowed); }
  if (error > allowed) {
    ++found.misses;
    found.first_miss = smaller(found.first_miss, position);
    found.needed_absolute = larger(found.needed_absolute, error - work.allowed.relative * size);
    found.needed_relative = larger(found.needed_relative, (error - work.allowed.absolute) / size);
  }
}

/// Spares `examine` the numbers that would change nothing: those within the limit that set no record.
template <class Format>
class number_comparer {
 public:
  using bits = typename Format::bits;
  static constexpr unsigned lanes_per_word = sizeof(word) / sizeof(bits);

  KDUEL_ANYWHERE number_comparer(const job& work, std::uint8_t poison, findings& found)
      : work_(&work), found_(&found), allowed_(work.allowed), counting_(work.counts_not_finite), poison_(poison) {}

  KDUEL_ANYWHERE void compare(strided_range words) {
    const std::byte* right = work_->right.data;
    const std::byte* given = work_->given;
    const std::size_t lanes = work_->rows * work_->right.lanes;
    const std::size_t whole_end = smaller(words.end, lanes / lanes_per_word);

    // Each word is fetched a turn early, so that the wait for memory overlaps the arithmetic.
    std::size_t index = words.first;
    word next_right;
    word next_given;
    const auto fetch = [&](std::size_t wanted) {
      if (wanted >= whole_end) { return; }
      next_right = load_word(right, wanted);
      if (given != nullptr) { next_given = load_word(given, wanted); }
    };
    for (fetch(index); index < whole_end; index += words.step) {
      const word right_word = next_right;
      const word given_word = next_given;
      fetch(index + words.step);
      compare_words(index * lanes_per_word, right_word, given_word);
    }

    if (index < words.end) {  // the last word, of which only a part may be read
      for (std::size_t position = index * lanes_per_word; position < lanes; ++position) {
        const bits right_lane = load<bits>(right, position);
        if (counting_) { count(right_lane); }
        compare_lanes(position, right_lane, given != nullptr ? load<bits>(given, position) : bits{0});
      }
    }
    found_->not_finite += not_finite_;
  }

 private:
  KDUEL_ANYWHERE void count(bits right) { not_finite_ += Format::is_finite(right) ? 0 : 1; }

  KDUEL_ANYWHERE void compare_words(std::size_t position, word right, word given) {
    if (counting_) {
      KDUEL_UNROLL
      for (unsigned lane = 0; lane < lanes_per_word; ++lane) { count(right.lane<bits>(lane)); }
    }
    if (right.low == given.low && right.high == given.high) { return; }
    KDUEL_UNROLL
    for (unsigned lane = 0; lane < lanes_per_word; ++lane) {
      compare_lanes(position + lane, right.lane<bits>(lane), given.lane<bits>(lane));
    }
  }

  KDUEL_ANYWHERE void compare_lanes(std::size_t position, bits right, bits given) {
    const double error = Format::distance(right, given);
    const double allowed = allowed_.around(static_cast<double>(Format::value(right)));
    const bool ordinary = error < error_to_beat_ && !(error > share_to_beat_ * allowed);  // false for NaN and infinity
    if (ordinary || right == given) { return; }
    examine<Format>(*work_, poison_, position, right, given, *found_);
    // Narrow formats tie with the records all the time, and a tie must not come here again.
    constexpr double just_over = 1 + 0x1p-51;
    error_to_beat_ = bit_cast<double>(bit_cast<std::uint64_t>(smaller(found_->largest_error, 0x1p1023)) + 1);
    share_to_beat_ = smaller(found_->largest_share * just_over, 1.0);
  }

  const job* work_;
  findings* found_;
  // Copies and counters that can stay in registers.
  limit allowed_;
  bool counting_;
  std::uint8_t poison_;
  double error_to_beat_ = 0;
  double share_to_beat_ = 0;
  std::size_t not_finite_ = 0;
};

}  // namespace kduel::checking
