tyne_header_dependency(doctest doctest/doctest.h doctest-dev)
# Under Clang it includes <ciso646>, which GCC 16's library warns of, and it uses __COUNTER__.
target_compile_options(tyne_needs_doctest INTERFACE "$<$<CXX_COMPILER_ID:Clang>:-Wno-cpp;-Wno-c2y-extensions>")

# Unit tests

add_library(tyne_test_support OBJECT main.cpp support/allocations.cpp support/harness.cpp support/sketch.cpp)
target_include_directories(tyne_test_support PUBLIC .)
target_link_libraries(tyne_test_support PUBLIC tyne::engine tyne_strict tyne_needs_doctest)

add_executable(tyne_tests
  eigen_test.cpp
  examples/elementwise.cpp examples/movement.cpp examples/recurrent.cpp examples/statistics.cpp examples/weighted.cpp
  examples/properties_test.cpp examples/random_graphs_test.cpp examples/table_test.cpp
  graph/passes_test.cpp graph/planner_test.cpp
  kernels/convolution_test.cpp kernels/elementwise_test.cpp kernels/recurrent_test.cpp
  network/layers_test.cpp network/movement_test.cpp network/network_test.cpp network/streaming_test.cpp
  ops/elementwise_test.cpp ops/recurrent_test.cpp ops/refusals_test.cpp ops/statistics_test.cpp ops/values_test.cpp
  ops/weighted_test.cpp
  parsers/control_flow_test.cpp parsers/npy_test.cpp parsers/tflite_test.cpp
  runtime/model_test.cpp
  simd/fixed_point_test.cpp simd/sigmoid_test.cpp
  tensor/elementwise_test.cpp tensor/half_test.cpp tensor/reductions_test.cpp tensor/slice_test.cpp tensor/tensor_test.cpp
  tools/cpp_text_test.cpp tools/labels_test.cpp)
target_link_libraries(tyne_tests PRIVATE tyne_test_support tyne_files tyne::eigen)
set_property(SOURCE parsers/tflite_test.cpp runtime/model_test.cpp threads_test.cpp PROPERTY COMPILE_DEFINITIONS
  TYNE_DIGITS_MODEL="${PROJECT_SOURCE_DIR}/examples/digits/digits.tflite" TYNE_SHARED_DIR="${TYNE_SHARED_DIR}")
set_property(SOURCE examples/table_test.cpp PROPERTY COMPILE_DEFINITIONS
  TYNE_OPERATORS_PAGE="${PROJECT_SOURCE_DIR}/docs/operators.md")
add_test(NAME unit COMMAND tyne_tests --test-suite-exclude=shared,kernels)
add_test(NAME kernels COMMAND tyne_tests --test-suite=kernels)

# A program of their own, as it is all that the tsan preset builds.
add_executable(tyne_thread_tests threads_test.cpp)
target_link_libraries(tyne_thread_tests PRIVATE tyne_test_support tyne::threads)
add_test(NAME threads COMMAND tyne_thread_tests --test-suite-exclude=shared)

# Typed networks take their target from the compiler's flags. These also let it fuse a*b+c everywhere.
add_executable(tyne_native_tests network/network_test.cpp tensor/elementwise_test.cpp tensor/reductions_test.cpp)
target_link_libraries(tyne_native_tests PRIVATE tyne_test_support)
target_compile_options(tyne_native_tests PRIVATE ${TYNE_NATIVE_FLAGS})
add_test(NAME typed_native COMMAND tyne_native_tests)

# These call the compiler as a user would, with nothing but include paths.
set(compiles_headers OFF)
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  set(compiles_headers ON)
  add_test(NAME compile_errors
    COMMAND ${TYNE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/network/errors_test.py ${CMAKE_CXX_COMPILER} $<TARGET_FILE:tyne_command>)
endif()

# Instrumented builds inline less, and are not shipped.
set(targets ${tyne_targets})
list(REMOVE_ITEM targets Scalar Portable Sse2)
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  foreach(target IN LISTS targets)
    add_test(NAME symbols_${target}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check-symbols ${CMAKE_NM} ${target} $<TARGET_OBJECTS:tyne_kernels_${target}>)
  endforeach()
endif()

# Outside the fuzz preset it is only compiled, so that it cannot go stale.
add_library(tyne_fuzz_entry OBJECT fuzz/model_fuzzer.cpp)
target_link_libraries(tyne_fuzz_entry PUBLIC tyne::engine PRIVATE tyne_strict)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(tyne_fuzzer)
  target_link_libraries(tyne_fuzzer PRIVATE tyne_fuzz_entry -fsanitize=fuzzer)
endif()

# The command

set(tyne ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:tyne_command>)
add_test(NAME command COMMAND ${TYNE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/command_test.py ${tyne})
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/examples/digits/demo ${tyne})

include(shared.cmake)
