kduel_stage(base SOURCES console.cpp digest.cpp files.cpp json.cpp lock.cpp process.cpp text.cpp value.cpp
            USES fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
