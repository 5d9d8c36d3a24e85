#include <kduel/drive/sweeps.hpp>

#include <kduel/compile/git.hpp>
#include <kduel/compile/locate.hpp>
#include <kduel/plan/former.hpp>

namespace kduel {

namespace {
constexpr std::size_t max_builds = 1000;

/// Bundled sources stand in where a side has build keys but no source of its own.
void give_code(build_spec& spec, const sweep& swept) {
  if (!spec.sources.empty() || !spec.module.empty()) { return; }
  if (swept.workload.empty()) { swept.where.refuse(R"(a sweep needs a "workload", a "source" or a "module")"); }
  const bool is_name = swept.workload.find_first_of("/.") == std::string::npos;
  const fs::path sources = is_name ? bundled_sources(swept.workload) : fs::path();
  const bool is_built = contains(bundled_workloads(), swept.workload);
  if (!is_built && sources.empty()) {
    swept.workload_where.refuse(unknown_name("workload", swept.workload, bundled_workloads()));
  }
  if (spec != build_spec{.folder = spec.folder, .project = spec.project} || !swept.macro_axes.empty()) {
    spec.sources = {required_bundled_sources(swept.workload)};
  }
}

/// The sweep's own file in other revisions.
class history {
 public:
  explicit history(matched_sweep& matched) : matched_(&matched) {}

  /// Null unless the revision of `build` has the file.
  const sweep* at(const build_spec& build) {
    const auto [found, is_new] = read_.try_emplace({build.revision, anchor_of(build)});
    if (is_new) { found->second = read(build); }
    return found->second ? &*found->second : nullptr;
  }

 private:
  std::optional<sweep> read(const build_spec& build) {
    if (is_stream(matched_->path)) { return std::nullopt; }
    const fs::path file = fs::weakly_canonical(fs::absolute(matched_->path));
    const auto repository = git::repository_of(anchor_of(build));
    if (!repository || !is_inside(file, *repository)) { return std::nullopt; }
    const std::string commit = matched_->swept.where.blame([&] { return git::resolve(*repository, build.revision); });
    fs::path name = file.lexically_relative(*repository);
    auto text = git::content_at(*repository, commit, name);
    if (const auto former = text ? std::nullopt : git::former_name(*repository, commit, name)) {
      text = git::content_at(*repository, commit, name = *former);
    }
    try {
      return text ? std::optional(parse_sweep(*text, *repository / name)) : std::nullopt;
    } catch (const failure& problem) {
      matched_->former_fault =
          fmt::format("{} cannot be read in {}: {}", name.string(), commit.substr(0, 12), problem.what());
      return std::nullopt;
    }
  }

  matched_sweep* matched_;
  std::map<std::pair<std::string, fs::path>, std::optional<sweep>> read_;
};

/// A side of another revision is built as that revision's sweep says, or a change to the build keys would be on both.
void give_builds(matched_sweep& matched, const revisions& asked) {
  const sweep& now = matched.swept;
  history past(matched);
  const auto give_build = [&](side_spec& side, bool was_asked, std::optional<std::size_t> position) -> const sweep* {
    build_spec plain = now.build;
    plain.revision = side.build.revision;
    const bool has_own_keys = !was_asked && side.build != plain;  // written for that revision, so they hold
    give_code(side.build, now);
    const sweep* then = side.build.revision.empty() || has_own_keys ? nullptr : past.at(side.build);
    if (then == nullptr) { return nullptr; }
    side.build = build_as_then(side.build, now, *then, position);
    give_code(side.build, *then);
    return then;
  };
  for (std::size_t position = 0; position < matched.matchups.size(); ++position) {
    auto& [old_side, new_side] = matched.matchups[position];
    give_build(new_side, !asked.new_revision.empty(), position);
    if (!old_side) { continue; }
    const sweep* then =
        give_build(*old_side, !asked.old_revision.empty(), now.old_side ? std::nullopt : std::optional(position));
    if (then != nullptr && position == 0) { matched.former = *then; }
  }
}
}  // namespace

std::vector<matched_sweep> match_sweeps(const std::vector<fs::path>& paths, const revisions& asked,
                                        const axis_set& chosen) {
  std::vector<matched_sweep> sweeps;
  for (const auto& path : paths) {
    matched_sweep& one = sweeps.emplace_back(matched_sweep{path, load_sweep(path)});
    if (asked.against_themselves) { one.swept.old_side.reset(); }
    one.matchups = matchups_of(one.swept, asked);
    give_builds(one, asked);
    one.macro_settings = macro_settings(one.swept, chosen);
    if (one.macro_settings.empty()) { one.swept.where.refuse("no value of the macro axes is left"); }
    if (one.macro_settings.size() > max_builds) {
      one.swept.where.refuse(fmt::format("the macro axes need more than the limit of {} builds", max_builds));
    }
  }
  return sweeps;
}

selection selection_of(const axis_set& chosen) {
  selection values;
  for (const auto& axis : chosen.axes) {
    for (const auto& [one, where] : axis.values) { values[axis.name].push_back(one); }
  }
  return values;
}

}  // namespace kduel
