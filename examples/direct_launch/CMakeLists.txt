cmake_minimum_required(VERSION 3.19)

set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The chip's architecture")
find_package(ASC REQUIRED)
project(direct_launch LANGUAGES ASC CXX)

add_executable(scale scale.asc)
target_link_libraries(scale PRIVATE platform)
