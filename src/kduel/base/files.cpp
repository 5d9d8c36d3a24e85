#include <kduel/base/files.hpp>

#include <kduel/base/failure.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

namespace kduel {

namespace {
fs::path followed(const fs::path& path) {
  std::error_code unresolved;
  const fs::path target = fs::weakly_canonical(path, unresolved);
  return unresolved ? path : target;
}

fs::path temporary_beside(const fs::path& target) { return target.parent_path() / (".kduel-" + unique_id()); }

descriptor create(const fs::path& path) {
  return descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

std::string read_up_to(const fs::path& path, std::size_t limit, bool (*starts_well)(std::string_view)) {
  const descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts = {};
  if (!file || ::fstat(file.get(), &facts) != 0) { fail_input("cannot read {}: {}", path.string(), system_message()); }
  const bool may_be_endless = !S_ISREG(facts.st_mode) && limit == no_limit;
  if (may_be_endless) { limit = largest_file; }
  const auto stated_size = static_cast<std::size_t>(facts.st_size);
  std::string content;
  std::array<char, 1 << 16> chunk;
  while (std::max(stated_size, content.size()) <= limit) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) { return content; }
    if (count < 0) { fail_input("cannot read {}: {}", path.string(), system_message()); }
    const bool is_start = content.size() < chunk.size();
    content.append(chunk.data(), count);
    if (!is_start) { continue; }
    if (starts_well != nullptr && content.size() >= chunk.size() && !starts_well(content)) { return content; }
    content.reserve(stated_size);
  }
  fail_input("{} is larger than the limit of {} MiB{}", path.string(), limit >> 20U,
             may_be_endless ? " for a pipe or a device; save it as a file first" : "");
}
}  // namespace

descriptor::~descriptor() {
  if (number_ >= 0) { ::close(number_); }
}

std::string read_file(const fs::path& path, std::size_t limit) { return read_up_to(path, limit, nullptr); }

std::string read_file_if(const fs::path& path, bool (*starts_well)(std::string_view)) {
  return read_up_to(path, no_limit, starts_well);
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) { return false; }
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return fs::is_other(path, unknown) || path == "/dev/stdout" || path == "/dev/stderr" || is_inside(path, "/dev/fd");
}

void replace_file(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    const descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (file && write_all(file.get(), content)) { return; }
    fail_unmeasured("cannot write {}: {}", path.string(), system_message());
  }
  const fs::path target = followed(path);
  const fs::path temporary = temporary_beside(target);
  const descriptor file = create(temporary);
  if (struct stat earlier = {}; file && ::stat(target.c_str(), &earlier) == 0) {
    ::fchmod(file.get(), earlier.st_mode);
  }
  if (file && write_all(file.get(), content) && ::fsync(file.get()) == 0 &&
      ::rename(temporary.c_str(), target.c_str()) == 0) {
    return;
  }
  const std::string cause = system_message();
  ::unlink(temporary.c_str());
  fail_unmeasured("cannot write {}: {}", path.string(), cause);
}

void require_writable(const fs::path& path) {
  if (is_stream(path)) { return; }
  const fs::path target = followed(path);
  if (std::error_code unknown; fs::is_directory(target, unknown) || !target.has_filename()) {
    fail_input("cannot write {}: it is a folder", path.string());
  }
  const fs::path temporary = temporary_beside(target);
  if ((::access(target.c_str(), W_OK) != 0 && errno != ENOENT) || !create(temporary)) {
    fail_input("cannot write {}: {}", path.string(), system_message());
  }
  ::unlink(temporary.c_str());
}

bool same_file(const fs::path& first, const fs::path& second) {
  std::error_code missing;
  return fs::equivalent(first, second, missing);
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !folder.empty() && !relative.empty() && *relative.begin() != "..";
}

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

std::string system_message() { return std::generic_category().message(errno); }

std::string unique_id() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

}  // namespace kduel
