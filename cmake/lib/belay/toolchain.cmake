# CMake's toolchain file under `belay exec`. It does nothing, unless the project carries the scripts of a classic msopgen,
# which would call CANN's own tools.
if(EXISTS "${CMAKE_SOURCE_DIR}/op_host" AND EXISTS "${CMAKE_SOURCE_DIR}/cmake/func.cmake")
  set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/msopgen_project.cmake")
endif()
