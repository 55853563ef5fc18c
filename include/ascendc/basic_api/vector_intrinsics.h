// The compiler's own comparisons, selections, conversions, reductions and gathers. They take raw pointers, and use the
// mask that is set. A family of names is a row of objects, which is much quicker to compile than a template for each.
#pragma once

#include "basic_api/intrinsics.h"
#include "basic_api/vector_compare.h"

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

namespace belay::kernel {

inline Extent masked(int64_t repeats) { return Mask(0).repeated(repeats, false); }

struct Converting {
  template <typename T, typename U>
  void operator()(T* dst, const U* src, int64_t repeat, uint16_t dstBlockStride, uint16_t srcBlockStride,
                  uint16_t dstRepeatStride, uint16_t srcRepeatStride, BELAY_CALLER) const {
    lanewise({name, where}, Opcode::kCast, static_cast<uint8_t>(mode), masked(repeat),
             strided_at(dst, dstBlockStride, dstRepeatStride), strided_at(src, srcBlockStride, srcRepeatStride), {});
  }

  const char* name;
  AscendC::RoundMode mode;
};

struct Comparing {
  // Into the compare register.
  template <typename T>
  void operator()(const T* src0, const T* src1, int64_t repeat, uint8_t /*dstBlockStride*/, uint8_t src0BlockStride,
                  uint8_t src1BlockStride, uint8_t /*dstRepeatStride*/, uint8_t src0RepeatStride,
                  uint8_t src1RepeatStride, BELAY_CALLER) const {
    compare({name, where}, static_cast<isa::Comparison>(mode), masked(repeat), nullptr,
            strided_at(src0, src0BlockStride, src0RepeatStride), strided_at(src1, src1BlockStride, src1RepeatStride));
  }

  template <typename T>
  void operator()(uint8_t* dst, const T* src0, const T* src1, int64_t repeat, uint8_t /*dstBlockStride*/,
                  uint8_t src0BlockStride, uint8_t src1BlockStride, uint8_t /*dstRepeatStride*/,
                  uint8_t src0RepeatStride, uint8_t src1RepeatStride, BELAY_CALLER) const {
    compare_into({name, where}, mode, masked(repeat),
                 {{local_at(dst).view()},
                  strided_at(src0, src0BlockStride, src0RepeatStride),
                  strided_at(src1, src1BlockStride, src1RepeatStride)});
  }

  template <typename T>
  void operator()(uint8_t* dst, const T* src, Scalar<T> value, int64_t repeat, uint16_t /*dstBlockStride*/,
                  uint16_t srcBlockStride, uint16_t /*dstRepeatStride*/, uint16_t srcRepeatStride, BELAY_CALLER) const {
    compare_into({name, where}, mode, masked(repeat),
                 {{local_at(dst).view()}, strided_at(src, srcBlockStride, srcRepeatStride), {immediate(value)}});
  }

  const char* name;
  AscendC::CMPMODE mode;
};

struct ReducingGroups {
  template <typename T>
  void operator()(T* dst, const T* src, int64_t repeat, int64_t dstRepeatStride, int64_t srcBlockStride,
                  int64_t srcRepeatStride, Order_t order = ONLY_VALUE, BELAY_CALLER) const {
    reduce_groups({name, where}, opcode, type, masked(repeat), local_at(dst).view(), dstRepeatStride,
                  strided_at(src, srcBlockStride, srcRepeatStride), static_cast<AscendC::ReduceOrder>(order));
  }

  const char* name;
  Opcode opcode;
  AscendC::ReduceType type;
};

}  // namespace belay::kernel

