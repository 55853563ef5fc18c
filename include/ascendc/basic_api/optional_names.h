// Names that CANN has only in some releases or for some chips. Some operators use them, and others define their own.
// A source of the second kind is built again without this header.
#pragma once

#include "basic_api/launch.h"
#include "basic_api/sync.h"

enum addr_cal_mode_t { inc, dec };

// Kernels that CATLASS shows define a variable of it.
struct OpSystemRunCfg {
  uint64_t l2Cacheoffset;
};

// Code for several chips names these types, which only the 950 computes with.
#define BELAY_NARROW_TYPE(name, compilers_name, type)    \
  using name = belay::fp::Narrow<belay::DataType::type>; \
  using compilers_name = name;                           \
  namespace AscendC {                                    \
  using ::name;                                          \
  }
BELAY_NARROW_TYPE(fp8_e4m3fn_t, float8_e4m3_t, kFloat8E4M3)
BELAY_NARROW_TYPE(fp8_e5m2_t, float8_e5m2_t, kFloat8E5M2)
BELAY_NARROW_TYPE(fp8_e8m0_t, float8_e8m0_t, kFloat8E8M0)
BELAY_NARROW_TYPE(hifloat8_t, hifloat8_t, kHifloat8)
BELAY_NARROW_TYPE(fp4x2_e2m1_t, float4_e2m1x2_t, kFloat4E2M1)
BELAY_NARROW_TYPE(fp4x2_e1m2_t, float4_e1m2x2_t, kFloat4E1M2)
#undef BELAY_NARROW_TYPE

using complex32 = belay::kernel::Complex<half>;
using complex64 = belay::kernel::Complex<float>;

namespace AscendC {

using ::complex32;
using ::complex64;

// The flags of SyncAll.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;
constexpr TEventID INVALID_TEVENTID = -1;

constexpr int32_t CACHE_LINE_SIZE = 64;
constexpr int32_t HALF_FACTOR = 2;
constexpr int32_t INT4_TWO = 2;
constexpr int32_t TWO = 2;
constexpr int32_t THREE = 3;
constexpr int32_t FOUR = 4;
constexpr int32_t EIGHT = 8;
constexpr int32_t SIXTEEN = 16;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;
constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t RESERVED_WORKSPACE = 16 << 20;
#ifdef BELAY_UB_BYTES
constexpr uint32_t TMP_UB_SIZE = BELAY_SELECT_SCRATCH_BYTES;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t L0AUF_SIZE = BELAY_L0A_BYTES;
constexpr uint32_t L0BUF_SIZE = BELAY_L0B_BYTES;
#endif

// Of the steps of Tanh.
constexpr float FP32_MIN_V2 = -8.8F;
constexpr float FP32_MAX_V2 = 8.8F;
constexpr float DOUBLE_X = 2;

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

}  // namespace AscendC
