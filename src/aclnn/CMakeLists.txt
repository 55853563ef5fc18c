# libbelay_aclnn.so: what stands in for CANN's libnnopbase. The engine inside it is hidden from the program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(belay_aclnn SHARED ${sources})
target_link_libraries(belay_aclnn PRIVATE belay_tools)
target_link_options(belay_aclnn PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(belay_aclnn PROPERTIES INSTALL_RPATH $ORIGIN)
compile_by_folder(belay_aclnn)
