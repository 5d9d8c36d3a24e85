// Drives a checker as the engine does, from outputs that are written down on the host.
#pragma once

#include <kduel/check/testing/site.hpp>

#include <gmock/gmock.h>

namespace kduel::test {

inline constexpr std::uint8_t poison = 0xa5;

template <class T>
raw_bytes of(const std::vector<T>& values) {
  const auto raw = std::as_bytes(std::span(values));
  return {raw.begin(), raw.end()};
}

class checker_fixture : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!site::is_available()) { GTEST_SKIP() << "no GPU"; }
    tested = site::make_checker();
  }

  void start(const std::vector<output_rule>& rules, const std::vector<raw_bytes>& outputs) {
    tested->start_case(rules);
    const placed given(outputs);
    const auto lengths = tested->lengths(given.pointers);
    std::vector<raw_bytes> room(rules.size());
    for (std::size_t i = 0; i < rules.size(); ++i) { room[i].resize(lengths[i] * rules[i].type.size); }
    kept_ = placed(room);
    right = tested->keep(given.pointers, lengths, kept_.pointers);
  }

  check_report compare(const std::vector<raw_bytes>& outputs) {
    return tested->compare(right, kept_.pointers, placed(outputs).pointers, poison);
  }

  std::string passed_by_zeros() { return tested->passed_by_zeros(right, kept_.pointers); }

  std::unique_ptr<checker> tested;
  answer right;

 private:
  struct placed {
    explicit placed(const std::vector<raw_bytes>& contents) {
      for (const raw_bytes& one : contents) { pointers.push_back(owners.emplace_back(site::copy_of(one)).get()); }
    }
    std::vector<std::shared_ptr<std::byte>> owners;
    std::vector<std::byte*> pointers;
  };

  placed kept_{std::vector<raw_bytes>{}};
};

}  // namespace kduel::test
