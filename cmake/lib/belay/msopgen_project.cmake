# Takes over a classic msopgen project after its project(). The rest of its scripts then build nothing.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/paths.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/operator_package.cmake")
if(NOT vendor_name)
  set(vendor_name customize)
endif()
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX "${CMAKE_BINARY_DIR}" CACHE PATH "" FORCE)
endif()
belay_add_package("${vendor_name}" RUN "${CMAKE_INSTALL_PREFIX}")
# Its build.sh installs the package only if this folder is there.
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/op_kernel/binary")

foreach(belay_name add_custom_command add_custom_target add_dependencies add_subdirectory install)
  function(${belay_name})
  endfunction()
endforeach()

macro(include belay_file)
  if(NOT "${belay_file}" STREQUAL "CPack")
    _include(${ARGV})
  endif()
endmacro()
