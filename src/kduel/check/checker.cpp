// Plans one pass over all the outputs of a case, and turns what it found into a report.
#include <kduel/check/comparison.hpp>
#include <kduel/check/rows.hpp>
#include <kduel/check/tables.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <stdexcept>

namespace kduel::checking {

namespace {
/// Users' code may have left subnormal numbers flushed, or another rounding mode. Threads inherit this one.
class default_float_environment {
 public:
  default_float_environment() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_float_environment(const default_float_environment&) = delete;
  default_float_environment& operator=(const default_float_environment&) = delete;
  ~default_float_environment() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

using output_list = std::span<const std::size_t>;

std::optional<double> old_error_of(const answer& right, std::size_t output) {
  return right.old_errors.empty() ? std::nullopt : std::optional(right.old_errors.at(output));
}

class table_checker final : public checker {
 public:
  explicit table_checker(std::unique_ptr<backend> place) : place_(std::move(place)) {}

  void start_case(std::vector<output_rule> rules) override {
    rules_ = std::move(rules);
    tables_ = tables_of(rules_);
    place_->release_sort_memory();
    outputs_.clear();
    for (std::size_t i = 0; i < rules_.size(); ++i) { outputs_.push_back({.sorted = place_->new_block()}); }
  }

  std::vector<std::size_t> lengths(output_memory outputs) override {
    start_pass();
    for (const table& rows : tables_) { add_length_job(rows, outputs); }
    run_pass();
    if (auto words = impossible_length(); !words.empty()) { throw std::length_error(words); }
    std::vector<std::size_t> counted(rules_.size());
    for (const table& rows : tables_) {
      for (const std::size_t output : rows.columns) { counted[output] = length_found(rows); }
    }
    return counted;
  }

  answer keep(output_memory outputs, std::vector<std::size_t> lengths, output_memory kept) override {
    const default_float_environment environment;
    answer right{std::move(lengths), std::vector<std::uint64_t>(rules_.size())};
    start_pass();
    for (const table& rows : tables_) {
      const std::size_t length = right.lengths.at(rows.leader);
      if (rows.compared == table::method::sorted) {
        sort_into(rows.columns, length, outputs, [&](std::size_t output) { return kept[output]; });
      } else {
        for (const std::size_t output : rows.columns) {
          place_->copy(kept[output], outputs[output], length * rules_[output].type.size);
        }
      }
      add_digest_jobs(rows, length, outputs);
    }
    run_pass();
    for (std::size_t output = 0; output < rules_.size(); ++output) { right.digests[output] = digest_found(output); }
    return right;
  }

  check_report compare(const answer& right, output_memory kept, output_memory outputs, std::uint8_t poison) override {
    const default_float_environment environment;
    const question asked{right, kept, outputs, poison};
    start_pass();
    for (const table& rows : tables_) { add_jobs(rows, asked); }
    run_pass(poison);

    check_report report{.mismatch = impossible_length(), .largest_errors = std::vector<double>(rules_.size())};
    for (const table& rows : tables_) {
      if (rows.length && length_found(rows) != right.lengths[rows.leader]) {
        judge_other_length(rows, right, report);
      } else if (rows.compared == table::method::by_digest) {
        judge_digests(rows, asked, report);
      } else {
        for (const std::size_t output : rows.columns) { judge_column(rows, output, poison, report); }
      }
    }
    std::ranges::sort(report.for_own_check);
    return report;
  }

  std::string passed_by_zeros(const answer& right, output_memory kept) override {
    const default_float_environment environment;
    std::vector<std::size_t> limited;
    start_pass();
    for (std::size_t output = 0; output < rules_.size(); ++output) {
      const output_rule& rule = rules_[output];
      const auto old_error = old_error_of(right, output);
      if (!has_tolerance(rule) || (rule.like_old_side && !old_error)) { continue; }
      limited.push_back(output);
      outputs_[output].job = add(comparison_job(rule, old_error, right.lengths[output], kept[output], nullptr, 0));
    }
    run_pass();
    for (const std::size_t output : limited) {
      const comparison zeros = comparison_found(output, 0);
      if (zeros.passes() && zeros.largest_error() > 0) { return rules_[output].name; }
    }
    return {};
  }

