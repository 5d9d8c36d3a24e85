kduel_stage(measure SOURCES blocks.cpp far_apart.cpp floor.cpp host_machine.cpp launch_log.cpp pacing.cpp sampler.cpp
                    stopwatch.cpp
            USES kduel_base kduel_stats)
set_source_files_properties(host_machine.cpp PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")  # the floor's loops
kduel_test(measure_test SOURCES launch_log_test.cpp race_test.cpp sampler_test.cpp stopwatch_test.cpp LIBRARIES kduel_measure)
