#include <kduel/compile/cost.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/names.hpp>
#include <kduel/base/parallel.hpp>
#include <kduel/compile/commands.hpp>
#include <kduel/compile/limits.hpp>
#include <kduel/compile/machine_code.hpp>
#include <kduel/compile/modules.hpp>
#include <kduel/compile/summed_side.hpp>
#include <kduel/compile/toolchain.hpp>

namespace kduel {

namespace {
constexpr int default_repeats = 3;
constexpr std::chrono::seconds slow_round{40};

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

std::string link_options(const located_build& build) { return without_absolute_paths(join(build.spec.link, " ")); }

/// A limit passes only on figures that describe the code that would run.
void require_figures(const costed_unit& unit, const summed_side& side, const summed_side& before) {
  for (const auto& [figure, limit] : unit.limits) {
    for (const summed_side* one : {&before, &side}) {
      if (!one->unknown.contains(figure)) { continue; }
      fail_unmeasured(R"(cannot judge the "{}" limit by {} of {}, since {})", name_of(figure), one->facts.label,
                      unit.name, one->unknown.at(figure));
    }
  }
  if (!unit.limits.empty() && side.libraries != before.libraries) {
    fail_unmeasured(
        R"(cannot judge the limits of {}: its sides link different libraries, which are not measured; list the )"
        R"(sources to judge under "builds")",
        unit.name);
  }
}

void compare(const costed_unit& unit, summed_side& side, const summed_side& before) {
  require_figures(unit, side, before);
  side.facts.limits_exceeded = limits_exceeded(side.facts, before.facts, unit.limits);
  const auto is_whole = [](const summed_side& one) { return one.why_no_machine_code.empty() && one.libraries.empty(); };
  if (!is_whole(side) || !is_whole(before)) { return; }
  side.facts.identical_code = side.code == before.code && link_options(*side.build) == link_options(*before.build);
  if (!*side.facts.identical_code && !side.device_code.empty() && side.device_code == before.device_code) {
    side.facts.remarks.emplace_back("its GPU code is identical, and only its host code differs");
  }
}

/// One unit may well have no kernel. If none of a workload's has, its kernels lie where no limit sees them.
void require_kernels(const std::vector<costed_unit>& units, const std::vector<build_unit>& measured) {
  for (const auto& unit : units) {
    const bool has_kernels = std::ranges::any_of(measured, [&](const build_unit& other) {
      return other.workload == unit.workload &&
             std::ranges::any_of(other.sides, [](const side_build& side) { return !side.kernels.empty(); });
    });
    for (const auto figure : {build_figure::registers, build_figure::spills}) {
      if (has_kernels || !unit.limits.contains(figure)) { continue; }
      fail_unmeasured(R"(cannot judge the "{}" limit of {}, since its sources hold no kernel)", name_of(figure),
                      unit.name);
    }
  }
}
}  // namespace

std::vector<build_unit> measure_builds(const std::vector<costed_unit>& units, const cost_options& options,
                                       const cache_folder& cache, strings& notices) {
  std::vector<compile_job> jobs;
  const auto arch_for = [&](const located_build& build) { return uses_cuda(build.spec) ? options.arch() : ""; };
  const auto job_for = [&](const located_build& build, const fs::path& source) -> const compile_job& {
    command tool = compile_command(build, source, arch_for(build), cache);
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
  if (std::ranges::any_of(jobs, [](const auto& job) { return job.lacks_opcodes; })) {
    notices.emplace_back(
        "cuobjdump and nvdisasm were not found, or failed, so there are no instruction counts; "
        "conda-forge has cuda-cuobjdump and cuda-nvdisasm");
  }

  std::vector<build_unit> measured;
  for (const auto& unit : units) {
    build_unit& into = measured.emplace_back(build_unit{unit.name, unit.workload});
    std::map<std::string, summed_side> earlier;
    std::set<std::string> archs;
    for (const auto& side : unit.sides) {
      std::vector<const compile_job*> parts;
      parts.reserve(side.build.spec.sources.size());
      for (const auto& source : side.build.spec.sources) { parts.push_back(&job_for(side.build, source)); }
      summed_side& sum = earlier[side.label] = sum_of(parts, side.build, arch_for(side.build), cache);
      side_build& facts = sum.facts;
      facts.label = side.label;
      facts.against = side.against;
      const summed_side* before = side.against.empty() ? nullptr : &earlier.at(side.against);
      facts.remarks = remarks_on(facts, before != nullptr ? &before->facts : nullptr);
      if (before != nullptr) { compare(unit, sum, *before); }
      if (!sum.libraries.empty()) {
        facts.remarks.emplace_back("the libraries that it links are not counted, nor compared");
      }
      if (!sum.why_no_machine_code.empty()) {
        facts.remarks.push_back("its code is not compared, since " + sum.why_no_machine_code);
      }
      archs.insert(sum.archs.begin(), sum.archs.end());
      into.sides.push_back(facts);
    }
    into.arch = join({archs.begin(), archs.end()}, " ");
  }
  require_kernels(units, measured);
  return measured;
}

}  // namespace kduel
