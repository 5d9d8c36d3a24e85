kduel_stage(sweep SOURCES axis_type.cpp cases.cpp document.cpp flags.cpp npy.cpp quantities.cpp read_axes.cpp
                          sweep.cpp
            USES kduel_base)
kduel_test(sweep_test SOURCES flags_test.cpp npy_test.cpp sweep_test.cpp LIBRARIES kduel_sweep)
