find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

# Each stage may use only those before it.
foreach(stage base sweep compile stats check measure gpu result judge protocol plan player execute drive report
              explain)
  add_subdirectory(${stage})
endforeach()

# A player's code also goes into the library that a Python interpreter loads.
set_target_properties(kduel_base kduel_sweep kduel_stats kduel_check kduel_check_device kduel_measure kduel_gpu
                      kduel_protocol kduel_player PROPERTIES POSITION_INDEPENDENT_CODE ON)
