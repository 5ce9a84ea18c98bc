tyne_header_dependency(flatbuffers flatbuffers/flatbuffers.h libflatbuffers-dev)
find_program(TYNE_FLATC flatc REQUIRED)

# flatc's output is tied to its version, so it is generated here rather than committed.
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/tyne/parsers/tflite/format.fbs)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
execute_process(COMMAND ${TYNE_FLATC} --cpp --scoped-enums -o ${generated}/new ${schema} COMMAND_ERROR_IS_FATAL ANY)
configure_file(${generated}/new/format_generated.h ${generated}/tyne/parsers/tflite/format_generated.h COPYONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema} ${TYNE_FLATC})

add_library(tyne_parsers INTERFACE)
add_library(tyne::parsers ALIAS tyne_parsers)
target_include_directories(tyne_parsers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(tyne_parsers SYSTEM INTERFACE ${generated})
target_link_libraries(tyne_parsers INTERFACE tyne::tyne tyne_needs_flatbuffers)
