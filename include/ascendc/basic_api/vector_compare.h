// Comparisons into bit masks, and selection by them.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace belay::kernel {

inline void compare_into(const Call& call, AscendC::CMPMODE mode, const Extent& extent, const View& dst,
                         const Strided& src0, const Strided& src1) {
  compare(call, static_cast<isa::Comparison>(mode), extent, &dst, src0, src1);
}

inline void select_by(SourceLocation where, AscendC::SELMODE mode, const Extent& extent, const Strided& dst,
                      const View& selector, const Strided& src0, const Strided& src1) {
  select({"Select", where}, mode == AscendC::SELMODE::VSEL_CMPMASK_SPR && src1.view.space != Space::kImmediate, extent,
         dst, &selector, src0, &src1);
}

}  // namespace belay::kernel

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, belay::kernel::AnyLocalTensor src1, CMPMODE cmpMode,
             int64_t count, BELAY_CALLER) {
  belay::kernel::compare_into({"Compare", where}, cmpMode, belay::kernel::counted(count), dst.view(), {src0.view()},
                              {src1.view()});
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, belay::kernel::AnyLocalTensor src1, CMPMODE cmpMode,
             belay::kernel::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::compare_into({"Compare", where}, cmpMode, mask.repeated(repeatTime, isSetMask), dst.view(),
                  k::src0_of(src0.view(), params), k::src1_of(src1.view(), params));
}

// Into the compare register.
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, belay::kernel::AnyLocalTensor src1, CMPMODE cmpMode, belay::kernel::Mask mask,
             const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::compare({"Compare", where}, static_cast<belay::isa::Comparison>(cmpMode), mask.repeated(1, isSetMask), nullptr,
             k::src0_of(src0.view(), params), k::src1_of(src1.view(), params));
}

#define BELAY_COMPARE_SCALAR(Name)                                                                          \
  template <typename T, typename U>                                                                         \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, belay::kernel::Scalar<T> src1Scalar,     \
            CMPMODE cmpMode, int64_t count, BELAY_CALLER) {                                                 \
    namespace k = belay::kernel;                                                                            \
    k::compare_into({#Name, where}, cmpMode, k::counted(count), dst.view(), {src0.view()},                  \
                    {k::immediate(src1Scalar)});                                                            \
  }                                                                                                         \
  template <typename T, typename U, bool isSetMask = true>                                                  \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, belay::kernel::Scalar<T> src1Scalar,     \
            CMPMODE cmpMode, belay::kernel::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params, \
            BELAY_CALLER) {                                                                                 \
    namespace k = belay::kernel;                                                                            \
    k::compare_into({#Name, where}, cmpMode, mask.repeated(repeatTime, isSetMask), dst.view(),              \
                    k::src_of(src0.view(), params), {k::immediate(src1Scalar)});                            \
  }

BELAY_COMPARE_SCALAR(Compares)
BELAY_COMPARE_SCALAR(CompareScalar)
#undef BELAY_COMPARE_SCALAR

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, BELAY_CALLER) {
  belay::kernel::move_compare_mask({"GetCmpMask", where}, dst.view(), false);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, BELAY_CALLER) {
  belay::kernel::move_compare_mask({"SetCmpMask", where}, src.view(), true);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            belay::kernel::AnyLocalTensor src1, SELMODE selMode, int64_t count, BELAY_CALLER) {
  belay::kernel::select_by(where, selMode, belay::kernel::counted(count), {dst.view()}, selMask.view(), {src0.view()},
                           {src1.view()});
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            belay::kernel::Scalar<T> src1, SELMODE selMode, int64_t count, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::select_by(where, selMode, k::counted(count), {dst.view()}, selMask.view(), {src0.view()}, {k::immediate(src1)});
}

template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            belay::kernel::AnyLocalTensor src1, SELMODE selMode, belay::kernel::Mask mask, int64_t repeatTime,
            const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::select_by(where, selMode, mask.repeated(repeatTime, isSetMask), k::dst_of(dst.view(), params), selMask.view(),
               k::src0_of(src0.view(), params), k::src1_of(src1.view(), params));
}

template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            belay::kernel::Scalar<T> src1, SELMODE selMode, belay::kernel::Mask mask, int64_t repeatTime,
            const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::select_by(where, selMode, mask.repeated(repeatTime, isSetMask), k::dst_of(dst.view(), params), selMask.view(),
               k::src0_of(src0.view(), params), {k::immediate(src1)});
}

// SetCmpMask has given the scalar.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, belay::kernel::AnyLocalTensor src0,
            int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::View selector = selMask.view();
  k::select({"Select", where}, false, k::Mask(0).repeated(repeatTime, false), k::dst_of(dst.view(), params), &selector,
            k::src0_of(src0.view(), params), nullptr);
}

// The compare register holds the selector, or in the tensor-tensor mode its address.
template <typename T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, belay::kernel::AnyLocalTensor src1,
            int64_t repeatTime, const BinaryRepeatParams& params, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Strided other = k::src1_of(src1.view(), params);
  k::select({"Select", where}, selMode == SELMODE::VSEL_CMPMASK_SPR, k::Mask(0).repeated(repeatTime, false),
            k::dst_of(dst.view(), params), nullptr, k::src0_of(src0.view(), params), &other);
}

}  // namespace AscendC
