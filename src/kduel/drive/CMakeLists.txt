kduel_stage(drive
  SOURCES bisection.cpp build_cost.cpp cliff_search.cpp code.cpp confirm.cpp environment.cpp revision_duels.cpp
          session.cpp suite.cpp suite_program.cpp sweeps.cpp
  USES kduel_compile kduel_execute)
kduel_test(drive_test SOURCES bisection_test.cpp LIBRARIES kduel_drive)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_VERSION="${PROJECT_VERSION}")
