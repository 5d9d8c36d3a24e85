kduel_stage(gpu SOURCES devices.cpp gpu_machine.cpp kernels.cu monitor.cpp
            USES kduel_measure CUDA::cudart_static ${CMAKE_DL_LIBS})
