# The warnings for Tyne's own compiled code. Users of the headers get none of these flags.
add_library(tyne_strict INTERFACE)
target_compile_options(tyne_strict INTERFACE -Wall -Wextra -Wpedantic -Wshadow)
if(PROJECT_IS_TOP_LEVEL AND TYNE_DEVELOP)
  target_compile_options(tyne_strict INTERFACE -Werror)
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_program(TYNE_CCACHE ccache)
  if(TYNE_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${TYNE_CCACHE})
  endif()
endif()

# For programs that use the headers alone, and so take their instruction set from the flags.
if(NOT DEFINED TYNE_NATIVE_FLAGS)
  set(TYNE_NATIVE_FLAGS -march=native)
endif()
