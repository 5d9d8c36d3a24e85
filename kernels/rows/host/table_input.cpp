#include "table_input.hpp"

namespace kduel::kernels::rows {

table_input::table_input(problem& p, const std::string& name, const schema& types, int rows, const recipe& wanted)
    : types_(types), rows_(rows), recipe_(wanted), buffers_(types.size()) {
  const std::vector<column_size> sizes = capacities(types, rows, wanted);
  for (std::size_t at = 0; at < types.size(); ++at) {
    const std::string prefix = name + std::to_string(at);
    if (wanted.null_fraction > 0) {
      buffers_[at].validity = p.input<std::uint32_t>(prefix + "_validity", validity_words(sizes[at].elements));
    }
    if (has_offsets(types[at].type)) {
      buffers_[at].offsets = p.input<int>(prefix + "_offsets", sizes[at].elements + 1);
    }
    if (data_width(types[at].type) > 0) {
      buffers_[at].data = p.input<std::uint8_t>(prefix + "_data", sizes[at].data_bytes);
    }
  }
}

void table_input::fill(host_inputs h, std::span<const int> keys, int key_count) const {
  std::vector<column_memory> memory;
  memory.reserve(buffers_.size());
  for (const auto& [validity, offsets, data] : buffers_) {
    memory.push_back({address_if_any(h, validity), address_if_any(h, offsets), address_if_any(h, data)});
  }
  const std::vector<column_size> used = generate(types_, memory, keys, key_count, recipe_, h.seed());
  for (std::size_t at = 0; at < types_.size(); ++at) {
    const auto& [validity, offsets, data] = buffers_[at];
    if (validity) { h.used(*validity, validity_words(used[at].elements)); }
    if (offsets) { h.used(*offsets, used[at].elements + 1); }
    if (data) { h.used(*data, used[at].data_bytes); }
  }
}

}  // namespace kduel::kernels::rows
