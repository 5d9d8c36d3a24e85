kduel_stage(explain SOURCES causes.cpp counters.cpp explanation.cpp movements.cpp profiler.cpp
            USES kduel_compile kduel_protocol kduel_report)
