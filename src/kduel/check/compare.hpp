// Holds a side's outputs against the right ones, and describes how they differ.
#pragma once

#include <kduel/workload/buffer.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kduel {

/// One output: the elements that count, copied to the host.
struct column {
  std::string name;
  abi::element_type type;
  std::optional<tolerance> allowed;  // exact without
  std::vector<std::byte> bytes;

  [[nodiscard]] std::size_t size() const { return bytes.size() / type.size; }
};

/// Outputs of one length whose rows belong together.
struct table {
  std::vector<column> columns;
  bool any_order = false;
};

/// Puts the rows of an any-order table into the order in which tables are compared.
void canonicalize(table& rows);

/// Empty if they agree. Both must be canonical. Elements made of the `poison` byte are called unwritten.
std::string describe_mismatch(const table& expected, const table& actual, std::uint8_t poison);

/// Holds any 64-bit integer and any double exactly.
long double number_at(const std::byte* element, abi::element_type type);

/// "i32", or "12-byte" for a type that is not a number.
std::string describe_type(abi::element_type type);

}  // namespace kduel
