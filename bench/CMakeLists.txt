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

# compiled.py builds this for each model. Here it gets one, so that the linter sees it.
add_library(compiled_timer OBJECT EXCLUDE_FROM_ALL compiled_model.cpp)
target_link_libraries(compiled_timer PRIVATE tyne::engine tyne_strict)
tyne_add_model(compiled_timer ../examples/digits/digits.tflite NAME model)
