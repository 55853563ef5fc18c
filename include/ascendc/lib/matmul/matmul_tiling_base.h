// What the three matmul tilers share. A sunk tiling function may include this, so it stays C++11.
#pragma once

#include <cstdint>

#include "tiling/library_tilings.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay {
namespace host {
struct MatmulSettings;
}
}  // namespace belay

#pragma GCC visibility push(default)
namespace matmul_tiling {

// clang-format off
enum class DataType : int32_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64, DT_DOUBLE,
  DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8, DT_QINT16, DT_QINT32,
  DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16, DT_UNDEFINED, DT_INT4, DT_UINT1,
  DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0,
  DT_FLOAT4_E1M2, DT_MAX
};
enum class TPosition : int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

// The settings of the kernel's MatmulConfig that the tiler must know. Braces fill them in this order.
struct MatmulConfigParams {
  int32_t mmConfigType = 1;  // 0 is the Norm template, and 1 is MDL
  bool enableL1CacheUB = false;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  MatrixTraverse traverse = MatrixTraverse::NOSET;
  bool enVecND2NZ = false;

  // In C++11 a struct with default values takes no braces by itself, and authors also use parentheses.
  MatmulConfigParams() = default;
  MatmulConfigParams(int32_t loop, bool caches_ub = {}, ScheduleType schedule = {}, MatrixTraverse order = {},
                     bool vector_converts = {})
      : mmConfigType{loop},
        enableL1CacheUB{caches_ub},
        scheduleType{schedule},
        traverse{order},
        enVecND2NZ{vector_converts} {}
};

// Setters return -1 for a value that is wrong by itself. The value is kept, so GetTiling then refuses it too.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase();
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform);
  explicit MatmulApiTilingBase(const PlatformInfo& platform);
  virtual ~MatmulApiTilingBase() = default;

  int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false);
  int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false);
  int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType);
  int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType);
  int32_t SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = false);
  int32_t SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans = true);
  int32_t SetDequantType(DequantType dequantType);
  int32_t SetMadType(MatrixMadType madType);
  int32_t SetSparse(bool isSparseIn = false);
  int32_t EnableBias(bool isBiasIn = false);
  int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }

  int32_t SetShape(int32_t m, int32_t n, int32_t k);
  int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKIn) {
    return SetOrgShape(orgMIn, orgNIn, orgKIn, orgKIn);
  }
  int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn);
  int32_t SetSingleShape(int32_t singleMIn = -1, int32_t singleNIn = -1, int32_t singleKIn = -1);

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
  int32_t SetBatchNum(int32_t batch);

  // A size above the hardware's gives -1, and the hardware's is used.
  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1);
  int32_t SetFixSplit(int32_t baseMIn = -1, int32_t baseNIn = -1, int32_t baseKIn = -1);
  int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1, int32_t minBaseM = -1,
                        int32_t minBaseN = -1, int32_t minBaseK = -1);
  int32_t SetTraverse(MatrixTraverse traverse);
  // Reserved in CANN, where it has no effect either.
  int32_t SetDoubleBuffer(bool a, bool b, bool c, bool bias, bool transND2NZ = true, bool transNZ2ND = true);
  void SetMatmulConfigParams(int32_t loop = 1, bool caches_ub = {}, ScheduleType schedule = {},
                             MatrixTraverse order = {}, bool vector_converts = {}) {
    SetMatmulConfigParams(MatmulConfigParams(loop, caches_ub, schedule, order, vector_converts));
  }
  void SetMatmulConfigParams(const MatmulConfigParams& configParams);

  // On failure `tiling` is left alone.
  int64_t GetTiling(optiling::TCubeTiling& tiling, BELAY_CALLER);
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling, BELAY_CALLER);

  // Of the last GetTiling; -1 or false unless that succeeded.
  int32_t GetBaseM() const;
  int32_t GetBaseN() const;
  int32_t GetBaseK() const;
  int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const;
  bool EnableL1BankConflictOptimise(BELAY_CALLER) const;

  // Why the last GetTiling failed, or "". CANN does not have this.
  const char* GetFailureReason() const;

 protected:
  belay::host::MatmulSettings& settings();
  const belay::host::MatmulSettings& settings() const;

 private:
  alignas(8) unsigned char settings_[1536];  // inline, so that a tiler costs no allocation
};

}  // namespace matmul_tiling
#pragma GCC visibility pop
