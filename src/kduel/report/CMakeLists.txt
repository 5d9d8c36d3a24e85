kduel_stage(report SOURCES report.cpp rows.cpp terminal.cpp timing_sections.cpp wording.cpp USES kduel_result)
