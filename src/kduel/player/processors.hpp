// Which CPUs a player runs on. Equal host code times equally only on the same core.
#pragma once

namespace kduel {

/// Ties the calling thread to `core`, or frees it if that is negative. Where that is not permitted, nothing happens.
void pin_to(int core);

int current_core();

/// The CPU time of the calling thread, and that of this process's others, those that have ended too.
double own_thread_s();
double other_threads_s();

bool are_other_threads_running();

}  // namespace kduel
