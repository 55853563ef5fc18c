// The C API's vector calls on UB, which the 950 does not have. Each takes a count, or repeats under the mask.
#pragma once

#include "c_api/operands.h"

constexpr uint32_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
constexpr uint32_t ASC_VDEQ_SIZE = belay::kernel::kDequantLanes;

namespace belay::kernel::c::calls {

#define BELAY_STRIDES_OF_ONE \
  uint8_t repeat, uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat
#define BELAY_STRIDES_OF_TWO                                                                                          \
  uint8_t repeat, uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat, \
      uint8_t src1_repeat

inline void belay_by_count(const Call& call, Opcode opcode, uint8_t mode, uint32_t count, Ub dst, const View& src0,
                           const View& src1 = {}) {
  lanewise_by_count(call.api, call.where, {opcode, mode, Extent::Form::kCount, 0}, count, brief_of(dst.view()),
                    brief_of(src0), brief_of(src1));
}

#define BELAY_OF_ONE(name, opcode, mode)                                                             \
  BELAY_C_CALLS(name, (Ub dst, Ub src, uint32_t count),                                              \
                belay_by_count(call, Opcode::opcode, mode, count, dst, src.view()))                  \
  BELAY_C_CALLS(name, (Ub dst, Ub src, BELAY_STRIDES_OF_ONE),                                        \
                lanewise(call, Opcode::opcode, mode, by_mask(repeat), dst.by(dst_block, dst_repeat), \
                         src.by(src_block, src_repeat), {}))
#define BELAY_OF_SCALAR(name, opcode, mode, scalar)                                                              \
  BELAY_C_CALLS(name, (Ub dst, Ub src, Number value, uint32_t count),                                            \
                belay_by_count(call, Opcode::opcode, mode, count, dst, src.view(), Number(scalar).as(src.type))) \
  BELAY_C_CALLS(name, (Ub dst, Ub src, Number value, BELAY_STRIDES_OF_ONE),                                      \
                lanewise(call, Opcode::opcode, mode, by_mask(repeat), dst.by(dst_block, dst_repeat),             \
                         src.by(src_block, src_repeat), {Number(scalar).as(src.type)}))
// `narrowing` is for a result of another type.
#define BELAY_OF_TWO(name, opcode, narrowing)                                                                   \
  BELAY_C_CALLS(name, (Ub dst, Ub src0, Ub src1, uint32_t count),                                               \
                belay_by_count(call, dst.type == src0.type ? Opcode::opcode : Opcode::narrowing, 0, count, dst, \
                               src0.view(), src1.view()))                                                       \
  BELAY_C_CALLS(                                                                                                \
      name, (Ub dst, Ub src0, Ub src1, BELAY_STRIDES_OF_TWO),                                                   \
      lanewise(call, dst.type == src0.type ? Opcode::opcode : Opcode::narrowing, 0, by_mask(repeat),            \
               dst.by(dst_block, dst_repeat), src0.by(src0_block, src0_repeat), src1.by(src1_block, src1_repeat)))
#define BELAY_PLAIN_OF_TWO(name, opcode) BELAY_OF_TWO(name, opcode, opcode)

BELAY_OF_ONE(asc_abs, kAbs, 0)
BELAY_OF_ONE(asc_copy, kMove, 0)
BELAY_OF_ONE(asc_exp, kExp, 0)
BELAY_OF_ONE(asc_log, kLn, 0)
BELAY_OF_ONE(asc_not, kNot, 0)
BELAY_OF_ONE(asc_rcp, kReciprocal, 0)
BELAY_OF_ONE(asc_relu, kRelu, 0)
BELAY_OF_ONE(asc_rsqrt, kRsqrt, 0)
BELAY_OF_ONE(asc_sqrt, kSqrt, 0)
BELAY_PLAIN_OF_TWO(asc_add, kAdd)
BELAY_PLAIN_OF_TWO(asc_sub, kSub)
BELAY_PLAIN_OF_TWO(asc_mul, kMul)
BELAY_PLAIN_OF_TWO(asc_div, kDiv)
BELAY_PLAIN_OF_TWO(asc_max, kMax)
BELAY_PLAIN_OF_TWO(asc_min, kMin)
BELAY_PLAIN_OF_TWO(asc_and, kAnd)
BELAY_PLAIN_OF_TWO(asc_or, kOr)
BELAY_PLAIN_OF_TWO(asc_fma, kMulAddDst)
BELAY_PLAIN_OF_TWO(asc_mul_add, kFusedMulAdd)
BELAY_PLAIN_OF_TWO(asc_mul_add_relu, kMulAddRelu)
BELAY_PLAIN_OF_TWO(asc_mul_cast_half2int8, kMulCast)
BELAY_PLAIN_OF_TWO(asc_mul_cast_half2uint8, kMulCast)
BELAY_OF_TWO(asc_add_relu, kAddRelu, kAddReluCast)
BELAY_OF_TWO(asc_sub_relu, kSubRelu, kSubReluCast)
BELAY_OF_SCALAR(asc_add_scalar, kAdd, 0, value)
BELAY_OF_SCALAR(asc_sub_scalar, kAdd, 0, -value.value)
BELAY_OF_SCALAR(asc_mul_scalar, kMul, 0, value)
BELAY_OF_SCALAR(asc_max_scalar, kMax, 0, value)
BELAY_OF_SCALAR(asc_min_scalar, kMin, 0, value)
BELAY_OF_SCALAR(asc_leakyrelu, kLeakyRelu, 0, value)
BELAY_OF_SCALAR(asc_axpy, kAxpy, 0, value)
BELAY_OF_SCALAR(asc_shiftleft, kShiftLeft, 0, value)
BELAY_OF_SCALAR(asc_shiftright, kShiftRight, 0, value)
BELAY_OF_SCALAR(asc_shiftright_round, kShiftRight, 1, value)

BELAY_C_CALLS(asc_duplicate, (Ub dst, Number value, uint32_t count),
              belay_by_count(call, Opcode::kFill, 0, count, dst, value.as(dst.type)))
BELAY_C_CALLS(asc_duplicate, (Ub dst, Number value, uint8_t repeat, uint16_t dst_block, uint16_t dst_repeat),
              lanewise(call, Opcode::kFill, 0, by_mask(repeat), dst.by(dst_block, dst_repeat), {value.as(dst.type)},
                       {}))

// ---- Casts
#define BELAY_CAST(name, mode) BELAY_OF_ONE(name, kCast, static_cast<uint8_t>(isa::CastMode::mode))
#define BELAY_ROUNDED_CASTS(stem) \
  BELAY_CAST(stem##_rn, kRint)    \
  BELAY_CAST(stem##_rna, kRound)  \
  BELAY_CAST(stem##_rd, kFloor) BELAY_CAST(stem##_ru, kCeil) BELAY_CAST(stem##_rz, kTrunc)
// clang-format off
BELAY_ROUNDED_CASTS(asc_bfloat162int32) BELAY_ROUNDED_CASTS(asc_float2bfloat16) BELAY_ROUNDED_CASTS(asc_float2float)
BELAY_ROUNDED_CASTS(asc_float2half) BELAY_ROUNDED_CASTS(asc_float2int16) BELAY_ROUNDED_CASTS(asc_float2int32)
BELAY_ROUNDED_CASTS(asc_float2int64) BELAY_ROUNDED_CASTS(asc_half2int16) BELAY_ROUNDED_CASTS(asc_half2int32)
BELAY_ROUNDED_CASTS(asc_half2int4) BELAY_ROUNDED_CASTS(asc_half2int8) BELAY_ROUNDED_CASTS(asc_half2uint8)
BELAY_ROUNDED_CASTS(asc_int162half) BELAY_ROUNDED_CASTS(asc_int322float) BELAY_ROUNDED_CASTS(asc_int642float)
BELAY_CAST(asc_bfloat162float, kNone) BELAY_CAST(asc_float2half, kNone) BELAY_CAST(asc_float2half_ro, kOdd)
BELAY_CAST(asc_half2float, kNone) BELAY_CAST(asc_half2int4, kNone) BELAY_CAST(asc_half2int8, kNone)
BELAY_CAST(asc_half2uint8, kNone) BELAY_CAST(asc_int162float, kNone) BELAY_CAST(asc_int162half, kNone)
BELAY_CAST(asc_int322float, kNone) BELAY_CAST(asc_int322int16, kNone) BELAY_CAST(asc_int322int64, kNone)
BELAY_CAST(asc_int42half, kNone) BELAY_CAST(asc_int642int32, kNone) BELAY_CAST(asc_int82half, kNone)
BELAY_CAST(asc_uint82half, kNone) BELAY_CAST(asc_deq_int322half, kNone)
BELAY_C_CALL(asc_set_deq_scale, (half scale), set_dequant_scale(call, scale))
// clang-format on
#undef BELAY_ROUNDED_CASTS
#undef BELAY_CAST

inline void asc_set_deq_scale(float scale, int16_t offset, bool is_signed, BELAY_CALLER) {
  set_dequant_factors(begin("asc_set_deq_scale", where), immediate(dequant_factors(scale, offset, is_signed)));
}
[[gnu::always_inline]] inline void asc_set_deq_scale(uint64_t* words, const float* scales, const int16_t* offsets,
                                                     const bool* are_signed, BELAY_CALLER) {
  for (int i = 0; i < kDequantLanes; ++i) words[i] = dequant_factors(scales[i], offsets[i], are_signed[i]);
  set_dequant_factors(begin("asc_set_deq_scale", where), Ub(words).view());
}
#define BELAY_DEQUANT(name, is_by_lane, is_high)                                                                 \
  BELAY_C_CALLS(name, (Ub dst, Ub src, uint32_t count),                                                          \
                cast_dequant(library_call(Api::kCastDequant, where), {dst.view()}, {src.view()}, counted(count), \
                             is_by_lane, is_high))                                                               \
  BELAY_C_CALLS(name, (Ub dst, Ub src, BELAY_STRIDES_OF_ONE),                                                    \
                cast_dequant(library_call(Api::kCastDequant, where), dst.by(dst_block, dst_repeat),              \
                             src.by(src_block, src_repeat), by_mask(repeat), is_by_lane, is_high))
BELAY_DEQUANT(asc_deq_int162b8_l, false, false)
BELAY_DEQUANT(asc_deq_int162b8_h, false, true)
BELAY_DEQUANT(asc_vdeq_int162b8_l, true, false)
BELAY_DEQUANT(asc_vdeq_int162b8_h, true, true)
#undef BELAY_DEQUANT

// ---- Comparisons. Without a destination, the bits go to the compare register.
#define BELAY_COMPARISON(name, mode)                                                                             \
  BELAY_C_CALLS(name, (Ub dst, Ub src0, Ub src1, BELAY_STRIDES_OF_TWO),                                          \
                const Strided bits = dst.by(dst_block, dst_repeat);                                              \
                compare(call, static_cast<isa::Comparison>(AscendC::CMPMODE::mode), by_mask(repeat), &bits.view, \
                        src0.by(src0_block, src0_repeat), src1.by(src1_block, src1_repeat)))                     \
  BELAY_C_CALLS(name, (Ub src0, Ub src1, BELAY_STRIDES_OF_TWO), static_cast<void>(dst_block + dst_repeat);       \
                compare(call, static_cast<isa::Comparison>(AscendC::CMPMODE::mode), by_mask(repeat), nullptr,    \
                        src0.by(src0_block, src0_repeat), src1.by(src1_block, src1_repeat)))                     \
  BELAY_C_CALLS(name##_scalar, (Ub dst, Ub src, Number value, BELAY_STRIDES_OF_ONE),                             \
                const Strided bits = dst.by(dst_block, dst_repeat);                                              \
                compare(call, static_cast<isa::Comparison>(AscendC::CMPMODE::mode), by_mask(repeat), &bits.view, \
                        src.by(src_block, src_repeat), {value.as(src.type)}))
BELAY_COMPARISON(asc_eq, EQ)
BELAY_COMPARISON(asc_ne, NE)
BELAY_COMPARISON(asc_lt, LT)
BELAY_COMPARISON(asc_le, LE)
BELAY_COMPARISON(asc_gt, GT)
BELAY_COMPARISON(asc_ge, GE)
#undef BELAY_COMPARISON

BELAY_C_CALL(asc_get_cmp_mask, (Ub dst), move_compare_mask(call, dst.view(), false))
BELAY_C_CALL(asc_set_cmp_mask, (Ub src), move_compare_mask(call, src.view(), true))
BELAY_C_CALLS(asc_select, (Ub dst, Ub src0, Ub src1, uint32_t count), const Strided other{src1.view()};
              select(call, true, counted(count), {dst.view()}, nullptr, {src0.view()}, &other))
BELAY_C_CALLS(asc_select, (Ub dst, Ub src0, Ub src1, BELAY_STRIDES_OF_TWO),
              const Strided other = src1.by(src1_block, src1_repeat);
              select(call, true, by_mask(repeat), dst.by(dst_block, dst_repeat), nullptr,
                     src0.by(src0_block, src0_repeat), &other))

// ---- Reductions
#define BELAY_REDUCTION(name, opcode, type, order)                                                                    \
  BELAY_C_CALLS(name, (Ub dst, Ub src, uint32_t count),                                                               \
                reduce_groups(call, Opcode::opcode, AscendC::ReduceType::type, counted(count), dst.view(), 1,         \
                              {src.view()}, AscendC::ReduceOrder::ORDER_##order))                                     \
  BELAY_C_CALLS(name, (Ub dst, Ub src, uint8_t repeat, uint16_t dst_repeat, uint16_t src_block, uint16_t src_repeat), \
                reduce_groups(call, Opcode::opcode, AscendC::ReduceType::type, by_mask(repeat), dst.view(),           \
                              dst_repeat, src.by(src_block, src_repeat), AscendC::ReduceOrder::ORDER_##order))
#define BELAY_EXTREMES(word, type)                                                           \
  BELAY_REDUCTION(asc_datablock_reduce_##word, kReduceBlocks, type, ONLY_VALUE)              \
  BELAY_REDUCTION(asc_repeat_reduce_##word##_only_value, kReduceRepeats, type, ONLY_VALUE)   \
  BELAY_REDUCTION(asc_repeat_reduce_##word##_only_index, kReduceRepeats, type, ONLY_INDEX)   \
  BELAY_REDUCTION(asc_repeat_reduce_##word##_value_index, kReduceRepeats, type, VALUE_INDEX) \
  BELAY_REDUCTION(asc_repeat_reduce_##word##_index_value, kReduceRepeats, type, INDEX_VALUE) \
  template <typename T>                                                                      \
  void asc_get_reduce_##word##_cnt(T& value, uint32_t& index, BELAY_CALLER) {                \
    T index_bits{};                                                                          \
    AscendC::GetReduceRepeatMaxMinSpr(value, index_bits, where);                             \
    index = static_cast<uint32_t>(bits_of(index_bits));                                      \
  }
BELAY_EXTREMES(max, MAX)
BELAY_EXTREMES(min, MIN)
BELAY_REDUCTION(asc_datablock_reduce_sum, kReduceBlocks, SUM, ONLY_VALUE)
BELAY_REDUCTION(asc_pair_reduce_sum, kReducePairs, SUM, ONLY_VALUE)
BELAY_REDUCTION(asc_repeat_reduce_sum, kReduceRepeats, SUM, ONLY_VALUE)
#undef BELAY_EXTREMES
#undef BELAY_REDUCTION

// ---- Lanes change places
BELAY_C_CALLS(asc_brcb, (Ub dst, Ub src, uint16_t dst_block, uint16_t dst_repeat, uint8_t repeat),
              broadcast_blocks(call, dst.by(dst_block, dst_repeat), src.view(), repeat))
BELAY_C_CALLS(asc_gather, (Ub dst, Ub src, Ub offsets, uint32_t count),
              move_indexed(call, Opcode::kGather, counted(count), {dst.view()}, src.view(), offsets.view(), 0))
BELAY_C_CALLS(asc_gather, (Ub dst, Ub src, Ub offsets, uint16_t dst_repeat, uint8_t repeat),
              move_indexed(call, Opcode::kGather, by_mask(repeat), dst.by(1, dst_repeat), src.view(), offsets.view(),
                           0))
BELAY_C_CALLS(asc_gather_datablock,
              (Ub dst, Ub src, Ub offsets, uint16_t dst_repeat, uint8_t dst_block, uint8_t repeat),
              move_indexed(call, Opcode::kGatherBlocks, by_mask(repeat), dst.by(dst_block, dst_repeat), src.view(),
                           offsets.view(), 0))
BELAY_C_CALLS(asc_reduce, (Ub dst, Ub src, Ub pattern, uint32_t count),
              gather_mask(call, dst.view(), {src.view()}, pattern.by(1, 0), true, count, 1))
BELAY_C_CALLS(asc_reduce,
              (Ub dst, Ub src, Ub pattern, uint16_t repeat, uint8_t src_block, uint8_t pattern_mode,
               uint16_t src_repeat, uint8_t pattern_repeat),
              gather_mask(call, dst.view(), src.by(src_block, src_repeat),
                          pattern_mode == 0 ? pattern.by(1, pattern_repeat) : Strided{immediate(pattern_mode), 1, 0},
                          false, 0, repeat))
inline int64_t asc_get_rsvd_count() { return static_cast<int64_t>(kept_count()); }
BELAY_C_CALLS(asc_transpose, (Ub dst, Ub src), transpose_square(call, dst.view(), src.view()))

template <typename T>
void asc_set_va_reg(ub_addr8_t reg, T* const* addresses) {
  set_va_reg_sb(reg, reinterpret_cast<const uint64_t*>(addresses));
}
#define BELAY_TRANSPOSE(name, type, dst_high, src_high, ...)                                                  \
  BELAY_C_CALLS(name, (ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, __VA_ARGS__),     \
                if (dst % 2 != 0 || src % 2 != 0) unsupported(call, "a list starts at VA0, VA2, VA4 or VA6"); \
                transpose_blocks(call, DataType::type, &block_addresses[8 * static_cast<size_t>(dst)],        \
                                 &block_addresses[8 * static_cast<size_t>(src)], dst_high, src_high, repeat,  \
                                 dst_stride, src_stride))
BELAY_TRANSPOSE(asc_transto5hd_b32, kUint32, false, false, uint16_t src_stride)
BELAY_TRANSPOSE(asc_transto5hd_b16, kUint16, false, false, uint16_t src_stride)
BELAY_TRANSPOSE(asc_transto5hd_b8, kUint8, dst_high, src_high, uint16_t src_stride, bool dst_high, bool src_high)
#undef BELAY_TRANSPOSE

BELAY_C_CALLS(asc_bitsort, (Ub dst, Ub scores, Ub indices, int32_t repeat),
              sort32(call, dst.view(), scores.view(), indices.view(), repeat))

// Of four pointers.
struct BelayLists {
  template <typename T>
  BelayLists(T* const* starts)
      : views{Ub(starts[0]).view(), Ub(starts[1]).view(), Ub(starts[2]).view(), Ub(starts[3]).view()} {}

  View views[ASC_C_API_MRGSORT_ELEMENT_LEN];
};
BELAY_C_CALLS(asc_mrgsort4,
              (Ub dst, const BelayLists& lists, uint8_t repeat, uint16_t length0, uint16_t length1, uint16_t length2,
               uint16_t length3, bool stops, uint8_t valid_bits),
              const uint16_t lengths[] = {length0, length1, length2, length3};
              merge_sort(call, dst.view(), lists.views, lengths, valid_bits, stops, repeat))
BELAY_C_CALL(asc_get_vms4_sr, (uint16_t * counts), read_merge_counts(call, counts))

// ---- The mask
inline void asc_set_mask_count(BELAY_CALLER) { set_mask_counts(true, where); }
inline void asc_set_mask_norm(BELAY_CALLER) { set_mask_counts(false, where); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low, BELAY_CALLER) { set_mask(high, low, where); }

#undef BELAY_PLAIN_OF_TWO
#undef BELAY_OF_TWO
#undef BELAY_OF_SCALAR
#undef BELAY_OF_ONE
#undef BELAY_STRIDES_OF_TWO
#undef BELAY_STRIDES_OF_ONE

}  // namespace belay::kernel::c::calls
