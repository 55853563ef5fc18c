# CANN offers many of its headers under several names. The list below is the only place that has them: this file writes a
# header for each. The build tree gets those, beside a link to each header of the source, so it has the installed layout.
set(built_headers ${PROJECT_BINARY_DIR}/include)

# The first argument is a header of include/ascendc. The others are its other names.
macro(forward_to target)
  foreach(name ${ARGN})
    list(APPEND forwarding_headers ascendc/${name})
    set(target_of_ascendc/${name} ${target})
  endforeach()
endmacro()

forward_to(acl/acl.h acl/acl_base_rt.h acl/acl_op_compiler.h)
forward_to(aclnn/acl_meta.h aclnn/aclnn_base.h)
forward_to(ascendc/host_api/tiling/template_argument.h tiling/template_argument.h)
forward_to(base/alog_pub.h alog_pub.h base/dlog_pub.h base/log_types.h dlog_pub.h slog.h toolchain/log_types.h
           toolchain/slog.h)
forward_to(base/err_msg.h err_mgr.h error_manager/error_manager.h)
foreach(kind infer_datatype infer_shape infer_shape_range kernel_run tiling tiling_parse)
  forward_to(base/context_builder/op_context_builders.h op_${kind}_context_builder.h
             base/context_builder/op_${kind}_context_builder.h)
endforeach()
forward_to(base/registry/op_impl_space_registry_v2.h register/op_impl_kernel_registry.h register/op_impl_registry_base.h)
forward_to(exe_graph/runtime/extended_kernel_context.h exe_graph/runtime/kernel_context.h runtime/kernel_context.h)
forward_to(exe_graph/runtime/shape.h exe_graph/runtime/storage_shape.h runtime/storage_shape.h)
forward_to(exe_graph/runtime/storage_format.h exe_graph/runtime/expand_dims_type.h runtime/expand_dims_type.h)
foreach(name continuous_vector infer_datatype_context infer_shape_context infer_shape_range_context shape storage_format
             tensor tensor_data tiling_context tiling_parse_context)
  forward_to(exe_graph/runtime/${name}.h runtime/${name}.h)
endforeach()
forward_to(graph/operator.h gnode.h graph.h graph/attr_value.h graph/gnode.h graph/graph.h)
forward_to(graph/types.h ge/ge_api_types.h graph/ge_error_codes.h register/register_types.h
           utils/extern_math_util.h)
forward_to(kernel_operator.h adv_api/kernel_api.h ascendc/basic_api/interface/kernel_operator_list_tensor_intf.h
           impl/dav_c220/kernel_operator_reg_others_impl.h kernel_event.h kernel_fp16.h kernel_log.h kernel_macros.h
           kernel_operator_dump_tensor_intf_impl.h kernel_operator_layout.h kernel_pop_stack_buffer.h
           kernel_tpipe_impl.h kernel_utils.h lib/sigmoid/kernel_operator_sigmoid_intf.h lib/std/algorithm.h
           lib/std/tuple.h lib/std/type_traits.h lib/std/utility.h std/algorithm.h stub_def.h stub_fun.h
           utils/debug/asc_assert.h utils/debug/asc_printf.h utils/debug/asc_time.h utils/std/algorithm.h
           utils/std/cmath.h utils/std/tuple.h utils/std/type_traits.h utils/std/utility.h)
foreach(name base_types basic_intf common cube_intf operator_atomic_intf operator_block_sync_intf operator_cache_intf
        operator_common_intf operator_data_copy_intf operator_determine_compute_sync_intf operator_dump_tensor_intf
        operator_fixpipe_intf operator_intf operator_limits_intf operator_list_tensor_intf operator_mm_intf
        operator_proposal_intf operator_scalar_intf operator_set_atomic_intf operator_sys_var_intf operator_tensor_trait
        operator_utils_intf operator_vec_bilinearinterpolation_intf operator_vec_binary_intf
        operator_vec_binary_scalar_intf operator_vec_brcb_intf operator_vec_cmpsel_intf operator_vec_createvecindex_intf
        operator_vec_duplicate_intf operator_vec_gather_intf operator_vec_gather_mask_intf operator_vec_mulcast_intf
        operator_vec_reduce_intf operator_vec_scatter_intf operator_vec_ternary_scalar_intf operator_vec_transpose_intf
        operator_vec_unary_intf operator_vec_vconv_intf prof_trace_intf struct_binary struct_brcb struct_data_copy
        struct_fixpipe struct_gather struct_mm struct_proposal struct_transpose struct_unary struct_vdeq tensor tpipe
        type vec_intf)
  forward_to(kernel_operator.h kernel_${name}.h basic_api/kernel_${name}.h)
