# What CANN gives a project: its commands, its variables, and a compiler that has been detected.

# These need no body, since Belay reads their calls from the trace. So a project may just as well define them itself.
foreach(belay_name
        add_bin_compile_target add_cross_compile_target add_kernel_compile add_kernel_sources add_kernels_compile
        add_kernels_install add_modules_sources add_npu_support_target add_opc_config add_ops_compile_options
        add_ops_impl_target add_ops_info_target add_ops_kernel add_ops_replay_targets add_ops_tiling_keys
        add_static_library add_vendor_cmake ascendc_compile_options ascendc_device_library npu_op_code_gen
        npu_op_device_tiling_library npu_op_kernel_library npu_op_kernel_options npu_op_kernel_sources npu_op_package
        npu_op_package_add opbuild
        add_cann_device_project add_cann_third_party add_cann_version_info_targets add_es_library add_es_library_and_whl
        check_cann_pkg_build_deps
        init_cann_project set_cann_build_dependencies set_cann_cpack_config set_cann_package set_cann_run_dependencies)
  function(${belay_name})
  endfunction()
endforeach()

function(get_system_info belay_result)
  set(${belay_result} "linux_${CMAKE_SYSTEM_PROCESSOR}" PARENT_SCOPE)
endfunction()

function(npu_op_library belay_name)
  list(REMOVE_ITEM ARGN TYPE)
  list(POP_FRONT ARGN belay_type)
  add_library(${belay_name} SHARED ${ARGN})
  belay_fact(library_type ${belay_name} ${belay_type})
endfunction()

# What msopgen's presets and its cmake folder set, for a project that has come without them.
function(belay_set_cann_defaults)
  set(belay_defaults
      ASCEND_AUTOGEN_PATH "${belay_top_binaries}/autogen"
      ASCEND_FRAMEWORK_TYPE tensorflow
      ASCEND_PYTHON_EXECUTABLE python3
      CMAKE_BUILD_TYPE Release
      ENABLE_BINARY_PACKAGE True
      ENABLE_CROSS_COMPILE False
      ENABLE_SOURCE_PACKAGE True
      vendor_name customize)
  while(belay_defaults)
    list(POP_FRONT belay_defaults belay_name belay_value)
    if("${${belay_name}}" STREQUAL "")
      set(${belay_name} "${belay_value}" CACHE STRING "" FORCE)
    endif()
  endwhile()
endfunction()

set(ASCEND_CANN_PACKAGE_PATH "${belay_cann}" CACHE PATH "" FORCE)
foreach(belay_name ASCEND_HOME_PATH ASCEND_TOOLKIT_HOME)
  set(ENV{${belay_name}} "${belay_cann}")
endforeach()

# Detecting the real one would take longer than all the rest.
foreach(belay_language C CXX)
  set(CMAKE_${belay_language}_COMPILER c++)
  set(CMAKE_${belay_language}_COMPILER_ID GNU)
  set(CMAKE_${belay_language}_COMPILER_VERSION 12.0.0)
endforeach()
set(CMAKE_COMPILER_IS_GNUCXX 1)
set(CMAKE_SIZEOF_VOID_P 8)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)

macro(project belay_name)
  cmake_parse_arguments(belay_project "" VERSION "" ${ARGN})
  if(DEFINED belay_project_VERSION)
    __project(${belay_name} VERSION ${belay_project_VERSION} LANGUAGES NONE)
  else()
    __project(${belay_name} LANGUAGES NONE)
  endif()
  if(CMAKE_CURRENT_SOURCE_DIR STREQUAL belay_top)
    set(PROJECT_IS_TOP_LEVEL ON)
    set(CMAKE_PROJECT_NAME ${belay_name})
    set(CMAKE_PROJECT_VERSION "${PROJECT_VERSION}")
  endif()
endmacro()

foreach(belay_name enable_language target_compile_features)
  function(${belay_name})
  endfunction()
endforeach()

foreach(belay_name check_c_compiler_flag check_compiler_flag check_cxx_compiler_flag check_linker_flag)
  function(${belay_name})
    list(GET ARGV -1 belay_result)
    set(${belay_result} 1 PARENT_SCOPE)
  endfunction()
endforeach()
