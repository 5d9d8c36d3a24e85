#include <kduel/check/element.hpp>

#include <kduel/check/formats.hpp>
#include <kduel/workload/element_type.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace kduel {

std::string describe_type(abi::element_type type) {
  return type.kind == abi::element_kind::bytes ? fmt::format("{}-byte", type.size) : label_of(type).text;
}

std::string describe_element(const std::byte* element, abi::element_type type) {
  if (type.kind == abi::element_kind::bytes) {
    const auto* first = reinterpret_cast<const unsigned char*>(element);
    return fmt::format("0x{:02x}", fmt::join(first, first + std::min<std::size_t>(type.size, 32), ""));
  }
  std::vector<std::string> lanes(type.lanes);
  checking::visit_format(checking::format_of(type), [&]<class Format>(Format) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] = fmt::to_string(Format::value(checking::load<typename Format::bits>(element, lane)));
    }
  });
  return lanes.size() == 1 ? lanes.front() : fmt::format("({})", fmt::join(lanes, ", "));
}

}  // namespace kduel
