// Google Benchmark writes a row for each repetition, and then rows of statistics over them.
#include <kduel/result/import/foreign.hpp>

#include <kduel/stats/order.hpp>

#include <set>

namespace kduel::foreign {

namespace {
constexpr std::string_view label = "benchmark";

struct row_name {
  std::string benchmark;
  std::string aggregate;  // empty for a repetition
};

struct benchmark_rows {
  std::string name;
  std::vector<double> repetitions_s;
  std::map<std::string, double> aggregates_s;
  double repetitions_stated = 0;
  std::set<double> repetitions_seen;
  std::optional<side_result> unmeasured;
};

/// Old files mark an aggregate by its suffix alone. They always have a mean and a deviation together, which tells
/// them from a benchmark that is called "rolling_mean".
row_name name_of_row(const json& row, const std::set<std::string>& names) {
  const std::string name = text_at(row, "name");
  const std::string type = text_at(row, "run_type");
  const std::size_t cut = name.rfind('_');
  if (type == "iteration" || cut == std::string::npos) { return {name, ""}; }
  const row_name by_suffix{name.substr(0, cut), name.substr(cut + 1)};
  if (type == "aggregate") {
    const row_name stated{text_at(row, "run_name"), text_at(row, "aggregate_name")};
    return stated.benchmark.empty() || stated.aggregate.empty() ? by_suffix : stated;
  }
  const bool aggregate = names.contains(by_suffix.benchmark + "_mean") &&
                         names.contains(by_suffix.benchmark + "_stddev") &&
                         contains({"mean", "median", "stddev", "cv"}, by_suffix.aggregate);
  return aggregate ? by_suffix : row_name{name, ""};
}

/// Zero where there is none.
double seconds_of(const json& row) {
  const std::string unit = text_at(row, "time_unit");
  const double time = figure_at(row, "real_time");
  if (unit.empty() || unit == "ns") { return time / 1e9; }
  if (unit == "us") { return time / 1e6; }
  if (unit == "ms") { return time / 1e3; }
  if (unit == "s") { return time; }
  fail_input("{}: {}", text_at(row, "name"), unknown_name("time unit", unit, {"ns", "us", "ms", "s"}));
}

void add_row(benchmark_rows& rows, const json& row, const std::string& aggregate) {
  if (member(row, "error_occurred") == true) {
    rows.unmeasured = unmeasured_side(label, side_status::error, text_at(row, "error_message"));
  } else if (member(row, "skipped") == true) {
    if (!rows.unmeasured) {
      rows.unmeasured = unmeasured_side(label, side_status::skipped, text_at(row, "skip_message"));
    }
  } else if (aggregate.empty()) {
    rows.repetitions_s.push_back(seconds_of(row));
  } else {
    rows.aggregates_s[aggregate] = seconds_of(row);
    rows.repetitions_stated = figure_at(row, "repetitions");
  }
}

side_result side_of_aggregates(const benchmark_rows& rows) {
  const auto stated = [&](const char* name) {
    return rows.aggregates_s.contains(name) ? rows.aggregates_s.at(name) : 0;
  };
  const bool has_median = rows.aggregates_s.contains("median");
  side_result side = measured_side(label, stated(has_median ? "median" : "mean"));
  if (side.median_s) {
    side.time_is_mean = !has_median;
    side.stated = stated_moments(stated("mean"), stated("stddev"), rows.repetitions_stated);
  }
  return side;
}

side_result side_of(const benchmark_rows& rows) {
  if (rows.unmeasured) { return *rows.unmeasured; }
  if (rows.repetitions_s.empty()) { return side_of_aggregates(rows); }
  side_result side = measured_side(label, std::ranges::min(rows.repetitions_s) > 0 ? median(rows.repetitions_s) : 0);
  if (side.median_s) {
    side.samples_s = rows.repetitions_s;
    side.stated = moments_of(side.samples_s);
  }
  return side;
}

/// It has no time. A user's counter may be called "rms" too.
bool is_complexity_fit(const json& row) {
  return !row.contains("real_time") && (row.contains("big_o") || row.contains("rms"));
}

/// Two benchmarks can have one name. Their indices tell them apart, or in older files a repetition that comes again.
std::vector<benchmark_rows> benchmarks_in(const json::array_t& rows, const std::set<std::string>& names) {
  std::vector<benchmark_rows> benchmarks;
  std::map<std::tuple<std::string, double, double>, std::size_t> places;
  for (const auto& row : rows) {
    if (is_complexity_fit(row)) { continue; }
    const auto [name, aggregate] = name_of_row(row, names);
    const auto [place, is_new] = places.try_emplace(
        {name, figure_at(row, "family_index"), figure_at(row, "per_family_instance_index")}, benchmarks.size());
    const bool is_numbered = aggregate.empty() && row.contains("repetition_index");
    const double number = figure_at(row, "repetition_index");
    if (is_new || (is_numbered && benchmarks[place->second].repetitions_seen.contains(number))) {
      place->second = benchmarks.size();
      benchmarks.emplace_back().name = name;
    }
    if (is_numbered) { benchmarks[place->second].repetitions_seen.insert(number); }
    add_row(benchmarks[place->second], row, aggregate);
  }
  return benchmarks;
}
}  // namespace

result import_google_benchmark(const json& document) {
  const auto& rows = list_at(document, "benchmarks");
  std::set<std::string> names;
  for (const auto& row : rows) { names.insert(text_at(row, "name")); }
  if (names.contains("")) { fail_input("a benchmark has no name"); }

  result whole;
  for (const auto& benchmark : benchmarks_in(rows, names)) {
    case_result& one = whole.cases.emplace_back();
    one.id.workload = benchmark.name;
    one.sides.push_back(side_of(benchmark));
  }
  const json& context = member(document, "context");
  whole.environment.tool = "Google Benchmark";
  whole.environment.date = text_at(context, "date");
  // The clock rate is left out, since it differs between runs on one machine.
  if (const auto count = number_at(context, "num_cpus")) { whole.environment.cpu = to_string(*count) + " CPUs"; }
  return whole;
}

}  // namespace kduel::foreign