endforeach()
foreach(name addrreg common copy datacopy gather_mask histograms maskreg membar pack struct vec_arange vec_binary
        vec_binary_scalar vec_cmpsel vec_duplicate vec_fused vec_reduce vec_ternary_scalar vec_unary vec_vconv)
  forward_to(kernel_operator.h basic_api/reg_compute/kernel_reg_compute_${name}_intf.h)
endforeach()
foreach(name atomic bessel cast cmp common math print transcendental warp_level)
  forward_to(kernel_operator.h simt_api/cpp/kernel_simt_${name}_intf.h)
endforeach()
foreach(name asc_bf16 asc_fp16 asc_fp8 asc_simt common_functions cpp/kernel_simt_intf device_atomic_functions
        device_functions device_sync_functions device_types device_warp_functions math_functions vector_functions)
  forward_to(kernel_operator.h simt_api/${name}.h)
endforeach()
forward_to(kernel_operator.h basic_api/reg_compute/kernel_reg_compute_intf.h
           basic_api/reg_compute/kernel_reg_compute_utils.h micro_api/kernel_micro_intf.h
           reg_compute/kernel_reg_compute_intf.h)
foreach(name data_copy fixpipe mm proposal)
  forward_to(kernel_operator.h basic_api/interface/kernel_struct_${name}.h)
endforeach()

# Each high-level call has a header for the kernel and one for the host. Their folder has changed between releases.
macro(forward_calls family)
  foreach(call ${ARGN})
    forward_to(kernel_operator.h adv_api/${family}/${call}.h lib/${family}/${call}.h ${family}/${call}.h
               lib/${family}/kernel_operator_${call}_intf.h)
    forward_to(tiling/tiling_api.h adv_api/${family}/${call}_tiling.h lib/${family}/${call}_tiling.h
               tiling/${family}/${call}_tiling.h)
  endforeach()
endmacro()

forward_calls(activation geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash softmaxflashv2
              softmaxgrad swiglu swish)
forward_calls(filter dropout)
forward_calls(index arithprogression)
forward_calls(math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor fma fmod
              frac hypot lgamma log power round sign sin sinh tan tanh trunc xor)
forward_calls(normalization batchnorm deepnorm groupnorm layernorm normalize rmsnorm welfordfinalize)
forward_calls(pad broadcast pad)
forward_calls(quantization ascend_antiquant ascend_dequant ascend_quant)
forward_calls(reduce mean reduce reduce_xor_sum sum)
forward_calls(sort sort topk)
forward_calls(transpose confusion_transpose transdata)
forward_to(kernel_operator.h quantization/ascend_dequant_utils.h utils/init_global_memory.h)
forward_to(lib/matmul/bmm_tiling.h tiling/matmul/bmm_tiling.h)
forward_to(lib/matmul/matmul.h adv_api/matmul/constant_tiling.h adv_api/matmul/matmul.h lib/matmul/constant_tiling.h
           lib/matrix/matmul/matmul.h)
forward_to(lib/matmul/matmul_config.h adv_api/matmul/matmul_config.h adv_api/matmul/tiling.h lib/matmul/tiling.h
           lib/matrix/matmul/tiling.h matmul/matmul_config.h matmul/tiling.h)
