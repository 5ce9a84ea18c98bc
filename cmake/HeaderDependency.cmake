# Defines tyne_needs_<name> for a header-only library that holds `header`, perhaps in a subfolder named last.
#
# Headers serve every architecture, so a cross build uses the host's. It sees them through a folder of
# links, because naming /usr/include to a cross compiler would also show it the host's C library.
function(tyne_header_dependency name header debian_package)
  find_path(TYNE_${name}_INCLUDE_DIR ${header} CMAKE_FIND_ROOT_PATH_BOTH PATH_SUFFIXES ${ARGN})
  set(include_dir ${TYNE_${name}_INCLUDE_DIR})
  if(NOT include_dir)
    message(FATAL_ERROR "Tyne needs ${header} (Debian: ${debian_package}); or set TYNE_${name}_INCLUDE_DIR")
  endif()
  if(CMAKE_CROSSCOMPILING AND include_dir STREQUAL "/usr/include")
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/host_headers)
    file(CREATE_LINK ${include_dir}/${folder} ${PROJECT_BINARY_DIR}/host_headers/${folder} SYMBOLIC)
    set(include_dir ${PROJECT_BINARY_DIR}/host_headers)
  endif()
  add_library(tyne_needs_${name} INTERFACE)
  target_include_directories(tyne_needs_${name} SYSTEM INTERFACE ${include_dir})
endfunction()
