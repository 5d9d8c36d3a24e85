#include <kduel/compile/cached_step.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/base/failure.hpp>
#include <kduel/base/file_state.hpp>
#include <kduel/compile/architecture.hpp>
#include <kduel/compile/toolchain.hpp>

#include <set>
#include <thread>

namespace kduel {

namespace {
using inputs = std::map<fs::path, std::string>;

void add_probed_names(const std::string& text, std::set<fs::path>& names) {
  for (std::size_t at = 0; (at = text.find("__has_include", at)) != std::string::npos; ++at) {
    const std::size_t open = text.find_first_of("<\"\n", at);
    const std::size_t close = open == std::string::npos ? open : text.find_first_of(">\"\n", open + 1);
    if (close != std::string::npos && close > open + 1 && text[open] != '\n') {
      names.insert(text.substr(open + 1, close - open - 1));
    }
  }
}

/// A digest of which files exist under any name by which an input could have been asked for, in any folder that is
/// searched. A header that appears earlier on the path changes no input, but changes this.
std::string rivals_of(const inputs& read, const command& tool) {
  const auto searched = searched_folders(tool);
  std::set<fs::path> folders(searched.begin(), searched.end());
  folders.insert(tool.folder);  // where the assembler looks first
  std::set<fs::path> names;
  for (const auto& [file, digest] : read) {
    const bool library = file.extension() == ".a" || file.extension() == ".so";
    if (library) { names.insert({file.filename().replace_extension(".a"), file.filename().replace_extension(".so")}); }
    fs::path name = file.filename();
    for (fs::path above = file.parent_path(); above.has_filename(); above = above.parent_path()) {
      names.insert(name);
      name = above.filename() / name;
    }
    if (library || file.extension() == ".o" || is_system_file(file.lexically_normal(), {})) { continue; }
    folders.insert(file.parent_path());
    if (fs::is_regular_file(file)) { add_probed_names(read_file(file), names); }
  }

  std::multimap<std::string, const fs::path*> by_first_part;
  for (const auto& name : names) { by_first_part.emplace(*name.begin(), &name); }
  std::set<std::string> found;
  std::error_code absent;
  for (const auto& folder : folders) {
    strings present{".", ".."};
    for (const auto& entry : fs::directory_iterator(folder, absent)) { present.push_back(entry.path().filename()); }
    for (const auto& part : present) {
      for (auto [name, end] = by_first_part.equal_range(part); name != end; ++name) {
        if (fs::exists(folder / *name->second, absent)) { found.insert(folder / *name->second); }
      }
    }
  }
  return digest_of(strings(found.begin(), found.end()));
}

// A record is the rivals' digest, and then a digest and a path for each input, all separated by zero bytes.
std::string record_of(const inputs& read, const command& tool) {
  std::string record = rivals_of(read, tool) + '\0';
  for (const auto& [file, digest] : read) { record += digest + '\0' + file.string() + '\0'; }
  return record;
}

std::optional<step_output> find_hit(const fs::path& entry, const command& tool) {
  inputs known;
  for (const fs::path& version : fs::directory_iterator(entry)) {
    if (!fs::exists(version / "ready") || !fs::exists(version / "output.o")) { continue; }
    const strings record = split(read_file(version / "ready"), '\0');
    inputs read;
    bool same = record.size() >= 3;
    for (std::size_t i = 1; same && i + 1 < record.size(); i += 2) {
      const auto [state, is_new] = known.try_emplace(record[i + 1]);
      if (is_new) { state->second = state_of(record[i + 1]); }
      same = state->second == record[i];
      read.insert(*state);
    }
    if (same && rivals_of(read, tool) == record[0]) {
      std::error_code ignored;
      fs::last_write_time(version, fs::file_time_type::clock::now(), ignored);
      return step_output{version / "output.o", std::move(read)};
    }
  }
  return std::nullopt;
}
}  // namespace

step_output run_cached(const command& tool, step_kind kind, const build_spec& spec, const std::string& about,
                       const cache_folder& cache) {
  const fs::path entry = cache.entry("steps", digest_of(strings{digest_of(tool.arguments), digest_of(tool.environment),
                                                                tool.folder, tool_identity(spec)}));
  if (auto hit = find_hit(entry, tool)) { return *hit; }

  if (kind == step_kind::compile) { tell("compiling " + about); }
  // File times advance in ticks. After this wait, whatever was written before now is older than the new folder.
  std::this_thread::sleep_for(std::chrono::milliseconds(12));
  const fs::path work = cache.new_scratch();
  const fs::path temporary = cache.new_scratch();
  const auto started = change_time(work);
  step_output made{work / "output.o", {}};
  const auto ran = run_process(with_outputs(tool, kind, spec, made.file, temporary));
  if (!ran.succeeded()) {
    fail_unmeasured("cannot build {}: {} {}:\n{}{}", about, fs::path(tool.arguments.front()).filename().string(),
                    ran.ending, trim(ran.out + ran.err), architecture_hint(ran.out + ran.err));
  }
  if (!ran.err.empty()) { tell(fmt::format("while building {}:\n{}", about, trim(ran.err))); }
  if (kind == step_kind::device_link) { return made; }

  const auto read = files_read(kind, spec, temporary);
  bool settled = kind != step_kind::compile || !may_have_read_more(tool, read, temporary);
  for (const auto& file : read) {
    // An edit made while the tool ran may or may not be in its output, so such an output is used once and not kept.
    const std::string& state = made.inputs[file] = state_of(file);
    settled = settled && !state.empty() && change_time(file) < started;
  }
  if (!settled || made.inputs.empty()) { return made; }
  const std::string record = record_of(made.inputs, tool);
  replace_file(work / "ready", record);
  std::error_code lost_the_race;
  const fs::path version = entry / digest_of(record);
  fs::rename(work, version, lost_the_race);
  if (!lost_the_race) { made.file = version / "output.o"; }
  return made;
}

}  // namespace kduel
