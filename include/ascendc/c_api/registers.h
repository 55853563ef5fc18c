// The C API's calls on registers, each of which is a call of AscendC::Reg.
#pragma once

#include "c_api/operands.h"

using vector_load_unalign = AscendC::Reg::UnalignRegForLoad;
using vector_store_unalign = AscendC::Reg::UnalignRegForStore;
using addr_reg = AscendC::Reg::AddrReg;
using iter_reg = addr_reg;
using MEM_TYPE = MemBarType;

namespace belay::kernel::c {

namespace Reg = AscendC::Reg;
using Any = Reg::DefaultType;

// The innermost loops have the strides.
inline addr_reg address_in_loops(uint32_t element_bytes, std::initializer_list<int64_t> indices,
                                 std::initializer_list<int64_t> strides, BELAY_CALLER) {
  if (indices.size() < strides.size())
    unsupported({"an address register", where}, "each stride needs a for loop around it");
  const int64_t* index = indices.end() - strides.size();
  int64_t offset = 0;
  for (const int64_t stride : strides) offset += *index++ * stride;
  return {static_cast<uint32_t>(offset * element_bytes), static_cast<uint32_t>(strides.end()[-1] * element_bytes)};
}

namespace calls {

// It has the arguments of `Function`, the first of which must be a register.
#define BELAY_SAME_AS(name, arity, ...) BELAY_SAME_AS_##arity(name, (Reg::__VA_ARGS__))
#define BELAY_SAME_AS_2(name, Function)                    \
  template <typename A, typename B, BELAY_IF_REGISTER(A)>  \
  BELAY_INLINE void name(A& a, const B& b, BELAY_CALLER) { \
    BELAY_UNWRAP Function(a, b, where);                    \
  }
#define BELAY_SAME_AS_3(name, Function)                                \
  template <typename A, typename B, typename C, BELAY_IF_REGISTER(A)>  \
  BELAY_INLINE void name(A& a, const B& b, const C& c, BELAY_CALLER) { \
    BELAY_UNWRAP Function(a, b, c, where);                             \
  }
#define BELAY_SAME_AS_4(name, Function)                                           \
  template <typename A, typename B, typename C, typename D, BELAY_IF_REGISTER(A)> \
  BELAY_INLINE void name(A& a, B&& b, const C& c, const D& d, BELAY_CALLER) {     \
    BELAY_UNWRAP Function(a, b, c, d, where);                                     \
  }

// clang-format off
BELAY_SAME_AS(asc_abs, 3, Abs) BELAY_SAME_AS(asc_exp, 3, Exp) BELAY_SAME_AS(asc_ln, 3, Ln) BELAY_SAME_AS(asc_neg, 3, Neg)
BELAY_SAME_AS(asc_relu, 3, Relu) BELAY_SAME_AS(asc_sqrt, 3, Sqrt) BELAY_SAME_AS(asc_not, 3, Not)
BELAY_SAME_AS(asc_copy, 3, Move) BELAY_SAME_AS(asc_add, 4, Add) BELAY_SAME_AS(asc_sub, 4, Sub)
BELAY_SAME_AS(asc_mul, 4, Mul) BELAY_SAME_AS(asc_div, 4, Div) BELAY_SAME_AS(asc_max, 4, Max)
BELAY_SAME_AS(asc_min, 4, Min) BELAY_SAME_AS(asc_and, 4, And) BELAY_SAME_AS(asc_or, 4, Or)
BELAY_SAME_AS(asc_xor, 4, Xor) BELAY_SAME_AS(asc_prelu, 4, Prelu) BELAY_SAME_AS(asc_select, 4, Select)
BELAY_SAME_AS(asc_abs_sub, 4, AbsSub) BELAY_SAME_AS(asc_madd, 4, MulDstAdd) BELAY_SAME_AS(asc_axpy, 4, Axpy)
BELAY_SAME_AS(asc_shiftleft, 4, ShiftLeft) BELAY_SAME_AS(asc_shiftright, 4, ShiftRight)
BELAY_SAME_AS(asc_add_scalar, 4, Adds) BELAY_SAME_AS(asc_mul_scalar, 4, Muls) BELAY_SAME_AS(asc_max_scalar, 4, Maxs)
BELAY_SAME_AS(asc_min_scalar, 4, Mins) BELAY_SAME_AS(asc_leakyrelu, 4, LeakyRelu)
BELAY_SAME_AS(asc_shiftleft_scalar, 4, ShiftLefts) BELAY_SAME_AS(asc_shiftright_scalar, 4, ShiftRights)
BELAY_SAME_AS(asc_exp_sub, 4, ExpSub) BELAY_SAME_AS(asc_exp_sub_v2, 4, ExpSub<Any, Any, Reg::RegLayout::ONE>)
BELAY_SAME_AS(asc_muls, 4, MulsCast<Any, Any, float>)
BELAY_SAME_AS(asc_muls_v2, 4, MulsCast<Any, Any, float, Reg::RegLayout::ONE>)
BELAY_SAME_AS(asc_rint, 3, Truncate<Any, AscendC::RoundMode::CAST_RINT>)
BELAY_SAME_AS(asc_round, 3, Truncate<Any, AscendC::RoundMode::CAST_ROUND>)
BELAY_SAME_AS(asc_floor, 3, Truncate<Any, AscendC::RoundMode::CAST_FLOOR>)
BELAY_SAME_AS(asc_ceil, 3, Truncate<Any, AscendC::RoundMode::CAST_CEIL>)
BELAY_SAME_AS(asc_trunc, 3, Truncate<Any, AscendC::RoundMode::CAST_TRUNC>)
BELAY_SAME_AS(asc_duplicate, 3, Duplicate) BELAY_SAME_AS(asc_duplicate_scalar, 3, Duplicate)
BELAY_SAME_AS(asc_duplicate_scalar, 2, Duplicate) BELAY_SAME_AS(asc_arange, 2, Arange)
BELAY_SAME_AS(asc_arange_descend, 2, Arange<Any, Reg::IndexOrder::DECREASE_ORDER>)
BELAY_SAME_AS(asc_reduce_sum, 3, Reduce<Reg::ReduceType::SUM>) BELAY_SAME_AS(asc_reduce_max, 3, Reduce<Reg::ReduceType::MAX>)
BELAY_SAME_AS(asc_reduce_min, 3, Reduce<Reg::ReduceType::MIN>) BELAY_SAME_AS(asc_pair_reduce_sum, 3, PairReduceElem)
BELAY_SAME_AS(asc_reduce_sum_datablock, 3, ReduceDataBlock<Reg::ReduceType::SUM>)
BELAY_SAME_AS(asc_reduce_max_datablock, 3, ReduceDataBlock<Reg::ReduceType::MAX>)
BELAY_SAME_AS(asc_reduce_min_datablock, 3, ReduceDataBlock<Reg::ReduceType::MIN>)
BELAY_SAME_AS(asc_frequency_histogram_bin0, 3, Histograms<Any, Any, Reg::HistogramsBinType::BIN0, Reg::HistogramsType::FREQUENCY>)
BELAY_SAME_AS(asc_frequency_histogram_bin1, 3, Histograms<Any, Any, Reg::HistogramsBinType::BIN1, Reg::HistogramsType::FREQUENCY>)
BELAY_SAME_AS(asc_cumulative_histogram_bin0, 3, Histograms<Any, Any, Reg::HistogramsBinType::BIN0, Reg::HistogramsType::ACCUMULATE>)
BELAY_SAME_AS(asc_cumulative_histogram_bin1, 3, Histograms<Any, Any, Reg::HistogramsBinType::BIN1, Reg::HistogramsType::ACCUMULATE>)
BELAY_SAME_AS(asc_squeeze, 3, Squeeze) BELAY_SAME_AS(asc_unsqueeze, 2, Unsqueeze)
BELAY_SAME_AS(asc_squeeze_v2, 3, Squeeze<Any, Reg::GatherMaskMode::STORE_REG>)
BELAY_SAME_AS(asc_squeeze_with_status, 3, Squeeze<Any, Reg::GatherMaskMode::STORE_REG>)
BELAY_SAME_AS(asc_intlv, 4, Interleave) BELAY_SAME_AS(asc_deintlv, 4, DeInterleave)
BELAY_SAME_AS(asc_pack, 2, Pack) BELAY_SAME_AS(asc_pack_v2, 2, Pack<Any, Any, Reg::HighLowPart::HIGHEST>)
BELAY_SAME_AS(asc_unpack_lower, 2, UnPack) BELAY_SAME_AS(asc_unpack_upper, 2, UnPack<Any, Any, Reg::HighLowPart::HIGHEST>)
BELAY_SAME_AS(asc_gather, 3, Gather) BELAY_SAME_AS(asc_gather, 4, Gather) BELAY_SAME_AS(asc_gather_datablock, 4, GatherB)
BELAY_SAME_AS(asc_load, 2, Load)
#undef BELAY_SAME_AS_4
#undef BELAY_SAME_AS_3
#undef BELAY_SAME_AS_2
#undef BELAY_SAME_AS

template <typename U>
void asc_mull(U& low, U& high, const U& src0, const U& src1, const vector_bool& mask, BELAY_CALLER) {
  Reg::Mull(low, high, src0, src1, mask, where);
}
// clang-format on

#define BELAY_WITH_CARRY(name, Name)                                                                           \
  template <typename U, BELAY_IF_REGISTER(U)>                                                                  \
  void name(vector_bool& carry, U& dst, const U& src0, const U& src1, const vector_bool& mask, BELAY_CALLER) { \
    Reg::Name(carry, dst, src0, src1, mask, where);                                                            \
  }                                                                                                            \
  template <typename U>                                                                                        \
  void name##c(vector_bool& carry, U& dst, const U& src0, const U& src1, const vector_bool& carried,           \
               const vector_bool& mask, BELAY_CALLER) {                                                        \
    Reg::Name##C(carry, dst, src0, src1, carried, mask, where);                                                \
  }
BELAY_WITH_CARRY(asc_add, Add)
BELAY_WITH_CARRY(asc_sub, Sub)
#undef BELAY_WITH_CARRY

#define BELAY_COMPARISON(name, mode)                                                                   \
  template <typename U, BELAY_IF_REGISTER(U)>                                                          \
  void name(vector_bool& dst, const U& src0, const U& src1, const vector_bool& mask, BELAY_CALLER) {   \
    Reg::Compare<Any, AscendC::CMPMODE::mode>(dst, src0, src1, mask, where);                           \
  }                                                                                                    \
  template <typename U, typename S, BELAY_IF_REGISTER(U)>                                              \
  void name##_scalar(vector_bool& dst, const U& src, S value, const vector_bool& mask, BELAY_CALLER) { \
    Reg::Compares<Any, AscendC::CMPMODE::mode>(dst, src, value, mask, where);                          \
  }
