// Matmul's policies, and what a policy of the author's own is written with.
//
// In CANN a policy names the classes, or modules, that a Matmul is made of. Belay's Matmul is not made of them, so an
// author's modules are compiled and never called.
#pragma once

#include "basic_api/internals.h"
#include "belay/abi/kernel/matmul.h"

namespace belay::kernel {

struct BuiltinModule {};

// X(name) for the modules that only bring the operands into L1, and for those that decide the result.
#define BELAY_INPUT_MODULES(X) X(Context) X(CubeInBufferA) X(CubeInBufferB) X(CopyCubeInA) X(CopyCubeInB)
#define BELAY_RESULT_MODULES(X) \
  X(CubeOutBuffer) X(CopyCubeOut) X(Scheduler) X(BiasScheduler) X(MmadCompute) X(LoadToA2) X(LoadToB2)

#define BELAY_IS_OWN(Module) || !std::is_same_v<typename Policy::Module, BuiltinModule>
template <typename Policy>
constexpr bool kLoadsOwnWay = false BELAY_INPUT_MODULES(BELAY_IS_OWN);
template <typename Policy>
constexpr bool kComputesOwnWay = false BELAY_RESULT_MODULES(BELAY_IS_OWN);
#undef BELAY_IS_OWN

struct BuiltinPolicy {
#define BELAY_MODULE(Module) using Module = BuiltinModule;
  BELAY_INPUT_MODULES(BELAY_MODULE)
  BELAY_RESULT_MODULES(BELAY_MODULE)
#undef BELAY_MODULE
};
#undef BELAY_INPUT_MODULES
#undef BELAY_RESULT_MODULES

}  // namespace belay::kernel

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B, C };

#define BELAY_TAGGED(tag)                                  \
  template <typename Type, typename Transposed>            \
  struct MatmulInput##tag##Type : Type {                   \
    using TRANS_T = Transposed;                            \
    static constexpr InputTypeTag TAG = InputTypeTag::tag; \
  };
BELAY_TAGGED(A)
BELAY_TAGGED(B)
BELAY_TAGGED(C)
#undef BELAY_TAGGED

namespace Impl::Detail {

#define BELAY_MATMUL_POLICY(Name, policy)                                                   \
  template <const auto& MM_CFG, typename... Types>                                          \
  struct Name : belay::kernel::BuiltinPolicy {                                              \
    static constexpr belay::kernel::PolicyKind kPolicy = belay::kernel::PolicyKind::policy; \
  };
BELAY_MATMUL_POLICY(MatmulPolicy, kPlain)
BELAY_MATMUL_POLICY(TrianUpperMatmulPolicy, kUpper)
BELAY_MATMUL_POLICY(TrianLowerMatmulPolicy, kLower)
BELAY_MATMUL_POLICY(NBuffer33MatmulPolicy, kFreeSteps)
BELAY_MATMUL_POLICY(MatmulWithScalePolicy, kMicroscaled)
BELAY_MATMUL_POLICY(SplitMMatmulPolicy, kSplitsRows)
BELAY_MATMUL_POLICY(SplitNMatmulPolicy, kSplitsColumns)
#undef BELAY_MATMUL_POLICY

// CANN's own modules, for an author's to name or to inherit from.
#define BELAY_MODULE(Module)                                                      \
  template <typename IMPL, class INPUT_TYPE, const auto& MM_CFG, typename = void> \
  class Module {};
BELAY_MODULE(CopyCubeIn)
BELAY_MODULE(CopyCubeInBase)
BELAY_MODULE(CubeInBuffer)
#undef BELAY_MODULE

}  // namespace Impl::Detail

}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
  template <const auto&, typename...>     \
  class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT

// A module's first template parameter is always called IMPL.
#define MATMUL_USE_MODULE(Module) static_assert(sizeof(IMPL*) != 0)
#define MATMUL_USE_MODULE_ON(Module, tag) MATMUL_USE_MODULE(Module)
#define MATMUL_MODULE(Module) (IMPL::belay_module())
#define MATMUL_PARAM_VAR (*IMPL::belay_module())
#define MATMUL_CONST_PARAM_VAR MATMUL_PARAM_VAR
