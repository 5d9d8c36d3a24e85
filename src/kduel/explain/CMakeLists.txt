# The parser stands apart, so that its test under the sanitizers needs little else.
kduel_stage(counters SOURCES counters.cpp USES kduel_compile)
kduel_stage(explain SOURCES causes.cpp explanation.cpp focus.cpp movements.cpp profiler.cpp
            USES kduel_counters kduel_drive kduel_report)

add_compile_definitions(KDUEL_TESTDATA="${CMAKE_CURRENT_SOURCE_DIR}/testdata")
kduel_test(counters_test SOURCES counters_test.cpp LIBRARIES kduel_counters)
kduel_test(explain_test SOURCES causes_test.cpp explanation_test.cpp profiler_test.cpp LIBRARIES kduel_explain)
