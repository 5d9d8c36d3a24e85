# CUB's two files come first: they take longest, and should start first.
kduel_bundle(histogram cub_even.cu cub_range.cu histogram.cpp)

# What the module and the tests share, compiled once.
add_library(histogram_objects OBJECT bounds.cpp inputs.cu private_counters.cu reference.cu tuned.cu)
kduel_module_options(histogram_objects)
target_sources(workload_histogram PRIVATE $<TARGET_OBJECTS:histogram_objects>)

kduel_test(histogram_test SOURCES bounds_test.cpp reference_test.cpp tuned/plan_test.cpp
                          LIBRARIES histogram_objects CUDA::cudart_static)
kduel_test(histogram_gpu_test GPU SOURCES inputs_test.cpp variants_test.cpp tuned/histogram_test.cu
                                  LIBRARIES histogram_objects CUDA::cudart_static)
# One of its tests counts more than 2^32 samples.
set_source_files_properties(reference_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
