#include <kduel/run/protocol_json.hpp>

#include <sys/mman.h>

namespace kduel {

KDUEL_RECORD(loadable, module, shared_libraries)
KDUEL_RECORD(axis_type, name, kind, optional, defaults, choices, least, most)
KDUEL_RECORD(workload_type, name, axes)
KDUEL_RECORD(buffer_outline, name, shape, type, count, is_input, generated)
KDUEL_RECORD(case_outline, status, message, variants, device_variants, device_exam, buffers)
KDUEL_RECORD(outline_request, module, workload, cases)
KDUEL_RECORD(case_order, blank, modules, side_modules, exam_module, input_files, depth, comparisons, budget_s, seed,
             device, pci_id)
KDUEL_RECORD(case_report, measured, driver, other_processes)

namespace gpu {
KDUEL_RECORD(device_facts, name, uuid, pci_id, arch, memory_bytes)
KDUEL_RECORD(device_list, devices, driver, why_none)
}  // namespace gpu

pulse* map_pulse(int file) {
  void* memory = ::mmap(nullptr, sizeof(pulse), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) { fail_unmeasured("cannot share memory with the worker: {}", system_message()); }
  return static_cast<pulse*>(memory);
}

}  // namespace kduel
