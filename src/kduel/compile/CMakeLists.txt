kduel_stage(compile
  SOURCES cached_step.cpp cost.cpp elf.cpp folders.cpp git.cpp isolate.cpp locate.cpp machine_code.cpp modules.cpp
          nvcc_words.cpp toolchain.cpp trees.cpp
  USES kduel_sweep ${CMAKE_DL_LIBS})

# The last places to look for tools, since the set-up scripts install them off PATH.
find_program(KDUEL_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR} ${PROJECT_SOURCE_DIR}/.deps/cuobjdump/bin)
set_source_files_properties(toolchain.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_BUILT_WITH_NVCC="${CMAKE_CUDA_COMPILER}")
set_source_files_properties(cost.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_BUILT_WITH_CUOBJDUMP="${KDUEL_CUOBJDUMP}")
set_source_files_properties(modules.cpp PROPERTIES COMPILE_DEFINITIONS
  KDUEL_BUILT_WITH="nvcc ${CMAKE_CUDA_COMPILER_VERSION}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

kduel_test(compile_test SOURCES parsers_test.cpp LIBRARIES kduel_compile)
