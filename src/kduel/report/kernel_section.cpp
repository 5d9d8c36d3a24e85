// The table of kernels. A module can hold hundreds, so it lists those that explain a timing.
#include <kduel/report/document.hpp>

#include <kduel/report/kernel_names.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
/// An atomic that the GPU does as a loop of compare-and-swap.
bool has_retry_loop(const kernel_facts& kernel) {
  return std::ranges::any_of(kernel.opcodes,
                             [](const auto& entry) { return entry.first.find(".CAST.SPIN") != std::string::npos; });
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
          fmt::format("{} {} {} {} {} {} {} {}", kernel.arch, kernel.registers, kernel.shared_bytes, kernel.stack_bytes,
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

table_row kernel_row(const listing& listed, const std::string& name, const build_unit& unit) {
  const kernel_facts& kernel = *listed.kernel;
  const auto stress = [](bool stands_out) { return stands_out ? tone::doubtful : tone::normal; };
  const bool one_of_several = !kernel.arch.empty() && kernel.arch != unit.arch;
  return {{{name + (one_of_several ? " on " + kernel.arch : ""), tone::normal, kernel.name},
           {join(listed.labels, ",")},
           {std::to_string(kernel.registers)},
           {std::to_string(kernel.shared_bytes)},
           {std::to_string(kernel.stack_bytes)},
           {std::to_string(kernel.spill_bytes), stress(kernel.spill_bytes > 0)},
           {kernel.instructions > 0 ? std::to_string(kernel.instructions) : no_figure},
           {opcodes_text(kernel.opcodes), stress(has_retry_loop(kernel))}},
          is_notable(kernel) ? 0.5 : 0.0};
}
}  // namespace

section kernel_section(const build_unit& unit, std::size_t kernel_rows) {
  section table{"Kernels of " + unit.name,
                {{"kernel", column_kind::key},
                 {"sides", column_kind::key},
                 {"regs"},
                 {"shared"},
                 {"stack"},
                 {"spills"},
                 {"length"},
                 {"instructions", column_kind::prose}}};
  const std::vector<listing> listings = listings_of(unit);
  std::vector<const listing*> shown;
  std::set<std::string_view> full_names;
  for (const auto& listed : listings) {
    if (shown.size() >= kernel_rows && !is_notable(*listed.kernel)) { break; }
    shown.push_back(&listed);
    full_names.insert(listed.kernel->name);
  }
  const auto names = short_names(full_names);
  for (const listing* listed : shown) {
    table.rows.push_back(kernel_row(*listed, names.at(listed->kernel->name), unit));
  }
  const auto shared_by_all = [&](const listing& one) { return one.labels.size() == unit.sides.size(); };
  if (unit.sides.size() > 1 && std::ranges::all_of(listings, shared_by_all)) {
    table.title += ", alike in " + join(listings.empty() ? strings{} : listings.front().labels, ", ");
    table.drop_column(1);
  }
  table.drop_empty_columns();
  if (const std::size_t left_out = listings.size() - table.rows.size(); left_out > 0) {
    table.lines.push_back(
        {count_text(left_out, "more kernel") + " with no spill or retry loop; the CSV report has all", tone::quiet});
  }
  return table;
}

}  // namespace kduel::report
