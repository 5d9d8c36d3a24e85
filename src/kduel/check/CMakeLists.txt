kduel_stage(check SOURCES compare.cpp USES kduel_base)
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2)  # it sorts outputs of millions of rows
kduel_test(check_test SOURCES compare_test.cpp LIBRARIES kduel_check)
