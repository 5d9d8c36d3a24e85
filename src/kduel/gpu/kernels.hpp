// kduel's own kernels. Each function only queues work on the stream.
#pragma once

#include <kduel/measure/machine.hpp>

namespace kduel::gpu {

/// Keeps the stream waiting until `*released` reaches `ticket`, or until `limit_ns` have passed.
void hold(CUstream_st* stream, const volatile std::uint32_t* released, std::uint32_t ticket, std::uint64_t limit_ns);

/// Keeps the stream waiting for that many clock cycles.
void spin(CUstream_st* stream, std::int64_t cycles);

/// Reads `memory` so that it takes the place of whatever was in L2.
void read_into_cache(CUstream_st* stream, region memory);

/// Reads `read` and overwrites `written`, as fast as the memory allows.
void stream_through(CUstream_st* stream, regions read, regions written);

/// Flips the lowest bit of every byte, so that doing it twice changes nothing.
void flip_low_bits(CUstream_st* stream, region memory);

/// Adds the fingerprint of `memory` to `*sum`.
void add_fingerprint(CUstream_st* stream, region memory, std::uint64_t* sum);

}  // namespace kduel::gpu
