// What a workload accepts on each of its axes.
#pragma once

#include <kduel/base/text.hpp>
#include <kduel/base/value.hpp>

#include <array>
#include <limits>

namespace kduel {

/// A macro takes anything.
enum class axis_kind { integer, real, string, boolean, macro };
constexpr auto names_of(axis_kind /*tag*/) { return std::array{"integer", "real", "string", "boolean", "macro"}; }

struct axis_type {
  std::string name;
  axis_kind kind = axis_kind::macro;
  bool optional = false;
  std::vector<value> defaults;
  strings choices;
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();

  /// The one form of `given` that results and workloads see. Fails as bad input if the axis cannot take it.
  [[nodiscard]] value accept(const value& given) const;
};

struct workload_type {
  std::string name;
  std::vector<axis_type> axes;
};

}  // namespace kduel
