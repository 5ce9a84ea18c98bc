# The run-time engine compiled once, with kernels for every instruction set of this architecture.
add_library(tyne_engine STATIC load.cpp prepare.cpp targets.cpp)
add_library(tyne::engine ALIAS tyne_engine)
target_link_libraries(tyne_engine PUBLIC tyne::parsers PRIVATE tyne_strict)
target_compile_definitions(tyne_engine PUBLIC TYNE_COMPILED)
target_compile_options(tyne_engine PRIVATE -fno-exceptions -fno-rtti)
set_target_properties(tyne_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)

function(tyne_add_kernels target)
  add_library(tyne_kernels_${target} OBJECT kernels.cpp)
  target_link_libraries(tyne_kernels_${target} PRIVATE tyne::tyne tyne_strict)
  target_compile_definitions(tyne_kernels_${target} PRIVATE TYNE_TARGET=${target})
  # Optimised in every build type: a helper that is not inlined would be shared with older processors.
  target_compile_options(tyne_kernels_${target} PRIVATE -O2 -fno-exceptions -fno-rtti ${ARGN})
  set_target_properties(tyne_kernels_${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(tyne_engine PRIVATE $<TARGET_OBJECTS:tyne_kernels_${target}>)
  set_property(TARGET tyne_engine APPEND PROPERTY TYNE_TARGETS ${target})
endfunction()

# Oldest first: of a helper that an instrumented build shares, the linker keeps the first copy.
tyne_add_kernels(Scalar)
tyne_add_kernels(Portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  tyne_add_kernels(Avx2 -mavx2 -mfma)
  tyne_add_kernels(Avx512Vnni -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  tyne_add_kernels(NeonDot -march=armv8.2-a+dotprod)
endif()
