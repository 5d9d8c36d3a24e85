kduel_stage(execute
  SOURCES case_run.cpp journal.cpp launcher.cpp monitor.cpp player_link.cpp roster.cpp shared_blocks.cpp supervisor.cpp
          timing.cpp
  USES kduel_judge kduel_measure kduel_plan kduel_protocol ${CMAKE_DL_LIBS})
