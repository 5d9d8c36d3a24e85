// The GPUs of this machine.
#pragma once

#include <kduel/measure/device_facts.hpp>
#include <kduel/measure/machine.hpp>

namespace kduel::gpu {

/// Creates no context, so it does not disturb whoever is using a card.
device_list list_devices();

/// Makes `device` the current one for this thread, and so for every module.
std::unique_ptr<machine> make_machine(int device);

/// Whether compute-sanitizer watches this process, once it has started the GPU.
bool is_under_sanitizer();

}  // namespace kduel::gpu
