# A small library in the style of CANN's open ones. Its operators share code, and each ships its own tests.
cmake_minimum_required(VERSION 3.16)
project(small_library)

include(cmake/operators.cmake)

add_library(library_common OBJECT common/op_host/shares.cpp)
target_include_directories(library_common PUBLIC common/op_host)
add_library(library_tiling_obj OBJECT)
target_include_directories(library_tiling_obj PRIVATE common/op_host)
add_library(op_host_aclnn SHARED)
add_library(library_ophost SHARED)
target_link_libraries(library_ophost PRIVATE library_tiling_obj library_common)

# Kernels are compiled from copies, which lie side by side under this folder.
set(KERNEL_FOLDER packages/impl/ascendc)
install(DIRECTORY common/op_kernel/ DESTINATION ${KERNEL_FOLDER}/common)

if(ENABLE_TEST)
  add_subdirectory(tests/ut/op_host)
endif()

file(GLOB operators RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/math math/*)
foreach(operator ${operators})
  if(NOT ASCEND_COMPILE_OPS OR operator IN_LIST ASCEND_COMPILE_OPS)
    add_subdirectory(math/${operator})
  endif()
endforeach()
