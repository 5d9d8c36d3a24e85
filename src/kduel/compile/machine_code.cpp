#include <kduel/compile/machine_code.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/value.hpp>

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace kduel {

namespace {
std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : name;
}

/// The 24 in "24 bytes spill stores"; 0 if the line has no such words.
std::int64_t number_before(std::string_view line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string_view::npos || end == 0) { return 0; }
  const std::size_t start = line.find_last_not_of("0123456789", end - 1) + 1;
  const auto number = parse_number(line.substr(start, end - start));
  return number && std::holds_alternative<std::int64_t>(*number) ? std::get<std::int64_t>(*number) : 0;
}

std::string_view after(std::string_view line, std::string_view words) {
  const std::size_t found = line.find(words);
  return found == std::string_view::npos ? std::string_view() : line.substr(found + words.size());
}

/// Atomics, local-memory traffic and global loads: what usually explains a timing.
bool is_telling(std::string_view opcode) {
  const std::string_view family = opcode.substr(0, opcode.find('.'));
  return family.starts_with("ATOM") || family == "RED" || family == "REDG" || family == "LDL" || family == "STL" ||
         family == "LDG" || family == "LDGSTS" || family == "UBLKCP";
}

/// "ATOMS.ADD" from "/*00e0*/ @P0 ATOMS.ADD R10, [R13], R8 ;"
std::string_view opcode_in(std::string_view line) {
  std::string_view rest = trim(after(line, "*/"));
  if (rest.starts_with('@')) { rest = trim(after(rest, " ")); }
  return rest.substr(0, rest.find_first_of(" ;"));
}

std::int64_t retry_loops(const side_build& side) {
  std::int64_t count = 0;
  for (const auto& kernel : side.kernels) {
    for (const auto& [opcode, uses] : kernel.opcodes) { count += opcode.starts_with("ATOMS.CAST.SPIN") ? uses : 0; }
  }
  return count;
}
}  // namespace

kernel_table parse_ptxas(std::string_view report) {
  kernel_table kernels;
  std::string entry;
  std::string function;
  for (const auto& line : split(report, '\n')) {
    if (const auto name = after(line, "Compiling entry function '"); !name.empty()) {
      entry = name.substr(0, name.find('\''));
      kernels[entry].name = demangled(entry);
    } else if (const auto described = after(line, "Function properties for "); !described.empty()) {
      function = trim(described);
    } else if (line.find("bytes stack frame") != std::string::npos) {
      const std::int64_t spills =
          number_before(line, " bytes spill stores") + number_before(line, " bytes spill loads");
      if (function != entry && spills == 0) { continue; }
      kernels[function].name = demangled(function);
      kernels[function].stack_bytes = number_before(line, " bytes stack frame");
      kernels[function].spill_bytes = spills;
    } else if (line.find(": Used ") != std::string::npos && !entry.empty()) {
      kernels[entry].registers = number_before(line, " registers");
      kernels[entry].shared_bytes = number_before(line, " bytes smem");
    }
  }
  return kernels;
}

std::map<std::string, double> parse_phases(std::string_view table) {
  std::map<std::string, double> seconds;
  for (const auto& line : split(table, '\n')) {
    const strings cells = split(line, ',');
    const auto milliseconds = cells.size() >= 8 ? parse_number(trim(cells[cells.size() - 2])) : std::nullopt;
    if (!milliseconds) { continue; }
    std::string phase(trim(cells[1]));
    if (phase.find("(preprocessing") != std::string::npos) { phase = "preprocessor"; }
    if (phase.find("(compiling") != std::string::npos) { phase = "host compiler"; }
    seconds[phase] += *as_number(*milliseconds) / 1000;
  }
  return seconds;
}

strings add_instructions(std::string_view listing, kernel_table& kernels) {
  strings digests;
  for (std::string_view rest = after(listing, "Function : "); !rest.empty(); rest = after(rest, "Function : ")) {
    const strings lines = split(rest.substr(0, rest.find("Function : ")), '\n');
    if (lines.empty()) { continue; }
    const auto kernel = kernels.find(std::string(trim(lines.front())));
    kernel_facts counted;
    std::string encoding;  // holds no names, which change with a file's path
    for (const auto& line : lines) {
      encoding += after(line, "/* 0x");
      const std::string_view opcode = trim(line).starts_with("/*") ? opcode_in(line) : "";
      if (opcode.empty() || opcode == "NOP") { continue; }
      ++counted.instructions;
      if (is_telling(opcode)) { ++counted.opcodes[std::string(opcode)]; }
    }
    digests.push_back(digest_of(encoding));
    if (kernel != kernels.end()) {
      kernel->second.instructions = counted.instructions;
      kernel->second.opcodes = std::move(counted.opcodes);
    }
  }
  return digests;
}

strings remarks_on(const side_build& side, const side_build* before) {
  strings remarks;
  const std::int64_t loops = retry_loops(side);
  if (before != nullptr && loops > retry_loops(*before)) {
    remarks.push_back(fmt::format("a shared atomic became a retry loop: ATOMS.CAST.SPIN went from {} to {}",
                                  retry_loops(*before), loops));
  } else if (before == nullptr && loops > 0) {
    remarks.push_back(fmt::format("shared atomics that are retry loops (ATOMS.CAST.SPIN): {}", loops));
  }
  if (before != nullptr && side.spill_bytes() > before->spill_bytes()) {
    remarks.push_back(fmt::format("spills went from {} to {} bytes", before->spill_bytes(), side.spill_bytes()));
  }
  return remarks;
}

}  // namespace kduel
