kduel_stage(result SOURCES baseline.cpp cliffs.cpp file.cpp merge.cpp outcome.cpp result_json.cpp USES kduel_base kduel_stats)
add_subdirectory(import)
