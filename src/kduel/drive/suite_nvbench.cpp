// An NVBench state is chosen by naming its benchmark's number, and one value for each of its axes.
#include <kduel/drive/suite_tool.hpp>

#include <kduel/result/import/foreign.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

namespace {
using foreign::list_at;
using foreign::text_at;

/// NVBench's parser gives these characters a meaning, and has no way to quote them.
bool can_be_given(const std::string& text, std::string_view barred) {
  return !text.empty() && trim(text) == text && text.find_first_of(barred) == std::string::npos;
}

struct state {
  case_id id;
  strings choosing;  // chooses several states if one of its values cannot be given
};

void add_value(state& to, const json& axis, const json& entry) {
  const std::string name = text_at(axis, "name");
  const std::string type = text_at(axis, "type");
  const bool is_power = text_at(axis, "flags") == "pow2";
  // A real number's input string has only five digits.
  const std::string text =
      type == "float64" ? fmt::format("{}", foreign::figure_at(entry, "value")) : text_at(entry, "input_string");
  value shown = is_power ? "2^" + text : text;
  if (!is_power && (type == "int64" || type == "float64")) { shown = parse_number(text).value_or(shown); }
  to.id.axes.emplace_back(name, shown);
  if (!can_be_given(name, "[:=") || !can_be_given(text, "[],")) { return; }
  // Outside a list, the colons of a name such as std::byte would make it a range.
  const std::string given = text.find(':') == std::string::npos ? text : fmt::format("[{0},{0}]", text);
  to.choosing.insert(to.choosing.end(), {"--axis", fmt::format("{}{}={}", name, is_power ? "[pow2]" : "", given)});
}

std::vector<state> states_of(const json& benchmark, std::size_t number) {
  std::vector<state> states{{{text_at(benchmark, "name")}, {"--benchmark", std::to_string(number)}}};
  for (const auto& axis : list_at(benchmark, "axes")) {
    std::vector<state> longer;
    for (const auto& start : states) {
      for (const auto& entry : list_at(axis, "values")) { add_value(longer.emplace_back(start), axis, entry); }
      if (longer.size() > max_cases) { fail_input("the suite has more than the limit of {} cases", max_cases); }
    }
    states = std::move(longer);
  }
  return states;
}

/// A report rounds real numbers, and adds the device.
bool is_report_of(const case_id& reported, const case_id& listed) {
  const auto rounded = [](const value& given) {
    const auto* real = std::get_if<double>(&given);
    return real != nullptr ? fmt::format("{:.12g}", *real) : to_string(given);
  };
  return reported.workload == listed.workload && std::ranges::all_of(listed.axes, [&](const auto& axis) {
           const value* given = find_value(reported.axes, axis.first == "Device" ? "Device (axis)" : axis.first);
           return given != nullptr && rounded(*given) == rounded(axis.second);
         });
}

class nvbench final : public suite_tool {
 public:
  nvbench(bool sets_criterion, std::optional<int> device) : sets_criterion_(sets_criterion), device_(device) {}

  std::vector<case_id> list(const asker& ask) override {
    can_skip_batches_ = ask({"--help"}).find("--no-batch") != std::string::npos;
    const std::string text = ask({"--jsonlist-benches"});
    json listing;
    try {
      listing = parse_json(std::string_view(text).substr(std::min(text.find("{\n"), text.size())));
    } catch (const json::exception&) { fail_unmeasured("the suite's --jsonlist-benches gave no list of benchmarks"); }
    std::vector<case_id> listed;
    for (std::size_t number = 0; const auto& benchmark : list_at(listing, "benchmarks")) {
      for (auto& one : states_of(benchmark, number++)) {
        listed.push_back(one.id);
        auto& namesakes = states_[one.id.title()];
        if (std::ranges::count(namesakes, one.choosing, &state::choosing) == 0) { namesakes.push_back(std::move(one)); }
      }
    }
    return listed;
  }

  /// Ten launches, or as many more as take 0.2 ms.
  [[nodiscard]] strings quick_settings() const override {
    strings settings{"--timeout", "2"};
    if (!sets_criterion_) {
      settings.insert(settings.end(), {"--stopping-criterion", "stdrel", "--min-time", "0.0002", "--max-noise", "100"});
    }
    if (can_skip_batches_) { settings.emplace_back("--no-batch"); }
    if (device_) { settings.insert(settings.end(), {"--devices", std::to_string(*device_)}); }
    return settings;
  }

  [[nodiscard]] strings options_for(const strings& titles, const fs::path& report) const override {
    strings options{"--quiet", "--json", report};
    for (const auto& title : titles) {
      for (const auto& one : states_.at(title)) {
        options.insert(options.end(), one.choosing.begin(), one.choosing.end());
      }
    }
    return options;
  }

  /// Each choice is a benchmark of the report, in the same order.
  [[nodiscard]] std::optional<suite_readings> read(const strings& titles, const process_result& /*ran*/,
                                                   const fs::path& report) const override {
    std::vector<std::vector<case_result>> by_choice;
    try {
      by_choice = foreign::nvbench_benchmarks(parse_json(read_file(report)), report);
    } catch (const std::exception&) { return std::nullopt; }
    suite_readings found;
    auto next = by_choice.begin();
    for (const auto& title : titles) {
      for (const auto& one : states_.at(title)) {
        if (next == by_choice.end()) { return std::nullopt; }
        const auto own =
            std::ranges::find_if(*next, [&](const case_result& it) { return is_report_of(it.id, one.id); });
        if (own == (next++)->end()) { return std::nullopt; }
        found[title].push_back(std::move(own->sides.front()));
      }
    }
    return found;
  }

  /// Starting CUDA takes as long as timing a hundred short states.
  [[nodiscard]] std::size_t batch_size() const override { return 128; }

  /// After an illegal address, every later CUDA call of the process fails.
  [[nodiscard]] bool errors_spread() const override { return true; }

 private:
  bool sets_criterion_;
  std::optional<int> device_;
  bool can_skip_batches_ = false;                     // older releases lack the option
  std::map<std::string, std::vector<state>> states_;  // by title
};
}  // namespace

std::unique_ptr<suite_tool> nvbench_tool(const strings& arguments, std::optional<int> device) {
  for (const auto& argument : arguments) {
    if (contains({"-b", "--benchmark", "-a", "--axis", "-d", "--device", "--devices"}, argument)) {
      fail_input(R"(leave {} out of the suite's "command", and choose with kduel's own -a and --device)", argument);
    }
  }
  return std::make_unique<nvbench>(contains(arguments, "--stopping-criterion"), device);
}

}  // namespace kduel
