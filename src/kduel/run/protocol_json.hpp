// The JSON form of the messages in protocol.hpp.
#pragma once

#include <kduel/result/result_json.hpp>
#include <kduel/run/protocol.hpp>

#define KDUEL_DECLARE_RECORD(Type)                \
  void to_json(json& object, const Type& record); \
  void from_json(const json& object, Type& record);  // NOLINT(bugprone-macro-parentheses): the argument is a type

namespace kduel {

KDUEL_DECLARE_RECORD(loadable)
KDUEL_DECLARE_RECORD(workload_type)
KDUEL_DECLARE_RECORD(case_outline)
KDUEL_DECLARE_RECORD(outline_request)
KDUEL_DECLARE_RECORD(case_order)
KDUEL_DECLARE_RECORD(case_report)

namespace gpu {
KDUEL_DECLARE_RECORD(device_list)
}  // namespace gpu

}  // namespace kduel
