// NVBench's JSON has said 1.0.0 while its fields changed, so summaries are found by their tags.
#include <kduel/result/import/foreign.hpp>

#include <bit>
#include <cmath>
#include <cstring>

namespace kduel::foreign {

namespace {
constexpr std::string_view label = "nvbench";
constexpr std::size_t largest_sample_file = std::size_t{1} << 20U;

/// One way in which NVBench times a state, as the starts of its tags.
struct measurement {
  std::string_view time;
  std::string_view sample_count;
  cache_mode cache = cache_mode::cold;
  bool uses_gpu = true;
};

/// The first of these that a state has gives its time. A batch runs with a warm L2, so it never meets a cold time.
constexpr std::array<measurement, 3> measurements{
    {{"nv/cold/time/gpu/", "nv/cold/sample_size"},
     {"nv/cpu_only/time/cpu/", "nv/cpu_only/sample_size", cache_mode::cold, false},
     {"nv/batch/time/gpu/", "nv/batch/sample_size", cache_mode::warm}}};

const json* find_named(const json::array_t& list, const char* key, std::string_view wanted) {
  const auto found = std::ranges::find_if(list, [&](const json& entry) { return text_at(entry, key) == wanted; });
  return found == list.end() ? nullptr : &*found;
}

const json* find_datum(const json& state, std::string_view tag, std::string_view name) {
  const json* summary = find_named(list_at(state, "summaries"), "tag", tag);
  return summary == nullptr ? nullptr : find_named(list_at(*summary, "data"), "name", name);
}

/// As NVBench names it in a state's name: 2^16 on a power-of-two axis, and 0.001 for 0.0010000000000000002.
value axis_value(const json& benchmark, const json& entry) {
  const std::string type = text_at(entry, "type");
  const auto number = number_at(entry, "value");
  if (!number || type == "string") { return text_at(entry, "value"); }
  const auto* whole = std::get_if<std::int64_t>(&*number);
  if (whole == nullptr) { return parse_number(fmt::format("{:.12g}", *as_number(*number))).value_or(*number); }
  const json* axis = find_named(list_at(benchmark, "axes"), "name", text_at(entry, "name"));
  const auto bits = static_cast<std::uint64_t>(*whole);
  if (axis != nullptr && text_at(*axis, "flags") == "pow2" && *whole > 0 && std::has_single_bit(bits)) {
    return fmt::format("2^{}", std::countr_zero(bits));
  }
  return *number;
}

/// Of the recorded path only the last part is used: its folders may be gone, and must not lead anywhere else.
std::vector<double> read_samples(const json& state, const fs::path& path) {
  const json* recorded = find_datum(state, "nv/json/bin:nv/cold/sample_times", "filename");
  if (recorded == nullptr) { return {}; }
  const fs::path folder = with_suffix(path, "-bin");
  const fs::path file = folder / fs::path(text_at(*recorded, "value")).filename();
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(folder, ignored)) ||
      !fs::is_regular_file(fs::symlink_status(file, ignored))) {
    return {};
  }
  std::string bytes;
  try {
    bytes = read_file(file, largest_sample_file);
  } catch (const failure&) {
    return {};  // no verdict needs them
  }
  static_assert(std::endian::native == std::endian::little);
  std::vector<double> samples;
  for (std::size_t at = 0; at + sizeof(float) <= bytes.size(); at += sizeof(float)) {
    float sample = 0;
    std::memcpy(&sample, &bytes[at], sizeof sample);
    if (!std::isfinite(sample) || sample < 0) { return {}; }
    samples.push_back(sample);
  }
  return samples;
}

/// Absent if the state has no such summary, and 0 if that holds no finite number.
std::optional<double> find_figure(const json& state, std::string_view tag, std::string_view tag_end = "") {
  const json* datum = find_datum(state, std::string(tag).append(tag_end), "value");
  return datum == nullptr ? std::nullopt : std::optional(figure_at(*datum, "value"));
}

