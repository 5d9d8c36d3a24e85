// What a workload function said about one case, as far as anyone outside its player needs to know.
#pragma once

#include <kduel/base/text.hpp>
#include <kduel/workload/buffer.hpp>

#include <array>
#include <optional>

namespace kduel {

namespace abi {
constexpr auto names_of(place /*tag*/) { return std::array{"host", "device"}; }
}  // namespace abi

/// Which of the two places something needs.
struct places {
  bool host = false;
  bool device = false;

  void add(abi::place where) { (where == abi::place::host ? host : device) = true; }
  void add(places more) { *this = {host || more.host, device || more.device}; }
  [[nodiscard]] bool has(abi::place where) const { return where == abi::place::host ? host : device; }
};

inline constexpr std::array both_places{abi::place::host, abi::place::device};

struct buffer_outline {
  std::string name;
  abi::buffer_role role = abi::buffer_role::input;
  abi::element_type type;
  std::size_t count = 0;
  bool generated = false;

  // How an output is compared.
  int length = abi::no_buffer;
  int leader = abi::no_buffer;
  bool any_order = false;
  std::optional<tolerance> allowed;
  bool like_old_side = false;
  bool has_own_check = false;

  [[nodiscard]] std::size_t bytes() const { return count * type.size; }
  [[nodiscard]] bool is_input() const { return role != abi::buffer_role::output; }
  [[nodiscard]] bool is_output() const { return role != abi::buffer_role::input; }
};

struct variant_outline {
  std::string name;
  abi::place where = abi::place::host;  // of its launch
  kduel::places places;                 // of all its steps
};

enum class declaration { fine, skipped, refused, failed };
constexpr auto names_of(declaration /*tag*/) { return std::array{"fine", "skipped", "refused", "failed"}; }

struct case_outline {
  declaration status = declaration::fine;
  std::string message;
  std::vector<variant_outline> variants;
  std::vector<buffer_outline> buffers;
  kduel::places places;  // of its generators, its reference and its own checks
  bool has_reference = false;
  double flops = 0;

  [[nodiscard]] strings variant_names() const {
    strings names;
    for (const auto& variant : variants) { names.push_back(variant.name); }
    return names;
  }
};

}  // namespace kduel
