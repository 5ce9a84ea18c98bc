# The run-time engine compiled once, with kernels for each instruction set.
add_library(tyne_engine STATIC load.cpp prepare.cpp targets.cpp)
add_library(tyne::engine ALIAS tyne_engine)
target_link_libraries(tyne_engine PUBLIC tyne::parsers PRIVATE tyne_strict)
target_compile_definitions(tyne_engine PUBLIC TYNE_COMPILED)
target_compile_options(tyne_engine PRIVATE -fno-exceptions -fno-rtti)
set_target_properties(tyne_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)

list(JOIN tyne_targets "\",\"" names)
string(TOLOWER ${names} names)
set_property(SOURCE targets.cpp PROPERTY COMPILE_DEFINITIONS TYNE_BUILT_TARGETS="${names}")

# Oldest first: of a helper that an instrumented build shares, the linker keeps the first copy.
foreach(target IN LISTS tyne_targets)
  add_library(tyne_kernels_${target} OBJECT kernels.cpp)
  target_link_libraries(tyne_kernels_${target} PRIVATE tyne::tyne tyne_strict)
  target_compile_definitions(tyne_kernels_${target} PRIVATE TYNE_TARGET=${target})
  # Optimised in every build type: a helper that is not inlined would be shared with older processors.
  target_compile_options(tyne_kernels_${target} PRIVATE -O2 -fno-exceptions -fno-rtti ${tyne_flags_${target}})
  set_target_properties(tyne_kernels_${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(tyne_engine PRIVATE $<TARGET_OBJECTS:tyne_kernels_${target}>)
endforeach()
