# Gives belay::tiling, a static library with no dependencies.
include("${CMAKE_CURRENT_LIST_DIR}/belay-targets.cmake")
