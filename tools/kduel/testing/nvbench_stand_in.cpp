// Takes the options of an NVBench program that kduel uses, and writes the same JSON, with no GPU. It has the benchmarks
// "copy" and "plain". Each line of plan.txt is a part of a state's name, and what becomes of such states.
#include <kduel/base/text.hpp>

#include <fmt/format.h>

#include <fstream>
#include <iostream>
#include <random>

namespace {
using namespace kduel;

struct benchmark {
  std::string name;
  strings types{"I32", "std::byte", "pair<a, b>"};
  strings powers{"10", "12"};
};

constexpr const char* listing = R"(A banner
{
"benchmarks": [{"name": "copy", "axes": [
  {"name": "T", "type": "type", "flags": "",
   "values": [{"input_string": "I32"}, {"input_string": "std::byte"}, {"input_string": "pair<a, b>"}]},
  {"name": "N", "type": "int64", "flags": "pow2",
   "values": [{"input_string": "10", "value": 1024}, {"input_string": "12", "value": 4096}]}]},
 {"name": "plain", "axes": []}]})";

std::string fate_of(const std::string& state) {
  std::ifstream plan("plan.txt");
  for (std::string part, what; plan >> part >> what;) {
    if (state.find(part) != std::string::npos) { return what; }
  }
  return "0";
}

std::string state_json(const std::string& name, const std::string& axes) {
  static bool context_is_lost = false;
  const std::string fate = fate_of(name);
  if (fate == "crash") { std::abort(); }
  context_is_lost = context_is_lost || fate == "fault";
  if (context_is_lost || fate == "skip") {
    return fmt::format(R"({{"device": 0, "axis_values": [{}], "is_skipped": true, "skip_reason": "{}"}})", axes,
                       context_is_lost ? "Unexpected error: illegal address" : "too large");
  }
  const double seconds = (100 + std::stod(fate)) * 1e-6 * (1 + std::random_device()() % 100 * 1e-4);
  const auto summary = [](const char* figure, double time) {
    return fmt::format(R"({{"tag": "nv/cold/time/gpu/{}", "data": [{{"name": "value", "value": "{}"}}]}})", figure,
                       time);
  };
  strings summaries{summary("mean", 1.1 * seconds)};
  if (fate_of("release") != "old") { summaries.push_back(summary("median", seconds)); }
  return fmt::format(R"({{"device": 0, "axis_values": [{}], "summaries": [{}]}})", axes, join(summaries, ","));
}

std::string benchmark_json(const benchmark& one) {
  strings states;
  if (one.name == "plain") { states.push_back(state_json("plain", "")); }
  for (const auto& type : one.name == "plain" ? strings{} : one.types) {
    for (const auto& power : one.powers) {
      states.push_back(state_json(
          fmt::format("{}/{}", type, power),
          fmt::format(
              R"({{"name": "T", "type": "string", "value": "{}"}}, {{"name": "N", "type": "int64", "value": "{}"}})",
              type, 1 << std::stoi(power))));
    }
  }
  return fmt::format(R"({{"name": "{}", "axes": [{{"name": "N", "flags": "pow2"}}], "states": [{}]}})", one.name,
                     join(states, ","));
}

bool choose(benchmark& one, const std::string& axis) {
  if (axis == "T=I32" || axis == "T=[std::byte,std::byte]") {
    one.types = {axis == "T=I32" ? "I32" : "std::byte"};
  } else if (axis.starts_with("N[pow2]=")) {
    one.powers = {axis.substr(axis.find('=') + 1)};
  } else {
    return false;
  }
  return true;
}
}  // namespace

int main(int count, char** words) {
  const bool is_old_release = fate_of("release") == "old";
  const strings with_value{"--timeout", "--stopping-criterion", "--min-time", "--max-noise", "--devices"};
  std::vector<benchmark> chosen;
  std::string report;
  for (int i = 1; i < count; ++i) {
    const std::string option = words[i];
    if (option == "--help" || option == "--jsonlist-benches") {
      std::cout << (option != "--help" ? listing : (is_old_release ? "--list" : "--list --no-batch"));
      return 0;
    }
    if (option == "--benchmark") {
      chosen.push_back({std::stoi(words[++i]) == 0 ? "copy" : "plain"});
    } else if (option == "--json") {
      report = words[++i];
    } else if (contains(with_value, option)) {
      ++i;
    } else if (option == "--axis" ? !choose(chosen.back(), words[++i])
                                  : option != "--quiet" && (option != "--no-batch" || is_old_release)) {
      std::cerr << "Unrecognized argument: " << words[i] << "\n";
      return 1;
    }
  }
  strings benchmarks;
  for (const auto& one : chosen) { benchmarks.push_back(benchmark_json(one)); }
  std::ofstream(report) << R"({"meta": {"version": {"json": {"major": 1}}}, "benchmarks": [)" << join(benchmarks, ",")
                        << "]}";
}
