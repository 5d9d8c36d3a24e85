// The JSON type, and how kduel's basic types look in it.
#pragma once

#include <kduel/base/case_id.hpp>

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>

namespace kduel {

using json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as a user's exception text may hold, become U+FFFD.
std::string dump(const json& document);

/// Takes each item of the top object's member `list` as soon as it is read, so that they are never all in memory.
struct item_sink {
  std::string_view list;
  std::function<void(const json&)> take;
};

/// The only call of the library's parser, which is slow to compile. Throws json::exception.
/// Of two members with one name the first counts, since Google Benchmark writes users' counters after its own fields.
json parse_json(std::string_view text, const item_sink& sink = {});

/// Reads an optional member. Absent or null leaves `target` as it is.
template <class T>
void read_member(const json& object, const char* name, T& target) {
  const auto found = object.find(name);
  if (found == object.end() || found->is_null()) { return; }
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::map<std::string, std::int64_t>>) {
    // The library would cast 1e308 to an integer. A number iterates over itself.
    for (const auto& number : *found) {
      if (number.is_number_float()) { fail_input("\"{}\" must hold whole numbers", name); }
    }
  }
  found->get_to(target);
}

/// Writes a member unless it is empty.
template <class T>
void write_member(json& object, const char* name, const T& source) {
  if constexpr (requires { source.has_value(); }) {
    if (source) { object[name] = *source; }
  } else if (!source.empty()) {
    object[name] = source;
  }
}

void to_json(json& object, const case_id& id);
void from_json(const json& object, case_id& id);

}  // namespace kduel

namespace nlohmann {

template <>
struct adl_serializer<kduel::value> {
  static void to_json(kduel::json& target, const kduel::value& given);
  static void from_json(const kduel::json& source, kduel::value& given);
};

template <>
struct adl_serializer<kduel::named_values> {
  static void to_json(kduel::json& target, const kduel::named_values& values);
  static void from_json(const kduel::json& source, kduel::named_values& values);
};

template <kduel::named_enum Enum>
struct adl_serializer<Enum> {
  static void to_json(kduel::json& target, Enum given) { target = std::string(kduel::name_of(given)); }
  static void from_json(const kduel::json& source, Enum& given) {
    given = kduel::parse_name<Enum>("value", source.get_ref<const std::string&>());
  }
};

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(kduel::json& target, const std::optional<T>& given) {
    target = given ? kduel::json(*given) : kduel::json(nullptr);
  }
  static void from_json(const kduel::json& source, std::optional<T>& given) {
    given = source.is_null() ? std::nullopt : std::optional<T>(source.get<T>());
  }
};

}  // namespace nlohmann

// Defines to_json and from_json for a plain struct. Absent members keep their defaults, so later releases can add more.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define KDUEL_WRITE(member) object[#member] = record.member;
#define KDUEL_READ(member) read_member(object, #member, record.member);
#define KDUEL_RECORD(Type, ...)                                         \
  void to_json(json& object, const Type& record) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KDUEL_WRITE, __VA_ARGS__)) \
  }                                                                     \
  void from_json(const json& object, Type& record) {                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KDUEL_READ, __VA_ARGS__))  \
  }
// NOLINTEND(bugprone-macro-parentheses)
