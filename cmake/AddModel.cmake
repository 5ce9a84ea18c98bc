# tyne_add_model(<target> <model> [NAME <name>] [PACK_FOR <instruction set>] [PLANNING speed|least-ram])
#
# Compiles the model to <name>.hpp whenever it changes, and lets the target include that.
# The name, which is also the header's namespace, defaults to the model's file name.
function(tyne_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "NAME;PACK_FOR;PLANNING" "")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tyne_add_model does not know ${given_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH model NORMALIZE)
  set(flags)
  if(DEFINED given_NAME)
    set(name ${given_NAME})
    list(APPEND flags --name ${name})
  else()
    cmake_path(GET model STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER "${name}" name)
  endif()
  if(DEFINED given_PACK_FOR)
    list(APPEND flags --target ${given_PACK_FOR})
  endif()
  if(DEFINED given_PLANNING)
    list(APPEND flags --planning ${given_PLANNING})
  endif()

  _tyne_host_command(command builds_command)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_models)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${name}.hpp
    COMMAND ${command} compile ${model} -o ${folder}/${name}.hpp ${flags}
    DEPENDS ${model} ${command} ${builds_command}
    VERBATIM)
  # A target of its own, so that `target` may belong to another folder.
  add_custom_target(${target}_model_${name} DEPENDS ${folder}/${name}.hpp)
  add_dependencies(${target} ${target}_model_${name})
  target_include_directories(${target} SYSTEM PUBLIC ${folder})
  # Clang's own limit is enough to plan about 180 layers.
  target_compile_options(${target} PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-fconstexpr-steps=100000000>)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES tyne::tyne)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES tyne::tyne)
endfunction()

# Finds a tyne command that runs on the build machine, or arranges to build one with that machine's compiler.
function(_tyne_host_command command builds_command)
  set(${builds_command} "" PARENT_SCOPE)
  if(TYNE_HOST_COMMAND)
    set(${command} ${TYNE_HOST_COMMAND} PARENT_SCOPE)
  elseif(TARGET tyne_command AND NOT CMAKE_CROSSCOMPILING)
    set(${command} tyne_command PARENT_SCOPE)
  else()
    set(folder ${CMAKE_BINARY_DIR}/tyne_host)
    if(NOT TARGET tyne_host)
      include(ExternalProject)
      ExternalProject_Add(tyne_host
        SOURCE_DIR ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..
        BINARY_DIR ${folder}
        CMAKE_ARGS -DTYNE_DEVELOP=OFF -DTYNE_INSTRUCTION_SETS=scalar -DTYNE_COMMAND=ON -DCMAKE_BUILD_TYPE=MinSizeRel
        BUILD_ALWAYS ON
        BUILD_BYPRODUCTS ${folder}/tyne
        INSTALL_COMMAND "")
    endif()
    set(${command} ${folder}/tyne PARENT_SCOPE)
    set(${builds_command} tyne_host PARENT_SCOPE)
  endif()
endfunction()
