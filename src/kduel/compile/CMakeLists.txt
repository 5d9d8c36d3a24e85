kduel_stage(compile
  SOURCES architecture.cpp cached_step.cpp code_digest.cpp commands.cpp compile_job.cpp cost.cpp dependencies.cpp elf.cpp
          elf_digest.cpp fatbin.cpp folders.cpp git.cpp kept_tree.cpp libraries.cpp limits.cpp locate.cpp machine_code.cpp
          modules.cpp nvcc_words.cpp object_code.cpp python.cpp run_folder.cpp summed_side.cpp toolchain.cpp
          trees.cpp variables.cpp
  USES kduel_sweep ${CMAKE_DL_LIBS})

# The last places to look for tools, since the set-up scripts install them off PATH.
find_program(KDUEL_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR} ${PROJECT_SOURCE_DIR}/.deps/cuobjdump/bin)
set_source_files_properties(toolchain.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_BUILT_WITH_NVCC="${CMAKE_CUDA_COMPILER}")
set_source_files_properties(compile_job.cpp PROPERTIES COMPILE_DEFINITIONS
  KDUEL_BUILT_WITH_CUOBJDUMP="${KDUEL_CUOBJDUMP}")
set_source_files_properties(modules.cpp PROPERTIES COMPILE_DEFINITIONS
  KDUEL_BUILT_WITH="nvcc ${CMAKE_CUDA_COMPILER_VERSION}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

kduel_test(compile_test SOURCES commands_test.cpp parsers_test.cpp LIBRARIES kduel_compile)
