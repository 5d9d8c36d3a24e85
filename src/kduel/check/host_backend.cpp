#include <kduel/check/backend.hpp>
#include <kduel/check/cores.hpp>
#include <kduel/check/run_job.hpp>

#include <algorithm>

namespace kduel {

namespace checking {
namespace {
constexpr std::size_t least_thread_bytes = std::size_t{1} << 20U;  // takes longer than starting a thread does
constexpr std::size_t pieces_per_core = 4;                         // so that a busy core holds up little
constexpr unsigned row_batch = 16;

growing_block::allocation allocate(std::size_t bytes) {
  return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
}

class host_backend final : public backend {
 public:
  void run(const pass& work, std::uint8_t poison, std::span<findings> found) override {
    const std::size_t bytes = cut_into_pieces(work, cores_.count() * pieces_per_core, least_thread_bytes, pieces_);
    by_piece_.resize(pieces_.size());
    const auto run_piece = [&](std::size_t index) {
      const piece& part = pieces_[index];
      by_piece_[index] =
          run_job<row_batch>(work.jobs[part.job_index], work.columns.data(), poison, {part.first, part.end});
    };
    cores_.share(pieces_.size(), bytes / least_thread_bytes, std::cref(run_piece));
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      findings& of_job = found[pieces_[index].job_index];
      of_job = merge_findings{}(of_job, by_piece_[index]);
    }
  }

  void sort_rows(std::span<const column> columns, std::size_t rows, std::span<std::byte* const> sorted) override {
    const row_order order{columns.data(), columns.size(), rows};
    auto* entries = entries_.room_for<sort_entry>(rows);
    in_ranges(rows, sizeof(sort_entry), [&](std::size_t first, std::size_t end) {
      for (std::size_t row = first; row < end; ++row) { entries[row] = order.entry(row); }
    });
    sort(entries, order);
    in_ranges(rows, sizeof(sort_entry), [&](std::size_t first, std::size_t end) {
      for (std::size_t c = 0; c < columns.size(); ++c) {
        for (std::size_t row = first; row < end; ++row) { copy_element(columns[c], entries[row].row, sorted[c], row); }
      }
    });
  }

  void release_sort_memory() override { entries_.release(); }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    in_ranges(bytes, 1,
              [=](std::size_t first, std::size_t end) { std::memcpy(to + first, from + first, end - first); });
  }

  void read(std::byte* to_host, const std::byte* from, std::size_t bytes) override { copy(to_host, from, bytes); }

  growing_block new_block() override { return growing_block(allocate); }

 private:
  template <class Action>
  void in_ranges(std::size_t count, std::size_t item_bytes, Action action) const {
    const std::size_t each = least_thread_bytes / item_bytes;
    cores_.share((count + each - 1) / each, count / each,
                 [&](std::size_t index) { action(index * each, std::min(index * each + each, count)); });
  }

  /// Splits at medians until each core has a part to sort, which needs no second array.
  void sort(sort_entry* entries, const row_order& order) const {
    const auto start = [&](std::size_t part, std::size_t parts) { return entries + order.rows * part / parts; };
    std::size_t parts = 1;
    for (; parts < cores_.count() && order.rows / parts * sizeof(sort_entry) > least_thread_bytes; parts *= 2) {
      cores_.share(parts, parts, [&](std::size_t part) {
        std::nth_element(start(part, parts), start(2 * part + 1, 2 * parts), start(part + 1, parts), order);
      });
    }
    cores_.share(parts, parts, [&](std::size_t part) { std::sort(start(part, parts), start(part + 1, parts), order); });
  }

  cores cores_;
  std::vector<piece> pieces_;
  std::vector<findings> by_piece_;
  growing_block entries_{allocate};
};
}  // namespace
}  // namespace checking

std::unique_ptr<checker> make_host_checker() {
  return checking::make_checker(std::make_unique<checking::host_backend>());
}

}  // namespace kduel
