// The one header that a kernel author includes. docs/workloads.md is its manual.
// It stays clear of <string>, <vector> and <functional>, which would double the cost of compiling a small .cu file.
#pragma once

#include <kduel/workload/axis.hpp>
#include <kduel/workload/context.hpp>
#include <kduel/workload/errors.hpp>
#include <kduel/workload/problem.hpp>
#include <kduel/workload/registration.hpp>
#include <kduel/workload/rng.hpp>
