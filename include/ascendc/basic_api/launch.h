// What a kernel knows of its launch: its core, the workspace, the tiling data, the tiling key and the kernel type.
//
// `belay run` defines BELAY_OPERATOR_KERNEL and BELAY_HAS_TILING_STRUCT before this header. TILING_KEY_VAR and
// BELAY_TILING_STRUCT come after it, so that one precompiled copy serves every kernel.
#pragma once

#include "basic_api/vector_mask.h"
#include "belay/abi/program/program.h"

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX,
};

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

inline int64_t GetBlockNum() { return belay::kernel::identity().block_count; }
inline int64_t GetSubBlockIdx() { return belay::kernel::identity().sub_block; }
inline int64_t GetSubBlockNum() { return belay::kernel::identity().sub_block_count; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetBlockIdx() { return belay::kernel::identity().block * GetSubBlockNum() + GetSubBlockIdx(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// Counts this core's instructions, not cycles: it only ever grows, and is the same in every run.
inline int64_t GetSystemCycle(BELAY_CALLER) { return belay::kernel::system_cycle({"GetSystemCycle", where}); }

inline void InitSocState() { belay::kernel::initialize_state(); }

// Where the launch knows the workspace, the argument already points at the user's part, and the system's is set.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return belay::program::user_workspace(workspace); }
inline void SetSysWorkspace(GM_ADDR workspace) { belay::program::set_system_workspace(workspace); }
inline void SetSysWorkSpace(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetSysWorkSpacePtr() { return belay::program::system_workspace(); }

#ifdef BELAY_UB_BYTES
constexpr uint32_t TOTAL_UB_SIZE = BELAY_UB_BYTES;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = BELAY_UB_BYTES - BELAY_SELECT_SCRATCH_BYTES;
#endif

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

inline int64_t get_block_idx() { return belay::kernel::identity().block; }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

#if defined(__DAV_CUBE__)
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_VEC__)
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

// Written as `if ASCEND_IS_AIV {`.
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)

namespace belay::kernel {

// The vendor's build finds these declarations in the source text. Here, naming one instantiates a variable whose
// initialiser runs when the kernel library loads.
template <uint64_t Key>
inline const bool kKeyDeclared = declare_tiling_key(Key);

template <uint64_t Key>
inline const bool kKeyTyped = declare_typed_key(Key);

template <bool ForThisKey, KernelMetaType Type>
inline const bool kTypeDeclared = declare_kernel_type(ForThisKey, static_cast<isa::KernelType>(Type));

template <uint64_t Chosen, uint64_t... Keys>
constexpr bool key_is() {
  (static_cast<void>(&kKeyDeclared<Keys>), ...);
  return ((Chosen == Keys) || ...);
}

template <bool Applies, KernelMetaType Type>
constexpr void declare_type_for_key() {
  if constexpr (Applies) static_cast<void>(&kTypeDeclared<true, Type>);
}

template <typename Struct>
Struct* tiling_pointer(const Call& call, const void* tiling) {
  load_tiling(call, nullptr, tiling, 0, sizeof(Struct));
  return static_cast<Struct*>(const_cast<void*>(tiling));
}

}  // namespace belay::kernel

#ifdef BELAY_OPERATOR_KERNEL

// Authors also write this outside any function.
#define KERNEL_TASK_TYPE_DEFAULT(type) BELAY_DECLARE_TYPE(type, __COUNTER__)
#define BELAY_DECLARE_TYPE(type, number) BELAY_DECLARE_TYPE_AS(type, number)
#define BELAY_DECLARE_TYPE_AS(type, number) \
  [[maybe_unused]] const bool* const belay_type_##number = &::belay::kernel::kTypeDeclared<false, type>;
#define TILING_KEY_IS(key) (::belay::kernel::key_is<TILING_KEY_VAR, static_cast<uint64_t>(key)>())
#define TILING_KEY_LIST(...) (::belay::kernel::key_is<TILING_KEY_VAR, __VA_ARGS__>())
#define KERNEL_TASK_TYPE(key, type)                                            \
  (static_cast<void>(&::belay::kernel::kKeyTyped<static_cast<uint64_t>(key)>), \
   ::belay::kernel::declare_type_for_key<TILING_KEY_VAR == (key), type>())

#else
// `belay c++` finds the type's name in the source.
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert(KernelMetaType{type} < KERNEL_TYPE_MAX);
#ifdef ASCENDC_CPU_DEBUG
#define TILING_KEY_IS(key) (::belay::program::tiling_key() == static_cast<uint64_t>(key))
#define KERNEL_TASK_TYPE(key, type) static_cast<void>(key)  // SetKernelMode chooses
#else
#define KERNEL_TASK_TYPE(key, type) static_assert(sizeof(key) == 0, BELAY_NEEDS_PROJECT("KERNEL_TASK_TYPE"))
#define TILING_KEY_IS(key)                                                 \
  ([] {                                                                    \
    static_assert(sizeof(key) == 0, BELAY_NEEDS_PROJECT("TILING_KEY_IS")); \
    return false;                                                          \
  }())
#endif
#endif

// A kernel's test may bring macros of its own.
#if defined(BELAY_OPERATOR_KERNEL) || defined(BELAY_KERNEL_TEST)
// The variables are mutable, because kernels pass their arrays to non-const pointers.
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling)                                   \
  Struct name;                                                                              \
  ::belay::kernel::load_tiling({"GET_TILING_DATA", {__FILE__, __LINE__}}, &name, tiling, 0, \
                               ::std::is_empty_v<Struct> ? 0 : sizeof(name));

#endif
#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)                                    \
  decltype(Struct::member) name;                                                                \
  ::belay::kernel::load_tiling({"GET_TILING_DATA_MEMBER", {__FILE__, __LINE__}}, &name, tiling, \
                               __builtin_offsetof(Struct, member), sizeof(name));

#endif
#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
  Struct* name =                                              \
      ::belay::kernel::tiling_pointer<Struct>({"GET_TILING_DATA_PTR_WITH_STRUCT", {__FILE__, __LINE__}}, tiling);

#endif
#ifdef GET_TILING_DATA
#elif BELAY_HAS_TILING_STRUCT || defined(BELAY_KERNEL_TEST)
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(BELAY_TILING_STRUCT, name, tiling)
#else
#define GET_TILING_DATA(name, tiling)                                                                             \
  static_assert(sizeof(tiling) == 0,                                                                              \
                "GET_TILING_DATA needs a default struct: REGISTER_TILING_DATA_CLASS(OpType, Struct) in op_host, " \
                "or REGISTER_TILING_DEFAULT(Struct) in the kernel");
#endif

#else

#define BELAY_NEEDS_PROJECT(macro)                                                                                     \
  macro                                                                                                                \
      " works only in an operator project (op_host and op_kernel, run by `belay run`): a direct launch has no tiling " \
      "function and no registered struct. Pass the tiling struct as a kernel argument instead"
#define GET_TILING_DATA(name, tiling) static_assert(sizeof(tiling) == 0, BELAY_NEEDS_PROJECT("GET_TILING_DATA"));
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling)                                 \
  static_assert(sizeof(tiling) == 0, BELAY_NEEDS_PROJECT("GET_TILING_DATA_WITH_STRUCT")); \
  Struct name;
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)                         \
  static_assert(sizeof(tiling) == 0, BELAY_NEEDS_PROJECT("GET_TILING_DATA_MEMBER")); \
  decltype(Struct::member) name;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling)                                 \
  static_assert(sizeof(tiling) == 0, BELAY_NEEDS_PROJECT("GET_TILING_DATA_PTR_WITH_STRUCT")); \
  Struct* name;

#endif

#define COPY_TILING_WITH_STRUCT(Struct, source, name)     \
  Struct name##_copy;                                     \
  __builtin_memcpy(&name##_copy, source, sizeof(Struct)); \
  Struct* name = &name##_copy;

#define COPY_TILING_WITH_ARRAY(Element, count, source, name)  \
  Element name##_copy[count];                                 \
  __builtin_memcpy(name##_copy, source, sizeof(name##_copy)); \
  Element(*name)[count] = &name##_copy;

// Markers for the build, which reads the default struct's name out of the source. Where the source names several,
// under #if, it uses the alias.
#define REGISTER_TILING_DEFAULT(...) using BelayRegisteredTiling [[maybe_unused]] = __VA_ARGS__
#define REGISTER_TILING_FOR_TILINGKEY(expression, ...) static_assert(sizeof(__VA_ARGS__) != 0)
#define REGISTER_NONE_TILING