 private:
  struct question {
    const answer& right;
    output_memory kept;
    output_memory outputs;
    std::uint8_t poison;
  };

  struct output_state {
    std::size_t job = 0;         // in the current pass: its comparison or its digest
    std::size_t length_job = 0;  // of a leader
    growing_block sorted;
  };

  void start_pass() {
    pass_.jobs.clear();
    pass_.columns.clear();
  }

  std::size_t add(const job& work) {
    pass_.jobs.push_back(work);
    return pass_.jobs.size() - 1;
  }

  void add_length_job(const table& rows, output_memory outputs) {
    if (!rows.length) { return; }
    const column holder = column_of(outputs[*rows.length], rules_[*rows.length].type);
    outputs_[rows.leader].length_job = add({.kind = job_kind::read_length, .rows = 1, .right = holder});
  }

  /// In any order, a column's digest covers the rows of all that are as strict or stricter, and so ties them together.
  void add_digest_jobs(const table& rows, std::size_t length, output_memory outputs) {
    const std::size_t start = pass_.columns.size();
    for (const std::size_t output : rows.columns) {
      pass_.columns.push_back(column_of(outputs[output], rules_[output].type));
    }
    const auto strictness_at = [&](std::size_t position) { return strictness_of(rules_[rows.columns[position]]); };
    for (std::size_t i = rows.columns.size(); i-- > 0;) {
      std::size_t& digest_job = outputs_[rows.columns[i]].job;
      if (rows.compared == table::method::in_order) {
        digest_job =
            add({.kind = job_kind::digest_in_order, .rows = length, .first_column = start + i, .column_count = 1});
      } else if (i + 1 < rows.columns.size() && strictness_at(i) == strictness_at(i + 1)) {
        digest_job = outputs_[rows.columns[i + 1]].job;
      } else {
        digest_job =
            add({.kind = job_kind::digest_any_order, .rows = length, .first_column = start, .column_count = i + 1});
      }
    }
  }

  void add_jobs(const table& rows, const question& asked) {
    const std::size_t length = asked.right.lengths.at(rows.leader);
    add_length_job(rows, asked.outputs);
    if (rows.compared == table::method::by_digest) {
      add_digest_jobs(rows, length, asked.outputs);
      return;
    }
    const bool sorted = rows.compared == table::method::sorted;
    const auto given = [&](std::size_t output) {
      return sorted ? outputs_[output].sorted.room_for(length * rules_[output].type.size) : asked.outputs[output];
    };
    if (sorted) { sort_into(rows.columns, length, asked.outputs, given); }
    for (const std::size_t output : rows.columns) {
      outputs_[output].job = add(comparison_job(rules_[output], old_error_of(asked.right, output), length,
                                                asked.kept[output], given(output), asked.poison));
    }
  }

  template <class Destination>
  void sort_into(output_list columns, std::size_t length, output_memory memory, Destination destination_of) {
    std::vector<column> from;
    std::vector<std::byte*> to;
    for (const std::size_t output : columns) {
      from.push_back(column_of(memory[output], rules_[output].type));
      to.push_back(destination_of(output));
    }
    place_->sort_rows(from, length, to);
  }

  void run_pass(std::uint8_t poison = 0) {
    found_.assign(pass_.jobs.size(), {});
    if (!found_.empty()) { place_->run(pass_, poison, found_); }
  }

  [[nodiscard]] std::size_t length_found(const table& rows) const {
    return rows.length ? found_[outputs_[rows.leader].length_job].sum : rules_[rows.leader].count;
  }

  [[nodiscard]] std::uint64_t digest_found(std::size_t output) const {
    const std::size_t index = outputs_[output].job;
    return finish_digest(found_[index].sum, pass_.jobs[index].rows);
  }

  [[nodiscard]] comparison comparison_found(std::size_t output, std::uint8_t poison) const {
    const std::size_t index = outputs_[output].job;
    return {*place_, rules_[output], pass_.jobs[index], found_[index], poison};
  }

