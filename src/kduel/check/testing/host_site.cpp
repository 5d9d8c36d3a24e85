#include <kduel/check/testing/site.hpp>

#include <algorithm>

namespace kduel::test::site {

bool is_available() { return true; }

std::unique_ptr<checker> make_checker() { return make_host_checker(); }

std::shared_ptr<std::byte> copy_of(const raw_bytes& contents) {
  constexpr std::align_val_t alignment{256};
  auto* memory = static_cast<std::byte*>(::operator new(contents.size(), alignment));
  std::ranges::copy(contents, memory);
  return {memory, [](std::byte* allocated) { ::operator delete(allocated, alignment); }};
}

}  // namespace kduel::test::site
