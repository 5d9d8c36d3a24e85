kduel_stage(base SOURCES absolute_paths.cpp console.cpp digest.cpp file_state.cpp files.cpp json.cpp launched_json.cpp lock.cpp process.cpp text.cpp value.cpp
            USES fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O2)  # large results spend most of their time here

kduel_test(base_test SOURCES absolute_paths_test.cpp json_test.cpp text_test.cpp LIBRARIES kduel_base)
