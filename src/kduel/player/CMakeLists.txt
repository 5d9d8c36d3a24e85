kduel_stage(player
  SOURCES case_buffers.cpp contender.cpp description.cpp guard_bands.cpp keeper.cpp loader.cpp processors.cpp serve.cpp
          step_runner.cpp workbench.cpp
  USES kduel_check kduel_check_device kduel_gpu kduel_protocol kduel_sweep)
