#include <kduel/sweep/sweep.hpp>

#include <kduel/base/json.hpp>
#include <kduel/base/names.hpp>
#include <kduel/sweep/cases.hpp>
#include <kduel/sweep/flags.hpp>
#include <kduel/sweep/quantities.hpp>
#include <kduel/sweep/read_axes.hpp>

#include <algorithm>
#include <set>

namespace kduel {

namespace {
constexpr std::size_t max_sides = 256;

strings with_build_keys(strings keys) {
  keys.insert(keys.end(), {"source", "include", "defines", "flags", "link", "revision", "repository", "prepare",
                           "module", "python"});
  return keys;
}

/// A link to a sweep has the paths of the file that it leads to. A pipe has those of the current folder.
fs::path folder_of(const fs::path& file) {
  return is_stream(file) ? fs::current_path() : fs::weakly_canonical(fs::absolute(file)).parent_path();
}

fs::path path_in(const node& given, const fs::path& folder) {
  fs::path path = (folder / given.as_string()).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<fs::path> paths_in(const node& given, const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const node* item : given.one_or_more()) { paths.push_back(path_in(*item, folder)); }
  return paths;
}

strings strings_in(const node& given) {
  strings words;
  for (const node* item : given.one_or_more()) { words.push_back(to_string(item->as_scalar())); }
  return words;
}

std::vector<fs::path> sources_in(const node& given, const fs::path& folder) {
  for (const node* item : given.one_or_more()) {
    const fs::path source = path_in(*item, folder);
    if (!is_source_file(source)) { item->where.refuse("a source's name must end in .cu, .cpp, .cc, .cxx or .py"); }
    if (source.extension() == ".py" && given.one_or_more().size() > 1) {
      item->where.refuse("a Python workload has one source, which imports the rest");
    }
  }
  if (given.one_or_more().empty()) { given.where.refuse("the list of sources is empty"); }
  return paths_in(given, folder);
}

void read_defines(const node& given, bool may_sweep, std::map<std::string, std::string>& into) {
  for (const auto& macro : given.members()) {
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (macro.key.empty() || !std::ranges::all_of(macro.key, in_name) || (macro.key[0] >= '0' && macro.key[0] <= '9')) {
      macro.key_where.refuse(fmt::format("\"{}\" is not the name of a macro", macro.key));
    }
    if (macro.kind == node::shape::null) {
      into[macro.key] = "1";
    } else if (macro.kind == node::shape::scalar) {
      into[macro.key] = macro_text(macro.scalar);
    } else if (!may_sweep) {
      macro.where.refuse("a macro can be swept only in the \"defines\" at the top of the file");
    }
  }
}

template <class List>
void put_first(List& list, const List& first) {
  list.insert(list.begin(), first.begin(), first.end());
}

/// A macro can be set by "defines" and by a flag. A side prevails whichever it and the top use.
void override_macros(const node& side, const node& top, build_spec& spec) {
  const node* inherited = top.find("defines");
  if (const node* flags = side.find("flags"); flags != nullptr && inherited != nullptr) {
    for (const auto& option : options_in(strings_in(*flags))) {
      const std::string name = option.setting.starts_with("-D") ? option.setting.substr(2) : "";
      if (inherited->find(name) == nullptr) { continue; }
      spec.defines[name] = option.value;
      if (option.value.empty()) { spec.defines.erase(name); }
    }
  }
  if (const node* defines = side.find("defines")) {
    for (const auto& macro : defines->members()) { spec.flags = without_settings(spec.flags, {"-D" + macro.key}); }
  }
}

/// Widens the project to hold what a relative path, such as "../lib", leads to.
void reach(const node& given, build_spec& spec) {
  for (const auto& word : strings_in(given)) {
    fs::path top = spec.folder;
    for (const auto& part : fs::path(word).lexically_normal()) {
      if (part == "..") { top = top.parent_path(); }
    }
    if (is_inside(spec.project, top)) { spec.project = top; }
  }
}

/// They would be ignored, and the sides would differ only in name.
void refuse_compile_keys(const node& object) {
  for (const char* key : {"defines", "flags", "include"}) {
    if (const node* given = object.find(key)) {
      given->key_where.refuse(R"(a "module" is already built, so this has no effect; give "source")");
    }
  }
}

build_spec read_build(const node& object, build_spec spec, bool is_top) {
  if (object.find("source") != nullptr && object.find("module") != nullptr) {
    object.find("module")->key_where.refuse(R"(give "source" or "module", not both)");
  }
  for (const auto& member : object.members()) {
    if (member.key == "source") {
      spec.sources = sources_in(member, spec.folder);
      spec.module.clear();
    } else if (member.key == "module") {
      spec.module = path_in(member, spec.folder);
      spec.sources.clear();
    } else if (member.key == "include") {
      put_first(spec.includes, paths_in(member, spec.folder));
    } else if (member.key == "defines") {
      read_defines(member, is_top, spec.defines);
    } else if (member.key == "flags") {
      spec.flags = overriding(spec.flags, strings_in(member));
    } else if (member.key == "link") {
      strings link;
      for (const node* item : member.one_or_more()) {
        link.push_back(item->as_string().starts_with('-') ? item->as_string() : path_in(*item, spec.folder).string());
      }
      put_first(spec.link, link);
    } else if (member.key == "python") {
      spec.python =
          fs::path(member.as_string()).has_parent_path() ? path_in(member, spec.folder) : fs::path(member.as_string());
    } else if (member.key == "revision") {
      spec.revision = member.as_string();
    } else if (member.key == "repository") {
      spec.repository = path_in(member, spec.folder);
    } else if (member.key == "prepare") {
      if (member.kind != node::shape::list) {
        member.where.refuse(R"(expected a list of arguments, such as ["make", "lib"])");
      }
      spec.prepare = strings_in(member);
    }
    if (contains({"source", "module", "include", "link", "prepare"}, member.key)) { reach(member, spec); }
  }
  return spec;
}

side_spec read_side(const node& given, const node& top, build_spec inherited) {
  if (given.kind != node::shape::object) { return {given.as_string(), {}, inherited, given.where}; }
  given.allow_keys(with_build_keys({"variant", "label"}));
  override_macros(given, top, inherited);
  side_spec side{{}, {}, read_build(given, inherited, false), given.where};
  if (!side.build.module.empty()) {
    refuse_compile_keys(given);
    side.build.defines.clear();
    side.build.flags.clear();
    side.build.includes.clear();
  }
  if (const node* variant = given.find("variant")) {
    side.variant = variant->as_string();
    side.where = variant->where;
  }
  if (const node* label = given.find("label")) { side.label = label->as_string(); }
  return side;
}

void read_sides(const node& top, sweep& into) {
  if (const node* given = top.find("old")) {
    if (given->one_or_more().size() != 1) { given->where.refuse("a sweep has one old side"); }
    into.old_side = read_side(*given->one_or_more().front(), top, into.build);
  }
  if (const node* given = top.find("new")) {
    const auto listed = given->one_or_more();
    if (listed.empty() || listed.size() > max_sides) {
      given->where.refuse(fmt::format("expected 1 to {} sides", max_sides));
    }
    for (const node* side : listed) { into.new_sides.push_back(read_side(*side, top, into.build)); }
  }
}

/// They would be ignored.
void refuse_keys_of_other_language(const sweep& read) {
  std::vector<std::pair<const build_spec*, place>> builds;
  if (read.new_sides.empty()) { builds.emplace_back(&read.build, read.where); }
  if (read.old_side) { builds.emplace_back(&read.old_side->build, read.old_side->where); }
  for (const auto& side : read.new_sides) { builds.emplace_back(&side.build, side.where); }
  for (const auto& [build, where] : builds) {
    const bool compiles =
        !build->defines.empty() || !build->flags.empty() || !build->link.empty() || !read.macro_axes.empty();
    if (build->is_python() && compiles) {
      where.refuse(R"(kduel does not compile a Python source, so "defines", "flags" and "link" have no effect)");
    }
    if (!build->is_python() && !build->python.empty()) { where.refuse(R"("python" needs a .py file as "source")"); }
    if (build->is_python() != builds.front().first->is_python()) {
      where.refuse("a Python side cannot meet a C++ one; call the C++ code from a Python variant");
    }
  }
}

void read_renames(const node& given, sweep& into) {
  std::set<std::string> taken;
  for (const auto& member : given.members()) {
    if (!taken.insert(member.as_string()).second) { member.where.refuse("two variants cannot take one name"); }
    into.renamed[member.key] = member.as_string();
  }
}

void read_tuned(const node& given, sweep& into) {
  if (given.one_or_more().empty()) { given.where.refuse("the list of axes to tune is empty"); }
  std::set<std::string> taken;
  for (const node* name : given.one_or_more()) {
    if (!taken.insert(name->as_string()).second) { name->where.refuse("duplicate name"); }
    into.tuned.emplace_back(name->as_string(), name->where);
  }
}

void read_limits(const node& given, sweep& into) {
  for (const auto& member : given.members()) {
    const auto figure = member.key_where.blame([&] { return parse_name<build_figure>("limit", member.key); });
    const value& limit = member.as_scalar();
    const auto amount = as_number(limit);
    const bool countable = figure == build_figure::registers || figure == build_figure::spills;
    if (countable && amount && *amount >= 0) {
      into.limits[figure] = {.amount = *amount};
    } else {
      into.limits[figure] = {.fraction = member.where.blame([&] { return parse_percentage(limit); })};
    }
  }
}

void read_units(const node& given, sweep& into) {
  for (const node* entry : given.one_or_more()) {
    entry->allow_keys({"name", "source", "defines"});
    const node* name = entry->find("name");
    if (name == nullptr) { entry->where.refuse("an entry of \"builds\" needs a \"name\""); }
    if (std::ranges::count(into.units, name->as_string(), &unit_spec::name) > 0) {
      name->where.refuse("duplicate name");
    }
    unit_spec& unit = into.units.emplace_back(unit_spec{name->as_string()});
    if (const node* source = entry->find("source")) { unit.sources = sources_in(*source, into.build.folder); }
    if (const node* defines = entry->find("defines")) { read_defines(*defines, false, unit.defines); }
  }
}

void read_suite(const node& given, const node& top, sweep& into) {
  for (const auto& member : top.members()) {
    if (!contains({"suite", "prepare", "repository", "threshold", "seed", "budget", "timeout", "$schema"},
                  member.key)) {
      member.key_where.refuse(fmt::format(R"("{}" has no effect beside "suite")", member.key));
    }
  }
  given.allow_keys({"format", "command"});
  const node* format = given.find("format");
  const node* command = given.find("command");
  if (format == nullptr || command == nullptr || command->children.empty()) {
    given.where.refuse(R"(expected {"format": "google_benchmark", "command": ["build/bench"]})");
  }
  const std::string& format_name = format->as_string();
  const strings words = strings_in(*command);
  into.suite = {format->where.blame([&] { return parse_name<suite_format>("format", format_name); }),
                {words.begin() + 1, words.end()}};
  into.build.module = path_in(command->children.front(), into.build.folder);
  reach(*command, into.build);
}

template <class T>
void read_quantity(const node* given, T (*parse)(const value&), std::optional<T>& into) {
  if (given == nullptr) { return; }
  const value& scalar = given->as_scalar();
  into = given->where.blame([&] { return parse(scalar); });
}
}  // namespace

sweep parse_sweep(std::string_view text, const fs::path& path) {
  const node top = parse_document(
      is_source_file(path) ? dump({{"source", fs::weakly_canonical(path).filename()}}) : text, path.string());
  top.allow_keys(with_build_keys({"workload",  "old",    "new",     "axes",  "zip",    "exclude", "cases",
                                  "threshold", "cache",  "timer",   "seed",  "budget", "timeout", "inputs",
                                  "limits",    "builds", "renamed", "suite", "tune",   "$schema"}));
  sweep read{.where = top.where, .workload_where = top.where};
  const fs::path folder = folder_of(path);
  read.build = read_build(top, {.folder = folder, .project = folder}, true);
  if (const node* workload = top.find("workload")) {
    read.workload = workload->as_string();
    read.workload_where = workload->where;
  }
  if (const node* suite = top.find("suite")) { read_suite(*suite, top, read); }
  read_sides(top, read);
  const auto is_prebuilt = [](const side_spec& side) { return !side.build.module.empty(); };
  if ((read.new_sides.empty() ? !read.build.module.empty() : std::ranges::all_of(read.new_sides, is_prebuilt)) &&
      (!read.old_side || is_prebuilt(*read.old_side))) {
    refuse_compile_keys(top);
  }
  read_axes(top, read);
  refuse_keys_of_other_language(read);
  require_few_enough_cases(read);
  read_quantity(top.find("seed"), parse_seed, read.seed);
  read_quantity(top.find("budget"), parse_seconds, read.budget_s);
  read_quantity(top.find("timeout"), parse_seconds, read.timeout_s);
  if (const node* inputs = top.find("inputs")) {
    for (const auto& input : inputs->members()) {
      read.inputs[input.key] = {path_in(input, read.build.folder), input.key_where};
    }
  }
  if (const node* renames = top.find("renamed")) { read_renames(*renames, read); }
  if (const node* tuned = top.find("tune")) { read_tuned(*tuned, read); }
  if (const node* limits = top.find("limits")) { read_limits(*limits, read); }
  if (const node* units = top.find("builds")) { read_units(*units, read); }
  return read;
}

bool is_source_file(const fs::path& path) {
  return contains({".cu", ".cpp", ".cc", ".cxx", ".py"}, path.extension().string());
}

sweep load_sweep(const fs::path& path) { return parse_sweep(read_file(path, max_sweep_bytes), path); }

}  // namespace kduel
