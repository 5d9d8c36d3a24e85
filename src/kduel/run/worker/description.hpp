// What a workload function declared for one case.
#pragma once

#include <kduel/run/protocol.hpp>
#include <kduel/workload/buffer.hpp>

#include <memory>

namespace kduel {

struct declared_step {
  std::shared_ptr<void> object;
  void (*call)(void*, abi::context&) = nullptr;
  abi::place where = abi::place::host;

  explicit operator bool() const { return call != nullptr; }
};

struct declared_buffer {
  std::string name;
  abi::buffer_role role = abi::buffer_role::input;
  abi::element_type type;
  std::size_t count = 0;
  int length = abi::no_buffer;
  int leader = abi::no_buffer;
  bool any_order = false;
  std::optional<tolerance> allowed;

  [[nodiscard]] std::size_t bytes() const { return count * type.size; }
  [[nodiscard]] bool is_input() const { return role != abi::buffer_role::output; }
  [[nodiscard]] bool is_output() const { return role != abi::buffer_role::input; }
};

struct declared_variant {
  std::string name;
  std::array<declared_step, 4> steps;

  [[nodiscard]] const declared_step& step(abi::variant_stage stage) const {
    return steps.at(static_cast<std::size_t>(stage));
  }
  [[nodiscard]] abi::place where() const { return step(abi::variant_stage::launch).where; }
};

/// Throws std::invalid_argument at a declaration that makes no sense.
class description final : public abi::declarations {
 public:
  std::vector<declared_buffer> buffers;
  std::vector<std::pair<int, declared_step>> generators;
  declared_step reference;
  std::vector<declared_variant> variants;

  [[nodiscard]] int buffer_named(std::string_view name) const;
  [[nodiscard]] const declared_variant& variant_named(std::string_view name) const;
  [[nodiscard]] bool is_generated(int buffer) const;

  /// The first column of the table that `buffer` belongs to.
  [[nodiscard]] int leader_of(int buffer) const;

  [[nodiscard]] case_outline outline() const;

  int add_buffer(abi::text name, abi::buffer_role role, abi::element_type type, std::size_t count) override;
  void set_length(int buffer, int length_buffer) override;
  void set_any_order(int buffer) override;
  void set_rows_of(int buffer, int leader) override;
  void set_tolerance(int buffer, double relative, double absolute) override;
  void add_generator(int buffer, abi::step generator) override;
  void set_reference(abi::step step) override;
  int add_variant(abi::text name) override;
  void set_step(int variant, abi::variant_stage stage, abi::step action) override;
};

value value_of(const abi::value& given);

}  // namespace kduel
