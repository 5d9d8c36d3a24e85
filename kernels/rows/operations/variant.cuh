// Turns -DKDUEL_VARIANT=<form> into the form that a source of this folder is compiled for. Each source includes only
// the algorithm that it calls, in that form alone, so that no compile time holds the cost of a header it does not use.
#pragma once

#include "../on_gpu.cuh"

#ifndef KDUEL_VARIANT
#define KDUEL_VARIANT tuned
#endif

#define ROWS_PASTE(prefix, name) prefix##name
#define ROWS_EXPAND_AND_PASTE(prefix, name) ROWS_PASTE(prefix, name)
#define ROWS_IS_TUNED_tuned 1
/// For #if, where the name that any other form makes is undefined, and so 0.
#define ROWS_IS_TUNED ROWS_EXPAND_AND_PASTE(ROWS_IS_TUNED_, KDUEL_VARIANT)

namespace kduel::kernels::rows {

constexpr form compiled_form = form::KDUEL_VARIANT;

template <form Form, class Task>
void enqueue(device gpu, const Task& task) {
  perform(on_gpu<Form>{gpu}, task);
}

}  // namespace kduel::kernels::rows
