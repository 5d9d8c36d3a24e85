kduel_stage(gpu SOURCES device_memory.cpp devices.cpp gpu_machine.cpp gpu_queue.cpp kernels.cu occupancy.cpp trace.cpp
            USES kduel_measure CUDA::cudart_static ${CMAKE_DL_LIBS})

# Only its headers are needed to build. Without them there is no "trace" timer.
find_path(KDUEL_CUPTI_HEADERS cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
find_library(KDUEL_CUPTI cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64)
if(KDUEL_CUPTI_HEADERS)
  cmake_path(GET KDUEL_CUPTI PARENT_PATH cupti_folder)
  target_include_directories(kduel_gpu SYSTEM PRIVATE ${KDUEL_CUPTI_HEADERS})
  set_source_files_properties(trace.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_CUPTI_FOLDER="${cupti_folder}")
else()
  message(WARNING "CUPTI's headers were not found, so this kduel will time by events, and not by the trace.")
endif()
