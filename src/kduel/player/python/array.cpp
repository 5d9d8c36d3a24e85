#include <kduel/player/python/array.hpp>

#include <kduel/player/python/array_walk.hpp>
#include <kduel/player/python/forms.hpp>

#include <algorithm>

namespace kduel::python {

namespace {
/// In the order in which `to` lies in memory, with dimensions that follow on from each other joined.
array_walk walk_between(const array& from, const array& to) {
  const auto lane = [](const array& one) { return static_cast<std::int64_t>(one.form.type.lane_size()); };
  std::vector<array_walk::dimension> all{{static_cast<std::int64_t>(to.form.type.lanes), lane(from), lane(to)}};
  for (std::size_t i = 0; i < to.form.shape.size(); ++i) {
    all.push_back({to.form.shape[i], from.form.strides[i], to.form.strides[i]});
  }
  std::erase_if(all, [](const auto& one) { return one.length == 1 || one.to_stride == 0; });
  std::ranges::stable_sort(all, {}, [](const auto& one) { return std::abs(one.to_stride); });

  array_walk walk{.from = from.first,
                  .to = to.first,
                  .from_format = checking::format_of(from.form.type),
                  .to_format = checking::format_of(to.form.type),
                  .to_size = lane(to)};
  for (const auto& next : all) {
    walk.count *= next.length;
    auto& last = walk.dimensions[std::max(walk.dimension_count - 1, 0)];
    if (next.from_stride == last.from_stride * last.length && next.to_stride == last.to_stride * last.length) {
      last.length *= next.length;
    } else if (walk.dimension_count < array_walk::most_dimensions) {
      walk.dimensions[walk.dimension_count++] = next;
    } else {
      throw std::runtime_error("an array has too many dimensions for one that is not contiguous");
    }
  }
  return walk;
}

void run(workbench& bench, abi::place where, const array_walk& walk) {
  if (where == abi::place::device) {
    walk_on_device(bench.machine_at(where).stream(), walk);
  } else if (!walk.is_flat()) {
    for (std::int64_t i = 0; i < walk.count; ++i) { walk.move(i); }
  } else if (walk.from != nullptr) {
    std::memcpy(walk.to, walk.from, walk.count * walk.to_size);
  } else {
    std::memset(walk.to, walk.pattern, walk.count * walk.to_size);
  }
}
}  // namespace

bool widens_to(abi::element_type narrow, abi::element_type wide) {
  using enum abi::element_kind;
  if (narrow.lanes != wide.lanes || narrow.size >= wide.size) { return false; }
  if (is_floating(narrow)) { return wide.kind == floating && wide.lane_size() >= sizeof(float); }
  return wide.kind == signed_integer || wide.kind == narrow.kind;
}

void copy_array(workbench& bench, const array& from, const array& to) {
  if (elements_in(to.form) == 0) { return; }
  if (from.form.where == to.form.where) { return run(bench, to.form.where, walk_between(from, to)); }
  // It crosses over in one piece, so `to` is contiguous.
  const std::size_t bytes = elements_in(to.form) * to.form.type.size;
  const auto staging = bench.machine_at(from.form.where).allocate(bytes);
  bench.machine_at(from.form.where).finish();
  run(bench, from.form.where, walk_between(from, {staging.get(), to.form}));
  bench.machine_at(abi::place::device).copy(to.first, staging.get(), bytes);
}

void fill_array(workbench& bench, const array& filled, std::uint8_t pattern) {
  if (elements_in(filled.form) == 0) { return; }
  array_walk walk = walk_between(filled, filled);
  walk.from = nullptr;
  walk.pattern = pattern;
  run(bench, filled.form.where, walk);
}

}  // namespace kduel::python
