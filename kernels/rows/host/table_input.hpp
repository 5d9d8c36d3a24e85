// A table whose validity bits, offsets and data are inputs that kduel owns.
#pragma once

#include "generator.hpp"

#include <kduel/workload.hpp>

#include <optional>
#include <string>

namespace kduel::kernels::rows {

class table_input {
 public:
  table_input(problem& p, const std::string& name, const schema& types, int rows, const recipe& wanted);

  /// Generates a row for each key. Tables that are given the same key count have the same row for the same key.
  void fill(host_inputs h, std::span<const int> keys, int key_count) const;

  /// The columns, pointing at the memory of the host or of the device.
  template <class Context>
  [[nodiscard]] std::vector<column> columns(Context context) const {
    std::vector<column> views = types_;
    for (std::size_t at = 0; at < views.size(); ++at) {
      views[at].validity = address_if_any(context, buffers_[at].validity);
      views[at].offsets = address_if_any(context, buffers_[at].offsets);
      views[at].data = address_if_any(context, buffers_[at].data);
    }
    return views;
  }

  [[nodiscard]] const schema& types() const { return types_; }
  [[nodiscard]] int rows() const { return rows_; }

 private:
  struct column_buffers {
    std::optional<input_buffer<std::uint32_t>> validity;
    std::optional<input_buffer<int>> offsets;
    std::optional<input_buffer<std::uint8_t>> data;
  };

  template <class Context, class Buffer>
  static auto address_if_any(Context context, const std::optional<Buffer>& buffer);

  schema types_;
  int rows_;
  recipe recipe_;
  std::vector<column_buffers> buffers_;
};

/// A buffer's first element, on the host or on the device.
template <class Context, class Buffer>
auto address(Context context, const Buffer& buffer) {
  if constexpr (Context::where == abi::place::host) {
    return context[buffer].data();
  } else {
    return context[buffer];
  }
}

template <class Context, class Buffer>
auto table_input::address_if_any(Context context, const std::optional<Buffer>& buffer) {
  return buffer ? address(context, *buffer) : nullptr;
}

}  // namespace kduel::kernels::rows
