set(operations unique_count unique group_offsets contains is_sorted group_nunique group_std group_m2)
list(TRANSFORM operations REPLACE ".+" "operations/\\0.cu")

# Each operation is compiled once for each form. The module and the GPU tests share the objects.
foreach(form IN ITEMS fused noinline split tuned)
  add_library(rows_${form} STATIC ${operations})
  kduel_module_options(rows_${form})
  target_compile_definitions(rows_${form} PRIVATE KDUEL_VARIANT=${form})
  target_link_libraries(rows_${form} PRIVATE CCCL::CCCL)
endforeach()
set(forms rows_fused rows_noinline rows_split rows_tuned)

find_package(Threads REQUIRED)
add_library(rows_host STATIC host/generator.cpp host/reference.cpp host/schema.cpp host/table_input.cpp)
kduel_module_options(rows_host)
target_link_libraries(rows_host PUBLIC Threads::Threads)

kduel_bundle(rows workload.cpp)
target_link_libraries(workload_rows PRIVATE rows_host ${forms} CUDA::cudart_static)

if(KDUEL_TESTS)
  add_library(rows_cases OBJECT tests/agreement_test.cpp tests/known_answer_test.cpp tests/runner.cpp tests/sample.cpp)
  kduel_module_options(rows_cases)
  target_compile_options(rows_cases PRIVATE -O0)
  target_link_libraries(rows_cases PUBLIC rows_host GTest::gtest)
  kduel_test(rows_test SOURCES tests/cpu_test.cpp LIBRARIES rows_cases)
  kduel_test(rows_gpu_test GPU SOURCES tests/gpu_test.cpp LIBRARIES rows_cases ${forms} CUDA::cudart_static)
endif()
