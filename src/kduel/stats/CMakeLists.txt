kduel_stage(stats SOURCES evidence.cpp paired.cpp stored.cpp)