#define BELAY_CONVERT(name, mode) constexpr belay::kernel::Converting name{#name, AscendC::RoundMode::CAST_##mode};
#define BELAY_CONVERSIONS(types)         \
  BELAY_CONVERT(vconv_##types, NONE)     \
  BELAY_CONVERT(vconv_##types##r, RINT)  \
  BELAY_CONVERT(vconv_##types##f, FLOOR) \
  BELAY_CONVERT(vconv_##types##c, CEIL)  \
  BELAY_CONVERT(vconv_##types##a, ROUND) \
  BELAY_CONVERT(vconv_##types##z, TRUNC)
// clang-format off
BELAY_CONVERSIONS(f322f16) BELAY_CONVERSIONS(f322bf16) BELAY_CONVERSIONS(f322f32) BELAY_CONVERSIONS(f322s16)
BELAY_CONVERSIONS(f322s32) BELAY_CONVERSIONS(f322s64) BELAY_CONVERSIONS(f162s8) BELAY_CONVERSIONS(f162u8)
BELAY_CONVERSIONS(f162s16) BELAY_CONVERSIONS(f162s32) BELAY_CONVERSIONS(bf162s32) BELAY_CONVERSIONS(s162f16)
BELAY_CONVERSIONS(s322f32) BELAY_CONVERSIONS(s642f32) BELAY_CONVERT(vconv_f322f16o, ODD)
BELAY_CONVERT(vconv_f162f32, NONE) BELAY_CONVERT(vconv_bf162f32, NONE) BELAY_CONVERT(vconv_s162f32, NONE)
BELAY_CONVERT(vconv_s82f16, NONE) BELAY_CONVERT(vconv_u82f16, NONE) BELAY_CONVERT(vconv_s322s16, NONE)
BELAY_CONVERT(vconv_s322s64, NONE) BELAY_CONVERT(vconv_s642s32, NONE) BELAY_CONVERT(vconv_deq, NONE)
#undef BELAY_CONVERSIONS
#undef BELAY_CONVERT

#define BELAY_COMPARE(name, mode) constexpr belay::kernel::Comparing name{#name, AscendC::CMPMODE::mode};
#define BELAY_COMPARISONS(suffix, mode) \
  BELAY_COMPARE(vcmp_##suffix, mode) BELAY_COMPARE(vcmpv_##suffix, mode) BELAY_COMPARE(vcmpvs_##suffix, mode)
BELAY_COMPARISONS(lt, LT) BELAY_COMPARISONS(gt, GT) BELAY_COMPARISONS(eq, EQ)
BELAY_COMPARISONS(le, LE) BELAY_COMPARISONS(ge, GE) BELAY_COMPARISONS(ne, NE)
#undef BELAY_COMPARISONS
#undef BELAY_COMPARE

#define BELAY_REDUCE(name, opcode, type) \
  constexpr belay::kernel::ReducingGroups name{#name, belay::isa::Opcode::opcode, AscendC::ReduceType::type};
BELAY_REDUCE(vcmax, kReduceRepeats, MAX) BELAY_REDUCE(vcmin, kReduceRepeats, MIN) BELAY_REDUCE(vcpadd, kReducePairs, SUM)
BELAY_REDUCE(vcgmax, kReduceBlocks, MAX) BELAY_REDUCE(vcgmin, kReduceBlocks, MIN) BELAY_REDUCE(vcgadd, kReduceBlocks, SUM)
#undef BELAY_REDUCE
    // clang-format on

    // The compare register holds the selector, or in mode 2 its address. In mode 1 it holds the scalar, and `src1`
    // selects.
    template <typename T, typename U>
    void vsel(T* dst, const T* src0, const U* src1, int64_t repeat, uint8_t dstBlockStride, uint8_t src0BlockStride,
              uint8_t src1BlockStride, uint8_t dstRepeatStride, uint8_t src0RepeatStride, uint8_t src1RepeatStride,
              uint8_t mode = 0, BELAY_CALLER) {
  namespace k = belay::kernel;
  const k::Strided second = k::strided_at(src1, src1BlockStride, src1RepeatStride);
  k::select({"vsel", where}, mode == 0, k::masked(repeat), k::strided_at(dst, dstBlockStride, dstRepeatStride),
            mode == 1 ? &second.view : nullptr, k::strided_at(src0, src0BlockStride, src0RepeatStride),
            mode == 1 ? nullptr : &second);
}

inline void set_cmpmask(const void* src, BELAY_CALLER) {
  AscendC::SetCmpMask(belay::kernel::local_at(static_cast<const uint8_t*>(src)), where);
}
inline void get_cmpmask(void* dst, BELAY_CALLER) {
  AscendC::GetCmpMask(belay::kernel::local_at(static_cast<const uint8_t*>(dst)), where);
}

template <typename T>
void vbrcb(T* dst, const T* src, uint16_t dstBlockStride, uint16_t dstRepeatStride, int64_t repeat, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::broadcast_blocks({"vbrcb", where}, k::strided_at(dst, dstBlockStride, dstRepeatStride), k::local_at(src).view(),
                      repeat);
}

// `base` is the low half of a pointer into UB.
template <typename T>
void vgather(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepeatStride, int64_t repeat, BELAY_CALLER) {
  namespace k = belay::kernel;
  const AscendC::LocalTensor<T> ub = k::local_at(static_cast<const T*>(nullptr));
  const uint32_t base_bytes = base - static_cast<uint32_t>(ub.GetPhyAddr());
  k::move_indexed({"vgather", where}, k::Opcode::kGather, k::masked(repeat), k::strided_at(dst, 1, dstRepeatStride),
                  ub.view(), k::local_at(offsets).view(), base_bytes < k::kMaxLocalBytes ? base_bytes : base);
}

// Pattern 0 is the bits at `src1`; the others are those of GatherMask.
template <typename T>
void vreducev2(T* dst, const T* src0, const T* src1, int64_t repeat, uint8_t src0BlockStride, uint8_t pattern,
               uint16_t src0RepeatStride, uint8_t src1RepeatStride, BELAY_CALLER) {
  namespace k = belay::kernel;
  const uint64_t count = k::mask_count();
  k::gather_mask({"vreducev2", where}, k::local_at(dst).view(), k::strided_at(src0, src0BlockStride, src0RepeatStride),
                 pattern == 0 ? k::strided_at(src1, 1, src1RepeatStride) : k::Strided{k::immediate(pattern), 1, 0},
                 count != 0, count, repeat);
  if (count == 0) return;
  // Unlike GatherMask, it leaves the mask as it was.
  set_mask_count(where);
  set_vector_mask(0, count, where);
}

inline int64_t get_rsvd_cnt() { return static_cast<int64_t>(belay::kernel::kept_count()); }
