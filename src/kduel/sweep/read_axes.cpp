#include <kduel/sweep/read_axes.hpp>

#include <kduel/base/names.hpp>
#include <kduel/sweep/quantities.hpp>

#include <cmath>

namespace kduel {

namespace {
constexpr std::size_t max_axes = 64;
constexpr std::size_t max_excludes = 1000;

/// Over all the ranges of a file, so that a short file cannot ask for much memory.
constexpr long double max_range_values = 4 * max_cases;

/// Holds any 64-bit integer exactly.
long double number_in(const node& given) {
  if (const auto* integer = std::get_if<std::int64_t>(&given.as_scalar())) { return *integer; }
  const auto real = as_number(given.scalar);
  if (!real) { given.where.refuse("expected a number"); }
  return *real;
}

/// 0.1 + 2 x 0.1 is to read as 0.3.
value tidy(long double number) {
  if (number == std::trunc(number) && std::abs(number) < 0x1p63L) { return static_cast<std::int64_t>(number); }
  return parse_number(fmt::format("{:.14g}", static_cast<double>(number))).value_or(static_cast<double>(number));
}

class axes_reader {
 public:
  void add_axis(const node& given, axis_set& set) {
    if (set.find(given.key) != nullptr) { given.key_where.refuse(fmt::format("\"{}\" is already an axis", given.key)); }
    if (set.axes.size() == max_axes) {
      given.key_where.refuse(fmt::format("more than the limit of {} axes", max_axes));
    }
    axis_values axis{given.key, given.key_where, {}};
    if (given.kind == node::shape::object) {
      add_range(given, axis);
    } else {
      for (const node* item : given.one_or_more()) { axis.values.emplace_back(item->as_scalar(), item->where); }
    }
    if (axis.values.empty()) { given.where.refuse(fmt::format("axis \"{}\" has no values", given.key)); }
    set.axes.push_back(std::move(axis));
  }

 private:
  void add_range(const node& range, axis_values& axis) {
    range.allow_keys({"from", "to", "step", "factor"});
    const node* step = range.find("step");
    const node* factor = range.find("factor");
    if (range.find("from") == nullptr || range.find("to") == nullptr || (step != nullptr && factor != nullptr)) {
      range.where.refuse(R"(a range has "from" and "to", and at most one of "step" and "factor")");
    }
    const long double from = number_in(*range.find("from"));
    const long double to = number_in(*range.find("to"));
    const bool linear = factor == nullptr;
    const long double by = linear ? (step != nullptr ? number_in(*step) : 1) : number_in(*factor);
    if (to < from) { range.where.refuse(R"("to" is less than "from")"); }
    if (linear && by <= 0) { step->where.refuse("a step must be above 0"); }
    if (!linear && (by <= 1 || from <= 0)) { factor->where.refuse(R"(a factor must be above 1, and "from" above 0)"); }

    const long double steps = linear ? (to - from) / by : std::log(to / from) / std::log(by);
    const bool whole = from == std::trunc(from) && by == std::trunc(by);
    const long double count = std::floor(steps + 1e-9L) + 1;
    range_values_ += count;
    if (count > max_cases || range_values_ > max_range_values) {
      range.where.refuse(fmt::format("this range takes the sweep past the limit of {} cases", max_cases));
    }
    long double next = from;
    for (std::size_t i = 1; i <= static_cast<std::size_t>(count) && (next <= to || !whole); ++i) {
      axis.values.emplace_back(tidy(next), range.where);
      next = linear ? from + i * by : next * by;
    }
  }

  long double range_values_ = 0;
};

/// False if `member` is not a setting.
bool read_setting(const node& member, case_settings& settings) {
  if (member.key == "threshold") {
    const value& given = member.as_scalar();
    settings.threshold = member.where.blame([&] { return parse_threshold(given); });
  } else if (member.key == "cache") {
    const std::string& given = member.as_string();
    settings.timing.cache = member.where.blame([&] { return parse_name<cache_mode>("cache", given); });
  } else if (member.key == "timer") {
    const std::string& given = member.as_string();
    settings.timing.timer = member.where.blame([&] { return parse_name<timer_mode>("timer", given); });
    settings.timing.timer_is_named = true;
  } else {
    return false;
  }
  return true;
}

void read_zips(const node& given, sweep& into) {
  const auto items = given.one_or_more();
  const bool one_group = !items.empty() && items.front()->kind != node::shape::list;
  strings zipped;
  for (const node* group : one_group ? std::vector{&given} : items) {
    auto& names = into.zips.emplace_back();
    for (const node* name : group->one_or_more()) {
      if (contains(zipped, name->as_string())) { name->where.refuse("an axis can be zipped only once"); }
      if (zipped.size() == max_axes) { name->where.refuse(fmt::format("more than the limit of {} axes", max_axes)); }
      zipped.push_back(name->as_string());
      names.emplace_back(name->as_string(), name->where);
    }
    if (names.size() < 2) { group->where.refuse("a zip names two or more axes"); }
  }
}
}  // namespace

void read_axes(const node& top, sweep& into) {
  axes_reader reader;
  case_settings inherited;
  for (const auto& member : top.members()) { read_setting(member, inherited); }
  if (const node* axes = top.find("axes")) {
    for (const auto& axis : axes->members()) { reader.add_axis(axis, into.axes); }
  }
  if (const node* defines = top.find("defines")) {
    for (const auto& macro : defines->members()) {
      if (macro.kind != node::shape::list && macro.kind != node::shape::object) { continue; }
      reader.add_axis(macro, into.axes);
      into.macro_axes.push_back(macro.key);
    }
  }
  if (const node* zips = top.find("zip")) { read_zips(*zips, into); }
  if (const node* excludes = top.find("exclude")) {
    for (const node* rule : excludes->one_or_more()) {
      if (rule->members().empty()) { rule->where.refuse("an empty rule would exclude every case"); }
      if (into.excludes.size() == max_excludes) {
        rule->where.refuse(fmt::format("more than the limit of {} rules", max_excludes));
      }
      auto& set = into.excludes.emplace_back();
      for (const auto& axis : rule->members()) { reader.add_axis(axis, set); }
    }
  }
  const node* cases = top.find("cases");
  if (cases == nullptr) {
    into.entries.push_back({{}, inherited});
    return;
  }
  for (const node* listed : cases->one_or_more()) {
    auto& entry = into.entries.emplace_back(case_entry{{}, inherited});
    for (const auto& member : listed->members()) {
      if (!read_setting(member, entry.settings)) { reader.add_axis(member, entry); }
    }
  }
  if (into.entries.empty()) { cases->where.refuse("the list of cases is empty"); }
}

}  // namespace kduel
