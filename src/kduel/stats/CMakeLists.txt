kduel_stage(stats SOURCES evidence.cpp paired.cpp race.cpp steps.cpp stored.cpp)
kduel_test(stats_test SOURCES stats_test.cpp steps_test.cpp LIBRARIES kduel_stats)
