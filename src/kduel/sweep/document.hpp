// A sweep file's JSON, in which every value remembers where it was written.
#pragma once

#include <kduel/base/failure.hpp>
#include <kduel/base/text.hpp>
#include <kduel/base/value.hpp>

#include <memory>

namespace kduel {

inline constexpr std::size_t max_sweep_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_sweep_depth = 32;

/// A spot in a file, or a command-line option (line 0).
struct place {
  std::shared_ptr<const std::string> source;
  std::size_t line = 0;
  std::size_t column = 0;

  static place option(std::string name) { return {std::make_shared<const std::string>(std::move(name))}; }

  /// Fails as bad input: "sweep.json:3:14: cause".
  [[noreturn]] void refuse(std::string_view cause) const;

  /// Runs `read`, and puts this place in front of any complaint about bad input that it makes.
  template <class Read>
  [[nodiscard]] auto blame(Read read) const {
    try {
      return read();
    } catch (const failure& problem) {
      if (problem.code() != exit_code::bad_input) { throw; }
      refuse(problem.what());
    }
  }
};

struct node {
  enum class shape { null, scalar, list, object };

  shape kind = shape::null;
  place where;
  value scalar;
  std::vector<node> children;
  std::string key;  // where the parent is an object
  place key_where;

  [[nodiscard]] const node* find(std::string_view wanted) const;

  // Each of these fails, at this place, if the node is something else.
  [[nodiscard]] const value& as_scalar() const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const std::vector<node>& members() const;

  /// The items of a list, or this node alone: one value may stand in place of a list.
  [[nodiscard]] std::vector<const node*> one_or_more() const;

  void allow_keys(const strings& known) const;
};

/// Takes comments and a byte-order mark. Refuses duplicate keys and anything past the limits.
node parse_document(std::string_view text, const std::string& file_name);

}  // namespace kduel
