find_package(CLI11 REQUIRED)

add_executable(kduel arguments.cpp bisect.cpp build.cpp common.cpp compare.cpp init.cpp list.cpp main.cpp merge.cpp
               report.cpp run.cpp trend.cpp tune.cpp)
add_executable(kduel::kduel ALIAS kduel)
target_link_libraries(kduel PRIVATE kduel_drive kduel_player kduel_report CLI11::CLI11)
add_dependencies(kduel kduel_python)
kduel_optimise_lightly(kduel)
set_target_properties(kduel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The build folder has the layout of an installation, so that the program finds its files in one way.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share/kduel)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/kduel ${PROJECT_BINARY_DIR}/include/kduel SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_BINARY_DIR}/share/kduel/kernels SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/kduel/python SYMBOLIC)

if(KDUEL_TESTS AND examples IN_LIST KDUEL_WORKLOADS)
  kduel_add_module(host_faults testing/host_faults.cpp)
  kduel_add_module(device_faults testing/device_faults.cu)
  set_target_properties(host_faults device_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  kduel_stage(sandbox SOURCES testing/sandbox.cpp USES kduel_result GTest::gmock)

  kduel_test(cli_test
    SOURCES bisect_test.cpp build_test.cpp compile_test.cpp evidence_test.cpp failed_builds_test.cpp gate_test.cpp
            install_test.cpp launches_test.cpp players_test.cpp resume_test.cpp revisions_test.cpp
            run_test.cpp suite_test.cpp toolkit_test.cpp trend_test.cpp
    LIBRARIES kduel_sandbox DEPENDS kduel host_faults workload_sum workload_total)
  set_source_files_properties(install_test.cpp python_test.cpp toolkit_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "KDUEL_CMAKE=\"${CMAKE_COMMAND}\";KDUEL_NVCC=\"${CMAKE_CUDA_COMPILER}\"")
  add_executable(nvbench_stand_in testing/nvbench_stand_in.cpp)
  target_link_libraries(nvbench_stand_in PRIVATE kduel_base)
  set_target_properties(nvbench_stand_in PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  kduel_test(drivers_test SOURCES nvbench_suite_test.cpp tune_test.cpp LIBRARIES kduel_sandbox kduel_judge
             DEPENDS kduel nvbench_stand_in)
  kduel_test(python_test SOURCES python_test.cpp python_revisions_test.cpp LIBRARIES kduel_sandbox
             DEPENDS kduel)
  kduel_test(python_gpu_test GPU SOURCES python_gpu_test.cpp LIBRARIES kduel_sandbox DEPENDS kduel)
  kduel_test(building_test SOURCES modules_test.cpp trees_test.cpp LIBRARIES kduel_sandbox kduel_compile DEPENDS kduel)
  kduel_test(gpu_e2e_test GPU SOURCES gpu_test.cpp LIBRARIES kduel_sandbox DEPENDS kduel device_faults workload_total)
endif()
