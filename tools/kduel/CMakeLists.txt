find_package(CLI11 REQUIRED)

add_executable(kduel arguments.cpp build.cpp common.cpp compare.cpp init.cpp list.cpp main.cpp merge.cpp report.cpp run.cpp)
add_executable(kduel::kduel ALIAS kduel)
target_link_libraries(kduel PRIVATE kduel_report kduel_run CLI11::CLI11)
target_compile_options(kduel PRIVATE $<$<CONFIG:Release>:-O0>)  # nothing here runs twice
set_target_properties(kduel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The build folder has the layout of an installation, so that the program finds its files in one way.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share/kduel)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/kduel ${PROJECT_BINARY_DIR}/include/kduel SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_BINARY_DIR}/share/kduel/kernels SYMBOLIC)

if(KDUEL_TESTS)
  kduel_add_module(device_faults testing/device_faults.cu)
  set_target_properties(device_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
