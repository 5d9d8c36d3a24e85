#include <kduel/compile/summed_side.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/commands.hpp>
#include <kduel/compile/machine_code.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/stats/order.hpp>

namespace kduel {

namespace {
void add_code(const compile_job& job, bool is_alone, summed_side& sum) {
  const object_code& code = job.code;
  sum.code.push_back(is_alone ? code.digest : code.digest + code.names);  // names decide only how objects are linked
  if (!job.facts.kernels.empty()) { sum.device_code.insert(code.device_digest); }
  for (const auto& kernel : job.facts.kernels) { sum.archs.insert(kernel.arch); }
  if (code.leaves_code_to_the_driver()) { sum.archs.insert(fmt::format("compute_{}", *code.ptx_archs.rbegin())); }
  if (job.facts.kernels.empty()) {
    for (const int arch : code.machine_archs) { sum.archs.insert(fmt::format("sm_{}", arch)); }
  }
  sum.archs.erase("");

  if (code.host_awaits_link) {
    sum.unknown[build_figure::code_size] = sum.why_no_machine_code = "-flto leaves its machine code to the linker";
  }
  if (code.device_awaits_link || code.leaves_code_to_the_driver()) {
    sum.why_no_machine_code =
        code.device_awaits_link
            ? "-dlto leaves its machine code to the linker"
            : fmt::format("it has only PTX for compute_{0}, and no machine code as -arch=sm_{0} gives",
                          *code.ptx_archs.rbegin());
    for (const auto figure : {build_figure::code_size, build_figure::registers, build_figure::spills}) {
      sum.unknown[figure] = sum.why_no_machine_code;
    }
  }
}

/// In relocatable code, a kernel needs as many registers as any function that it calls.
void link_device_code(const std::vector<const compile_job*>& jobs, const std::string& arch, const cache_folder& cache,
                      summed_side& sum) {
  if (sum.facts.kernels.empty() || !sum.why_no_machine_code.empty()) { return; }
  strings objects;
  objects.reserve(jobs.size());
  for (const compile_job* job : jobs) { objects.push_back(job->object); }
  auto tool = device_link_command(*sum.build, objects, arch);
  if (!tool) { return; }
  tool->arguments.insert(tool->arguments.end(), {"-Xnvlink=-v", "-o", cache.new_scratch() / "linked.o"});
  const auto ran = run_process(*tool);
  add_linked_registers(ran.err + ran.out, sum.facts.kernels);
  if (!ran.succeeded()) {
    sum.unknown[build_figure::registers] = fmt::format("its device code does not link:\n{}", trim(ran.err + ran.out));
  }
}

/// The user's own libraries, whether it names their files or has the linker look for them.
strings digests_of_linked_files(const located_build& build) {
  strings digests;
  for (const auto& item : build.spec.link) {
    if (!item.starts_with('-')) { digests.push_back(digest_of_file(item)); }
    if (!item.starts_with("-l")) { continue; }
    for (const auto& folder : searched_folders(link_command(build, {}))) {
      for (const auto& name :
           {"lib" + item.substr(2) + ".so", "lib" + item.substr(2) + ".a", item.substr(2 + (item[2] == ':' ? 1 : 0))}) {
        const fs::path file = folder / name;
        if (fs::is_regular_file(file) && !is_system_file(file, build.spec)) { digests.push_back(digest_of_file(file)); }
      }
    }
  }
  return digests;
}
}  // namespace

summed_side sum_of(const std::vector<const compile_job*>& jobs, const located_build& build, const std::string& arch,
                   const cache_folder& cache) {
  summed_side sum{.build = &build, .libraries = digests_of_linked_files(build)};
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
    add_code(*job, jobs.size() == 1, sum);
  }
  std::ranges::sort(sum.code);
  facts.compile_s = median(facts.compile_samples_s);
  const auto [least, most] = std::ranges::minmax(facts.compile_samples_s);
  if (facts.compile_samples_s.size() > 1) { facts.compile_interval_s = interval{least, most}; }
  link_device_code(jobs, arch, cache, sum);
  return sum;
}

}  // namespace kduel
