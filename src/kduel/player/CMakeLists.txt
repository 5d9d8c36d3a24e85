kduel_stage(player
  SOURCES case_buffers.cpp contender.cpp description.cpp guard_bands.cpp keeper.cpp loader.cpp processors.cpp serve.cpp
          step_runner.cpp workbench.cpp python/array.cpp python/array_walk.cu python/forms.cpp python/interpreter.cpp
          python/output_rules.cpp python/python_case.cpp
  USES kduel_check kduel_check_device kduel_gpu kduel_protocol kduel_sweep)
target_link_libraries(kduel_player PRIVATE CCCL::CCCL)
set_source_files_properties(python/array.cpp PROPERTIES COMPILE_OPTIONS -O2)

# The same player, for a Python interpreter to load. It exports one name, so that it and a framework each keep their
# own CUDA runtime.
add_library(kduel_python MODULE python/entry.cpp)
target_link_libraries(kduel_python PRIVATE kduel_player)
target_link_options(kduel_python PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(kduel_python PROPERTIES CXX_VISIBILITY_PRESET hidden
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
