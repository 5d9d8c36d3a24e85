// Written as text, not through the JSON library: a million samples would take it seconds and hundreds of megabytes.
#include <kduel/report/page_data.hpp>

#include <kduel/report/wording.hpp>

#include <cmath>

namespace kduel::report {

namespace {
/// A sample is a whole number of these parts of its side's median, which is short to write.
constexpr double sample_scale = 10'000;

std::string string_entry(std::string_view raw) {
  std::string text = "\"";
  for (const char c : plain(raw)) {
    if (c == '"' || c == '\\' || c == '<' || c == '>' || c == '&') {
      text += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      text += c;
    }
  }
  return text + '"';
}

/// The charts take logarithms, so anything but a positive number is null.
std::string positive(std::optional<double> number) { return ratio_of(number, 1) ? fmt::to_string(*number) : "null"; }

/// `spell` may return nothing, to leave an item out.
template <class Items, class Speller>
std::string list_of(const Items& items, Speller spell) {
  std::string text = "[";
  for (const auto& item : items) {
    const std::string spelled = spell(item);
    if (!spelled.empty()) { text.append(text.size() > 1 ? "," : "").append(spelled); }
  }
  return text += ']';
}

std::string time_entry(std::string_view name, std::optional<double> seconds, const std::vector<double>& samples) {
  if (!ratio_of(seconds, 1)) { return ""; }
  const auto scaled = [&](double sample) {
    return fmt::format_int(std::llround(std::fmin(std::fmax(sample / *seconds, 0), 1e9) * sample_scale)).str();
  };
  return fmt::format(R"({{"name":{},"value":{},"samples":{}}})", string_entry(name), *seconds,
                     list_of(samples, scaled));
}

std::string side_entry(const side_result& side) {
  return side.status == side_status::ok ? time_entry(side.label, side.median_s, side.samples_s) : "";
}

std::string baseline_entry(const row& one) {
  return one.is_stored() ? time_entry(one.side->label + " (baseline)", one.old_s(), {}) : "";
}

std::string speedup_entry(const row& one) {
  if (!one.speedup()) { return ""; }
  const interval bounds = one.compared->speedup_interval.value_or(interval{});
  return fmt::format(R"({{"name":{},"side":{},"value":{},"low":{},"high":{},"verdict":"{}"}})",
                     string_entry(one.pairing()), string_entry(one.side->label), *one.speedup(), positive(bounds.low),
                     positive(bounds.high), name_of(one.compared->verdict));
}

std::string case_entry(const case_result& owner, const group::member& member) {
  double concern = 0;
  for (const auto& one : member.rows) { concern = std::max(concern, one.concern()); }
  return fmt::format(R"({{"index":{},"at":{},"concern":{},"floor":{},"times":{},"baselines":{},"speedups":{}}})"
                     "\n",
                     member.index,
                     list_of(member.position, [](const value& given) { return string_entry(to_string(given)); }),
                     concern, positive(owner.floor_s), list_of(owner.sides, side_entry),
                     list_of(member.rows, baseline_entry), list_of(member.rows, speedup_entry));
}

std::string cliff_entry(const cliff& found) {
  return fmt::format(R"({{"axis":{},"side":{},"before":{},"after":{},"exact":{}}})", string_entry(found.axis),
                     string_entry(found.label), found.before, found.after, found.exact);
}
}  // namespace

std::string page_data(const result& reported, const std::vector<group>& groups) {
  const auto group_entry = [&](const group& one) {
    return fmt::format(
        R"({{"heading":{},"axes":{},"cases":{}}})", string_entry(one.heading), list_of(one.axes, string_entry),
        list_of(one.members, [&](const auto& member) { return case_entry(reported.cases[member.index], member); }));
  };
  const environment& place = reported.environment;
  return fmt::format(R"({{"hardware":{},"sample_scale":{},"groups":{},"cliffs":{}}})",
                     string_entry(place.gpu.empty() ? place.cpu : place.gpu), sample_scale,
                     list_of(groups, group_entry), list_of(find_cliffs(reported.cases), cliff_entry));
}

}  // namespace kduel::report
