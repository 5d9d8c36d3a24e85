#include <kduel/drive/code.hpp>

#include <kduel/base/console.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/compile/machine_code.hpp>
#include <kduel/compile/toolchain.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::size_t longest_cause = 300;

/// The first line, and the first of the tool's own that speaks of an error.
std::string in_one_line(const std::string& fault) {
  const strings lines = split(fault, '\n');
  const auto cause = std::ranges::find_if(lines.begin() + 1, lines.end(), [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("undefined") != std::string::npos;
  });
  if (lines.size() == 1) { return lines.front().substr(0, lines.front().find_last_not_of(':') + 1); }
  // ptxas quotes a kernel by a mangled name that differs from build to build, and equal faults should read alike.
  strings parts = split(fmt::format("{}'", trim(cause == lines.end() ? lines.back() : *cause)), '\'');
  for (auto& part : parts) {
    if (part.starts_with("_Z")) { part = demangled(part); }
  }
  return lines.front() + " " + without_absolute_paths(join(parts, "'")).substr(0, longest_cause);
}

void add_new(strings& list, const strings& more) {
  std::ranges::copy_if(more, std::back_inserter(list), [&](const std::string& item) { return !contains(list, item); });
}
}  // namespace

build_spec spec_of(const matched_sweep& owner, const side_spec& side, const named_values& axes) {
  if (is_bundled(side.build)) { return {.module = bundled_module(owner.swept.workload)}; }
  return with_macros(side.build, axes, owner.swept.macro_axes);
}

const cache_folder& locator::cache() { return cache_ ? *cache_ : cache_.emplace(); }

located_build locator::locate_side(const build_spec& spec) {
  build_spec files = spec;
  files.defines.clear();
  auto found = std::ranges::find(located_, files, &decltype(located_)::value_type::first);
  if (found == located_.end()) {
    found = located_.emplace(found, files, std::async(std::launch::deferred, [&] { return locate(files, cache()); }));
    for (const auto& notice : found->second.get().notices) {
      tell(notice);
      notices_.push_back(notice);
    }
  }
  located_build side = found->second.get();
  side.spec.defines = spec.defines;
  return side;
}

const locator::dated_commit& locator::commit_of(const build_spec& spec, const std::string& workload) {
  const fs::path home = is_bundled(spec) ? bundled_sources(workload) : anchor_of(spec);
  const auto [found, is_new] = commits_.try_emplace({home, spec.revision});
  if (auto& [commit, date] = found->second; is_new) {
    if (spec.revision.empty()) {
      commit = git::describe_working_tree(home);
    } else if (const auto repository = git::repository_of(home)) {
      commit = git::resolve(*repository, spec.revision);
    }
    date = git::date_of(home, commit.substr(0, commit.find('-')));
  }
  return found->second;
}

std::shared_ptr<const side_code> load_code(std::string name, loadable files, roster& players) {
  side_code code{std::move(name), std::move(files)};
  code.workloads = players.workloads_in(code);
  return std::make_shared<const side_code>(std::move(code));
}

module_set::module_set(const std::vector<matched_sweep>& sweeps, locator& places, roster& players, int device,
                       bool will_run)
    : module_set(
          sweeps, places, players,
          [&](const std::vector<located_build>& sides) {
            const bool cuda = std::ranges::any_of(sides, uses_cuda, &located_build::spec);
            return build_modules(sides, cuda ? players.arch_of(device) : "", places.cache());
          },
          will_run) {}

module_set::module_set(const std::vector<matched_sweep>& sweeps, locator& places, roster& players, const builder& build,
                       bool will_run)
    : players_(&players) {
  std::vector<located_build> to_build;
  for (const auto& one : sweeps) {
    if (one.swept.suite) { one.swept.where.refuse(R"(a "suite" is taken only by run and gate)"); }
    for (const auto& macros : one.macro_settings) {
      for (const side_spec* side : one.sides()) {
        const build_spec spec = spec_of(one, *side, macros);
        if (std::ranges::count(entries_, spec, &entry::spec) > 0) { continue; }
        const auto made_at = one.swept.where.blame([&] { return places.commit_of(side->build, one.swept.workload); });
        entry& added = entries_.emplace_back(entry{
            spec, {}, std::make_shared<side_code>(side_code{.commit = made_at.commit, .commit_date = made_at.date})});
        if (is_bundled(side->build)) { continue; }
        added.built.attempt(
            [&] { to_build.push_back(one.swept.where.blame([&] { return places.locate_side(spec); })); });
      }
    }
  }
  auto built = to_build.empty() ? std::vector<built_module>{} : build(to_build);
  auto next_built = built.begin();
  for (auto& added : entries_) {
    if (!added.spec.folder.empty() && added.built.fault.empty()) { added.built = std::move(*next_built++); }
  }
  start_interpreters(will_run);
  for (auto& added : entries_) { load(added); }
  for (const auto& one : sweeps) {
    for (const auto& [old_side, new_side] : one.matchups) {
      if (!old_side) { continue; }
      require_includes_used(one, *old_side, new_side);
      require_includes_used(one, new_side, *old_side);
    }
  }
}

