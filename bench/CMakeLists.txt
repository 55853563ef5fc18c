add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ../tests)
  target_link_libraries(${name} PRIVATE belay_runtime)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(benchmarks ${name})
endforeach()

# Only the benchmark that compares with OpenBLAS needs it.
target_link_libraries(cube_speed PRIVATE openblas)
