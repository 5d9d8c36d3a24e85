# The kinds of target that the folders of this project declare.

# kduel_bundle(NAME SOURCE...) builds the module of the bundled workload NAME, as the target workload_NAME.
function(kduel_bundle name)
  kduel_add_module(workload_${name} ${ARGN})
  target_link_libraries(workload_${name} PRIVATE CCCL::CCCL)
  set_target_properties(workload_${name} PROPERTIES OUTPUT_NAME ${name}
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kduel)
  install(TARGETS workload_${name} LIBRARY DESTINATION lib/kduel)
endfunction()

if(KDUEL_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# kduel_test(NAME [GPU] SOURCES file... [LIBRARIES target...] [DEPENDS target...]) builds build/tests/NAME.
function(kduel_test name)
  if(NOT KDUEL_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 test GPU "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${test_SOURCES})
  kduel_module_options(${name})
  target_link_libraries(${name} PRIVATE GTest::gmock_main CCCL::CCCL ${test_LIBRARIES})
  # Optimising GoogleTest's macros would take longer than running them.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(test_DEPENDS)
    add_dependencies(${name} ${test_DEPENDS})
  endif()
  set(properties TIMEOUT 300)
  if(test_GPU)
    list(APPEND properties LABELS gpu RESOURCE_LOCK gpu)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endfunction()

# -O1 compiles in half the time of -O3. -O0 would not do: the linker may take its copy of a std::string member for all.
function(kduel_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
endfunction()

# kduel_stage(NAME SOURCES file... [USES target...]) builds one folder of src/kduel as the library kduel_NAME.
function(kduel_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 stage "" "" "SOURCES;USES")
  add_library(kduel_${name} STATIC ${stage_SOURCES})
  target_link_libraries(kduel_${name} PUBLIC kduel::workload ${stage_USES})
  kduel_optimise_lightly(kduel_${name})
endfunction()
