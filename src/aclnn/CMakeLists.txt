# libbelay_aclnn.so: what stands in for CANN's libnnopbase. It runs an operator by starting `belay`.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(belay_aclnn SHARED ${sources})
target_link_libraries(belay_aclnn PRIVATE belay_runtime nlohmann_json::nlohmann_json)
set_target_properties(belay_aclnn PROPERTIES INSTALL_RPATH $ORIGIN)
compile_by_folder(belay_aclnn)
