#include <kduel/check/comparison.hpp>

#include <kduel/check/element.hpp>
#include <kduel/check/tables.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>

namespace kduel::checking {

namespace {
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Errors between doubles can overflow, and a result file has no infinity.
double finite(double size) { return std::min(size, std::numeric_limits<double>::max()); }

limit like_old_side_limit(limit declared, format numbers, double old_error) {
  return visit_format(numbers, [&]<class Format>(Format) {
    return limit{std::max({declared.absolute, 2 * old_error, Format::smallest}), declared.relative, Format::epsilon};
  });
}

/// The least number of three digits that is no smaller.
double rounded_up(double size) {
  const auto nearest = [](double exact) {
    const std::string digits = fmt::format("{:.2e}", exact);
    std::from_chars(digits.data(), digits.data() + digits.size(), exact);
    return exact;
  };
  const double rounded = nearest(size);
  return rounded >= size ? rounded : std::max(size, nearest(rounded + std::pow(10, std::floor(std::log10(size)) - 2)));
}

/// As it would be written in a workload.
std::string as_source(const tolerance& allowed) {
  std::vector<std::string> members;
  if (allowed.relative > 0) { members.push_back(fmt::format(".relative = {}", allowed.relative)); }
  if (allowed.absolute > 0) { members.push_back(fmt::format(".absolute = {}", allowed.absolute)); }
  if (allowed.outliers > 0) { members.push_back(fmt::format(".outliers = {}", allowed.outliers)); }
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}
}  // namespace

job comparison_job(const output_rule& rule, std::optional<double> old_error, std::size_t rows, const std::byte* right,
                   const std::byte* given, std::uint8_t poison) {
  const tolerance declared = rule.allowed.value_or(tolerance{});
  job work{.rows = rows,
           .right = column_of(right, rule.type),
           .given = given,
           .allowed = {declared.absolute, declared.relative},
           .counts_not_finite = declared.outliers > 0};
  // A narrow number, a 0 or a -1 may well be an outlier that only looks like poison.
  if (declared.outliers > 0 && rule.type.lane_size() >= 4 && poison != 0 && poison != 0xff) {
    work.poisoned = poison_rule::miss_is_stray;
  }
  if (rule.like_old_side) {
    work.allowed = like_old_side_limit(work.allowed, work.right.lane_format, old_error.value_or(infinity));
    if (!old_error) { work.poisoned = poison_rule::error_kept_apart; }
  }
  return work;
}

comparison::comparison(backend& place, const output_rule& rule, const job& work, const findings& found,
                       std::uint8_t poison)
    : place_(&place), rule_(&rule), work_(work), found_(found), poison_(poison) {
  if (found_.largest_poisoned_error > 2 * found_.largest_error) { find_what_the_old_side_left_unwritten(); }
}

/// A computed number may look like poison by chance. It is unwritten if it is also unlike the old side's other numbers.
void comparison::find_what_the_old_side_left_unwritten() {
  const findings unlike = run_with(like_old_side_limit({}, work_.right.lane_format, found_.largest_error));
  if (unlike.misses * rule_->type.lane_size() < 2) { return; }  // one byte is too little to tell by
  found_.strays += unlike.misses;
  found_.first_stray = std::min(found_.first_stray, unlike.first_miss);
}

findings comparison::run_with(const limit& allowed) const {
  pass again{{work_}};
  again.jobs.front().allowed = allowed;
  findings found;
  place_->run(again, poison_, {&found, 1});
  return found;
}

std::size_t comparison::numbers() const { return work_.rows * rule_->type.lanes; }

std::size_t comparison::permitted_misses() const {
  constexpr double just_over = 1 + 0x1p-50;  // 0.29 of 100 is 29, though the product falls short
  const double share = rule_->allowed ? std::min(rule_->allowed->outliers, 1.0) : 0;
  return static_cast<std::size_t>(share * static_cast<double>(numbers() - found_.not_finite) * just_over);
}

bool comparison::passes(const findings& found) const { return found.strays == 0 && found.misses <= permitted_misses(); }

double comparison::largest_error() const {
  return finite(std::max(found_.largest_error, found_.largest_poisoned_error));
}

std::optional<double> comparison::tolerance_used() const {
  if (!has_tolerance(*rule_) || work_.poisoned == poison_rule::error_kept_apart) { return std::nullopt; }
  return finite(found_.largest_share);
}

std::string comparison::describe(bool sorted) const {
  const bool too_many_misses = found_.misses > permitted_misses();
  const std::size_t row =
      std::min(found_.first_stray, too_many_misses ? found_.first_miss : nowhere) / work_.right.lanes;
  const auto element = [&](const std::byte* first) {
    std::vector<std::byte> bytes(rule_->type.size);
    place_->read(bytes.data(), first + row * bytes.size(), bytes.size());
    return bytes;
  };
  const auto given = element(work_.given);
  const bool unwritten = std::ranges::all_of(given, [&](std::byte one) { return one == std::byte{poison_}; });
  return fmt::format(
      "{}[{}]{} is {}{}, expected {}; {} of {} {} differ{}", rule_->name, row, sorted ? " (after sorting)" : "",
      describe_element(given.data(), rule_->type), unwritten ? " (never written)" : "",
      describe_element(element(work_.right.data).data(), rule_->type), found_.misses + found_.strays, numbers(),
      rule_->type.lanes == 1 ? "elements" : "numbers", has_tolerance(*rule_) ? "; " + advice() : "");
}

std::string comparison::advice() const {
  if (found_.strays > 0) { return "no tolerance passes a stray NaN or infinity, or an unwritten element"; }
  if (rule_->like_old_side) {
    return fmt::format(
        "like_old_side allows an error of {:.3g}, or one unit in the last place; "
        "the least tolerance that would pass is {}",
        work_.allowed.absolute, as_source({.absolute = rounded_up(largest_error())}));
  }
  std::vector<std::string> choices;
  const auto offer = [&](double tolerance::* member, double least) {
    tolerance changed = *rule_->allowed;
    changed.*member = least;
    if (std::isfinite(least)) { choices.push_back(as_source(changed)); }
  };
  offer(&tolerance::relative, least_passing(&limit::relative, found_.needed_relative));
  offer(&tolerance::absolute, least_passing(&limit::absolute, found_.needed_absolute));
  if (rule_->allowed->outliers > 0) {
    const auto finite_numbers = static_cast<double>(numbers() - found_.not_finite);
    offer(&tolerance::outliers, rounded_up(static_cast<double>(found_.misses) / finite_numbers));
  }
  if (choices.empty()) { return "no finite tolerance would pass"; }
  return fmt::format("the least tolerance that would pass is {}", fmt::join(choices, " or "));
}

/// `enough` passes every miss. Less will do if some may stay, and is found by bisection, a pass for each try.
double comparison::least_passing(double limit::* part, double enough) const {
  double failing = work_.allowed.*part;
  const auto next_to_try = [&] { return rounded_up(std::nextafter(failing, infinity)); };
  double passing = std::max(enough, std::nextafter(failing, infinity));
  while (permitted_misses() > 0 && next_to_try() < passing) {
    // Halving the range of the bits finds the exponent as quickly as the digits.
    const auto middle =
        bit_cast<double>(std::midpoint(bit_cast<std::uint64_t>(next_to_try()), bit_cast<std::uint64_t>(passing)));
    limit tried = work_.allowed;
    tried.*part = rounded_up(middle);
    if (passes(run_with(tried))) {
      passing = middle;
    } else {
      failing = tried.*part;
    }
  }
  return rounded_up(passing);
}

}  // namespace kduel::checking
