#include <kduel/compile/fatbin.hpp>

#include <kduel/base/failure.hpp>

namespace kduel {

namespace {
constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
constexpr std::uint64_t compression_flags = 0xF000;

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct image_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t arch;
  std::uint64_t name_place;
  std::uint64_t flags;
};

/// Takes a header and the bytes that it describes off the front of `rest`.
template <class Header>
std::pair<Header, std::string_view> take(std::string_view& rest, const std::string& name) {
  Header header{};
  rest.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.header_size < sizeof header || header.header_size > rest.size() ||
      header.size > rest.size() - header.header_size) {
    fail_unmeasured("the device code of {} is cut short or damaged", name);
  }
  const std::string_view body = rest.substr(header.header_size, header.size);
  rest.remove_prefix(header.header_size + header.size);
  return {header, body};
}
}  // namespace

std::vector<device_image> images_in(std::string_view fatbin, const std::string& name) {
  std::vector<device_image> images;
  while (fatbin.find_first_not_of('\0') != std::string_view::npos) {
    auto [outer, body] = take<fatbin_header>(fatbin, name);
    if (outer.magic != fatbin_magic) { fail_unmeasured("the device code of {} is in an unknown format", name); }
    while (!body.empty()) {
      const auto [header, bytes] = take<image_header>(body, name);
      device_image& image = images.emplace_back(device_image{.arch = static_cast<int>(header.arch),
                                                             .is_compressed = (header.flags & compression_flags) != 0,
                                                             .bytes = bytes});
      if (header.kind == 1) { image.kind = image_kind::ptx; }
      if (header.kind == 2) { image.kind = image_kind::machine_code; }
    }
  }
  return images;
}

}  // namespace kduel
