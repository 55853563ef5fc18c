# What stands in for CANN's CMake packages and its installation folder. lib/ is laid out as it is installed.
set(cann belay/cann)
set(built ${PROJECT_BINARY_DIR}/lib)

file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lib CONFIGURE_DEPENDS lib/*)
foreach(file ${files})
  configure_file(lib/${file} ${built}/${file} COPYONLY)
endforeach()

file(MAKE_DIRECTORY ${built}/${cann}/lib64 ${built}/${cann}/tools/tikicpulib/lib)
foreach(name belay acl_op_compiler acl_rt acl_rtc ascendalog ascendc_runtime ascendcl ascend_dump c_sec error_manager exe_graph graph graph_base
             ascend_hal mmpa msprofiler platform profapi register rt2_registry runtime tiling_api unified_dlog)
  file(CREATE_LINK ../../../libbelay.so ${built}/${cann}/lib64/lib${name}.so SYMBOLIC)
endforeach()
foreach(name belay_aclnn nnopbase opapi)
  file(CREATE_LINK ../../../libbelay_aclnn.so ${built}/${cann}/lib64/lib${name}.so SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../../../cmake ${built}/${cann}/tools/tikicpulib/lib/cmake SYMBOLIC)
# CANN's headers include Belay's, so one folder has both.
file(REMOVE_RECURSE ${built}/${cann}/include)
file(MAKE_DIRECTORY ${built}/${cann}/include)
file(GLOB headers RELATIVE ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/include/ascendc/*)
foreach(header belay ${headers})
  get_filename_component(name ${header} NAME)
  file(CREATE_LINK ../../../../include/${header} ${built}/${cann}/include/${name} SYMBOLIC)
endforeach()
foreach(name msopprof mssanitizer)
  file(CREATE_LINK msprof ${built}/${cann}/bin/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK bisheng ${built}/${cann}/bin/ccec SYMBOLIC)
file(CREATE_LINK ../set_env.sh ${built}/${cann}/bin/setenv.bash SYMBOLIC)

include(torch_npu.cmake)

install(DIRECTORY ${built}/belay ${built}/cmake DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
