// A stretch of memory, on the host or on a GPU.
#pragma once

#include <cstddef>
#include <span>

namespace kduel {

struct region {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

using regions = std::span<const region>;

}  // namespace kduel
