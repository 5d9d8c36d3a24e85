#include <kduel/protocol/pulse.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/files.hpp>

#include <sys/mman.h>
#include <unistd.h>

namespace kduel {

std::shared_ptr<pulse> map_pulse(int file) {
  void* memory = ::ftruncate(file, sizeof(pulse)) == 0
                     ? ::mmap(nullptr, sizeof(pulse), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) { fail_unmeasured("cannot share memory with a player: {}", system_message()); }
  return {static_cast<pulse*>(memory), [](pulse* mapped) { ::munmap(mapped, sizeof(pulse)); }};
}

}  // namespace kduel
