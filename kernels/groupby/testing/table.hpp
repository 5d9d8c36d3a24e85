// Tables and answers in a form that tests can write down, and their translation to and from a query's buffers.
#pragma once

#include "../query.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kduel::kernels::groupby::testing {

/// Holds every value of every value type exactly.
using cell = std::optional<long double>;
using key = std::optional<std::int64_t>;

struct table {
  query_types types;
  std::vector<key> keys;                   // a `u8x2` key is 256 x its first byte + its second
  std::vector<std::vector<cell>> columns;  // one with no null gets no bitmap
};

struct group {
  u32 size = 0;
  std::vector<cell> results;
};

using answer = std::map<std::int64_t, group>;

/// Empty if the two agree, with NaN equal to NaN.
std::string first_difference(const answer& found, const answer& expected);

using bytes = std::vector<u8>;

class buffers {
 public:
  explicit buffers(const table& given);

  /// `place` gives each buffer the address that the query is to use.
  query locate(const std::function<void*(bytes&)>& place);

  /// Throws if a key comes twice, or a null result is not 0.
  [[nodiscard]] answer read() const;

 private:
  struct stored_column {
    bytes values;
    bytes valid;
    bytes results;
    bytes result_valid;
  };

  query_types types_;
  u32 rows_;
  stored_column keys_[2];
  std::vector<stored_column> columns_;
  std::vector<column> located_;
  bytes group_sizes_;
  bytes group_count_;
};

/// Runs the reference on the CPU.
answer reference_answer(const table& given);

}  // namespace kduel::kernels::groupby::testing
