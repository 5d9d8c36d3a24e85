// What passes between kduel and a module. Only plain data and abstract classes cross, so that the two may be built by
// different compilers or with different library flags. A change here needs a new number in KDUEL_MODULE_ENTRY.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define KDUEL_MODULE_ENTRY kduel_module_v2

#ifdef __CUDACC__
#define KDUEL_ANYWHERE __host__ __device__
#else
#define KDUEL_ANYWHERE
#endif

struct CUstream_st;

namespace kduel::abi {

/// A borrowed string: a literal, a std::string or a std::string_view.
struct text {
  const char* data = "";
  std::size_t size = 0;

  text() = default;
  text(const char* literal) : data(literal), size(__builtin_strlen(literal)) {}
  template <class String>
    requires requires(const String& s) { s.substr(0, s.size()); }
  text(const String& string) : data(string.data()), size(string.size()) {}
};

enum class value_kind { integer, real, string, boolean };

/// One value of an axis or a note.
struct value {
  value_kind kind = value_kind::integer;
  std::int64_t integer = 0;
  double real = 0;
  text string;

  value() = default;
  template <class T>
  value(const T& given) {
    if constexpr (std::is_floating_point_v<T>) {
      kind = value_kind::real;
      real = static_cast<double>(given);
    } else if constexpr (std::is_integral_v<T>) {
      kind = std::is_same_v<T, bool> ? value_kind::boolean : value_kind::integer;
      integer = static_cast<std::int64_t>(given);
    } else {
      kind = value_kind::string;
      string = text(given);
    }
  }
};

enum class element_kind { signed_integer, unsigned_integer, floating, bfloat16, bytes, e4m3, e5m2, e8m0 };

/// An element of a vector or complex type is several numbers of one kind, its lanes.
struct element_type {
  element_kind kind = element_kind::bytes;
  std::size_t size = 1;  // of a whole element
  std::size_t lanes = 1;
  bool is_complex = false;

  [[nodiscard]] KDUEL_ANYWHERE constexpr std::size_t lane_size() const { return size / lanes; }
  bool operator==(const element_type&) const = default;
};

enum class buffer_role { input, output, in_place };
enum class place { host, device };

/// What a step may ask of kduel while it runs.
class context {
 public:
  void* const* buffers = nullptr;  // by buffer number
  CUstream_st* stream = nullptr;
  std::uint64_t seed = 0;

  // An output's own check is given the right answer, and leaves its verdict.
  const void* right = nullptr;
  std::size_t right_count = 0;
  bool accepted = false;

  virtual void* scratch(std::size_t bytes) = 0;
  virtual void* state(std::size_t bytes) = 0;
  virtual void note(text name, value noted) = 0;
  virtual void set_used(int buffer, std::size_t count) = 0;

  /// Calls `work`, on many threads, for ranges that cover [0, count) once.
  virtual void in_parallel(std::size_t count, void (*work)(void* object, std::size_t first, std::size_t end),
                           void* object) = 0;

 protected:
  ~context() = default;
};

/// A callable that kduel owns from the moment it is declared.
struct step {
  void* object = nullptr;
  void (*call)(void* object, context&) = nullptr;
  void (*destroy)(void* object) = nullptr;
  place where = place::host;
};

enum class variant_stage { launch, setup, before_each, collect };

inline constexpr int no_buffer = -1;

/// Receives the description of one case.
class declarations {
 public:
  virtual int add_buffer(text name, buffer_role role, element_type type, std::size_t count) = 0;
  virtual void set_length(int buffer, int length_buffer) = 0;
  virtual void set_any_order(int buffer) = 0;
  virtual void set_rows_of(int buffer, int leader) = 0;
  virtual void set_tolerance(int buffer, double relative, double absolute, double outliers) = 0;
  virtual void set_like_old_side(int buffer) = 0;
  virtual void set_own_check(int buffer, step check) = 0;
  virtual void set_flops(double count) = 0;
  virtual void add_generator(int buffer, step generator) = 0;  // no_buffer: it may fill any input
  virtual void set_reference(step reference) = 0;
  virtual int add_variant(text name) = 0;
  virtual void set_step(int variant, variant_stage stage, step action) = 0;

 protected:
  ~declarations() = default;
};

struct axis {
  const char* name = "";
  value_kind kind = value_kind::integer;
  bool optional = false;  // also takes "auto"
  const value* defaults = nullptr;
  std::size_t default_count = 0;
  const value* choices = nullptr;  // for strings; none means any
  std::size_t choice_count = 0;
  long double least = 0;
  long double most = 0;
};

struct workload {
  const char* name = "";
  const axis* axes = nullptr;
  std::size_t axis_count = 0;
  void (*function)() = nullptr;
  void (*describe)(const workload&, declarations&, const value* values) = nullptr;
  const workload* next = nullptr;
};

}  // namespace kduel::abi
