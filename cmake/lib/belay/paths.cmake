# What the packages that stand in for CANN's have in common.
if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "Belay's packages need CMake 3.22 or later")
endif()
get_filename_component(BELAY_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(BELAY_CANN "${BELAY_PREFIX}/lib/belay/cann" CACHE INTERNAL "")

# For the targets that follow: projects name CANN's headers and libraries without saying where those are.
include_directories(AFTER SYSTEM "${BELAY_PREFIX}/include/ascendc" "${BELAY_PREFIX}/include")
link_directories("${BELAY_CANN}/lib64")
add_link_options("LINKER:-rpath,${BELAY_PREFIX}/lib")

# Has `belay c++` compile a target's C++ sources, with the project's own compiler behind it.
function(belay_compile_kernels target)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${BELAY_CANN}/bin/bisheng" ${ARGN} --compiler)
endfunction()
