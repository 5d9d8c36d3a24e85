kduel_stage(check SOURCES backend.cpp checker.cpp comparison.cpp cores.cpp element.cpp host_backend.cpp tables.cpp
            USES kduel_base)
kduel_stage(check_device SOURCES device_backend.cu USES kduel_check CUDA::cudart_static)
target_link_libraries(kduel_check_device PRIVATE CCCL::CCCL)

# These go over outputs of billions of elements. Without fused multiply-adds, host and device round a limit alike.
set_source_files_properties(host_backend.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=off")
set_source_files_properties(device_backend.cu PROPERTIES COMPILE_OPTIONS "--fmad=false;--ftz=false")

set(shared_tests checker_test.cpp property_test.cpp)
kduel_test(check_test SOURCES ${shared_tests} formats_test.cpp workload_test.cpp testing/host_site.cpp
           LIBRARIES kduel_check CUDA::toolkit)
kduel_test(check_gpu_test GPU SOURCES ${shared_tests} testing/device_site.cpp LIBRARIES kduel_check_device)
