// The table of kernels. A module can hold hundreds, so it lists those that explain a timing.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
constexpr std::size_t longest_name = 76;

/// The name without namespaces inside template arguments, without parameters, and without arguments deeper than
/// `depth`.
std::string outline_of(std::string_view name, int depth) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string outline;
  int level = 0;
  while (!name.empty() && (level > 0 || name[0] != '(' || name.starts_with(anonymous))) {
    std::size_t used = 1;
    if (name.starts_with(anonymous)) {
      used = anonymous.size();
    } else if (level > 0 && level <= depth && name.starts_with("::") && !outline.ends_with('>')) {
      outline.resize(outline.find_last_of("<,( ") + 1);
      used = 2;
    } else {
      level -= name[0] == '>' && level > 0 ? 1 : 0;
      if (level <= depth) { outline += name[0] == '<' && level == depth ? "<..." : name.substr(0, 1); }
      level += name[0] == '<' ? 1 : 0;
    }
    name.remove_prefix(used);
  }
  return outline;
}

std::string short_name(std::string_view name) {
  if (name.starts_with("void ")) { name.remove_prefix(5); }
  std::string outline;
  for (int depth = 3; depth > 0 && (outline.empty() || outline.size() > longest_name); --depth) {
    outline = outline_of(name, depth);
    // The innermost namespace stays, since it often names the variant.
    const std::size_t last = outline.rfind("::", outline.find('<'));
    const std::size_t before =
        last == std::string::npos || last == 0 ? std::string::npos : outline.rfind("::", last - 1);
    if (before != std::string::npos) { outline.erase(0, before + 2); }
  }
  return clipped(outline.empty() ? name : outline, longest_name);
}

/// An atomic that the GPU does as a loop of compare-and-swap.
bool has_retry_loop(const kernel_facts& kernel) {
  return std::ranges::any_of(kernel.opcodes,
                             [](const auto& entry) { return entry.first.find(".CAS") != std::string::npos; });
}

bool is_notable(const kernel_facts& kernel) { return kernel.spill_bytes > 0 || has_retry_loop(kernel); }

/// A kernel, and the sides in which it has just these facts.
struct listing {
  const kernel_facts* kernel = nullptr;
  strings labels;
};

/// The notable first, then those in which the sides differ, and among equals the largest.
std::vector<listing> listings_of(const build_unit& unit) {
  std::vector<listing> listings;
  std::map<std::string, std::size_t> places;
  for (const auto& side : unit.sides) {
    for (const auto& kernel : side.kernels) {
      const auto [found, is_new] = places.try_emplace(
          fmt::format("{} {} {} {} {} {} {}", kernel.registers, kernel.shared_bytes, kernel.stack_bytes,
                      kernel.spill_bytes, kernel.instructions, opcodes_text(kernel.opcodes), kernel.name),
          listings.size());
      if (is_new) { listings.push_back({&kernel}); }
      if (strings& labels = listings[found->second].labels; !contains(labels, side.label)) {
        labels.push_back(side.label);
      }
    }
  }
  std::ranges::stable_sort(listings, std::greater{}, [&](const listing& one) {
    return std::tuple(is_notable(*one.kernel), one.labels.size() < unit.sides.size(), one.kernel->instructions);
  });
  return listings;
}

table_row kernel_row(const build_unit& unit, const listing& listed) {
  const kernel_facts& kernel = *listed.kernel;
  const auto stress = [](bool stands_out) { return stands_out ? tone::doubtful : tone::normal; };
  return {{{unit.name},
           {join(listed.labels, ",")},
           {short_name(kernel.name)},
           {std::to_string(kernel.registers)},
           {bytes_text(static_cast<double>(kernel.shared_bytes))},
           {bytes_text(static_cast<double>(kernel.stack_bytes))},
           {bytes_text(static_cast<double>(kernel.spill_bytes)), stress(kernel.spill_bytes > 0)},
           {kernel.instructions > 0 ? std::to_string(kernel.instructions) : no_figure},
           {opcodes_text(kernel.opcodes), stress(has_retry_loop(kernel))}},
          is_notable(kernel) ? 0.5 : 0.0};
}
}  // namespace

section kernel_section(const std::vector<build_unit>& units, std::size_t kernel_rows) {
  section table{"Kernels",
                {{"unit", column_kind::key},
                 {"sides", column_kind::key},
                 {"kernel", column_kind::key},
                 {"regs"},
                 {"shared"},
                 {"stack"},
                 {"spills"},
                 {"length"},
                 {"instructions", column_kind::prose}}};
  std::size_t left_out = 0;
  for (const auto& unit : units) {
    std::size_t room = kernel_rows / units.size();
    for (const auto& listed : listings_of(unit)) {
      if (room == 0 && !is_notable(*listed.kernel)) {
        ++left_out;
        continue;
      }
      room -= room > 0 ? 1 : 0;
      table.rows.push_back(kernel_row(unit, listed));
    }
  }
  table.drop_empty_columns();
  if (left_out > 0) {
    table.lines.push_back(
        {count_text(left_out, "more kernel") + " with no spill or retry loop; the CSV report has all", tone::quiet});
  }
  return table;
}

}  // namespace kduel::report
