# The stand-in for torch_npu, in a folder that only `belay exec` puts on Python's path. Builds look for its headers and
# its library beside its __init__.py.
set(python_path ${built}/belay/python)
set(package ${python_path}/torch_npu)
set(source ${PROJECT_SOURCE_DIR}/python)

file(GLOB_RECURSE own CONFIGURE_DEPENDS RELATIVE ${source}/stand_in ${source}/stand_in/*)
list(FILTER own EXCLUDE REGEX __pycache__)
foreach(file ${own})
  configure_file(${source}/stand_in/${file} ${python_path}/${file} COPYONLY)
endforeach()
# The same findings and exceptions, for a Python that lacks the package belay.
foreach(file _errors.py _results.py)
  configure_file(${source}/belay/${file} ${package}/_belay/${file} COPYONLY)
endforeach()

file(MAKE_DIRECTORY ${package}/lib ${package}/include/third_party/acl/inc)
file(CREATE_LINK ../../../../libbelay.so ${package}/lib/libtorch_npu.so SYMBOLIC)
file(CREATE_LINK ../../../../../include/ascendc/acl ${package}/include/acl SYMBOLIC)
file(CREATE_LINK ../../../../../../../../include/ascendc/acl ${package}/include/third_party/acl/inc/acl SYMBOLIC)

# The first argument is a header of torch_npu/csrc. The others declare nothing more that an extension needs.
function(forward_to_own target)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${package}/include/torch_npu/csrc/${name} CONTENT "#include \"torch_npu/csrc/${target}\"\n")
  endforeach()
endfunction()

forward_to_own(core/npu/NPUStream.h core/npu/NPUMacros.h)
forward_to_own(core/npu/NPUFunctions.h core/npu/DeviceUtils.h core/npu/NPUException.h core/npu/npu_log.h)
forward_to_own(core/npu/NPUFormat.h aten/common/from_blob.h)
forward_to_own(framework/OpCommand.h aten/NPUNativeFunctions.h framework/interface/EnvVariables.h
               framework/utils/CalcuOpUtil.h framework/utils/NpuUtils.h framework/utils/OpAdapter.h
               framework/utils/OpPreparation.h npu/Module.h)
