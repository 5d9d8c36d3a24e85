# An installation can be moved: the program finds everything from bin/.., so the folders' names are fixed.
include(CMakePackageConfigHelpers)

set_target_properties(kduel_workload PROPERTIES EXPORT_NAME workload)
install(TARGETS kduel kduel_workload EXPORT kduel RUNTIME DESTINATION bin)
install(TARGETS kduel_python LIBRARY DESTINATION lib)
install(FILES src/kduel/workload.hpp DESTINATION include/kduel)
install(DIRECTORY src/kduel/workload DESTINATION include/kduel)
install(DIRECTORY configs docs kernels python DESTINATION share/kduel
        PATTERN "*_test.*" EXCLUDE PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md sweep.schema.json DESTINATION share/kduel)

write_basic_package_version_file(${PROJECT_BINARY_DIR}/kduel-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT kduel NAMESPACE kduel:: FILE kduel-targets.cmake DESTINATION lib/cmake/kduel)
install(FILES cmake/kduel-config.cmake cmake/kduel-module.cmake ${PROJECT_BINARY_DIR}/kduel-config-version.cmake
        DESTINATION lib/cmake/kduel)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
include(CPack)
