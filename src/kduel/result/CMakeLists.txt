kduel_stage(result SOURCES baseline.cpp cliffs.cpp file.cpp merge.cpp outcome.cpp result_json.cpp USES kduel_base kduel_stats)
add_subdirectory(import)

kduel_test(result_test SOURCES result_test.cpp LIBRARIES kduel_result)
set_source_files_properties(result_test.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
