#include <kduel/compile/cost.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/base/names.hpp>
#include <kduel/compile/cached_step.hpp>
#include <kduel/compile/elf.hpp>
#include <kduel/compile/machine_code.hpp>
#include <kduel/compile/modules.hpp>
#include <kduel/compile/parallel.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/stats/order.hpp>

#include <cmath>

namespace kduel {

namespace {
constexpr int default_repeats = 3;
constexpr std::chrono::seconds slow_round{40};

/// One source of one build. Sides with the same build share it.
struct compile_job {
  const located_build* build;
  fs::path source;
  command tool;
  std::vector<double> samples_s;
  side_build facts;  // of the first round
  std::optional<strings> code;
};

std::optional<fs::path> find_cuobjdump() {
  for (const fs::path& candidate : {fs::path("cuobjdump"), cuda_compiler().program.parent_path() / "cuobjdump",
                                    fs::path(KDUEL_BUILT_WITH_CUOBJDUMP)}) {
    if (auto found = candidate.empty() ? std::nullopt : find_program(candidate.string())) { return found; }
  }
  return std::nullopt;
}

void inspect_device_code(compile_job& job, const fs::path& object, const std::string& ptxas_report) {
  kernel_table kernels = parse_ptxas(ptxas_report);
  if (job.source.extension() != ".cu") {
    job.code.emplace();
  } else if (const auto cuobjdump = find_cuobjdump()) {
    const std::string path =
        "PATH=" + cuobjdump->parent_path().string() + ":" + environment_variable("PATH");  // nvdisasm
    const auto listed = run_process({{*cuobjdump, "-sass", object}, {}, {path}});
    if (listed.succeeded()) { job.code = add_instructions(listed.out, kernels); }
  }
  for (auto& [mangled, kernel] : kernels) { job.facts.kernels.push_back(std::move(kernel)); }
}

void compile_once(compile_job& job, const cache_folder& cache) {
  const fs::path work = cache.new_scratch();
  const fs::path object = work / "unit.o";
  const bool cuda = uses_cuda(job.build->spec);
  command tool = job.tool;
  tool.arguments.insert(tool.arguments.end(), {"-o", object, "-MD", "-MT", "unit", "-MF", work / "rule"});
  if (cuda) { tool.arguments.insert(tool.arguments.end(), {"-Xptxas=-v", "--time", work / "phases.csv"}); }
  tool.environment = {"TMPDIR=" + work.string(), "CCACHE_DISABLE=1", "SCCACHE_RECACHE=1"};
  const auto ran = run_process(tool);
  if (!ran.succeeded()) {
    fail_unmeasured("cannot build {}:\n{}", describe_source(*job.build, job.source), trim(ran.out + ran.err));
  }
  job.samples_s.push_back(ran.cpu_s);
  if (job.samples_s.size() == 1) {
    for (const auto& used : parse_dependencies(read_file(work / "rule"))) {
      job.build->require_own(tool.folder / used);
    }
    const elf_file elf(read_file(object), job.source.filename());
    job.facts.code_bytes = static_cast<std::int64_t>(elf.loaded_bytes());
    job.facts.peak_memory_bytes = ran.peak_memory_bytes;
    if (cuda) {
      job.facts.phases_s = parse_phases(read_file(work / "phases.csv"));
      inspect_device_code(job, object, ran.err + ran.out);
    } else {
      job.code = strings{digest_of(elf.machine_code())};
    }
  }
  fs::remove_all(work);
}

void compile_rounds(std::vector<compile_job>& jobs, const cost_options& options, bool time_is_limited,
                    const cache_folder& cache) {
  const std::size_t threads = options.jobs ? *options.jobs : std::max<std::size_t>(usable_cores() / 2, 1);
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < options.repeats.value_or(default_repeats); ++round) {
    if (round == 1 && !options.repeats && !time_is_limited && std::chrono::steady_clock::now() - start > slow_round) {
      return;
    }
    for_each_in_parallel(jobs.size(), threads, [&](std::size_t i) {
      compile_job& job = jobs[round % 2 == 0 ? i : jobs.size() - 1 - i];  // so that no side always goes first
      tell(fmt::format("round {}, {}/{}: compiling {}", round + 1, i + 1, jobs.size(),
                       describe_source(*job.build, job.source)));
      compile_once(job, cache);
    });
  }
}

struct summed_side {
  side_build facts;
  std::optional<strings> code = strings{};
};

summed_side sum_of(const std::vector<const compile_job*>& jobs) {
  summed_side sum;
  side_build& facts = sum.facts;
  facts.compile_samples_s.resize(jobs.front()->samples_s.size());
  for (const compile_job* job : jobs) {
    for (std::size_t round = 0; round < job->samples_s.size(); ++round) {
      facts.compile_samples_s[round] += job->samples_s[round];
    }
    for (const auto& [phase, seconds] : job->facts.phases_s) { facts.phases_s[phase] += seconds; }
    facts.code_bytes += job->facts.code_bytes;
    facts.peak_memory_bytes = std::max(facts.peak_memory_bytes, job->facts.peak_memory_bytes);
    facts.kernels.insert(facts.kernels.end(), job->facts.kernels.begin(), job->facts.kernels.end());
    if (!job->code) { sum.code.reset(); }
    if (sum.code) { sum.code->insert(sum.code->end(), job->code->begin(), job->code->end()); }
  }
  if (sum.code) { std::ranges::sort(*sum.code); }
  facts.compile_s = median(facts.compile_samples_s);
  const auto [least, most] = std::ranges::minmax(facts.compile_samples_s);
  if (facts.compile_samples_s.size() > 1) { facts.compile_interval_s = interval{least, most}; }
  return sum;
}

/// What each limit looks at: a name for people, and the figure before and after.
struct growth {
  std::string what;
  double before;
  double after;
};

std::vector<growth> growth_of(build_figure figure, const side_build& side, const side_build& before) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  switch (figure) {
    case build_figure::compile_time:  // the least of the repeats, since a busy machine only ever adds time
      return {{"compile time in seconds", std::ranges::min(before.compile_samples_s),
               std::ranges::min(side.compile_samples_s)}};
    case build_figure::code_size: return {{"code size in bytes", real(before.code_bytes), real(side.code_bytes)}};
    case build_figure::spills: return {{"spilled bytes", real(before.spill_bytes()), real(side.spill_bytes())}};
    case build_figure::registers: break;
  }
  // Kernel by kernel, or growth could hide behind a hungrier neighbour. A new kernel meets the hungriest old one.
  std::map<std::string_view, std::int64_t> known;
  for (const auto& kernel : before.kernels) { known[kernel.name] = std::max(known[kernel.name], kernel.registers); }
  std::vector<growth> grown;
  for (const auto& kernel : side.kernels) {
    const auto namesake = known.find(kernel.name);
    grown.push_back({"registers of " + kernel.name.substr(0, 80),
                     real(namesake != known.end() ? namesake->second : before.registers()), real(kernel.registers)});
  }
  return grown;
}
}  // namespace