BELAY_COMPARISON(asc_eq, EQ)
BELAY_COMPARISON(asc_ne, NE)
BELAY_COMPARISON(asc_lt, LT)
BELAY_COMPARISON(asc_le, LE)
BELAY_COMPARISON(asc_gt, GT)
BELAY_COMPARISON(asc_ge, GE)
#undef BELAY_COMPARISON

// ---- Masks
#define BELAY_ON_MASKS(name, parameters, arguments, ...)                      \
  inline void name(vector_bool& dst, BELAY_UNWRAP parameters, BELAY_CALLER) { \
    Reg::__VA_ARGS__(dst, BELAY_UNWRAP arguments, where);                     \
  }
#define BELAY_OF_ONE(name, ...) BELAY_ON_MASKS(name, (const vector_bool& a), (a), __VA_ARGS__)
#define BELAY_OF_TWO(name, ...) BELAY_ON_MASKS(name, (const vector_bool& a, const vector_bool& b), (a, b), __VA_ARGS__)
#define BELAY_OF_THREE(name, ...) \
  BELAY_ON_MASKS(name, (const vector_bool& a, const vector_bool& b, const vector_bool& c), (a, b, c), __VA_ARGS__)
#define BELAY_WEAVE(name, ...) \
  BELAY_ON_MASKS(name, (vector_bool & dst1, const vector_bool& a, const vector_bool& b), (dst1, a, b), __VA_ARGS__)
