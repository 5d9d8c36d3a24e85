#include <kduel/compile/machine_code.hpp>

#include <kduel/base/value.hpp>

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace kduel {

std::string demangled(std::string_view mangled) {
  if (!mangled.starts_with("_Z")) { return without_file_tags(mangled); }  // or "f" would become "float"
  const std::string name = without_file_tags(mangled);
  const std::unique_ptr<char, decltype(&std::free)> plain(
      ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : name;
}

namespace {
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

std::string_view opcode_in(std::string_view instruction) {
  std::string_view rest = trim(instruction);
  if (rest.starts_with('@')) { rest = trim(after(rest, " ")); }
  return rest.substr(0, rest.find_first_of(" ;"));
}

/// What follows `words`, up to a quote or a bracket.
std::string quoted_after(std::string_view line, std::string_view words) {
  const std::string_view rest = after(line, words);
  return std::string(rest.substr(0, rest.find_first_of("')")));
}

/// Replaces each part of a mangled name that begins with `start`. Such a part has its length before it.
void replace_mangled_parts(std::string& text, std::string_view start, std::string_view replacement) {
  constexpr std::size_t shortest = 23;
  for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos; ++at) {
    // The part before can end in a digit, so the fewest digits that give a possible length are taken.
    for (const std::size_t digits : {2U, 3U}) {
      const std::string stated = at >= digits ? text.substr(at - digits, digits) : "-";
      const std::size_t length = std::strtoul(stated.c_str(), nullptr, 10);
      if (stated.find_first_not_of("0123456789") != std::string::npos || length < shortest) { continue; }
      text.replace(at - digits, digits + length, replacement);
      break;
    }
  }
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
  std::string arch;
  std::string entry;
  std::string function;
  const auto facts_of = [&](const std::string& name) -> kernel_facts& {
    return kernels.try_emplace({arch, name}, kernel_facts{.name = demangled(name), .arch = arch}).first->second;
  };
  for (const auto& line : split(report, '\n')) {
    if (const auto name = quoted_after(line, "Compiling entry function '"); !name.empty()) {
      entry = name;
      arch = quoted_after(line, "' for '");
      facts_of(entry);
    } else if (const auto described = after(line, "Function properties for "); !described.empty()) {
      function = trim(described);
    } else if (line.find("bytes stack frame") != std::string::npos) {
      const std::int64_t spills =
          number_before(line, " bytes spill stores") + number_before(line, " bytes spill loads");
      if (function != entry && spills == 0) { continue; }
      facts_of(function).stack_bytes = number_before(line, " bytes stack frame");
      facts_of(function).spill_bytes += spills;
    } else if (line.find(": Used ") != std::string::npos && !entry.empty()) {
      facts_of(entry).registers = number_before(line, " registers");
      facts_of(entry).shared_bytes = number_before(line, " bytes smem");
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

void count_instruction(std::string_view instruction, kernel_facts& kernel) {
  const std::string_view opcode = opcode_in(instruction);
  if (opcode.empty() || opcode == "NOP") { return; }
  ++kernel.instructions;
  if (is_telling(opcode)) { ++kernel.opcodes[std::string(opcode)]; }
}

void add_instructions(std::string_view listing, kernel_table& kernels) {
  std::string arch;
  auto kernel = kernels.end();
  for (const auto& line : split(listing, '\n')) {
    if (trim(line).starts_with("code for ")) {
      arch = trim(after(line, "code for "));
    } else if (const auto name = after(line, "Function : "); !name.empty()) {
      kernel = kernels.find({arch, std::string(trim(name))});
    } else if (kernel != kernels.end() && trim(line).starts_with("/*")) {
      count_instruction(after(line, "*/"), kernel->second);
    }
  }
}

void add_linked_registers(std::string_view report, std::vector<kernel_facts>& kernels) {
  std::string name;
  for (const auto& line : split(report, '\n')) {
    if (const auto described = quoted_after(line, "Function properties for '"); !described.empty()) {
      name = demangled(described);
    }
    const std::string arch = quoted_after(line, "(target: ");  // given only if there are several
    for (auto& kernel : kernels) {
      if (kernel.name == name && (arch.empty() || arch == kernel.arch)) {
        kernel.registers = std::max(kernel.registers, number_before(line, " registers"));
      }
    }
  }
}

std::string without_file_tags(std::string_view text) {
  for (const std::string_view start : {"__cudaRegisterLinkedBinary_", "__fatbinwrap_"}) {
    if (text.starts_with(start)) { return std::string(start); }
  }
  std::string plain(text);
  constexpr std::string_view made_static = "__nv_static_";  // then a length, and a tag of that length between bars
  for (std::size_t at = 0; (at = plain.find(made_static, at)) != std::string::npos;) {
    const std::size_t length = std::strtoul(&plain[at + made_static.size()], nullptr, 10) % 1000;
    plain.erase(at, made_static.size() + std::to_string(length).size() + length + 2);
  }
  if (const std::size_t stub = plain.find("__device_stub_"); stub != std::string::npos && stub > 0) {
    const std::size_t length = plain.find_last_not_of("0123456789", stub - 1) + 1;  // which counts the tag
    plain.erase(length, stub - length);
  }
  replace_mangled_parts(plain, "_INTERNAL_", "9_INTERNAL");
  replace_mangled_parts(plain, "_GLOBAL__N__", "12_GLOBAL__N_1");
  return plain;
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
