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

/// How an array of a Python workload lies in its buffer.
struct array_form {
  abi::place where = abi::place::host;
  abi::element_type type;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  // in bytes
  std::size_t offset = 0;             // of its first element
  std::string recipe;                 // what Python needs in order to make another like it
};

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

  std::optional<array_form> array;

  [[nodiscard]] std::size_t bytes() const { return count * type.size; }
  [[nodiscard]] bool is_input() const { return role != abi::buffer_role::output; }
  [[nodiscard]] bool is_output() const { return role != abi::buffer_role::input; }
  [[nodiscard]] bool is_returned() const { return array && !is_input(); }
};

/// The buffers of a Python case, which can differ from one set of inputs to the next.
struct call_layout {
  std::vector<buffer_outline> buffers;  // the inputs, and then what is returned, once that is known
  std::string arguments;                // pickled, without their arrays
  abi::place where = abi::place::host;  // of its launches
  bool has_reference = false;
  std::string digest;  // of what the input arrays hold

  [[nodiscard]] kduel::places places() const {
    kduel::places needed;
    needed.add(where);
    for (const auto& buffer : buffers) {
      if (buffer.is_input()) { needed.add(buffer.array->where); }
    }
    return needed;
  }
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
  bool like_old_side = false;  // some output's tolerance comes from the old side
  bool is_python = false;      // then it has no buffers yet, and its places are those that it may need
  strings input_axes;          // that a Python workload's `inputs` takes
  double flops = 0;

  [[nodiscard]] strings variant_names() const {
    strings names;
    for (const auto& variant : variants) { names.push_back(variant.name); }
    return names;
  }
};

}  // namespace kduel