forward_to(lib/matmul/matmul_tiling.h tiling/matmul/matmul_tiling.h)
forward_to(lib/matmul/matmul_tiling_base.h tiling/matmul/matmul_tiling_base.h)
forward_to(lib/matmul_intf.h adv_api/matmul/matmul_intf.h adv_api/matmul_intf.h lib/matmul/matmul_intf.h)
forward_to(lib/hccl/hccl.h adv_api/hccl/hccl.h)
forward_to(lib/hccl/hccl_common.h adv_api/hccl/hccl_common.h)
forward_to(tiling/hccl/hccl_tiling.h adv_api/hccl/hccl_tiling.h lib/hccl/hccl_tiling.h)
forward_to(log/log.h op_log.h)
forward_to(opdev/fp16_t.h opdev/bfloat16.h)
forward_to(platform/platform_info.h platform/platform_info_def.h)
forward_to(platform/platform_infos_def.h experiment/platform/platform/platform_infos_def.h)
forward_to(version/asc_devkit_version.h asc_devkit_version.h)
foreach(name atomic cache_ctrl cube_compute cube_datamove misc scalar_compute sync sys_var vector_compute vector_datamove)
  forward_to(c_api/asc_simd.h c_api/${name}/${name}.h)
endforeach()
foreach(name convert load store vector)
  forward_to(c_api/asc_simd.h c_api/reg_compute/reg_${name}.h)
endforeach()
forward_to(tikicpulib.h cpu_debug_launch.h)
foreach(name conv_backprop/conv3d_bp_input conv_backprop/conv3d_bp_filter conv/conv3d/conv3d)
  forward_to(tiling/${name}_tiling.h lib/${name}_tiling.h adv_api/${name}_tiling.h)
  forward_to(lib/${name}_api.h adv_api/${name}_api.h)
endforeach()
forward_to(tiling/library_tilings.h lib/matmul/matmul_tilingdata.h tiling/matmul/matmul_tilingdata.h
           adv_api/hccl/hccl_tilingdata.h tiling/hccl/hccl_tilingdata.h)
forward_to(tiling/platform/platform_ascendc.h platform/platform_ascendc.h)
forward_to(tiling/tiling_api.h adv_api/tiling_api.h tiling/broadcast/broadcast_tiling.h tiling/sort/sort_tiling_intf.h)
forward_to(register/op_def.h register/asc/op_def.h)
forward_to(register/op_def_registry.h register/asc/op_def_registry.h register/op_config_registry.h)

# Links go first, so that nothing is written through one into the source.
if(IS_SYMLINK ${built_headers})
  file(REMOVE ${built_headers})
endif()
file(GLOB_RECURSE earlier RELATIVE ${built_headers} ${built_headers}/*)
foreach(header ${earlier})
  if(IS_SYMLINK ${built_headers}/${header} OR NOT header IN_LIST forwarding_headers)
    file(REMOVE ${built_headers}/${header})
  endif()
endforeach()

file(GLOB_RECURSE source_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/*.h)
foreach(header ${source_headers})
  if(header IN_LIST forwarding_headers)
    message(FATAL_ERROR "include/${header} exists, so take it out of cmake/headers.cmake")
  endif()
  cmake_path(GET header PARENT_PATH folder)
  file(MAKE_DIRECTORY ${built_headers}/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/${header} ${built_headers}/${header} SYMBOLIC)
endforeach()
install(DIRECTORY include/ DESTINATION include)

foreach(header ${forwarding_headers})
  set(target ${target_of_${header}})
  if(NOT ascendc/${target} IN_LIST source_headers)
    message(FATAL_ERROR "${header} is another name of ${target}, which does not exist")
  endif()
  # By a relative path, since a folder on the user's search path may hold this header under the target's name.
  cmake_path(GET header PARENT_PATH folder)
  file(RELATIVE_PATH target /${folder} /ascendc/${target})
  file(CONFIGURE OUTPUT ${built_headers}/${header} CONTENT "// Another of CANN's names for this header.\n#include \"${target}\"\n")
  install(FILES ${built_headers}/${header} DESTINATION include/${folder})
endforeach()
