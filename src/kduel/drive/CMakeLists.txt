kduel_stage(drive SOURCES build_cost.cpp cliff_search.cpp code.cpp confirm.cpp environment.cpp session.cpp sweeps.cpp
            USES kduel_compile kduel_execute)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_VERSION="${PROJECT_VERSION}")
