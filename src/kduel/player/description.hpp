// What a workload function declared for one case.
#pragma once

#include <kduel/base/value.hpp>
#include <kduel/protocol/outline.hpp>

#include <map>
#include <memory>

namespace kduel {

namespace python {
class python_case;
}  // namespace python

struct declared_step {
  std::shared_ptr<void> object;
  void (*call)(void*, abi::context&) = nullptr;
  abi::place where = abi::place::host;

  explicit operator bool() const { return call != nullptr; }
};

struct declared_variant {
  std::string name;
  std::array<declared_step, 4> steps;

  [[nodiscard]] const declared_step& step(abi::variant_stage stage) const {
    return steps.at(static_cast<std::size_t>(stage));
  }
  [[nodiscard]] abi::place where() const { return step(abi::variant_stage::launch).where; }
  [[nodiscard]] kduel::places places() const;
};

/// Throws std::invalid_argument at a declaration that makes no sense.
class description final : public abi::declarations {
 public:
  std::vector<buffer_outline> buffers;
  std::vector<std::pair<int, declared_step>> generators;
  declared_step reference;
  std::map<int, declared_step> own_checks;  // by buffer
  double flops = 0;
  std::vector<declared_variant> variants;
  std::shared_ptr<python::python_case> python;  // null for a C++ workload

  [[nodiscard]] int buffer_named(std::string_view name) const;
  [[nodiscard]] const declared_variant& variant_named(std::string_view name) const;
  [[nodiscard]] case_outline outline() const;

  /// Of the reference and the variants.
  void move_steps_to(abi::place where);

  int add_buffer(abi::text name, abi::buffer_role role, abi::element_type type, std::size_t count) override;
  void set_length(int buffer, int length_buffer) override;
  void set_any_order(int buffer) override;
  void set_rows_of(int buffer, int leader) override;
  void set_tolerance(int buffer, double relative, double absolute, double outliers) override;
  void set_like_old_side(int buffer) override;
  void set_own_check(int buffer, abi::step check) override;
  void set_flops(double count) override;
  void add_generator(int buffer, abi::step generator) override;
  void set_reference(abi::step step) override;
  int add_variant(abi::text name) override;
  void set_step(int variant, abi::variant_stage stage, abi::step action) override;

 private:
  buffer_outline& numeric_output(int buffer);

  bool has_whole_generator_ = false;
};

/// The first column of the table that `buffer` belongs to.
int leader_of(const std::vector<buffer_outline>& buffers, int buffer);

value value_of(const abi::value& given);

}  // namespace kduel