const measurement* measurement_of(const json& state) {
  const auto* found = std::ranges::find_if(measurements, [&](const measurement& kind) {
    return find_figure(state, kind.time, "median") || find_figure(state, kind.time, "mean");
  });
  return found == measurements.end() ? nullptr : found;
}

/// A CPU-only state has a "device" too, which holds whatever was in memory. Its name is truthful, even if it is
/// skipped.
bool ran_on_gpu(const json& state, const measurement* kind) {
  if (kind != nullptr) { return kind->uses_gpu; }
  return !state.contains("name") || text_at(state, "name").starts_with("Device=");
}

side_result read_side(const json& state, const measurement* kind, const fs::path& path) {
  const std::string reason = text_at(state, "skip_reason");
  if (reason.starts_with("Unexpected error")) { return unmeasured_side(label, side_status::error, reason); }
  if (member(state, "is_skipped") == true) {
    return unmeasured_side(label, side_status::skipped, reason.empty() ? "NVBench gave no reason" : reason);
  }
  if (kind == nullptr) { return measured_side(label, std::nullopt); }
  const auto median = find_figure(state, kind->time, "median");
  const double mean = find_figure(state, kind->time, "mean").value_or(0);
  side_result side = measured_side(label, median.value_or(mean));
  if (!side.median_s) { return side; }
  const double noise = find_figure(state, kind->time, "stdev/relative").value_or(0);
  side.stated = stated_moments(mean, noise * mean, find_figure(state, kind->sample_count).value_or(0));
  side.time_is_mean = !median;
  side.samples_s = read_samples(state, path);
  return side;
}

/// A file lists every GPU of its machine, used or not.
std::string gpus_used(const json& document, const std::vector<case_result>& cases) {
  strings names;
  for (const auto& device : list_at(document, "devices")) {
    const auto id = number_at(device, "id");
    const auto ran_there = [&](const case_result& one) {
      const value* used = find_value(one.id.axes, "Device");
      return used != nullptr && *used == id;
    };
    const std::string name = text_at(device, "name");
    if (!contains(names, name) && std::ranges::any_of(cases, ran_there)) { names.push_back(name); }
  }
  return join(names, ", ");
}
}  // namespace

std::vector<std::vector<case_result>> nvbench_benchmarks(const json& document, const fs::path& path) {
  const json& version = member(member(member(document, "meta"), "version"), "json");
  if (member(version, "major") != 1) { fail_input("only version 1 of NVBench's JSON format is read"); }
  std::vector<std::vector<case_result>> benchmarks;
  for (const auto& benchmark : list_at(document, "benchmarks")) {
    const std::string name = text_at(benchmark, "name");
    if (name.empty()) { fail_input("a benchmark has no name"); }
    auto& states = benchmarks.emplace_back();
    for (const auto& state : list_at(benchmark, "states")) {
      case_result& one = states.emplace_back();
      one.id.workload = name;
      const measurement* kind = measurement_of(state);
      if (kind != nullptr) { one.id.timing.cache = kind->cache; }
      if (const auto device = number_at(state, "device"); device && ran_on_gpu(state, kind)) {
        one.id.axes.emplace_back("Device", *device);
      }
      for (const auto& entry : list_at(state, "axis_values")) {
        const std::string axis = text_at(entry, "name");
        set_value(one.id.axes, axis == "Device" ? "Device (axis)" : axis, axis_value(benchmark, entry));
      }
      one.sides.push_back(read_side(state, kind, path));
    }
  }
  return benchmarks;
}

result import_nvbench(const json& document, const fs::path& path) {
  result whole;
  for (auto& states : nvbench_benchmarks(document, path)) {
    std::ranges::move(states, std::back_inserter(whole.cases));
  }
  whole.environment.tool = "NVBench";
  whole.environment.gpu = gpus_used(document, whole.cases);
  return whole;
}

}  // namespace kduel::foreign
