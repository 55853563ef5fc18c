file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(belay ${sources})
target_link_libraries(belay PRIVATE belay_runner CLI11::CLI11)
