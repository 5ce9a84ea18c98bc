tyne_header_dependency(doctest doctest/doctest.h doctest-dev)
find_package(Threads REQUIRED)
cmake_path(SET default_shared NORMALIZE ${PROJECT_SOURCE_DIR}/../shared)
set(TYNE_SHARED_DIR ${default_shared} CACHE PATH "Published models and conformance cases")

# Unit tests

add_library(tyne_test_support OBJECT main.cpp support/allocations.cpp support/harness.cpp)
target_include_directories(tyne_test_support PUBLIC .)
target_link_libraries(tyne_test_support PUBLIC tyne::engine tyne_needs_doctest tyne_strict Threads::Threads)

add_executable(tyne_tests
  graph/passes_test.cpp graph/planner_test.cpp
  kernels/convolution_test.cpp kernels/elementwise_test.cpp
  network/network_test.cpp network/wrong_shape.cpp
  ops/refusals_test.cpp ops/values_test.cpp
  parsers/tflite_test.cpp
  runtime/model_test.cpp
  simd/fixed_point_test.cpp
  tensor/half_test.cpp tensor/tensor_test.cpp
  tools/labels_test.cpp)
target_link_libraries(tyne_tests PRIVATE tyne_test_support tyne_files)
set_property(SOURCE parsers/tflite_test.cpp runtime/model_test.cpp PROPERTY COMPILE_DEFINITIONS
  TYNE_DIGITS_MODEL="${PROJECT_SOURCE_DIR}/examples/digits/digits.tflite" TYNE_SHARED_DIR="${TYNE_SHARED_DIR}")
add_test(NAME unit COMMAND tyne_tests --test-suite-exclude=shared,kernels)
add_test(NAME kernels COMMAND tyne_tests --test-suite=kernels)

# Typed networks take their target from the compiler's flags. These also let it fuse a*b+c everywhere.
add_executable(tyne_native_tests network/network_test.cpp)
target_link_libraries(tyne_native_tests PRIVATE tyne_test_support)
target_compile_options(tyne_native_tests PRIVATE ${TYNE_NATIVE_FLAGS})
add_test(NAME typed_native COMMAND tyne_native_tests)

add_library(tyne_wrong_shape OBJECT EXCLUDE_FROM_ALL network/wrong_shape.cpp)
target_link_libraries(tyne_wrong_shape PRIVATE tyne::tyne)
target_compile_definitions(tyne_wrong_shape PRIVATE TYNE_WRONG)
set_target_properties(tyne_wrong_shape PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME wrong_shape COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target tyne_wrong_shape)
set_tests_properties(wrong_shape PROPERTIES PASS_REGULAR_EXPRESSION "conv2d: the channels of the input .1,5,5,4.")

# Instrumented builds inline less, and are not shipped.
get_target_property(targets tyne_engine TYNE_TARGETS)
list(REMOVE_ITEM targets Scalar Portable)
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  foreach(target IN LISTS targets)
    add_test(NAME symbols_${target}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check-symbols ${CMAKE_NM} ${target} $<TARGET_OBJECTS:tyne_kernels_${target}>)
  endforeach()
endif()

# The command

find_program(TYNE_PYTHON python3 HINTS /usr/bin DOC "A Python with NumPy and Pillow")
set(tyne ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:tyne_command>)
add_test(NAME command COMMAND ${TYNE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/command_test.py ${tyne})
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/examples/digits/demo ${tyne})

include(shared.cmake)
