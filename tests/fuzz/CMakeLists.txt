# A project of its own, which builds only the parsers. `make fuzz` runs it; it needs clang.
cmake_minimum_required(VERSION 3.22)
project(belay_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(root ${PROJECT_SOURCE_DIR}/../..)
find_package(fmt REQUIRED)

include_directories(${root}/src ${root}/include ${root}/include/ascendc ${root}/tests)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(sources base/data_type base/file base/npy base/option base/partial_file base/process_tree base/shape base/termination base/text
            cases/request search/sweep/dimension project/kernel_source project/tokens
            toolchain/program/kernel_type toolchain/program/program_source)
list(TRANSFORM sources REPLACE .+ ${root}/src/\\0.cpp)
add_library(parsers STATIC ${sources})
target_link_libraries(parsers PUBLIC fmt::fmt)

foreach(name npy shapes launches)
  configure_file(entry.cpp.in ${name}.cpp @ONLY)
  add_executable(fuzz_${name} ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE parsers)
endforeach()
