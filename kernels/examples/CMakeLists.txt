kduel_bundle(sum sum.cpp)
kduel_bundle(total total.cu)
kduel_bundle(calibration calibration.cu)
kduel_bundle(cub_scan cub_scan.cu)
kduel_bundle(planted planted.cu)
kduel_bundle(transpose transpose.cu)

if(TARGET CUDA::cublas)
  kduel_bundle(matmul matmul.cu)
  target_link_libraries(workload_matmul PRIVATE CUDA::cublas)
  # CMake would leave this folder out, since nvcc knows it. The loader may not.
  cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder)
  set_target_properties(workload_matmul PROPERTIES BUILD_RPATH ${cublas_folder} INSTALL_RPATH ${cublas_folder})
endif()