#define BELAY_OF_WIDTH(bits)                                                                                     \
  BELAY_WEAVE(asc_intlv_b##bits, Interleave<uint##bits##_t>)                                                     \
  BELAY_WEAVE(asc_deintlv_b##bits, DeInterleave<uint##bits##_t>)                                                 \
  inline vector_bool asc_update_mask_b##bits(uint32_t& count) { return Reg::UpdateMask<uint##bits##_t>(count); } \
  template <typename Pattern>                                                                                    \
  vector_bool asc_create_mask_b##bits(Pattern pattern) {                                                         \
    return pset_b##bits(pattern);                                                                                \
  }
BELAY_OF_THREE(asc_and, And)
BELAY_OF_THREE(asc_or, Or)
BELAY_OF_THREE(asc_xor, Xor)
BELAY_OF_THREE(asc_select, Select)
BELAY_OF_TWO(asc_not, Not)
BELAY_OF_TWO(asc_copy, Move)
BELAY_OF_ONE(asc_pack, Pack)
BELAY_OF_ONE(asc_pack_v2, Pack<Reg::HighLowPart::HIGHEST>)
BELAY_OF_ONE(asc_unpack_lower, UnPack)
BELAY_OF_ONE(asc_unpack_upper, UnPack<Reg::HighLowPart::HIGHEST>)
BELAY_OF_WIDTH(8)
BELAY_OF_WIDTH(16)
BELAY_OF_WIDTH(32)
#undef BELAY_OF_WIDTH
#undef BELAY_WEAVE
#undef BELAY_OF_THREE
#undef BELAY_OF_TWO
#undef BELAY_OF_ONE
#undef BELAY_ON_MASKS

inline void asc_copy(vector_bool& dst, const vector_bool& src) { dst = src; }
template <typename U, BELAY_IF_REGISTER(U)>
void asc_copy(vector_bool& dst, const U& src, int16_t part, BELAY_CALLER) {
  reg::spread_mask({"asc_copy", where}, U::kBelayShape.lane_bytes, &dst, src.reg, part);
}
inline vector_bool asc_get_mask_spr_b16(BELAY_CALLER) { return Reg::MoveMask<uint16_t>(where); }
inline vector_bool asc_get_mask_spr_b32(BELAY_CALLER) { return Reg::MoveMask<uint32_t>(where); }

inline void asc_mem_bar(MEM_TYPE type, BELAY_CALLER) { mem_bar(type, where); }
inline void asc_clear_ar_spr() { reg::clear_squeezed_bytes(); }
inline int64_t asc_get_squeeze_status(BELAY_CALLER) { return reg::squeezed_bytes({"asc_get_squeeze_status", where}); }
inline int64_t asc_get_ar_spr(BELAY_CALLER) { return asc_get_squeeze_status(where); }

}  // namespace calls
}  // namespace belay::kernel::c

// Belay puts the variables of the loops around it in the place of that word.
#define BELAY_ADDRESS_IN_LOOPS(bytes, ...) \
  ::belay::kernel::c::address_in_loops(bytes, {__belay_loop_indices__}, {__VA_ARGS__})
#define asc_update_addr_reg_b8(...) BELAY_ADDRESS_IN_LOOPS(1, __VA_ARGS__)
#define asc_update_addr_reg_b16(...) BELAY_ADDRESS_IN_LOOPS(2, __VA_ARGS__)
#define asc_update_addr_reg_b32(...) BELAY_ADDRESS_IN_LOOPS(4, __VA_ARGS__)
#define asc_create_iter_reg_b8 asc_update_addr_reg_b8
#define asc_create_iter_reg_b16 asc_update_addr_reg_b16
#define asc_create_iter_reg_b32 asc_update_addr_reg_b32
