#include <kduel/base/file_state.hpp>

#include <kduel/base/digest.hpp>

#include <fmt/format.h>
#include <sys/stat.h>

namespace kduel {

std::string stamp_of(const fs::path& file) {
  struct stat facts = {};
  if (::lstat(file.c_str(), &facts) != 0) { return {}; }
  return fmt::format("{} {} {}.{} {}.{}", facts.st_ino, facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec,
                     facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

std::pair<std::int64_t, std::int64_t> change_time(const fs::path& file) {
  struct stat facts = {};
  ::stat(file.c_str(), &facts);
  return {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
}

// Libraries of hundreds of megabytes would take seconds to hash at every start.
std::string state_of(const fs::path& file) {
  std::error_code missing;
  const auto size = fs::file_size(file, missing);
  if (missing || size < (std::uintmax_t{64} << 20U)) { return digest_of_file(file); }
  const auto [seconds, nanoseconds] = change_time(file);
  return digest_of(fmt::format("{} {} {}", size, seconds, nanoseconds));
}

}  // namespace kduel
