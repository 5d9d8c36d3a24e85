// Reading and writing files so that a failure is named and loses nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace kduel {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// The most that is taken from a pipe or a device, which may have no end.
inline constexpr std::size_t largest_file = std::size_t{1} << 30U;

inline constexpr std::size_t no_limit = SIZE_MAX;

/// Fails as bad input if the file cannot be read or holds more than `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = no_limit);

/// Returns only the start of a long file if `starts_well` rejects that, which is enough to say what is wrong with it.
std::string read_file_if(const fs::path& path, bool (*starts_well)(std::string_view));

/// False, with errno set, unless every byte was written.
bool write_all(int file, std::string_view bytes);

/// A device, a pipe, or a descriptor of this process.
bool is_stream(const fs::path& path);

/// Readers see the old content or the new, never a part. Links are followed, and a stream is appended to.
void replace_file(const fs::path& path, std::string_view content);

/// Fails as bad input unless replace_file could write there now.
void require_writable(const fs::path& path);

bool same_file(const fs::path& first, const fs::path& second);
bool is_inside(const fs::path& path, const fs::path& folder);
fs::path with_suffix(fs::path path, std::string_view suffix);

/// The words for errno.
std::string system_message();

/// 32 random hexadecimal digits.
std::string unique_id();

}  // namespace kduel
