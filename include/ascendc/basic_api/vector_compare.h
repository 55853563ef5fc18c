// Comparisons into bit masks, and selection by them.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace belay::kernel {

inline void compare_into(const Call& call, AscendC::CMPMODE mode, const Extent& extent, const Tensors& t) {
  compare(call, static_cast<isa::Comparison>(mode), extent, &t.dst.view, t.src0, t.src1);
}

inline void select_by(const Call& call, AscendC::SELMODE mode, const Extent& extent, const View& selector,
                      const Tensors& t) {
  select(call, mode == AscendC::SELMODE::VSEL_CMPMASK_SPR && t.src1.view.space != Space::kImmediate, extent, t.dst,
         &selector, t.src0, &t.src1);
}

}  // namespace belay::kernel

namespace AscendC {

// `Second` is the type of the second source, a tensor or a scalar.
#define BELAY_COMPARE(Name, Second, Params)                                                                        \
  template <typename T, typename U>                                                                                \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE cmpMode, int64_t count,    \
            BELAY_CALLER) {                                                                                        \
    namespace k = belay::kernel;                                                                                   \
    k::compare_into({#Name, where}, cmpMode, k::counted(count), {{dst.view()}, {src0.view()}, {k::source(src1)}}); \
  }                                                                                                                \
  template <typename T, typename U, bool isSetMask = true>                                                         \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1, CMPMODE cmpMode,                   \
            belay::kernel::Mask mask, int64_t repeatTime, const Params& params, BELAY_CALLER) {                    \
    namespace k = belay::kernel;                                                                                   \
    const k::Call call{#Name, where};                                                                              \
    k::compare_into(call, cmpMode, mask.repeated(repeatTime, isSetMask),                                           \
                    k::with_strides(call, {{dst.view()}, {src0.view()}, {k::source(src1)}}, params, repeatTime));  \
  }

BELAY_COMPARE(Compare, belay::kernel::AnyLocalTensor, BinaryRepeatParams)
BELAY_COMPARE(Compares, belay::kernel::Scalar<T>, UnaryRepeatParams)
BELAY_COMPARE(CompareScalar, belay::kernel::Scalar<T>, UnaryRepeatParams)
#undef BELAY_COMPARE

// Into the compare register.
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, belay::kernel::AnyLocalTensor src1, CMPMODE cmpMode, belay::kernel::Mask mask,
             const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"Compare", where};
  const k::Tensors t = k::with_strides(call, {{}, {src0.view()}, {src1.view()}}, params, 1);
  k::compare(call, static_cast<belay::isa::Comparison>(cmpMode), mask.repeated(1, isSetMask), nullptr, t.src0, t.src1);
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, BELAY_CALLER) {
  belay::kernel::move_compare_mask({"GetCmpMask", where}, dst.view(), false);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, BELAY_CALLER) {
  belay::kernel::move_compare_mask({"SetCmpMask", where}, src.view(), true);
}

// isSetMask is reserved here, and has no effect.
#define BELAY_SELECT(Second)                                                                                   \
  template <typename T, typename U>                                                                            \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,    \
              Second src1, SELMODE selMode, int64_t count, BELAY_CALLER) {                                     \
    namespace k = belay::kernel;                                                                               \
    k::select_by({"Select", where}, selMode, k::counted(count), selMask.view(),                                \
                 {{dst.view()}, {src0.view()}, {k::source(src1)}});                                            \
  }                                                                                                            \
  template <typename T, typename U, bool isSetMask = true>                                                     \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,    \
              Second src1, SELMODE selMode, belay::kernel::Mask mask, int64_t repeatTime,                      \
              const BinaryRepeatParams& params, BELAY_CALLER) {                                                \
    namespace k = belay::kernel;                                                                               \
    const k::Call call{"Select", where};                                                                       \
    k::select_by(call, selMode, mask.repeated(repeatTime), selMask.view(),                                     \
                 k::with_strides(call, {{dst.view()}, {src0.view()}, {k::source(src1)}}, params, repeatTime)); \
  }

BELAY_SELECT(belay::kernel::AnyLocalTensor)
BELAY_SELECT(belay::kernel::Scalar<T>)
#undef BELAY_SELECT

// SetCmpMask has given the scalar.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::View selector = selMask.view();
  const k::Call call{"Select", where};
  const k::Tensors t = k::with_strides(call, {{dst.view()}, {src0.view()}, {}}, params, repeatTime);
  k::select(call, false, k::Mask(0).repeated(repeatTime, false), t.dst, &selector, t.src0, nullptr);
}

// The compare register holds the selector, or in the tensor-tensor mode its address.
template <typename T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1,
            int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Call call{"Select", where};
  const k::Tensors t = k::with_strides(call, {{dst.view()}, {src0.view()}, {src1.view()}}, params, repeatTime);
  k::select(call, selMode == SELMODE::VSEL_CMPMASK_SPR, k::Mask(0).repeated(repeatTime, false), t.dst, nullptr, t.src0,
            &t.src1);
}

}  // namespace AscendC
