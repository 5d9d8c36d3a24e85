#include <kduel/compile/dependencies.hpp>

#include <kduel/compile/toolchain.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr const char* tools_list = "rule";
constexpr const char* assemblers_list = "embedded";

strings ask_the_assembler(const build_spec& spec, const fs::path& list) {
  if (!has_gnu_assembler(spec)) { return {}; }
  if (!uses_cuda(spec)) { return {"-Xassembler", "--MD=" + list.string()}; }
  // nvcc would divide the path at a space.
  return list.string().find(' ') == std::string::npos ? strings{"-Xcompiler=-Xassembler,--MD=" + list.string()}
                                                      : strings{};
}

bool mentions_embedding(std::string_view text) {
  return text.find("incbin") != std::string_view::npos || text.find(".include ") != std::string_view::npos;
}

/// Linkers write a path a line, and escape nothing.
strings linked_files(std::string_view rule) {
  strings files;
  for (const auto& line : split(rule.substr(0, rule.find("\n\n")), '\n')) {
    if (line.starts_with(' ')) {
      files.emplace_back(trim(line.ends_with('\\') ? line.substr(0, line.size() - 1) : line));
    }
  }
  return files;
}
}  // namespace

command with_outputs(command tool, step_kind kind, const build_spec& spec, const fs::path& output,
                     const fs::path& temporary) {
  const std::string list = temporary / tools_list;
  auto& words = tool.arguments;
  words.insert(words.end(), {"-o", output});
  if (kind == step_kind::compile) {
    words.insert(words.end(), {"-MD", "-MT", "output", "-MF", list});
    std::ranges::copy(ask_the_assembler(spec, temporary / assemblers_list), std::back_inserter(words));
  }
  if (kind == step_kind::link) { words.insert(words.end(), {"-Xlinker", "--dependency-file=" + list}); }
  tool.environment.push_back("TMPDIR=" + temporary.string());
  return tool;
}

std::vector<fs::path> files_read(step_kind kind, const build_spec& spec, const fs::path& temporary) {
  const std::string rule = read_file(temporary / tools_list);
  strings names = kind == step_kind::link ? linked_files(rule) : parse_dependencies(rule);
  if (fs::exists(temporary / assemblers_list)) {
    for (const auto& name : parse_dependencies(read_file(temporary / assemblers_list))) {
      // It also lists the source's bare name, which it was told and did not open.
      const bool is_source = std::ranges::count(spec.sources, fs::path(name), &fs::path::filename) > 0;
      if (!is_source && fs::is_regular_file(spec.folder / name)) { names.push_back(name); }
    }
  }
  std::vector<fs::path> files;
  for (const auto& name : names) {
    if (!is_inside(spec.folder / name, temporary)) { files.push_back(spec.folder / name); }
  }
  return files;
}

bool may_have_read_more(const command& tool, const std::vector<fs::path>& read, const fs::path& temporary) {
  // Under -flto, the assembler meets a source's asm statements only when it is linked.
  const auto delays = [](const std::string& word) { return word.find("-flto") != std::string::npos; };
  if (fs::exists(temporary / assemblers_list) && std::ranges::none_of(tool.arguments, delays)) { return false; }
  return std::ranges::any_of(tool.arguments, mentions_embedding) || std::ranges::any_of(read, [](const fs::path& file) {
           return fs::is_regular_file(file) && mentions_embedding(read_file(file));
         });
}

strings parse_dependencies(std::string_view rule) {
  strings files(1);
  for (std::size_t i = rule.find(':') + 1; i > 0 && i < rule.size(); ++i) {
    const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
    if ((rule[i] == '\\' && (next == ' ' || next == '\t' || next == '#')) || (rule[i] == '$' && next == '$')) {
      files.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || (rule[i] == '\\' && next == '\n')) {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

}  // namespace kduel
