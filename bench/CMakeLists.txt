# For instructions.py.
add_library(tyne_counter MODULE EXCLUDE_FROM_ALL arm/counter.cpp)
target_compile_features(tyne_counter PRIVATE cxx_std_20)
target_link_libraries(tyne_counter PRIVATE tyne_strict)

# Built on request, by ./dev bench, as they need Google Benchmark and Eigen and take a while to compile.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_custom_target(tyne_benchmarks)

function(tyne_add_benchmark name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE tyne::tyne tyne_needs_eigen benchmark::benchmark_main tyne_strict)
  target_compile_options(bench_${name} PRIVATE ${TYNE_NATIVE_FLAGS})
  add_dependencies(tyne_benchmarks bench_${name})
endfunction()

tyne_add_benchmark(expression)
tyne_add_benchmark(recurrent)
tyne_add_benchmark(loading)
target_sources(bench_loading PRIVATE ../tests/support/sketch.cpp)
target_include_directories(bench_loading PRIVATE ../tests)
target_link_libraries(bench_loading PRIVATE tyne::engine)

add_library(layer_benchmark OBJECT EXCLUDE_FROM_ALL layers/main.cpp)
target_include_directories(layer_benchmark PRIVATE ../tests)
target_link_libraries(layer_benchmark PUBLIC tyne::engine tyne::threads benchmark::benchmark tyne_strict PRIVATE tyne_needs_cli11)
foreach(family weighted elementwise movement statistics cells)
  add_executable(bench_${family} EXCLUDE_FROM_ALL layers/${family}.cpp)
  target_link_libraries(bench_${family} PRIVATE layer_benchmark)
  add_dependencies(tyne_benchmarks bench_${family})
endforeach()
# For Eigen.
target_compile_options(bench_weighted PRIVATE ${TYNE_NATIVE_FLAGS})

add_custom_target(tyne_limits)
foreach(target IN LISTS tyne_targets)
  string(TOLOWER limit_${target} program)
  add_executable(${program} EXCLUDE_FROM_ALL limit.cpp)
  target_link_libraries(${program} PRIVATE tyne::tyne tyne_strict)
  target_compile_options(${program} PRIVATE ${tyne_flags_${target}})
  if(target MATCHES "Scalar|Portable")
    target_compile_definitions(${program} PRIVATE TYNE_PLAIN_TARGET=${target})
  endif()
  add_dependencies(tyne_limits ${program})
endforeach()

# compiled.py links this with each model's header.
add_library(compiled_timer STATIC EXCLUDE_FROM_ALL compiled_model.cpp)
target_link_libraries(compiled_timer PRIVATE tyne::engine tyne_strict)
