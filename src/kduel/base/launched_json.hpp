// How launched work looks in JSON, in a result and between processes.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/base/launched.hpp>

namespace kduel {

void to_json(json& object, const launched_work& work);
void from_json(const json& object, launched_work& work);

}  // namespace kduel
