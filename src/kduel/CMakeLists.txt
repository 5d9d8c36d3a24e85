find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

# Each stage may use only those before it.
foreach(stage base sweep compile stats check measure gpu result judge protocol plan player execute drive report)
  add_subdirectory(${stage})
endforeach()
