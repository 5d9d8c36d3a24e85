target_sources(kduel_result PRIVATE google_benchmark.cpp import.cpp nvbench.cpp)
