# Finds CUDA and CCCL, and sets the language options of kduel's own code.

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(KDUEL_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(NOT KDUEL_NVCC)
    message(FATAL_ERROR "nvcc was not found. Run scripts/quickstart, or install the CUDA toolkit and put it on PATH.")
  endif()
  set(CMAKE_CUDA_COMPILER ${KDUEL_NVCC} CACHE FILEPATH "CUDA compiler")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(${CMAKE_CURRENT_LIST_DIR}/cards.cmake)
  kduel_choose_architectures(cards)
  set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12.4 REQUIRED)
find_package(CCCL REQUIRED HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake/cccl")

# Older CMake does not know nvcc's flag for C++20.
if(NOT DEFINED CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave members at their defaults on purpose.
set(host_warnings -Wall -Wextra -Wno-missing-field-initializers)
if(KDUEL_WERROR)
  list(APPEND host_warnings -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
list(JOIN host_warnings "," nvcc_host_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_warnings};-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_host_warnings}>")
