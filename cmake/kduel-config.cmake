# find_package(kduel) gives kduel_add_module(), the program as kduel::kduel, and the header as kduel::workload.
include(${CMAKE_CURRENT_LIST_DIR}/kduel-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kduel-module.cmake)
