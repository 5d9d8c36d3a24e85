kduel_stage(protocol SOURCES channel.cpp messages.cpp pulse.cpp USES kduel_base)
