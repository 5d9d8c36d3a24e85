#include <kduel/explain/counters.hpp>

#include <kduel/base/value.hpp>
#include <kduel/compile/machine_code.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kduel::explain {

namespace {
/// All of these exist from Turing to Blackwell, and none makes ncu patch the kernel, which would be slow.
constexpr auto metrics = std::to_array<std::pair<std::string_view, double counters::*>>({
    {"gpu__time_duration.sum", &counters::nanoseconds},
    {"sm__cycles_elapsed.max", &counters::cycles},
    {"sm__cycles_active.avg", &counters::active_cycles},
    {"device__attribute_multiprocessor_count", &counters::multiprocessors},
    {"sm__warps_active.avg.pct_of_peak_sustained_elapsed", &counters::occupancy},
    {"smsp__inst_executed.sum", &counters::instructions},
    {"smsp__thread_inst_executed_pred_on.sum", &counters::lane_instructions},
    {"sm__inst_executed_pipe_fp64.sum", &counters::fp64_instructions},
    {"dram__bytes.sum", &counters::memory_bytes},
    {"device__attribute_global_memory_bus_width", &counters::memory_bus_bits},
    {"device__attribute_memory_clock_rate", &counters::memory_khz},
    {"lts__t_sectors.sum", &counters::l2_sectors},
    {"lts__t_sector_hit_rate.pct", &counters::l2_hit_rate},
    {"l1tex__t_sector_hit_rate.pct", &counters::l1_hit_rate},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", &counters::load_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", &counters::load_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", &counters::store_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", &counters::store_sectors},
    {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", &counters::local_load_sectors},
    {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", &counters::local_store_sectors},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", &counters::load_conflicts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", &counters::store_conflicts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_atom.sum", &counters::atomic_conflicts},
    {"smsp__inst_executed_op_shared_atom.sum", &counters::shared_atomics},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum", &counters::shared_atomic_wavefronts},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", &counters::atomic_sectors},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", &counters::reduction_sectors},
    {"lts__cycles_elapsed.avg", &counters::l2_cycles},
    {"lts__d_atomic_input_cycles_active.max", &counters::busiest_atomic_cycles},
    {"lts__d_atomic_input_cycles_active.avg", &counters::average_atomic_cycles},
});

constexpr auto stall_reasons = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"barrier", "a barrier"},
    {"branch_resolving", "a branch"},
    {"drain", "stores to finish"},
    {"lg_throttle", "the global memory queue"},
    {"long_scoreboard", "global or local memory"},
    {"math_pipe_throttle", "a busy arithmetic unit"},
    {"membar", "a memory fence"},
    {"mio_throttle", "the load and store queue"},
    {"no_instruction", "the instruction cache"},
    {"short_scoreboard", "shared memory or special functions"},
    {"sleeping", "a sleep"},
    {"tex_throttle", "the texture queue"},
});

std::string stall_metric(std::string_view reason) {
  return fmt::format("smsp__average_warps_issue_stalled_{}_per_issue_active.ratio", reason);
}

/// The rows of a CSV table. ncu's own messages, which start with "==", are left out.
std::vector<strings> rows_of(std::string_view table) {
  std::vector<strings> rows;
  strings row{""};
  bool is_quoted = false;
  for (std::size_t at = 0; at < table.size(); ++at) {
    const char c = table[at];
    if (!is_quoted && row.size() == 1 && table.substr(at).starts_with("==")) {
      at = std::min(table.find('\n', at), table.size());
    } else if (c == '"' && is_quoted && table.substr(at + 1).starts_with('"')) {
      row.back() += table[at++];
    } else if (c == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c != ',' && c != '\n')) {
      row.back() += c;
    } else if (c == ',') {
      row.emplace_back();
    } else if (strings whole = std::exchange(row, {""}); whole.size() > 1) {
      rows.push_back(std::move(whole));
    }
  }
  return rows;
}

double number_in(std::string cell) {
  std::erase(cell, ',');  // between thousands
  const auto number = parse_number(trim(cell));
  return number && as_number(*number) >= 0.0 ? *as_number(*number) : unknown;
}

/// From "(128, 1, 1)".
extent extent_in(std::string cell) {
  std::erase_if(cell, [](char c) { return c == '(' || c == ')'; });
  const strings parts = split(cell, ',');
  extent size{};
  for (std::size_t i = 0; i < std::min(parts.size(), size.size()); ++i) {
    size[i] = std::strtoll(parts[i].c_str(), nullptr, 10);
  }
  return size;
}

counters read_launch(const strings& header, const strings& row) {
  const auto cell = [&](std::string_view column) {
    const auto at = static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
    return at < row.size() ? row[at] : "";
  };
  counters launch{.name = demangled(cell("Kernel Name")),
                  .grid = extent_in(cell("Grid Size")),
                  .block = extent_in(cell("Block Size"))};
  launch.ranges = cell("Id:Domain:Start/Stop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg");
  for (const auto& [name, member] : metrics) { launch.*member = number_in(cell(name)); }
  for (const auto& [reason, words] : stall_reasons) {
    if (const double cycles = number_in(cell(stall_metric(reason))); cycles >= 0) {
      launch.stalls[std::string(words)] = cycles;
    }
  }
  return launch;
}
}  // namespace

std::string metric_names() {
  strings names;
  for (const auto& [name, member] : metrics) { names.emplace_back(name); }
  for (const auto& [reason, words] : stall_reasons) { names.push_back(stall_metric(reason)); }
  return join(names, ",");
}

std::vector<counters> parse_counters(std::string_view table) {
  const std::vector<strings> rows = rows_of(table);
  std::vector<counters> launches;
  if (rows.empty() || !contains(rows.front(), "Kernel Name")) { return launches; }
  for (std::size_t at = 2; at < rows.size(); ++at) {  // the second row has the units
    if (rows[at].size() != rows.front().size()) { continue; }
    launches.emplace_back(read_launch(rows.front(), rows[at])).number = static_cast<int>(at) - 2;
  }
  return launches;
}

kernel_facts parse_machine_code(std::string_view table) {
  kernel_facts code;
  for (const auto& row : rows_of(table)) {
    if (row[0] == "Kernel Name" && code.instructions > 0) { break; }  // ncu lists a kernel twice
    if (row[0].starts_with("0x")) { count_instruction(row[1], code); }
  }
  return code;
}

}  // namespace kduel::explain
