// The compiler's own names for registers, and those of its instructions on them that published kernels use.
#pragma once

#include "reg_compute/arithmetic.h"
#include "reg_compute/masks.h"
#include "reg_compute/transfer.h"

using vector_bool = AscendC::Reg::MaskReg;
using vector_align = AscendC::Reg::UnalignReg;
using vector_address = AscendC::Reg::AddrReg;

#define BELAY_VECTOR(name, short_name, T)           \
  using vector_##name = AscendC::Reg::RegTensor<T>; \
  using vector_##short_name = vector_##name;
BELAY_VECTOR(int8_t, s8, int8_t)
BELAY_VECTOR(uint8_t, u8, uint8_t)
BELAY_VECTOR(int16_t, s16, int16_t)
BELAY_VECTOR(uint16_t, u16, uint16_t)
BELAY_VECTOR(int32_t, s32, int32_t)
BELAY_VECTOR(uint32_t, u32, uint32_t)
BELAY_VECTOR(int64_t, s64, int64_t)
BELAY_VECTOR(uint64_t, u64, uint64_t)
BELAY_VECTOR(half, f16, half)
BELAY_VECTOR(bfloat16_t, bf16, bfloat16_t)
BELAY_VECTOR(float, f32, float)
BELAY_VECTOR(int4x2_t, s4x2, int4x2_t)
BELAY_VECTOR(hifloat8_t, hif8, belay::fp::Narrow<belay::DataType::kHifloat8>)
BELAY_VECTOR(fp8_e4m3fn_t, f8e4m3, belay::fp::Narrow<belay::DataType::kFloat8E4M3>)
BELAY_VECTOR(fp8_e5m2_t, f8e5m2, belay::fp::Narrow<belay::DataType::kFloat8E5M2>)
BELAY_VECTOR(fp8_e8m0_t, f8e8m0, belay::fp::Narrow<belay::DataType::kFloat8E8M0>)
BELAY_VECTOR(fp4x2_e2m1_t, f4e2m1x2, belay::fp::Narrow<belay::DataType::kFloat4E2M1>)
BELAY_VECTOR(fp4x2_e1m2_t, f4e1m2x2, belay::fp::Narrow<belay::DataType::kFloat4E1M2>)
#undef BELAY_VECTOR

// Their options are values, each of a type of its own.
#define BELAY_OPTION(name, value) inline constexpr std::integral_constant<decltype(value), value> name{};
#define BELAY_PATTERN(name) BELAY_OPTION(PAT_##name, AscendC::Reg::MaskPattern::name)
// clang-format off
BELAY_PATTERN(ALL) BELAY_PATTERN(VL1) BELAY_PATTERN(VL2) BELAY_PATTERN(VL3) BELAY_PATTERN(VL4) BELAY_PATTERN(VL8)
BELAY_PATTERN(VL16) BELAY_PATTERN(VL32) BELAY_PATTERN(VL64) BELAY_PATTERN(VL128) BELAY_PATTERN(M3) BELAY_PATTERN(M4)
BELAY_PATTERN(H) BELAY_PATTERN(Q) BELAY_PATTERN(ALLF)
BELAY_OPTION(POST_UPDATE, AscendC::Reg::PostLiteral::POST_MODE_UPDATE)
BELAY_OPTION(MODE_ZEROING, AscendC::Reg::MaskMergeMode::ZEROING)
BELAY_OPTION(MODE_MERGING, AscendC::Reg::MaskMergeMode::MERGING)
// clang-format on
#undef BELAY_PATTERN
#undef BELAY_OPTION

// The kinds of access that come first, and in the high half those that wait; as bits of isa::AccessKind.
enum MemBarType : uint8_t {
  VV_ALL = 0x33,
  VST_VLD = 0x21,
  VLD_VST = 0x12,
  VST_VST = 0x11,
  VS_ALL = 0xC3,
  VST_LD = 0x81,
  VLD_ST = 0x42,
  VST_ST = 0x41,
  SV_ALL = 0x3C,
  ST_VLD = 0x24,
  LD_VST = 0x18,
  ST_VST = 0x14,
};

inline void mem_bar(MemBarType type, BELAY_CALLER) {
  belay::kernel::reg::order_accesses({"mem_bar", where}, type & 15, type >> 4);
}

#define BELAY_MASKS_OF(bits)                                                        \
  template <typename Pattern>                                                       \
  vector_bool pset_b##bits(Pattern /*pattern*/) {                                   \
    return AscendC::Reg::CreateMask<uint##bits##_t, Pattern::value>();              \
  }                                                                                 \
  inline vector_bool plt_b##bits(uint32_t& count, decltype(POST_UPDATE) /*mode*/) { \
    return AscendC::Reg::UpdateMask<uint##bits##_t>(count);                         \
  }
BELAY_MASKS_OF(8)
BELAY_MASKS_OF(16)
BELAY_MASKS_OF(32)
#undef BELAY_MASKS_OF

template <typename U, typename S, typename Mode, BELAY_IF_REGISTER(U)>
void vdup(U& dst, S value, const vector_bool& mask, Mode /*mode*/, BELAY_CALLER) {
  AscendC::Reg::Duplicate<AscendC::Reg::DefaultType, Mode::value>(dst, value, mask, where);
}

namespace AscendC::Reg {

template <RoundMode mode>
constexpr RoundMode GetRound() {
  return mode;
}

}  // namespace AscendC::Reg
