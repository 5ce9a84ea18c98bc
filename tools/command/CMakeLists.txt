tyne_header_dependency(cli11 CLI/CLI.hpp libcli11-dev)
tyne_header_dependency(json nlohmann/json.hpp nlohmann-json3-dev)
tyne_header_dependency(stb stb/stb_image.h libstb-dev)

# The file formats are a library of their own, so that the tests can reach them.
add_library(tyne_files STATIC cpp_text.cpp exif.cpp image.cpp labels.cpp replace_files.cpp stb_image.cpp)
target_include_directories(tyne_files PUBLIC .)
target_link_libraries(tyne_files PUBLIC tyne::engine PRIVATE tyne_needs_stb tyne_strict)

add_executable(tyne_command
  ahead_of_time.cpp answers.cpp bench.cpp compile.cpp conversion.cpp header_writer.cpp inspect.cpp main.cpp profile.cpp
  run.cpp spelling.cpp workload.cpp)
target_link_libraries(tyne_command PRIVATE tyne_files tyne::threads tyne_needs_cli11 tyne_needs_json tyne_strict)
set_target_properties(tyne_command PROPERTIES OUTPUT_NAME tyne RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
