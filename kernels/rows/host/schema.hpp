// Builds the column trees of a table on the host.
#pragma once

#include "../column.hpp"

#include <initializer_list>
#include <span>
#include <vector>

namespace kduel::kernels::rows {

/// Columns that have a type and no memory yet.
using schema = std::vector<column>;

schema leaf(type_id type);
schema list_of(const schema& element);
schema struct_of(const schema& fields);
schema side_by_side(std::initializer_list<schema> parts);

/// Bytes for each element of a column's `data`; 0 for lists and structs.
std::size_t data_width(type_id type);

inline bool has_offsets(type_id type) { return type == type_id::string || type == type_id::list; }

inline std::size_t validity_words(std::size_t elements) { return (elements + 31) / 32; }

/// The table of `columns`, a copy of which lies at `placed`. Refuses lists that are deeper than `max_list_depth`.
table make_table(std::span<const column> columns, const column* placed, int rows);

}  // namespace kduel::kernels::rows
