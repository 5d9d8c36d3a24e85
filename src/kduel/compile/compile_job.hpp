// Compiles one source afresh, and notes what that cost and what it made.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/build_facts.hpp>
#include <kduel/compile/locate.hpp>
#include <kduel/compile/object_code.hpp>

namespace kduel {

/// Sides with the same build share it.
struct compile_job {
  const located_build* build;
  fs::path source;
  command tool;
  std::vector<double> samples_s;

  // These are of the first compile.
  fs::path object;
  side_build facts;
  object_code code;
  bool lacks_opcodes = false;  // for want of cuobjdump
};

void compile_once(compile_job& job, const cache_folder& cache);

}  // namespace kduel
