#include <kduel/base/lock.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/failure.hpp>
#include <kduel/base/process.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

namespace kduel {

descriptor open_lock(const fs::path& path) {
  constexpr int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
  descriptor file(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0666));
  if (file) {
    ::fchmod(file.get(), 0666);
  } else if (errno == EEXIST) {
    file = descriptor(::open(path.c_str(), flags));  // in /tmp, O_CREAT is refused on another user's file
  }
  if (!file) { fail_unmeasured("cannot open {}: {}", path.string(), system_message()); }
  return file;
}

bool try_lock(const descriptor& file, lock_kind kind) {
  if (::flock(file.get(), (kind == lock_kind::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) { return true; }
  if (errno != EWOULDBLOCK) { fail_unmeasured("cannot lock a file: {}", system_message()); }
  return false;
}

void wait_for_lock(const descriptor& file, lock_kind kind, std::string_view what, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (int attempt = 0; !try_lock(file, kind); ++attempt) {
    if (attempt == 2) { tell(fmt::format("waiting for {}", what)); }
    if (std::chrono::steady_clock::now() > deadline) {
      fail_unmeasured("gave up waiting for {} after {} s", what, limit.count());
    }
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
}

}  // namespace kduel
