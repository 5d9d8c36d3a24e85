// The comparison of one output: the job that its rule asks for, and what the findings mean.
#pragma once

#include <kduel/check/backend.hpp>

namespace kduel::checking {

/// `old_error` is empty while the old side itself is compared.
job comparison_job(const output_rule& rule, std::optional<double> old_error, std::size_t rows, const std::byte* right,
                   const std::byte* given, std::uint8_t poison);

class comparison {
 public:
  /// `found` is what `work` found. Methods may go over the output again, so it must still be as it was.
  comparison(backend& place, const output_rule& rule, const job& work, const findings& found, std::uint8_t poison);

  [[nodiscard]] bool passes() const { return passes(found_); }
  [[nodiscard]] double largest_error() const;
  [[nodiscard]] std::optional<double> tolerance_used() const;

  /// Says why it does not pass.
  [[nodiscard]] std::string describe(bool sorted) const;

 private:
  void find_what_the_old_side_left_unwritten();

  [[nodiscard]] findings run_with(const limit& allowed) const;
  [[nodiscard]] bool passes(const findings& found) const;
  [[nodiscard]] std::size_t numbers() const;
  [[nodiscard]] std::size_t permitted_misses() const;

  [[nodiscard]] std::string advice() const;
  [[nodiscard]] double least_passing(double limit::* part, double enough) const;

  backend* place_;
  const output_rule* rule_;
  job work_;
  findings found_;
  std::uint8_t poison_;
};

}  // namespace kduel::checking
