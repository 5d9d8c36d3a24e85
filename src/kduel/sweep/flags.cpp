#include <kduel/sweep/flags.hpp>

#include <algorithm>
#include <array>

namespace kduel {

namespace {
struct spelling {
  std::string_view name;
  std::string_view long_name;
};

/// Options whose value may be the next word, and of which a build takes one value.
constexpr auto choices = std::to_array<spelling>({{"-O", "--optimize"},
                                                  {"-std", "--std"},
                                                  {"-arch", "--gpu-architecture"},
                                                  {"-code", "--gpu-code"},
                                                  {"-gencode", "--generate-code"},
                                                  {"-ccbin", "--compiler-bindir"},
                                                  {"-rdc", "--relocatable-device-code"},
                                                  {"-maxrregcount", "--maxrregcount"},
                                                  {"-ftz", "--ftz"},
                                                  {"-fmad", "--fmad"},
                                                  {"-prec-div", "--prec-div"},
                                                  {"-prec-sqrt", "--prec-sqrt"},
                                                  {"-default-stream", "--default-stream"},
                                                  {"-Ofc", "--Ofast-compile"},
                                                  {"-D", "--define-macro"},
                                                  {"-U", "--undefine-macro"}});

/// Options whose value may be the next word, and is meant for another tool.
constexpr auto hand_overs = std::to_array<spelling>({{"-Xcompiler", "--compiler-options"},
                                                     {"-Xptxas", "--ptxas-options"},
                                                     {"-Xnvlink", "--nvlink-options"},
                                                     {"-Xlinker", "--linker-options"},
                                                     {"-Xcudafe", "-Xcudafe"},
                                                     {"-Xassembler", "-Xassembler"},
                                                     {"-Xpreprocessor", "-Xpreprocessor"},
                                                     {"-Xclang", "-Xclang"},
                                                     {"-mllvm", "-mllvm"}});

/// Options that add a folder to a search, in which the first to be named wins.
constexpr auto searches = std::to_array<spelling>({{"-I", "--include-path"},
                                                   {"-isystem", "--system-include"},
                                                   {"-L", "--library-path"},
                                                   {"-iquote", "-iquote"},
                                                   {"-idirafter", "-idirafter"}});

template <class Table>
std::string short_name(const Table& table, std::string_view name) {
  const auto found =
      std::ranges::find_if(table, [&](const spelling& one) { return name == one.name || name == one.long_name; });
  return found != table.end() ? std::string(found->name) : "";
}

/// "-arch" and "sm_80" from "-arch=sm_80"; "-O" and "2" from "-O2".
std::pair<std::string, std::string> name_and_value(const std::string& flag) {
  const std::size_t end = std::min(flag.find_first_of("=, "), flag.size());
  const std::string name = flag.substr(0, end);
  if (contains({"-O", "-D", "-U"}, flag.substr(0, 2)) && short_name(choices, name).empty()) {
    return {flag.substr(0, 2), flag.substr(2)};
  }
  return {name, flag.substr(std::min(end + 1, flag.size()))};
}

/// Of the host compiler's -f and -m options, which come in pairs such as -ffast-math and -fno-fast-math.
std::string host_setting(std::string name) {
  const auto names = [&](const char* part) { return name.find(part) != std::string::npos; };
  const bool adds_up = std::ranges::any_of(std::array{"sanitize", "plugin", "-map", "dump", "opt-info"}, names);
  if (adds_up || !(name.starts_with("-f") || name.starts_with("-m"))) { return ""; }
  if (name.substr(2).starts_with("no-")) { name.erase(2, 3); }
  return name == "-funsigned-char" ? "-fsigned-char" : name;
}

compiler_option plain_option(const std::string& name, const std::string& value, strings words) {
  if (contains({"-dc", "--device-c"}, name)) { return {"-rdc", "true", std::move(words)}; }
  if (contains({"-dw", "--device-w"}, name)) { return {"-rdc", "false", std::move(words)}; }
  const std::string known = short_name(choices, name);
  if (known == "-D" || known == "-U") {
    // nvcc takes a list of macros here, and dropping that would lose the others.
    const std::size_t end = std::min(value.find('='), value.size());
    const std::string text = end < value.size() ? value.substr(end + 1) : "1";
    const bool is_list = value.find(',') != std::string::npos;
    return {is_list ? "" : "-D" + value.substr(0, end), known == "-D" ? text : "", std::move(words)};
  }
  return {known == "-gencode" ? "-arch" : known.empty() ? host_setting(name) : known, value, std::move(words)};
}

/// Divides before each option, so that a value stays with its own.
strings parts_of(const std::string& list) {
  if (list.find_first_of("\\\"[") != std::string::npos) { return {list}; }
  strings parts(1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if ((list[i] == ',' || list[i] == ' ') && list[i + 1] == '-' && !parts.back().empty()) {
      parts.emplace_back();
    } else {
      parts.back() += list[i];
    }
  }
  return parts;
}

compiler_option handed_on(const std::string& tool, const std::string& part, strings words) {
  const auto [name, value] = name_and_value(part);
  compiler_option option = plain_option(name, value, std::move(words));
  // ptxas has an -O of its own, but shares these two with nvcc.
  if (tool == "-Xptxas" && !contains({"-maxrregcount", "-fmad"}, option.setting)) {
    option.setting = name.starts_with('-') && !value.empty() ? tool + (name == "--opt-level" ? "-O" : name) : "";
  }
  return option;
}

bool adds_to_a_search(const compiler_option& option) {
  const std::string& flag = option.words.front();
  return std::ranges::any_of(
      searches, [&](const spelling& one) { return flag.starts_with(one.name) || flag.starts_with(one.long_name); });
}
}  // namespace

std::vector<compiler_option> options_in(const strings& flags) {
  std::vector<compiler_option> options;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    auto [name, value] = name_and_value(flags[i]);
    const std::string tool = short_name(hand_overs, name);
    const bool takes_value = !short_name(choices, name).empty() || !short_name(searches, name).empty();
    strings words{flags[i]};
    if (flags[i] == name && i + 1 < flags.size() &&
        (!tool.empty() || (takes_value && !flags[i + 1].starts_with('-')))) {
      value = words.emplace_back(flags[++i]);
    }
    if (tool.empty()) {
      options.push_back(plain_option(name, value, words));
    } else if (tool == "-Xcompiler" || tool == "-Xptxas") {
      const strings parts = parts_of(value);
      for (const auto& part : parts) {
        options.push_back(handed_on(tool, part, parts.size() == 1 ? words : strings{tool, part}));
      }
    } else {
      options.push_back({"", value, words});
    }
  }
  return options;
}

strings without_settings(const strings& flags, const strings& settings) {
  strings kept;
  for (const auto& option : options_in(flags)) {
    if (option.setting.empty() || !contains(settings, option.setting)) {
      kept.insert(kept.end(), option.words.begin(), option.words.end());
    }
  }
  return kept;
}

strings overriding(const strings& inherited, const strings& own) {
  // Coming last is enough for the host compiler. nvcc also reorders options, adds up architectures, and refuses some
  // pairs, so what is contradicted has to go.
  strings settings;
  strings first;
  strings last;
  for (const auto& option : options_in(own)) {
    settings.push_back(option.setting);
    if (option.setting == "-arch") { settings.emplace_back("-code"); }
    strings& place = adds_to_a_search(option) ? first : last;
    place.insert(place.end(), option.words.begin(), option.words.end());
  }
  for (const strings& more : {without_settings(inherited, settings), last}) {
    first.insert(first.end(), more.begin(), more.end());
  }
  return first;
}

}  // namespace kduel
