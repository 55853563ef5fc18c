# Another compiler's objects could not run here, so there is nothing to look for.
set(CMAKE_ASC_COMPILER "${BELAY_CANN}/bin/bisheng" CACHE FILEPATH "ASC compiler" FORCE)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
include(CMakeFindBinUtils)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
  set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake"
               @ONLY)
