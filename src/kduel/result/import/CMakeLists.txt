target_sources(kduel_result PRIVATE google_benchmark.cpp import.cpp nvbench.cpp)

kduel_test(import_test SOURCES import_test.cpp LIBRARIES kduel_judge)
