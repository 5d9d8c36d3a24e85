#include <kduel/compile/compile_job.hpp>

#include <kduel/compile/architecture.hpp>
#include <kduel/compile/commands.hpp>
#include <kduel/compile/dependencies.hpp>
#include <kduel/compile/machine_code.hpp>
#include <kduel/compile/modules.hpp>
#include <kduel/compile/toolchain.hpp>

namespace kduel {

namespace {
std::optional<fs::path> find_cuobjdump() {
  for (const fs::path& candidate : {fs::path("cuobjdump"), cuda_compiler().program.parent_path() / "cuobjdump",
                                    fs::path(KDUEL_BUILT_WITH_CUOBJDUMP)}) {
    if (auto found = candidate.empty() ? std::nullopt : find_program(candidate.string())) { return found; }
  }
  return std::nullopt;
}

process_result compile(command tool, const compile_job& job, const fs::path& object, const fs::path& temporary) {
  tool.environment.insert(tool.environment.end(), {"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1"});
  auto ran = run_process(with_outputs(tool, step_kind::compile, job.build->spec, object, temporary));
  if (!ran.succeeded()) {
    fail_unmeasured("cannot build {}:\n{}{}", describe_source(*job.build, job.source), trim(ran.out + ran.err),
                    architecture_hint(ran.out + ran.err));
  }
  return ran;
}

void read_code(compile_job& job, const fs::path& temporary) {
  const auto sources = files_read(step_kind::compile, job.build->spec, temporary);
  for (const auto& used : sources) { job.build->require_own(used); }
  job.code = read_object_code(job.object, sources, "");
  job.facts.code_bytes = job.code.loaded_bytes;
  // The figures are those of the user's own command, so code that it compresses is read from a second compile.
  if (job.code.is_compressed && !job.code.leaves_code_to_the_driver() && !job.code.device_awaits_link) {
    compile(uncompressed(job.tool, job.build->spec), job, temporary / "plain.o", temporary);
    job.code = read_object_code(temporary / "plain.o", sources, "");
  }
}

void read_kernels(compile_job& job, const std::string& ptxas_report) {
  kernel_table kernels = parse_ptxas(ptxas_report);
  if (kernels.empty()) { return; }
  job.lacks_opcodes = true;
  if (const auto cuobjdump = find_cuobjdump()) {
    const std::string path =
        "PATH=" + cuobjdump->parent_path().string() + ":" + environment_variable("PATH");  // nvdisasm
    const auto listed = run_process({{*cuobjdump, "-sass", job.object}, {}, {path}});
    job.lacks_opcodes = !listed.succeeded();
    if (listed.succeeded()) { add_instructions(listed.out, kernels); }
  }
  for (auto& [mangled, kernel] : kernels) { job.facts.kernels.push_back(std::move(kernel)); }
}
}  // namespace

void compile_once(compile_job& job, const cache_folder& cache) {
  const fs::path work = cache.new_scratch();
  const bool first = job.samples_s.empty();
  const bool cuda = uses_cuda(job.build->spec);
  if (first) { job.object = cache.new_scratch() / "unit.o"; }
  command tool = job.tool;
  if (cuda) { tool.arguments.insert(tool.arguments.end(), {"-Xptxas=-v", "--time", work / "phases.csv"}); }
  const auto ran = compile(tool, job, first ? job.object : work / "unit.o", work);
  job.samples_s.push_back(ran.cpu_s);
  if (first) {
    job.facts.peak_memory_bytes = ran.peak_memory_bytes;
    read_code(job, work);
  }
  if (first && cuda) {
    job.facts.phases_s = parse_phases(read_file(work / "phases.csv"));
    read_kernels(job, ran.err + ran.out);
  }
  fs::remove_all(work);
}

}  // namespace kduel
