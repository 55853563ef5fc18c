// Tiling keys that stand for a kernel's template arguments. Both sides include this: the tiling function encodes the
// key, and the kernel's build decodes it.
#pragma once

#include "belay/abi/host/template_key.h"
#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In the order of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6
#define ASCENDC_TPL_VECTORCORE 7
#define ASCENDC_TPL_MIX_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 9

// Whatever that tensor may be; the OpDef limits it.
#define ASCENDC_TPL_INPUT(index) ::belay::template_key::kAnyValue
#define ASCENDC_TPL_OUTPUT(index) ::belay::template_key::kAnyValue

// clang-format off
#define BELAY_TPL(name, kind, bits, ...) {name, ::belay::template_key::Kind::kind, bits, {__VA_ARGS__}}
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
// clang-format on

#define ASCENDC_TPL_DTYPE_DECL(name, ...) BELAY_TPL(#name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) BELAY_TPL(#name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) BELAY_TPL(#name, kValue, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) BELAY_TPL(#name, kIndexed, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) BELAY_TPL(#name, kValue, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) BELAY_TPL(#name, kKernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL(name, ...) BELAY_TPL(#name, kValue, 0, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) BELAY_TPL(#name, kValue, 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) BELAY_TPL(#name, kValue, 0, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) BELAY_TPL(#name, kIndexed, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) BELAY_TPL(#name, kValue, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) BELAY_TPL(#name, kKernelType, 0, __VA_ARGS__)

// These are no part of the key.
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) BELAY_TPL("", kKernelType, 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) BELAY_TPL("", kDeterministic, 0, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) BELAY_TPL(#__VA_ARGS__, kTilingStruct, 0, 0)

// clang-format off
#ifdef BELAY_OPERATOR_KERNEL
#define BELAY_TPL_LIST(number, ...) BELAY_TPL_LIST_AT(number, __VA_ARGS__)
#define BELAY_TPL_LIST_AT(number, ...)                                           \
  static constexpr ::belay::template_key::List belay_list_##number{__VA_ARGS__}; \
  static_assert(sizeof(::belay::template_key::Publisher<number, &belay_list_##number>) != 0);
#define ASCENDC_TPL_ARGS_DECL(op, ...) BELAY_TPL_LIST(__COUNTER__, {__VA_ARGS__}, {})
#define BELAY_TPL_SELECTIONS(...) BELAY_TPL_LIST(__COUNTER__, {}, {__VA_ARGS__})
#else
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  [[maybe_unused]] static constexpr char belay_list_owner[] = #op; \
  static constexpr ::belay::template_key::Parameters g_tilingDeclareParams{__VA_ARGS__};
#define BELAY_TPL_SELECTIONS(...) static constexpr ::belay::template_key::Selections g_tilingSelectParams{__VA_ARGS__};
#endif

// CANN reads the selections as text, and so takes some that are not C++. Belay then builds again, and allows any key.
#ifdef BELAY_ANY_SELECTION
#define ASCENDC_TPL_SEL(...) BELAY_TPL_SELECTIONS(::belay::template_key::Parameters{})
#else
#define ASCENDC_TPL_SEL(...) BELAY_TPL_SELECTIONS(__VA_ARGS__)
#endif
// clang-format on

#define GET_TPL_TILING_KEY(...)                                                                               \
  ::belay::template_key::encode(belay_list_owner, g_tilingDeclareParams, g_tilingSelectParams, {__VA_ARGS__}, \
                                {__FILE__, __LINE__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) static_cast<void>((context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__)))
