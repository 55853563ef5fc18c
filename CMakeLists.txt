cmake_minimum_required(VERSION 3.22)

file(STRINGS include/belay/version.h version_line REGEX "define BELAY_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(belay VERSION ${version} LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(BELAY_PYTHON_PACKAGE "Build the Python package; needs Python's headers" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The build tree has the installed layout, because `belay` finds its headers and library from its own path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
include(cmake/headers.cmake)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/belay)
file(GLOB shared CONFIGURE_DEPENDS examples share/belay/*)
foreach(path ${shared})
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/share/belay/${name} SYMBOLIC)
endforeach()

include(cmake/dependencies.cmake)

add_library(belay_options INTERFACE)
target_include_directories(belay_options INTERFACE src include include/ascendc ${XXHASH_INCLUDE_DIR})
target_link_libraries(belay_options INTERFACE fmt::fmt Threads::Threads)
# Fusing a multiply and an add would make results depend on the processor. A switch with no default is a table, and
# must have every row.
target_compile_options(belay_options INTERFACE -ffp-contract=off -fno-strict-aliasing -fno-semantic-interposition
                                               -Wall -Wextra -Werror=switch -Wno-missing-field-initializers
                                               $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Parsing these takes most of the time of a typical file.
set(common_headers <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <variant>
                   <vector> <fmt/format.h>)

# Parsing headers and instantiating their templates takes most of the time of a file. So a folder's files are compiled as one.
option(BELAY_UNITY_BUILD "Compile the files of each folder together" ON)
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BELAY_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # Highway includes each file of src/numeric again for each processor.
  list(FILTER sources EXCLUDE REGEX "/numeric/|TARGET_OBJECTS")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

include(cmake/sanitizers.cmake OPTIONAL)
add_subdirectory(src)
add_subdirectory(src/aclnn)
add_subdirectory(apps/belay)
add_subdirectory(bench)
add_subdirectory(cmake)

add_dependencies(belay belay_aclnn)

install(TARGETS belay belay_runtime belay_aclnn RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS belay_tiling EXPORT belay-targets ARCHIVE DESTINATION lib)
install(EXPORT belay-targets NAMESPACE belay:: DESTINATION lib/cmake/belay)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(belay-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/belay.pc.in belay.pc @ONLY)
install(FILES cmake/belay-config.cmake ${PROJECT_BINARY_DIR}/belay-config-version.cmake DESTINATION lib/cmake/belay)
install(FILES ${PROJECT_BINARY_DIR}/belay.pc DESTINATION lib/pkgconfig)
install(DIRECTORY share/ DESTINATION share PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples DESTINATION share/belay)

if(BELAY_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  if(BELAY_PYTHON_PACKAGE)
    add_subdirectory(tests/python)
  endif()
endif()
