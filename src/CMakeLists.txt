function(sources_in result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The tilers and all that they need. They take fmt as headers, so that an author who links them needs nothing else.
sources_in(tiler_sources cost tiling)
foreach(source arch/soc base/option base/text findings/rule)
  list(APPEND tiler_sources ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cpp)
endforeach()
add_library(belay_tiler_objects OBJECT ${tiler_sources})
target_link_libraries(belay_tiler_objects PRIVATE belay_options fmt::fmt-header-only)
target_compile_options(belay_tiler_objects PRIVATE -fno-math-errno $<$<CONFIG:Release>:-O3>)
target_precompile_headers(belay_tiler_objects PRIVATE ${common_headers})

add_library(belay_tiling STATIC $<TARGET_OBJECTS:belay_tiler_objects>)
set_target_properties(belay_tiling PROPERTIES EXPORT_NAME tiling ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(belay_tiling INTERFACE $<INSTALL_INTERFACE:include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(belay_tiling INTERFACE cxx_std_17)

# libbelay.so: what authors' host libraries, kernel libraries and programs link against.
sources_in(runtime_sources base arch process isa findings numeric exec check timing machine kernel host library acl)
list(REMOVE_ITEM runtime_sources ${tiler_sources})
add_library(belay_runtime SHARED ${runtime_sources} $<TARGET_OBJECTS:belay_tiler_objects>)
set_target_properties(belay_runtime PROPERTIES OUTPUT_NAME belay)
target_link_libraries(belay_runtime PUBLIC belay_options elfutils PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
target_link_options(belay_runtime PRIVATE LINKER:-Bsymbolic-functions)
target_compile_definitions(belay_runtime PRIVATE BELAY_DEFINES_ACL)
target_precompile_headers(belay_runtime PRIVATE ${common_headers})

set(rules ${PROJECT_SOURCE_DIR}/share/belay/rules)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${rules} ${rules}/*.txt)
list(JOIN pages , pages)
set_source_files_properties(findings/rule.cpp PROPERTIES COMPILE_DEFINITIONS BELAY_RULE_PAGES=",${pages}," SKIP_UNITY_BUILD_INCLUSION ON)

# What only the front ends need.
sources_in(tool_sources cache project toolchain engine report cases search scaffold suite)
add_library(belay_tools STATIC ${tool_sources})
target_link_libraries(belay_tools PUBLIC belay_runtime nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_options(belay_tools PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(belay_tools PRIVATE ${common_headers} <nlohmann/json.hpp>)

# Findings of the build are cached with the code, so the cache's key must change with the rules that make them.
file(GLOB build_rules CONFIGURE_DEPENDS arch/features.h toolchain/device/* toolchain/variable_checks.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${build_rules})
set(digest "")
foreach(source ${build_rules})
  file(SHA1 ${source} own)
  string(SHA1 digest ${digest}${own})
endforeach()
set_source_files_properties(toolchain/objects.cpp PROPERTIES COMPILE_DEFINITIONS BELAY_BUILD_RULES="${digest}" SKIP_UNITY_BUILD_INCLUSION ON)

# The tilers' options and reports, for the command line and the Python package.
sources_in(tiler_front_sources tiler_front)
add_library(belay_tiler_front STATIC ${tiler_front_sources})
target_link_libraries(belay_tiler_front PUBLIC belay_options nlohmann_json::nlohmann_json)
# The Python package leaves this one out, with the readers of files that it needs.
set_source_files_properties(${CMAKE_CURRENT_SOURCE_DIR}/tiler_front/tiler_table.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(belay_tiler_front PRIVATE $<$<CONFIG:Release>:-Og>)

foreach(target belay_tiler_objects belay_runtime belay_tools belay_tiler_front)
  compile_by_folder(${target})
endforeach()