/// An import can take seconds, so those of a keeper and two sides run at once, before anything is asked of them.
void module_set::start_interpreters(bool will_run) {
  constexpr std::ptrdiff_t players_in_a_duel = 3;
  std::ptrdiff_t spares = will_run ? players_in_a_duel - std::ssize(entries_) : 0;
  for (const auto& one : entries_) {
    if (one.built.files.program.empty()) { continue; }
    players_->start_ahead(one.built.files);
    for (; spares > 0; --spares) { players_->start_ahead(one.built.files); }
  }
}

void module_set::load(entry& added) {
  const build_spec& spec = added.spec;
  built_module& module = added.built;
  side_code& code = *added.code;
  module.attempt([&] {
    code.name = spec.module.stem();
    if (!spec.folder.empty()) {
      code.name = describe_source(module.side, spec.module.empty() ? module.side.spec.sources.front() : spec.module);
    } else if (fs::exists(spec.module)) {
      module = bundled(code.name);
    } else {
      fail_unmeasured("the bundled workload {0} has not been built: cmake --build build --target workload_{0}",
                      code.name);
    }
    code.files = module.files;
    code.workloads = players_->workloads_in(code);
  });
  if (!module.fault.empty()) { code.fault = in_one_line(module.fault); }
}

strings module_set::faults() const {
  strings found;
  for (const auto& one : entries_) { add_new(found, {one.built.fault}); }
  std::erase(found, "");
  return found;
}

void module_set::require_includes_used(const matched_sweep& owner, const side_spec& side,
                                       const side_spec& rival) const {
  if (!side.build.module.empty()) { return; }
  for (const auto& include : side.build.includes) {
    // A folder at the top of either revision's sweep is no attempt to give one side a library of its own.
    const auto is_at_top = [&](const sweep& one) { return std::ranges::count(one.build.includes, include) > 0; };
    if (owner.former && (is_at_top(owner.swept) || is_at_top(*owner.former))) { continue; }
    const auto reads_it = [&](const named_values& macros) {
      const built_module& module = of(owner, side, macros).built;
      return !module.fault.empty() || module.used_includes.contains(module.side.follow(include));
    };
    if (std::ranges::count(rival.build.includes, include) == 0 &&
        std::ranges::none_of(owner.macro_settings, reads_it)) {
      side.where.refuse(
          fmt::format("no header was read from {}, which only this side includes, so it may have been built "
                      "against another copy; are the headers in a folder below?",
                      include.string()));
    }
  }
}

const module_set::entry& module_set::of(const matched_sweep& owner, const side_spec& side,
                                        const named_values& axes) const {
  return entries_.at(std::ranges::find(entries_, spec_of(owner, side, axes), &entry::spec) - entries_.begin());
}

std::pair<fs::path, npy_header> module_set::find_input(const side_code& code, const fs::path& file) {
  const auto owner = std::ranges::find(entries_, &code, [](const entry& one) { return one.code.get(); });
  const located_build& side = owner->built.side;
  const fs::path own = side.follow(file);
  if (side.is_unfetched(own)) {
    fail_unmeasured("Git LFS could not supply {} of {}", file.filename().string(), side.origin());
  }
  const fs::path found = fs::exists(own) ? own : file;
  return {found, read_npy_header(found)};
}

build_difference module_set::difference(const matched_sweep& owner, const matchup& match) const {
  build_difference found{.same_code = true, .stood_in = !owner.former_fault.empty()};
  for (const auto& macros : owner.macro_settings) {
    const built_module& before = of(owner, *match.old_side, macros).built;
    const built_module& after = of(owner, match.new_side, macros).built;
    const bool revised = !before.side.commit.empty() || !after.side.commit.empty();
    const auto name = [&](const side_spec& side, const built_module& module, const char* role) {
      return !side.label.empty() ? side.label : (revised ? module.side.origin() : fmt::format("the {} build", role));
    };
    found.old_build = name(*match.old_side, before, "old");
    found.new_build = name(match.new_side, after, "new");
    if (!before.fault.empty() || !after.fault.empty()) {
      found.same_code = false;
      add_new(found.files, {"(a build that failed)"});
      continue;
    }
    const strings files = differences_between(before, after);
    add_new(found.files, files);
    const bool is_known = !before.code_digest.empty() && !after.code_digest.empty();
    found.same_code = found.same_code && (files.empty() || (is_known && before.code_digest == after.code_digest));
    found.stood_in = found.stood_in || before.side.stood_in || after.side.stood_in;
    add_new(found.uncovered, before.uncovered);
    add_new(found.uncovered, after.uncovered);
  }
  return found;
}

std::vector<build_difference> module_set::differences(const matched_sweep& owner) const {
  std::vector<build_difference> found;
  for (const auto& match : owner.matchups) {
    if (!match.old_side || match.old_side->build == match.new_side.build) { continue; }
    build_difference added = difference(owner, match);
    const auto is_same = [&](const build_difference& other) {
      return other.new_build == added.new_build && other.files == added.files && other.stood_in == added.stood_in;
    };
    if (std::ranges::none_of(found, is_same)) { found.push_back(std::move(added)); }
  }
  return found;
}

}  // namespace kduel
