// NumPy's .npy files, as a source of inputs.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/workload/abi.hpp>

#include <functional>
#include <span>

namespace kduel {

struct npy_header {
  abi::element_type type;
  std::size_t count = 0;
  std::size_t data_offset = 0;
};

/// `start` is the beginning of a file. Fails as bad input unless it describes little-endian numbers in C order.
npy_header parse_npy_header(std::string_view start);

/// Also checks that it is a regular file, and holds all the data that its header promises.
npy_header read_npy_header(const fs::path& path);

/// Whether the file can fill `count` elements of `wanted`. The lanes of a vector or complex type may come as single
/// numbers, and plain bytes of the right size stand for a type that NumPy lacks, such as bfloat16.
bool npy_fits(const npy_header& header, abi::element_type wanted, std::size_t count);

/// Hands over the data a piece at a time, with each piece's offset, so that a large file need not fit in host memory.
void read_npy_data(const fs::path& path, const std::function<void(std::size_t, std::span<const char>)>& take);

}  // namespace kduel
