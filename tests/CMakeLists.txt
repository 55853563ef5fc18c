find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(BELAY_TESTS *.cpp CACHE STRING "Patterns of the test files to build, such as machine/*.cpp")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${BELAY_TESTS} support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/torch/probe/")
list(REMOVE_DUPLICATES sources)
add_executable(belay_tests ${sources})
target_include_directories(belay_tests PRIVATE .)
target_link_libraries(belay_tests PRIVATE belay_tools hwy::hwy rapidcheck GTest::gmock)
target_compile_definitions(belay_tests PRIVATE BELAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}" BELAY_CMAKE="${CMAKE_COMMAND}")
# Optimising the tests would take longer than running them.
target_compile_options(belay_tests PRIVATE -O0)
target_precompile_headers(belay_tests PRIVATE ${common_headers} support/project.h)
add_dependencies(belay_tests belay belay_tiling)
# ThreadSanitizer makes Belay's loops ten or more times slower.
set(timeout_seconds 300)
if(BELAY_SANITIZE STREQUAL "tsan")
  set(timeout_seconds 3000)
endif()
gtest_discover_tests(belay_tests PROPERTIES TIMEOUT ${timeout_seconds})
