kduel_stage(result
  SOURCES baseline.cpp baseline_checks.cpp cliffs.cpp file.cpp match.cpp merge.cpp migration.cpp repeats.cpp
          result_json.cpp select.cpp timers.cpp trend.cpp
  USES kduel_base kduel_stats)
add_subdirectory(import)

# What a comparison or a merge means is easiest to see in the exit code, so these tests ask the judge.
kduel_test(result_test SOURCES baseline_test.cpp cliffs_test.cpp file_test.cpp merge_test.cpp LIBRARIES kduel_judge)
set_source_files_properties(file_test.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
