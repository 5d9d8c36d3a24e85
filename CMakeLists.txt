cmake_minimum_required(VERSION 3.22)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
endif()
project(kduel VERSION 0.1.0 DESCRIPTION "Checks and times old and new GPU kernels side by side" LANGUAGES CXX)

option(KDUEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KDUEL_WERROR "Treat compiler warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(default_workloads examples groupby histogram rows)
endif()
set(KDUEL_WORKLOADS "${default_workloads}" CACHE STRING "The folders of kernels/ to build")

include(cmake/toolchain.cmake)
include(cmake/kduel-module.cmake)
include(cmake/targets.cmake)

add_library(kduel_workload INTERFACE)
add_library(kduel::workload ALIAS kduel_workload)
target_include_directories(kduel_workload INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                    $<INSTALL_INTERFACE:include>)
target_compile_features(kduel_workload INTERFACE cxx_std_20)

add_subdirectory(src/kduel)
add_subdirectory(tools/kduel)
add_subdirectory(docs)
foreach(folder IN LISTS KDUEL_WORKLOADS)
  add_subdirectory(kernels/${folder})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
