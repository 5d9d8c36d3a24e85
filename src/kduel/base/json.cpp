#include <kduel/base/json.hpp>

namespace kduel {

std::string dump(const json& document) { return document.dump(-1, ' ', false, json::error_handler_t::replace); }

json parse_json(std::string_view text) {
  // Copying a JSON value recurses, so depth must be bounded before anything is built.
  constexpr int max_depth = 64;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      i += c == '\\' ? 1 : 0;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_depth) {
      fail_input("it is nested more than {} deep", max_depth);
    }
  }
  return json::parse(text);
}

void to_json(json& object, const case_id& id) {
  object["workload"] = id.workload;
  object["axes"] = id.axes;
  if (id.timing.cache != cache_mode::cold) { object["cache"] = id.timing.cache; }
  if (id.timing.timer != timer_mode::events) { object["timer"] = id.timing.timer; }
  if (id.timing.timer_is_named) { object["timer_is_named"] = true; }
}

void from_json(const json& object, case_id& id) {
  object.at("workload").get_to(id.workload);
  read_member(object, "axes", id.axes);
  read_member(object, "cache", id.timing.cache);
  read_member(object, "timer", id.timing.timer);
  id.timing.timer_is_named = id.timing.timer == timer_mode::wall;  // which is never a default
  read_member(object, "timer_is_named", id.timing.timer_is_named);
}

}  // namespace kduel

namespace nlohmann {

void adl_serializer<kduel::value>::to_json(kduel::json& target, const kduel::value& given) {
  std::visit([&](const auto& held) { target = held; }, given);
}

void adl_serializer<kduel::value>::from_json(const kduel::json& source, kduel::value& given) {
  if (source.is_boolean()) {
    given = source.get<bool>();
  } else if (source.is_number_float() || (source.is_number_unsigned() && source.get<std::int64_t>() < 0)) {
    given = kduel::number_value(source.get<double>());
  } else if (source.is_number()) {
    given = source.get<std::int64_t>();
  } else {
    given = source.get<std::string>();
  }
}

void adl_serializer<kduel::named_values>::to_json(kduel::json& target, const kduel::named_values& values) {
  target = kduel::json::object();
  for (const auto& [name, given] : values) { target[name] = given; }
}

void adl_serializer<kduel::named_values>::from_json(const kduel::json& source, kduel::named_values& values) {
  values.clear();
  for (const auto& [name, given] : source.get_ref<const kduel::json::object_t&>()) {
    values.emplace_back(name, given.get<kduel::value>());
  }
}

}  // namespace nlohmann