  [[nodiscard]] std::string impossible_length() const {
    for (const table& rows : tables_) {
      const output_rule& leader = rules_[rows.leader];
      const std::size_t length = length_found(rows);
      if (length <= leader.count) { continue; }
      const output_rule& holder = rules_[*rows.length];
      const bool is_signed = holder.type.kind == abi::element_kind::signed_integer;
      return fmt::format("{}[0] is {}, but {} has room for 0 to {} elements", holder.name,
                         is_signed ? fmt::to_string(static_cast<std::int64_t>(length)) : fmt::to_string(length),
                         leader.name, leader.count);
    }
    return {};
  }

  void judge_other_length(const table& rows, const answer& right, check_report& report) const {
    for (const std::size_t output : rows.columns) {
      if (rules_[output].has_own_check) {
        report.for_own_check.push_back(output);
      } else if (report.mismatch.empty()) {
        report.mismatch = fmt::format("{} has {} elements, expected {}", rules_[output].name, length_found(rows),
                                      right.lengths[output]);
      }
    }
  }

  void judge_column(const table& rows, std::size_t output, std::uint8_t poison, check_report& report) const {
    const comparison compared = comparison_found(output, poison);
    if (!compared.passes() && rules_[output].has_own_check) {
      report.for_own_check.push_back(output);
      return;
    }
    report.largest_errors[output] = compared.largest_error();
    report.tolerance_used = std::max(report.tolerance_used, compared.tolerance_used());
    if (!compared.passes() && report.mismatch.empty()) {
      report.mismatch = compared.describe(rows.compared == table::method::sorted);
    }
  }

  void judge_digests(const table& rows, const question& asked, check_report& report) {
    std::vector<std::size_t> exact;
    for (const std::size_t output : rows.columns) {
      if (digest_found(output) == asked.right.digests.at(output)) { continue; }
      (rules_[output].has_own_check ? report.for_own_check : exact).push_back(output);
    }
    if (exact.empty() || !report.mismatch.empty()) { return; }
    const std::string plainly =
        fmt::format("{} does not hold the expected rows, in any order", rules_[exact.front()].name);
    try {
      report.mismatch = first_difference_after_sorting(exact, asked).value_or(plainly);
    } catch (const std::bad_alloc&) {
      report.mismatch = plainly + "; there is too little memory to sort them and say which";
    }
    for (const std::size_t output : exact) { outputs_[output].sorted.release(); }
    place_->release_sort_memory();
  }

  std::optional<std::string> first_difference_after_sorting(output_list columns, const question& asked) {
    const std::size_t length = asked.right.lengths[columns.front()];
    // Each column's block holds both copies, the second from a multiple of 256 bytes.
    const auto half = [&](std::size_t output) { return (length * rules_[output].type.size + 255) / 256 * 256; };
    const auto right = [&](std::size_t output) { return outputs_[output].sorted.room_for(2 * half(output)); };
    const auto given = [&](std::size_t output) { return right(output) + half(output); };
    sort_into(columns, length, asked.kept, right);
    sort_into(columns, length, asked.outputs, given);
    for (const std::size_t output : columns) {
      const pass one{{comparison_job(rules_[output], {}, length, right(output), given(output), asked.poison)}};
      findings found;
      place_->run(one, asked.poison, {&found, 1});
      const comparison compared(*place_, rules_[output], one.jobs.front(), found, asked.poison);
      if (!compared.passes()) { return compared.describe(true); }
    }
    return std::nullopt;
  }

  std::unique_ptr<backend> place_;
  std::vector<output_rule> rules_;
  std::vector<table> tables_;
  std::vector<output_state> outputs_;
  pass pass_;  // members, so that one comparison after another reuses their memory
  std::vector<findings> found_;
};
}  // namespace

std::unique_ptr<checker> make_checker(std::unique_ptr<backend> place) {
  return std::make_unique<table_checker>(std::move(place));
}

}  // namespace kduel::checking
