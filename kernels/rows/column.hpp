// Views of Arrow-layout columns whose types are known only at run time.
#pragma once

#include <kduel/workload/abi.hpp>

namespace kduel::kernels::rows {

enum class type_id { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, string, list, structure };

/// The most lists that may lie one inside another. Structs nest without limit.
inline constexpr int max_list_depth = 8;

/// Reads an input. The pointers of a column are themselves loaded, so the compiler cannot tell that they are global.
template <class T>
KDUEL_ANYWHERE T load(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// One node of a tree that is stored depth first: the element of a list, or the fields of a struct, come next.
struct alignas(16) column {
  type_id type = type_id::i32;
  int tree_size = 1;                        // this column and all that lie under it
  const std::uint32_t* validity = nullptr;  // a set bit marks a value; without it, nothing is null
  const int* offsets = nullptr;             // of strings and lists
  const void* data = nullptr;               // of numbers and strings

  [[nodiscard]] KDUEL_ANYWHERE bool is_valid(int index) const {
    return validity == nullptr || (load(validity + (index >> 5)) >> (index & 31) & 1U) != 0;
  }

  template <class T>
  [[nodiscard]] KDUEL_ANYWHERE T at(int index) const {
    return load(static_cast<const T*>(data) + index);
  }
};

struct table {
  const column* columns = nullptr;  // the trees of the top-level columns, one after another
  int column_count = 0;             // with those under them
  int rows = 0;
  bool nested = false;  // has a list or a struct
};

/// Calls `action(T{})` for the number type that `type` names.
#ifdef __NVCC__
#pragma nv_exec_check_disable  // the action may be host code or device code
#endif
template <class Action>
KDUEL_ANYWHERE auto visit_number(type_id type, Action action) {
  // NOLINTBEGIN(bugprone-branch-clone): the types differ
  switch (type) {
    case type_id::i8: return action(std::int8_t{});
    case type_id::i16: return action(std::int16_t{});
    case type_id::i32: return action(std::int32_t{});
    case type_id::i64: return action(std::int64_t{});
    case type_id::u8: return action(std::uint8_t{});
    case type_id::u16: return action(std::uint16_t{});
    case type_id::u32: return action(std::uint32_t{});
    case type_id::u64: return action(std::uint64_t{});
    case type_id::f32: return action(float{});
    default: return action(double{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace kduel::kernels::rows
