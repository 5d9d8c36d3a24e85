kduel_stage(explain SOURCES causes.cpp counters.cpp explanation.cpp focus.cpp movements.cpp profiler.cpp
            USES kduel_drive kduel_report)

kduel_test(explain_test SOURCES causes_test.cpp explanation_test.cpp profiler_test.cpp LIBRARIES kduel_explain)
set_source_files_properties(causes_test.cpp explanation_test.cpp profiler_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS KDUEL_TESTDATA="${CMAKE_CURRENT_SOURCE_DIR}/testdata")
