// Asks a compiler or linker which files it read.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

enum class step_kind { compile, device_link, link };

/// Makes `tool` write `output`, and keep its lists and temporary files in the folder `temporary`.
command with_outputs(command tool, step_kind kind, const build_spec& spec, const fs::path& output,
                     const fs::path& temporary);

/// What such a command read, with the files that the assembler embedded if it could list those.
std::vector<fs::path> files_read(step_kind kind, const build_spec& spec, const fs::path& temporary);

/// Whether a compile may have embedded a file, as .incbin does, that is not among those `read`.
bool may_have_read_more(const command& tool, const std::vector<fs::path>& read, const fs::path& temporary);

/// The prerequisites in a Makefile rule, as compilers and assemblers write it.
strings parse_dependencies(std::string_view rule);

}  // namespace kduel
