#include <kduel/drive/cliff_search.hpp>

#include <kduel/result/cliffs.hpp>

#include <algorithm>
#include <cmath>

namespace kduel {

namespace {
constexpr std::size_t max_cliff_cases = 2000;

/// Geometric where that is possible, since sizes are usually swept in powers of two.
std::int64_t between(std::int64_t low, std::int64_t high) {
  const long double middle =
      low > 0 ? std::sqrt(static_cast<long double>(low) * high) : (static_cast<long double>(low) + high) / 2;
  return std::clamp<std::int64_t>(std::llround(middle), low + 1, high - 1);
}
}  // namespace

std::vector<cliff_search::probe> cliff_search::next(const std::vector<case_result>& measured) {
  std::vector<probe> probes;
  if (axis_.empty() || tried_.size() >= max_cliff_cases) { return probes; }
  for (const auto& jump : find_cliffs(measured)) {
    case_id middle = measured[jump.before].id;
    const auto* from = std::get_if<std::int64_t>(find_value(middle.axes, jump.axis));
    const auto* to = std::get_if<std::int64_t>(find_value(measured[jump.after].id.axes, jump.axis));
    if (jump.axis != axis_ || jump.exact || from == nullptr || to == nullptr) { continue; }
    set_value(middle.axes, axis_, between(*from, *to));
    if (tried_.insert(middle.key()).second) { probes.push_back({std::move(middle), jump.before}); }
  }
  return probes;
}

}  // namespace kduel
