// Gives a Python workload's outputs the tolerances, orders and checks that it asked for before they were known.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/player/description.hpp>

namespace kduel::python {

/// `own_check` makes the step for the workload's check of that number, on that buffer.
void apply_rules(const json& rules, description& declared,
                 const std::function<declared_step(int check, int buffer)>& own_check);

/// Throws unless an argument of that name is an array.
buffer_outline& argument_named(description& declared, const std::string& name);

}  // namespace kduel::python
