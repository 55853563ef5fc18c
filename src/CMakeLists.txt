function(sources_in result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# libbelay.so: what authors' host libraries, kernel libraries and programs link against.
sources_in(runtime_sources base arch isa numeric cost tiling exec check machine host acl)
add_library(belay_runtime SHARED ${runtime_sources})
set_target_properties(belay_runtime PROPERTIES OUTPUT_NAME belay)
target_link_libraries(belay_runtime PUBLIC belay_options PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
target_link_options(belay_runtime PRIVATE LINKER:-Bsymbolic-functions)

# What only the front ends need.
sources_in(runner_sources toolchain runner)
add_library(belay_runner STATIC ${runner_sources})
target_link_libraries(belay_runner PUBLIC belay_runtime nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
