#include "table.hpp"

#include "../reference.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace kduel::kernels::groupby::testing {
namespace {

constexpr u8 poison = 0xa5;

template <class T>
void append(bytes& to, T value) {
  to.resize(to.size() + sizeof(T));
  std::memcpy(to.data() + to.size() - sizeof(T), &value, sizeof(T));
}

template <class T>
T element(const bytes& from, std::size_t index) {
  T value;
  std::memcpy(&value, &from.at(index * sizeof(T)), sizeof(T));
  return value;
}

template <class Cell>
bytes bitmap_of(const std::vector<Cell>& cells) {
  if (std::ranges::count(cells, Cell{}) == 0) { return {}; }
  bytes bitmap((cells.size() + 31) / 32 * 4);
  for (std::size_t row = 0; row < cells.size(); ++row) { bitmap[row / 8] |= cells[row] ? 1U << (row % 8) : 0; }
  return bitmap;
}

std::string text_of(const cell& value) { return value ? std::to_string(*value) : "null"; }

struct host_machine {
  std::vector<bytes> blocks;

  template <class T>
  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(blocks.emplace_back(count * sizeof(T), poison).data());
  }

  template <class Action>
  static void for_each(u32 count, const Action& action) {
    for (u32 i = 0; i < count; ++i) { action(i); }
  }

  static reference::sorted_rows sort(std::uint64_t* keys, u32* rows, u32 count, int /*bits*/) {
    std::sort(rows, rows + count, [=](u32 a, u32 b) { return keys[a] < keys[b]; });
    std::sort(keys, keys + count);
    return {keys, rows};
  }

  static u32 read(const u32* counter) { return *counter; }
  static u32 take_next(u32* counter) { return (*counter)++; }
};

}  // namespace

std::string first_difference(const answer& found, const answer& expected) {
  for (const auto& [name, wanted] : expected) {
    const auto about = [name = name](const std::string& what) { return "key " + std::to_string(name) + what; };
    if (!found.contains(name)) { return about(" is missing"); }
    const group& got = found.at(name);
    if (got.size != wanted.size) {
      return about(" has " + std::to_string(got.size) + " rows, not " + std::to_string(wanted.size));
    }
    for (std::size_t i = 0; i < std::max(got.results.size(), wanted.results.size()); ++i) {
      const cell& a = got.results.at(i);
      const cell& b = wanted.results.at(i);
      if (a != b && !(a && b && std::isnan(*a) && std::isnan(*b))) {
        return about(", column " + std::to_string(i) + " is " + text_of(a) + ", not " + text_of(b));
      }
    }
  }
  return found.size() == expected.size() ? "" : "there are groups that should not be";
}

buffers::buffers(const table& given)
    : types_(given.types), rows_(given.keys.size()), group_count_(sizeof(u32), poison) {
  // What lies under a null would show in the answer if it were used.
  constexpr int under_null = 77;
  const std::size_t capacity = group_capacity(types_.key, rows_);
  group_sizes_.assign(capacity * sizeof(u32), poison);
  keys_[0].valid = bitmap_of(given.keys);
  visit(types_.key, [&]<class T, int Parts>() {
    for (int part = 0; part < Parts; ++part) {
      const int shift = 8 * (Parts - 1 - part);
      for (const key& each : given.keys) { append<T>(keys_[part].values, each.value_or(under_null) >> shift); }
      keys_[part].results.assign(capacity * sizeof(T), poison);
    }
  });
  for (const std::vector<cell>& cells : given.columns) {
    stored_column& stored = columns_.emplace_back();
    visit(types_.value, [&]<class T>() {
      for (const cell& each : cells) { append<T>(stored.values, each.value_or(under_null)); }
    });
    visit(result_type(types_), [&]<class T>() { stored.results.assign(capacity * sizeof(T), poison); });
    stored.valid = bitmap_of(cells);
    stored.result_valid.assign(stored.valid.empty() ? 0 : capacity, poison);
  }
}

query buffers::locate(const std::function<void*(bytes&)>& place) {
  const auto at = [&](bytes& buffer) { return buffer.empty() ? nullptr : place(buffer); };
  const auto words = [&](bytes& buffer) { return static_cast<u32*>(at(buffer)); };
  located_.clear();
  for (stored_column& stored : columns_) {
    located_.push_back(
        {at(stored.values), words(stored.valid), at(stored.results), static_cast<u8*>(at(stored.result_valid))});
  }
  return {types_,
          rows_,
          {at(keys_[0].values), at(keys_[1].values)},
          words(keys_[0].valid),
          {at(keys_[0].results), at(keys_[1].results)},
          words(group_sizes_),
          words(group_count_),
          located_};
}

answer buffers::read() const {
  answer found;
  for (u32 index = 0; index < element<u32>(group_count_, 0); ++index) {
    std::int64_t name = 0;
    visit(types_.key, [&]<class T, int Parts>() {
      for (int part = 0; part < Parts; ++part) { name = name * 256 + element<T>(keys_[part].results, index); }
    });
    group made{element<u32>(group_sizes_, index), {}};
    for (const stored_column& stored : columns_) {
      cell& result = made.results.emplace_back();
      visit(result_type(types_), [&]<class T>() { result = element<T>(stored.results, index); });
      if (stored.valid.empty() || stored.result_valid[index] == 1) { continue; }
      if (stored.result_valid[index] != 0 || *result != 0) { throw std::runtime_error("a null result is not zeroed"); }
      result.reset();
    }
    if (!found.emplace(name, std::move(made)).second) { throw std::runtime_error("a key comes twice"); }
  }
  return found;
}

answer reference_answer(const table& given) {
  buffers stored(given);
  const query asked = stored.locate([](bytes& buffer) { return buffer.data(); });
  *asked.group_count = 0;
  host_machine machine;
  reference::answer(machine, asked);
  return stored.read();
}

}  // namespace kduel::kernels::groupby::testing
