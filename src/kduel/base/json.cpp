#include <kduel/base/json.hpp>

#include <cmath>
#include <unordered_set>

namespace kduel {

namespace {
constexpr std::size_t max_depth = 64;  // copying a JSON value recurses

using member_list = std::vector<std::pair<std::string, json>>;

/// The library looks through all earlier keys for each one that it adds, which takes seconds for 100,000.
json object_of(member_list members) {
  constexpr std::size_t few = 32;
  json made = json::object();
  auto& object = made.get_ref<json::object_t&>();
  object.reserve(members.size());
  std::unordered_set<std::string_view> seen;
  for (auto& [key, held] : members) {
    const bool is_new = members.size() <= few ? object.count(key) == 0 : seen.insert(key).second;
    if (is_new) { object.emplace_back(key, std::move(held)); }
  }
  return made;
}

/// Takes the events of the library's parser.
class document_builder {
 public:
  explicit document_builder(const item_sink& sink) : sink_(&sink) {}

  json build(std::string_view text) && {
    json::sax_parse(text, this);
    return std::move(root_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool given) { return add(given); }
  bool number_integer(std::int64_t given) { return add(given); }
  bool number_unsigned(std::uint64_t given) { return add(given); }
  bool number_float(double given, const std::string& /*spelling*/) { return add(given); }
  bool string(std::string& given) { return add(std::move(given)); }
  bool binary(json::binary_t& /*never in text*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool end_object() { return add(object_of(close().members)); }
  bool end_array() { return add(close().items); }

  bool key(std::string& given) {
    open_.back().members.emplace_back(std::move(given), nullptr);
    return true;
  }

  template <class Problem>
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Problem& problem) {
    throw problem;
  }

 private:
  /// An object has a member by the time that it is given a value, and a list never has.
  struct level {
    member_list members;
    json::array_t items;
  };

  bool open() {
    if (open_.size() == max_depth) { fail_input("it is nested more than {} deep", max_depth); }
    open_.emplace_back();
    return true;
  }

  level close() {
    level closed = std::move(open_.back());
    open_.pop_back();
    return closed;
  }

  [[nodiscard]] bool is_in_streamed_list() const {
    return open_.size() == 2 && sink_->take && !open_[0].members.empty() &&
           open_[0].members.back().first == sink_->list;
  }

  bool add(json given) {
    if (open_.empty()) {
      root_ = std::move(given);
    } else if (!open_.back().members.empty()) {
      open_.back().members.back().second = std::move(given);
    } else if (is_in_streamed_list()) {
      sink_->take(given);
    } else {
      open_.back().items.push_back(std::move(given));
    }
    return true;
  }

  const item_sink* sink_;
  std::vector<level> open_;
  json root_;
};
}  // namespace

std::string dump(const json& document) { return document.dump(-1, ' ', false, json::error_handler_t::replace); }

json parse_json(std::string_view text, const item_sink& sink) { return document_builder(sink).build(text); }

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
  if (std::isfinite(kduel::as_number(given).value_or(0))) {
    std::visit([&](const auto& held) { target = held; }, given);
  } else {
    target = kduel::to_string(given);  // JSON has no such number, and null is no value
  }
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
  target = kduel::object_of({values.begin(), values.end()});
}

void adl_serializer<kduel::named_values>::from_json(const kduel::json& source, kduel::named_values& values) {
  values.clear();
  for (const auto& [name, given] : source.get_ref<const kduel::json::object_t&>()) {
    values.emplace_back(name, given.get<kduel::value>());
  }
}

}  // namespace nlohmann
