#include <kduel/base/launched_json.hpp>

namespace kduel {

namespace {
void read_extent(const json& object, const char* name, extent& size) {
  if (!object.contains(name)) { return; }
  const json& list = object[name];
  for (std::size_t i = 0; i < size.size(); ++i) {
    if (!list.at(i).is_number_integer()) { fail_input("\"{}\" must hold whole numbers", name); }
    list[i].get_to(size[i]);
  }
}
}  // namespace

void to_json(json& object, const launched_work& work) {
  object["name"] = work.name;
  object["kind"] = work.kind;
  object["median_s"] = work.median_s;
  if (work.count != 1) { object["count"] = work.count; }
  if (work.idle_s > 0) { object["idle_s"] = work.idle_s; }
  if (work.overlap_s > 0) { object["overlap_s"] = work.overlap_s; }
  if (work.kind != work_kind::kernel) {
    object["bytes"] = work.bytes;
    return;
  }
  object["grid"] = work.grid;
  object["block"] = work.block;
  object["registers"] = work.registers;
  object["shared_bytes"] = work.shared_bytes;
  object["occupancy"] = work.occupancy;
}

void from_json(const json& object, launched_work& work) {
  object.at("name").get_to(work.name);
  read_member(object, "kind", work.kind);
  read_member(object, "median_s", work.median_s);
  read_member(object, "count", work.count);
  read_member(object, "idle_s", work.idle_s);
  read_member(object, "overlap_s", work.overlap_s);
  read_member(object, "bytes", work.bytes);
  read_extent(object, "grid", work.grid);
  read_extent(object, "block", work.block);
  read_member(object, "registers", work.registers);
  read_member(object, "shared_bytes", work.shared_bytes);
  read_member(object, "occupancy", work.occupancy);
  if (work.median_s < 0 || work.idle_s < 0 || work.overlap_s < 0) { fail_input("a time is negative"); }
}

}  // namespace kduel
