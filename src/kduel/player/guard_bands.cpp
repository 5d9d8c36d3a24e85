#include <kduel/player/guard_bands.hpp>

#include <fmt/format.h>
#include <unistd.h>

namespace kduel {

namespace {
constexpr std::size_t gap_bytes = 1 << 20;

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  return bytes;
}

std::size_t whole_pages(std::size_t bytes) { return (bytes + page_bytes() - 1) / page_bytes() * page_bytes(); }

std::vector<region> bands_of(std::span<const guarded> buffers) {
  std::vector<region> bands;
  for (const auto& one : buffers) { bands.insert(bands.end(), {one.after, one.before}); }
  return bands;
}
}  // namespace

std::size_t guarded_bytes(std::span<const std::size_t> sizes) {
  std::size_t total = gap_bytes;
  for (const std::size_t bytes : sizes) {
    total += whole_pages(bytes) + gap_bytes;
    if ((bytes | total) >> 60U != 0) { throw out_of_memory("it asked for an impossible amount of memory"); }
  }
  return total;
}

std::vector<guarded> lay_out(const machine& owner, std::byte* block, std::span<const std::size_t> sizes) {
  // Neighbours share the gap between them, half each.
  const auto reach = [&](bool is_outer) { return owner.has_fences() ? page_bytes() : gap_bytes / (is_outer ? 1 : 2); };
  std::vector<guarded> buffers;
  std::byte* start = block + gap_bytes;
  for (const std::size_t bytes : sizes) {
    const std::size_t before = reach(buffers.empty());
    const std::size_t after = whole_pages(bytes) - bytes + reach(buffers.size() + 1 == sizes.size());
    buffers.push_back({{start, bytes}, {start - before, before}, {start + bytes, after}});
    start += whole_pages(bytes) + gap_bytes;
  }
  return buffers;
}

void fence_in(machine& owner, region block, std::span<const guarded> buffers) {
  std::vector<region> open;
  for (const auto& [memory, before, after] : buffers) {
    open.push_back({before.data, before.bytes + memory.bytes + after.bytes});
  }
  owner.fence(block, open);
}

void paint_bands(machine& owner, std::span<const guarded> buffers, std::uint64_t salt) {
  owner.paint(bands_of(buffers), salt);
}

std::optional<stray_write> find_stray_write(machine& owner, std::span<const guarded> buffers, std::uint64_t salt) {
  const auto counts = owner.count_unpainted(bands_of(buffers), salt);
  for (std::size_t band = 0; band < counts.size(); ++band) {
    if (counts[band] == 0) { continue; }
    return stray_write{band / 2, fmt::format("wrote {} bytes {} of", counts[band],
                                             band % 2 == 0 ? "past the end" : "before the start")};
  }
  return std::nullopt;
}

}  // namespace kduel
