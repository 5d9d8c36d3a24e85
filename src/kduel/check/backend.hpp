// What a checker needs of the place where outputs lie. Every decision is made above it, once.
#pragma once

#include <kduel/check/checker.hpp>
#include <kduel/check/job.hpp>

namespace kduel::checking {

/// Jobs that are done together.
struct pass {
  std::vector<job> jobs;
  std::vector<column> columns;

  bool operator==(const pass&) const = default;
};

/// Cuts a pass into about `wanted` pieces, or fewer so that each has `least_bytes`; a job that is not empty gets at
/// least one. Returns the bytes of output in all.
std::size_t cut_into_pieces(const pass& work, std::size_t wanted, std::size_t least_bytes, std::vector<piece>& pieces);

/// Memory that is allocated again only when more is wanted, and then loses its contents.
class growing_block {
 public:
  using allocation = std::unique_ptr<void, void (*)(void*)>;

  /// `allocate` throws std::bad_alloc if it cannot.
  explicit growing_block(allocation (*allocate)(std::size_t bytes)) : allocate_(allocate) {}

  template <class T = std::byte>
  T* room_for(std::size_t count) {
    if (count * sizeof(T) > bytes_) {
      release();
      memory_ = allocate_(count * sizeof(T));
      bytes_ = count * sizeof(T);
    }
    return static_cast<T*>(memory_.get());
  }

  void release() {
    memory_.reset();
    bytes_ = 0;
  }

 private:
  allocation (*allocate_)(std::size_t);
  allocation memory_{nullptr, nullptr};
  std::size_t bytes_ = 0;
};

/// Calls take effect in order. `run` and `read` wait for all before them.
class backend {
 public:
  virtual ~backend() = default;

  /// Merges what each job finds into its place in `found`.
  virtual void run(const pass& work, std::uint8_t poison, std::span<findings> found) = 0;

  /// Writes each column, with the rows in `row_order`, to its place in `sorted`.
  virtual void sort_rows(std::span<const column> columns, std::size_t rows, std::span<std::byte* const> sorted) = 0;
  virtual void release_sort_memory() = 0;

  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  virtual void read(std::byte* to_host, const std::byte* from, std::size_t bytes) = 0;
  virtual growing_block new_block() = 0;
};

std::unique_ptr<checker> make_checker(std::unique_ptr<backend> place);

}  // namespace kduel::checking
