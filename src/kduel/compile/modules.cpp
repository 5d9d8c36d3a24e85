#include <kduel/compile/modules.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/file_state.hpp>
#include <kduel/base/parallel.hpp>
#include <kduel/compile/cached_step.hpp>
#include <kduel/compile/code_digest.hpp>
#include <kduel/compile/commands.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/compile/libraries.hpp>
#include <kduel/compile/python.hpp>
#include <kduel/compile/toolchain.hpp>

namespace kduel {

namespace {
std::map<fs::path, std::string> option_files(const build_spec& spec) {
  std::map<fs::path, std::string> digests;
  for (const auto& file : files_in_options(spec)) { digests[file] = digest_of_file(file); }
  return digests;
}

/// Those of `files` that have uncommitted changes in the repository that holds them, named from its folder on.
strings uncommitted_among(const std::vector<fs::path>& files) {
  std::map<fs::path, strings> by_repository;
  for (const auto& file : files) {
    fs::path top = file.parent_path();
    std::error_code unreadable;
    while (top.has_filename() && !fs::exists(top / ".git", unreadable)) { top = top.parent_path(); }
    if (top.has_filename()) { by_repository[top].push_back(file.lexically_relative(top)); }
  }
  strings names;
  for (const auto& [top, held] : by_repository) {
    if (git::repository_of(top, true) != top) { continue; }
    for (const auto& name : git::uncommitted(top, held)) { names.push_back(top.filename() / name); }
  }
  return names;
}

/// Adds the user's own files among `used`, each under a name that holds nothing of where the side was built.
void record(const std::map<fs::path, std::string>& used, const cache_folder& cache, built_module& module) {
  const located_build& side = module.side;
  std::vector<fs::path> roots{fs::weakly_canonical(side.root)};
  for (const auto& include : side.spec.includes) { roots.push_back(fs::weakly_canonical(include)); }
  std::vector<fs::path> outside;
  for (const auto& [path, digest] : used) {
    if (is_inside(path, header_folder())) { continue; }
    const fs::path file = original_name(fs::weakly_canonical(path));
    for (std::size_t i = 0; i < side.spec.includes.size(); ++i) {
      const fs::path& include = side.spec.includes[i];
      if (is_inside(path, include) || is_inside(file, roots[i + 1])) { module.used_includes.insert(include); }
    }
    const auto root = std::ranges::find_if(roots, [&](const fs::path& folder) { return is_inside(file, folder); });
    if (is_inside(file, cache.root()) && !is_inside(file, cache.root() / "trees")) { continue; }
    side.require_own(path);
    if (root == roots.end() && is_system_file(file, side.spec)) { continue; }
    if (!side.commit.empty() && !is_inside(file, cache.root()) && !is_inside(file, side.working_root) &&
        !is_system_file(file, side.spec)) {
      outside.push_back(file);
    }
    const std::string name = root != roots.end() ? file.lexically_relative(*root) : file.filename();
    // Two files of one name must both count.
    std::string& recorded = module.made_from[name];
    recorded = recorded.empty() || recorded == digest ? digest : digest_of(strings{recorded, digest});
  }
  for (const auto& name : uncommitted_among(outside)) {
    if (!contains(module.uncovered, name)) { module.uncovered.push_back(name); }
  }
}

fs::path link(std::vector<step_output> objects, const std::string& arch, const cache_folder& cache,
              built_module& module) {
  const build_spec& spec = module.side.spec;
  const std::string about = "the module of " + describe_source(module.side, spec.sources.front());
  record(option_files(spec), cache, module);
  strings files;
  for (const auto& object : objects) {
    files.push_back(object.file);
    record(object.inputs, cache, module);
  }
  if (const auto device_link = device_link_command(module.side, files, arch)) {
    step_output joined = run_cached(uncompressed(*device_link, spec), step_kind::device_link, spec, about, cache);
    for (const auto& object : objects) { joined.inputs.insert(object.inputs.begin(), object.inputs.end()); }
    files.push_back(joined.file);
    objects.push_back(std::move(joined));
  }
  auto linked = run_cached(link_command(module.side, files), step_kind::link, spec, about, cache);
  record(linked.inputs, cache, module);
  module.code_digest = digest_of_linked(objects, linked, spec, arch);
  module.compiler = compiler_for(spec).version;
  return linked.file;
}

/// With the side's folder taken out, so that only what the user wrote is compared.
strings options_of(const located_build& side) {
  strings options = side.spec.flags;
  for (const auto& item : side.spec.link) {
    if (item.starts_with('-')) { options.push_back(item); }
  }
  const std::string root = side.root;
  for (auto& option : options) {
    if (const std::size_t at = option.find(root); at != std::string::npos) { option.erase(at, root.size()); }
  }
  return options;
}

/// Adds to the code digest the user's libraries that the module loads, among which is a prebuilt module itself.
void add_loaded_code(const std::map<fs::path, std::string>& libraries, built_module& module) {
  if (module.code_digest.empty() && module.side.spec.module.empty()) { return; }
  std::multiset<std::string> parts{module.code_digest};
  for (const auto& [file, digest] : libraries) { parts.insert(digest); }
  module.code_digest = digest_of(strings(parts.begin(), parts.end()));
}

std::string identity_of(const built_module& module) {
  strings parts = options_of(module.side);
  parts.push_back(module.compiler);
  for (const auto* pairs : {&module.made_from, &module.side.spec.defines}) {
    for (const auto& [name, text] : *pairs) { parts.insert(parts.end(), {name, text}); }
  }
  return digest_of(parts);
}

void finish_python(const cache_folder& cache, built_module& module) {
  const interpreter python = interpreter_of(module.side);
  const auto sources = python_sources(module.side);
  std::map<fs::path, std::string> digests;
  for (const auto& file : sources) { digests[file] = state_of(file); }
  record(digests, cache, module);
  module.made_from["(python)"] = python.name + " " + python.version;
  module.compiler = python.version;
  module.identity = identity_of(module);
  module.files = make_python_loadable(module.side, python, sources, module.identity, cache);
}

/// With no objects, the module is a prebuilt one.
void finish(std::vector<step_output> objects, const std::string& arch, const cache_folder& cache,
            built_module& module) {
  const bool is_prebuilt = objects.empty();
  fs::path linked = module.side.spec.module;
  if (!is_prebuilt) { linked = link(std::move(objects), arch, cache, module); }
  module.files = make_loadable(linked, module.side, cache);
  std::map<fs::path, std::string> loaded;
  for (const auto& [file, stamp] : module.files.stamps) {
    if (is_prebuilt || file != module.files.module) { loaded[file] = state_of(file); }
  }
  record(loaded, cache, module);
  add_loaded_code(loaded, module);
  module.identity = identity_of(module);
}
}  // namespace

void built_module::attempt(const std::function<void()>& step) {
  try {
    if (fault.empty()) { step(); }
  } catch (const failure& problem) {
    if (problem.code() != exit_code::not_measured) { throw; }
    fault = problem.what();
  }
}

std::vector<built_module> build_modules(const std::vector<located_build>& sides, const std::string& arch,
                                        const cache_folder& cache) {
  std::vector<std::pair<std::size_t, std::size_t>> jobs;
  std::vector<std::vector<std::shared_future<step_output>>> objects(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    objects[side].resize(sides[side].spec.is_python() ? 0 : sides[side].spec.sources.size());
    for (std::size_t source = 0; source < objects[side].size(); ++source) { jobs.emplace_back(side, source); }
  }
  for_each_in_parallel(jobs.size(), usable_cores(), [&](std::size_t job) {
    const auto [side, source] = jobs[job];
    const build_spec& spec = sides[side].spec;
    std::promise<step_output> compiled;
    objects[side][source] = compiled.get_future();
    try {
      const command tool = uncompressed(compile_command(sides[side], spec.sources[source], arch, cache), spec);
      compiled.set_value(
          run_cached(tool, step_kind::compile, spec, describe_source(sides[side], spec.sources[source]), cache));
    } catch (const failure&) { compiled.set_exception(std::current_exception()); }
  });

  std::vector<built_module> modules(sides.size());
  for_each_in_parallel(sides.size(), usable_cores(), [&](std::size_t i) {
    modules[i].side = sides[i];
    modules[i].attempt([&] {
      if (sides[i].spec.is_python()) { return finish_python(cache, modules[i]); }
      std::vector<step_output> compiled;
      for (const auto& object : objects[i]) { compiled.push_back(object.get()); }
      finish(std::move(compiled), arch, cache, modules[i]);
    });
  });
  return modules;
}

built_module bundled(const std::string& workload) {
  const fs::path file = bundled_module(workload);
  const std::string digest = digest_of_file(file);
  return {.files = {.module = file, .stamps = {{file, stamp_of(fs::weakly_canonical(file))}}},
          .compiler = KDUEL_BUILT_WITH,
          .identity = digest,
          .code_digest = digest};
}

strings differences_between(const built_module& first, const built_module& second) {
  std::set<std::string> names;
  for (const auto& [one, other] : {std::pair{&first, &second}, std::pair{&second, &first}}) {
    for (const auto& [name, digest] : one->made_from) {
      const auto counterpart = other->made_from.find(name);
      if (counterpart == other->made_from.end() || counterpart->second != digest) { names.insert(name); }
    }
  }
  strings differences(names.begin(), names.end());
  if (first.side.spec.defines != second.side.spec.defines) { differences.emplace_back("(defines)"); }
  if (options_of(first.side) != options_of(second.side)) { differences.emplace_back("(flags)"); }
  return differences;
}

std::string describe_source(const located_build& side, const fs::path& source) {
  const std::string name = original_name(source).filename();
  return side.commit.empty() ? name : fmt::format("{} ({})", name, side.origin());
}

}  // namespace kduel
