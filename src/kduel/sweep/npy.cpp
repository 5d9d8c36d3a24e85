#include <kduel/sweep/npy.hpp>

#include <kduel/sweep/document.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <optional>

namespace kduel {

namespace {
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t largest_header = 1 << 16;

/// What follows `'name':` in the header's dictionary.
std::string_view field(std::string_view dictionary, std::string_view name) {
  const std::size_t colon = dictionary.find(':', dictionary.find(name));
  if (colon == std::string_view::npos) { fail_input("its header has no '{}'", name); }
  return trim(dictionary.substr(colon + 1));
}

/// ml_dtypes saves float8_e5m2 as "f1", and bfloat16 and its other fp8 types as void: "V2" and "V1".
std::optional<abi::element_type> type_of(char letter, std::size_t size) {
  using enum abi::element_kind;
  const bool one_number = size == 1 || size == 2 || size == 4 || size == 8;
  if (letter == 'i' && one_number) { return {{signed_integer, size}}; }
  if ((letter == 'u' || letter == 'b') && one_number) { return {{unsigned_integer, size}}; }
  if (letter == 'f' && one_number) { return {{size == 1 ? e5m2 : floating, size}}; }
  if (letter == 'c' && (size == 8 || size == 16)) { return {{floating, size, 2, true}}; }
  if (letter == 'V' && size > 0) { return {{bytes, size}}; }
  return std::nullopt;
}

abi::element_type type_in(std::string_view rest) {
  const std::string_view code = rest.empty() ? rest : rest.substr(1, rest.find(rest.front(), 1) - 1);
  const char* end = code.data() + code.size();
  std::uint32_t size = 0;
  const bool sized = code.size() > 2 && std::from_chars(code.data() + 2, end, size).ptr == end;
  const auto type = sized ? type_of(code[1], size) : std::nullopt;
  if (!type) {
    fail_input("its type {} is not an integer, a float, a complex number, a bool or plain bytes",
               rest.substr(0, rest.find(',')).substr(0, 40));
  }
  if (code[0] == '>' && size > 1) { fail_input("it is big-endian; save it with astype('<{}')", code.substr(1)); }
  return *type;
}

/// Without O_NONBLOCK, opening a pipe would wait for a writer.
descriptor open_regular_file(const fs::path& path) {
  descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) { fail_input("cannot read it: {}", system_message()); }
  if (!S_ISREG(status.st_mode)) { fail_input("it is a pipe, a device or a folder; save the array in a regular file"); }
  return file;
}

std::vector<char> read_at(const descriptor& file, std::size_t offset, std::size_t bytes) {
  std::vector<char> piece(bytes);
  const ssize_t count = ::pread(file.get(), piece.data(), bytes, static_cast<off_t>(offset));
  if (count < 0) { fail_input("cannot read it: {}", system_message()); }
  piece.resize(count);
  return piece;
}
}  // namespace

npy_header parse_npy_header(std::string_view start) {
  if (!start.starts_with(magic) || start.size() < 12) { fail_input("it is not a .npy file, as numpy.save writes"); }
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t i = length_bytes; i-- > 0;) { length = length << 8U | static_cast<unsigned char>(start[8 + i]); }
  const std::string_view dictionary = start.substr(8 + length_bytes, length);
  if (dictionary.size() < length) { fail_input("its header is cut short"); }

  npy_header header{type_in(field(dictionary, "descr")), 1, 8 + length_bytes + length};
  const std::string_view shape = field(dictionary, "shape");
  if (!shape.starts_with('(') || shape.find(')') == std::string_view::npos) { fail_input("its shape is not a tuple"); }
  int long_sides = 0;
  for (const auto& side : split(trim(shape.substr(1, shape.find(')') - 1)), ',')) {
    const auto number = parse_number(trim(side));
    const auto* size = number ? std::get_if<std::int64_t>(&*number) : nullptr;
    if (size == nullptr || *size < 0 || __builtin_mul_overflow(header.count, *size, &header.count) ||
        header.count >> 56U != 0) {
      fail_input("its shape has the side \"{}\"", trim(side).substr(0, 40));
    }
    long_sides += *size > 1 ? 1 : 0;
  }
  if (long_sides > 1 && field(dictionary, "fortran_order").starts_with("True")) {
    fail_input("it is in Fortran order; save it with numpy.ascontiguousarray");
  }
  return header;
}

npy_header read_npy_header(const fs::path& path) {
  return place::option(path.string()).blame([&] {
    const descriptor file = open_regular_file(path);
    const auto start = read_at(file, 0, largest_header);
    const npy_header header = parse_npy_header({start.data(), start.size()});
    if ((fs::file_size(path) - header.data_offset) / header.type.size < header.count) {
      fail_input("it ends before its {} elements do", header.count);
    }
    return header;
  });
}

bool npy_fits(const npy_header& header, abi::element_type wanted, std::size_t count) {
  using enum abi::element_kind;
  const abi::element_type held = header.type;
  const bool numpy_lacks_it =
      wanted.kind != signed_integer && wanted.kind != unsigned_integer && wanted.kind != floating;
  const bool same_kind = held.kind == wanted.kind || (held.kind == bytes && numpy_lacks_it);
  return same_kind && held.lane_size() == wanted.lane_size() && (!held.is_complex || wanted.lanes == 2) &&
         header.count * held.lanes == count * wanted.lanes;
}

void read_npy_data(const fs::path& path, const std::function<void(std::size_t, std::span<const char>)>& take) {
  const npy_header header = read_npy_header(path);
  const descriptor file = open_regular_file(path);
  const std::size_t bytes = header.count * header.type.size;
  for (std::size_t done = 0; done < bytes;) {
    const auto piece = read_at(file, header.data_offset + done, std::min(bytes - done, std::size_t{16} << 20U));
    if (piece.empty()) { fail_input("{} was cut short while it was being read", path.string()); }
    take(done, piece);
    done += piece.size();
  }
}

}  // namespace kduel
