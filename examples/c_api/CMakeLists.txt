cmake_minimum_required(VERSION 3.19)

set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The chip's architecture")
find_package(ASC REQUIRED)
project(c_api LANGUAGES ASC CXX)

add_executable(square square.asc)
