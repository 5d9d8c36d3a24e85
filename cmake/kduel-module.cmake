# kduel_add_module(NAME SOURCE...) builds NAME.so, which a sweep can name as its "module".

# The options that code inside a module needs. Hidden symbols, and no "unique" ones, keep two builds that are loaded
# side by side from sharing the statics of inline functions.
function(kduel_module_options target)
  target_link_libraries(${target} PRIVATE kduel::workload)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             CUDA_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>"
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=-fno-gnu-unique>)
  # By flag, since older CMake does not know that nvcc has C++20.
  if(NOT CMAKE_CUDA_STANDARD MATCHES "^2")
    set_property(TARGET ${target} PROPERTY CUDA_STANDARD)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  endif()
endfunction()

function(kduel_add_module name)
  add_library(${name} MODULE ${ARGN})
  kduel_module_options(${name})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL LINKER:--no-undefined)
endfunction()
