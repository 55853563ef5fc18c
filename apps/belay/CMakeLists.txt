file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(belay ${sources})
target_include_directories(belay PRIVATE .)
target_link_libraries(belay PRIVATE belay_tiler_front belay_tools CLI11::CLI11)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(belay PRIVATE $<$<CONFIG:Release>:-Og>)
target_precompile_headers(belay PRIVATE ${common_headers} <CLI/CLI.hpp> <nlohmann/json.hpp>)
compile_by_folder(belay)
