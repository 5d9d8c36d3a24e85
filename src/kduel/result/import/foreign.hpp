// What the importers share. Other tools' fields come and go between releases, so absent and null both read as empty.
#pragma once

#include <kduel/result/import/import.hpp>

namespace kduel::foreign {

/// Null unless `object` has that member.
const json& member(const json& object, const char* name);

std::string text_at(const json& object, const char* name);

/// The member may be a number, or a string that spells one. Absent unless it is finite.
std::optional<value> number_at(const json& object, const char* name);

/// The same, with 0 for a number that is absent.
double figure_at(const json& object, const char* name);

/// Absent without a mean. A mean whose spread the file does not state counts as one time.
std::optional<moments> stated_moments(double mean_s, double deviation_s, double count);

/// Fails as bad input if the member is there and is no list.
const json::array_t& list_at(const json& object, const char* name);

/// Both are labelled alike in every file, so that two files of one tool have sides to compare.
side_result unmeasured_side(std::string_view label, side_status status, std::string_view message);
side_result measured_side(std::string_view label, std::optional<double> seconds);

/// The states of each benchmark.
std::vector<std::vector<case_result>> nvbench_benchmarks(const json& document, const fs::path& path);

result import_nvbench(const json& document, const fs::path& path);
result import_google_benchmark(const json& document);

}  // namespace kduel::foreign
