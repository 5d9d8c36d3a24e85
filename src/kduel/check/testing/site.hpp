// The place where a test's outputs lie. Each test program links one, so the same cases run on the host and the GPU.
#pragma once

#include <kduel/check/checker.hpp>

namespace kduel::test {

using enum abi::element_kind;
using raw_bytes = std::vector<std::byte>;

namespace site {
bool is_available();
std::unique_ptr<checker> make_checker();

/// Of exactly that size, so that a sanitizer sees any read past the end.
std::shared_ptr<std::byte> copy_of(const raw_bytes& contents);
}  // namespace site

}  // namespace kduel::test
