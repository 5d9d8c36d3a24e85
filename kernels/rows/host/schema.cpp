#include "schema.hpp"

#include <kduel/workload/errors.hpp>

#include <string>

namespace kduel::kernels::rows {
namespace {

schema parent_of(type_id type, const schema& children) {
  return side_by_side({{column{.type = type, .tree_size = 1 + static_cast<int>(children.size())}}, children});
}

}  // namespace

schema leaf(type_id type) { return {column{.type = type}}; }

schema list_of(const schema& element) {
  if (element.empty() || element.front().tree_size != std::ssize(element)) { refuse("a list has one element type"); }
  return parent_of(type_id::list, element);
}

schema struct_of(const schema& fields) { return parent_of(type_id::structure, fields); }

schema side_by_side(std::initializer_list<schema> parts) {
  schema whole;
  for (const schema& part : parts) { whole.insert(whole.end(), part.begin(), part.end()); }
  return whole;
}

std::size_t data_width(type_id type) {
  if (type >= type_id::string) { return type == type_id::string ? 1 : 0; }
  return visit_number(type, [](auto number) { return sizeof number; });
}

table make_table(std::span<const column> columns, const column* placed, int rows) {
  table made{.columns = placed, .column_count = static_cast<int>(columns.size()), .rows = rows};
  std::vector<int> ends_of_open_lists;
  for (int at = 0; at < made.column_count; ++at) {
    made.nested = made.nested || columns[at].type > type_id::string;
    std::erase(ends_of_open_lists, at);
    if (columns[at].type == type_id::list) { ends_of_open_lists.push_back(at + columns[at].tree_size); }
    if (std::ssize(ends_of_open_lists) > max_list_depth) {
      refuse("lists may be nested at most " + std::to_string(max_list_depth) + " deep");
    }
  }
  return made;
}

}  // namespace kduel::kernels::rows
