kduel_stage(run
  SOURCES build_cost.cpp code.cpp environment.cpp journal.cpp planner.cpp protocol.cpp session.cpp sides.cpp
          supervisor.cpp worker_link.cpp worker/bench.cpp worker/case_memory.cpp worker/description.cpp
          worker/loader.cpp worker/run_case.cpp worker/serve.cpp worker/step_runner.cpp
  USES kduel_check kduel_compile kduel_gpu kduel_judge)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS KDUEL_VERSION="${PROJECT_VERSION}")
