function(tyne_add_example name library expected_output)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library} tyne_strict)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti)
  add_test(NAME example_${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected_output})
endfunction()

tyne_add_example(load_model tyne::parsers "1: (1.00|0.9)" ${CMAKE_CURRENT_SOURCE_DIR}/digits/digits.tflite)
