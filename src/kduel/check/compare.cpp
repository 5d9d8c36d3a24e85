#include <kduel/check/compare.hpp>

#include <kduel/workload/axis.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace kduel {

namespace {
using abi::element_kind;

template <class T>
T load(const std::byte* element) {
  T loaded;
  std::memcpy(&loaded, element, sizeof loaded);
  return loaded;
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10U) & 31U;
  const auto fraction = static_cast<float>(bits & 1023U);
  float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) { size = fraction == 0 ? INFINITY : NAN; }
  return (bits & 0x8000U) != 0 ? -size : size;
}

const std::byte* element_at(const column& values, std::size_t row) {
  return values.bytes.data() + row * values.type.size;
}

/// A total order in which NaN is last, and equal to NaN.
int order(const column& values, std::size_t first, std::size_t second) {
  const std::byte* a = element_at(values, first);
  const std::byte* b = element_at(values, second);
  if (values.type.kind == element_kind::bytes) { return std::memcmp(a, b, values.type.size); }
  const long double x = number_at(a, values.type);
  const long double y = number_at(b, values.type);
  if (std::isnan(x) || std::isnan(y)) { return static_cast<int>(std::isnan(x)) - static_cast<int>(std::isnan(y)); }
  return static_cast<int>(x > y) - static_cast<int>(x < y);
}

bool agree(const column& rules, const std::byte* expected, const std::byte* actual) {
  if (std::memcmp(expected, actual, rules.type.size) == 0) { return true; }
  if (rules.type.kind == element_kind::bytes) { return false; }
  const long double right = number_at(expected, rules.type);
  const long double given = number_at(actual, rules.type);
  if (right == given || (std::isnan(right) && std::isnan(given))) { return true; }
  return rules.allowed && std::isfinite(right) && std::isfinite(given) &&
         std::abs(given - right) <= rules.allowed->absolute + rules.allowed->relative * std::abs(right);
}

std::string describe_element(const std::byte* element, abi::element_type type) {
  if (type.kind == element_kind::bytes) {
    const auto* first = reinterpret_cast<const unsigned char*>(element);
    return fmt::format("0x{:02x}", fmt::join(first, first + std::min<std::size_t>(type.size, 32), ""));
  }
  const long double number = number_at(element, type);
  if (type.kind == element_kind::signed_integer) { return fmt::to_string(static_cast<std::int64_t>(number)); }
  if (type.kind == element_kind::unsigned_integer) { return fmt::to_string(static_cast<std::uint64_t>(number)); }
  return type.size == 8 ? fmt::to_string(static_cast<double>(number)) : fmt::to_string(static_cast<float>(number));
}

std::string describe_column(const column& expected, const column& actual, bool sorted, std::uint8_t poison) {
  if (expected.size() != actual.size()) {
    return fmt::format("{} has {} elements, expected {}", expected.name, actual.size(), expected.size());
  }
  if (expected.bytes == actual.bytes) { return {}; }
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t row = 0; row < expected.size(); ++row) {
    if (!agree(expected, element_at(expected, row), element_at(actual, row)) && count++ == 0) { first = row; }
  }
  if (count == 0) { return {}; }
  const std::byte* given = element_at(actual, first);
  const bool unwritten =
      std::all_of(given, given + actual.type.size, [=](std::byte b) { return b == std::byte{poison}; });
  return fmt::format("{}[{}]{} is {}{}, expected {}; {} of {} elements differ", expected.name, first,
                     sorted ? " (after sorting)" : "", describe_element(given, actual.type),
                     unwritten ? " (never written)" : "", describe_element(element_at(expected, first), expected.type),
                     count, expected.size());
}
}  // namespace

long double number_at(const std::byte* element, abi::element_type type) {
  if (type.kind == element_kind::bfloat16) {
    return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(element)} << 16U);
  }
  if (type.kind == element_kind::floating) {
    if (type.size == 2) { return from_half(load<std::uint16_t>(element)); }
    return type.size == 4 ? load<float>(element) : load<double>(element);
  }
  const bool is_signed = type.kind == element_kind::signed_integer;
  const auto integer = [&]<class T>(T) -> long double {
    if (is_signed) { return load<T>(element); }
    return load<std::make_unsigned_t<T>>(element);
  };
  switch (type.size) {
    case 1: return integer(std::int8_t{});
    case 2: return integer(std::int16_t{});
    case 4: return integer(std::int32_t{});
    default: return integer(std::int64_t{});
  }
}

std::string describe_type(abi::element_type type) {
  const char* name = type_name(type);
  return name != nullptr ? name : fmt::format("{}-byte", type.size);
}

void canonicalize(table& rows) {
  if (!rows.any_order) { return; }
  // Exact columns lead, so that rounding in the others cannot change which rows meet.
  std::vector<const column*> keys;
  keys.reserve(rows.columns.size());
  for (const auto& values : rows.columns) { keys.push_back(&values); }
  std::ranges::stable_partition(keys, [](const column* values) { return !values->allowed; });

  // Sorting by a rounded copy of the first key settles nearly every comparison without touching the columns.
  std::vector<std::pair<double, std::size_t>> sources(rows.columns.front().size());
  for (std::size_t row = 0; row < sources.size(); ++row) {
    const column& lead = *keys.front();
    const double rough =
        lead.type.kind == element_kind::bytes ? 0 : static_cast<double>(number_at(element_at(lead, row), lead.type));
    sources[row] = {std::isnan(rough) ? INFINITY : rough, row};
  }
  std::ranges::sort(sources, [&](const auto& first, const auto& second) {
    if (first.first != second.first) { return first.first < second.first; }
    for (const column* key : keys) {
      if (const int sign = order(*key, first.second, second.second); sign != 0) { return sign < 0; }
    }
    return false;
  });
  for (auto& values : rows.columns) {
    std::vector<std::byte> sorted(values.bytes.size());
    for (std::size_t row = 0; row < sources.size(); ++row) {
      std::memcpy(&sorted[row * values.type.size], element_at(values, sources[row].second), values.type.size);
    }
    values.bytes = std::move(sorted);
  }
}

std::string describe_mismatch(const table& expected, const table& actual, std::uint8_t poison) {
  for (std::size_t i = 0; i < expected.columns.size(); ++i) {
    auto mismatch = describe_column(expected.columns[i], actual.columns[i], expected.any_order, poison);
    if (!mismatch.empty()) { return mismatch; }
  }
  return {};
}

}  // namespace kduel
