// The JSON form of a result's parts.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/result/result.hpp>

namespace kduel {

void to_json(json& object, const side_result& side);
void from_json(const json& object, side_result& side);

void to_json(json& object, const case_result& one);
void from_json(const json& object, case_result& one);

void to_json(json& object, const build_unit& unit);
void from_json(const json& object, build_unit& unit);

/// Everything but the cases.
void write_summary(json& object, const result& whole);
void read_summary(const json& object, result& whole);

}  // namespace kduel
