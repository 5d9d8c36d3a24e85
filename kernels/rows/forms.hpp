// The four forms, and the entry point of each operation in each.
#pragma once

#include "tasks.hpp"

#include <kduel/workload/context.hpp>

namespace kduel::kernels::rows {

enum class form { fused, noinline, split, tuned };

/// Enqueues a task on the device's stream. The source in operations/ that bears the task's name defines it, for the
/// one form that KDUEL_VARIANT names.
template <form Form, class Task>
void enqueue(device gpu, const Task& task);

}  // namespace kduel::kernels::rows
