kduel_stage(drive
  SOURCES bisection.cpp build_cost.cpp builds_ahead.cpp cliff_search.cpp code.cpp confirm.cpp contest.cpp
          environment.cpp planned_axes.cpp revision_duels.cpp session.cpp suite.cpp suite_google_benchmark.cpp
          suite_nvbench.cpp suite_program.cpp sweeps.cpp test_bed.cpp tuning.cpp
  USES kduel_compile kduel_execute)
kduel_test(drive_test SOURCES bisection_test.cpp LIBRARIES kduel_drive)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_VERSION="${PROJECT_VERSION}")