strings limits_exceeded(const side_build& side, const side_build& before,
                        const std::map<build_figure, growth_limit>& limits) {
  strings passed;
  for (const auto& [figure, limit] : limits) {
    for (const auto& [what, from, to] : growth_of(figure, side, before)) {
      if (to <= from * (1 + limit.fraction) + limit.amount) { continue; }
      const auto shown = [](double number) { return to_string(number_value(std::round(number * 100) / 100)); };
      passed.push_back(fmt::format("{} grew from {} to {}, past the \"{}\" limit of {}", what, shown(from), shown(to),
                                   name_of(figure),
                                   limit.fraction > 0 ? shown(limit.fraction * 100) + "%" : shown(limit.amount)));
    }
  }
  return passed;
}

std::vector<build_unit> measure_builds(const std::vector<costed_unit>& units, const cost_options& options,
                                       const cache_folder& cache, strings& notices) {
  std::vector<compile_job> jobs;
  const auto job_for = [&](const located_build& build, const fs::path& source) -> const compile_job& {
    command tool = compile_command(build.spec, source, uses_cuda(build.spec) ? options.arch() : "", cache);
    const auto same = std::ranges::find_if(
        jobs, [&](const auto& job) { return job.tool.arguments == tool.arguments && job.tool.folder == tool.folder; });
    return same != jobs.end() ? *same : jobs.emplace_back(compile_job{&build, source, std::move(tool)});
  };
  bool time_is_limited = false;
  for (const auto& unit : units) {
    time_is_limited = time_is_limited || unit.limits.contains(build_figure::compile_time);
    for (const auto& side : unit.sides) {
      for (const auto& source : side.build.spec.sources) { job_for(side.build, source); }
    }
  }
  compile_rounds(jobs, options, time_is_limited, cache);
  if (std::ranges::any_of(jobs, [](const auto& job) { return !job.code; })) {
    notices.emplace_back(
        "cuobjdump and nvdisasm were not found, or failed, so there are no instruction counts, and "
        "machine code was not compared; conda-forge has cuda-cuobjdump and cuda-nvdisasm");
  }

  std::vector<build_unit> measured;
  for (const auto& unit : units) {
    build_unit& into = measured.emplace_back(build_unit{unit.name, unit.workload});
    std::map<std::string, summed_side> earlier;
    for (const auto& side : unit.sides) {
      std::vector<const compile_job*> parts;
      parts.reserve(side.build.spec.sources.size());
      for (const auto& source : side.build.spec.sources) { parts.push_back(&job_for(side.build, source)); }
      auto& [facts, code] = earlier[side.label] = sum_of(parts);
      facts.label = side.label;
      facts.against = side.against;
      const summed_side* before = side.against.empty() ? nullptr : &earlier.at(side.against);
      facts.remarks = remarks_on(facts, before != nullptr ? &before->facts : nullptr);
      if (before != nullptr) { facts.limits_exceeded = limits_exceeded(facts, before->facts, unit.limits); }
      const bool links_files =
          std::ranges::any_of(side.build.spec.link, [](const auto& item) { return !item.starts_with("-l"); });
      if (links_files) { facts.remarks.emplace_back("the libraries that it links are not counted, nor compared"); }
      if (before != nullptr && code && before->code && !links_files) { facts.identical_code = *code == *before->code; }
      if (uses_cuda(side.build.spec)) { into.arch = options.arch(); }
      into.sides.push_back(facts);
    }
  }
  return measured;
}

}  // namespace kduel
