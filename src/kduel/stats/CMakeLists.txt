kduel_stage(stats SOURCES evidence.cpp paired.cpp stored.cpp)
kduel_test(stats_test SOURCES stats_test.cpp LIBRARIES kduel_stats)
