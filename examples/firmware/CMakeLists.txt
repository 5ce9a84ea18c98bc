add_library(tyne_board OBJECT board.cpp)
target_include_directories(tyne_board PUBLIC .)
target_link_libraries(tyne_board PUBLIC tyne::tyne tyne_strict)
target_link_options(tyne_board PUBLIC -nostartfiles -T ${CMAKE_CURRENT_SOURCE_DIR}/link.ld)

add_executable(firmware main.cpp)
target_link_libraries(firmware PRIVATE tyne_board)
tyne_add_model(firmware ../digits/digits.tflite PACK_FOR ${TYNE_CORE_INSTRUCTION_SET})

add_test(NAME example_firmware COMMAND firmware)
set_tests_properties(example_firmware PROPERTIES PASS_REGULAR_EXPRESSION "digit: 7" TIMEOUT 60)
