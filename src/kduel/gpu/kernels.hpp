// kduel's own kernels. Each function only queues work on the stream.
#pragma once

#include <kduel/measure/region.hpp>

#include <cstdint>

struct CUstream_st;

namespace kduel::gpu {

/// In pinned memory. Each holds a ticket.
struct hold_words {
  std::uint32_t released;
  std::uint32_t expired;
};

inline constexpr const char* hold_kernel_name = "kduel_hold";
inline constexpr const char* end_mark_kernel_name = "kduel_end_mark";

/// Keeps the stream waiting until `ticket` is released, or until `limit_ns` have passed and it has expired.
void hold(CUstream_st* stream, volatile hold_words* words, std::uint32_t ticket, std::uint64_t limit_ns);

/// Does nothing but show in the trace.
void mark_end(CUstream_st* stream);

/// Keeps the stream waiting for that many clock cycles.
void spin(CUstream_st* stream, std::int64_t cycles);

/// Reads `memory` so that it takes the place of whatever was in L2.
void read_into_cache(CUstream_st* stream, region memory);

/// Reads `read` and fills `written`, as fast as the memory allows.
void stream_through(CUstream_st* stream, regions read, regions written, std::uint8_t pattern);

void paint_band(CUstream_st* stream, region band, std::uint64_t salt);

/// Adds to `*sum` how many bytes of the band are not as they were painted.
void add_unpainted(CUstream_st* stream, region band, std::uint64_t salt, std::uint64_t* sum);

/// Adds the fingerprint of `memory` to `*sum`.
void add_fingerprint(CUstream_st* stream, region memory, std::uint64_t* sum);

}  // namespace kduel::gpu
