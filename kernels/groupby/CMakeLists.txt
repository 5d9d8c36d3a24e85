# The module and the GPU tests link the same objects, so that no kernel is compiled twice.
add_library(groupby_objects OBJECT tuned.cu baseline.cu reference.cu inputs.cu workload.cpp)
kduel_module_options(groupby_objects)
target_link_libraries(groupby_objects PRIVATE CCCL::CCCL)

kduel_bundle(groupby)
target_link_libraries(workload_groupby PRIVATE groupby_objects)

if(KDUEL_TESTS)
  add_library(groupby_testing OBJECT testing/table.cpp testing/cases.cpp)
  kduel_module_options(groupby_testing)
endif()
kduel_test(groupby_test
           SOURCES inputs_test.cpp reference_test.cpp replication_test.cpp workload_test.cpp tuned/plan_test.cpp
                   tuned/numbering/forecast_test.cpp tuned/small_input/tiling_test.cpp
           LIBRARIES groupby_testing groupby_objects)
kduel_test(groupby_gpu_test GPU SOURCES variants_test.cu tuned/groupby_test.cu
           LIBRARIES groupby_testing groupby_objects)
