file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# The tilers' options and reports, which the Python package has too.
set(tiler_front conv_tiler.cpp matmul_tiler.cpp tiler.cpp tiler_report.cpp)
list(TRANSFORM tiler_front PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${tiler_front})
add_library(belay_tiler_front STATIC ${tiler_front})
target_include_directories(belay_tiler_front INTERFACE .)
target_link_libraries(belay_tiler_front PUBLIC belay_options nlohmann_json::nlohmann_json)
target_compile_options(belay_tiler_front PRIVATE $<$<CONFIG:Release>:-Og>)

add_executable(belay ${sources})
target_link_libraries(belay PRIVATE belay_tiler_front belay_runner CLI11::CLI11)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(belay PRIVATE $<$<CONFIG:Release>:-Og>)
target_precompile_headers(belay PRIVATE ${common_headers} <CLI/CLI.hpp> <nlohmann/json.hpp>)
