// The registers of a vector function, and the options of the calls on them.
#pragma once

#include "basic_api/vector_compare.h"
#include "basic_api/vector_precision.h"
#include "basic_api/vector_reduce.h"
#include "belay/abi/kernel/registers.h"

// Two int4 values.
struct int4x2_t {
  uint8_t bits;
};

#define __VEC_SCOPE__                                                     \
  if (const ::belay::kernel::reg::Scope belay_scope; !belay_scope.runs) { \
  } else

namespace AscendC {

using ::int4x2_t;

constexpr uint32_t VECTOR_REG_WIDTH = belay::kernel::reg::kRegisterBytes;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t ONE_BLOCK_SIZE = ONE_BLK_SIZE;

constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

enum class SpecialPurposeReg : uint8_t { AR = 74 };

template <SpecialPurposeReg spr>
void ClearSpr() {
  belay::kernel::reg::clear_squeezed_bytes();
}

template <SpecialPurposeReg spr>
int64_t GetSpr(BELAY_CALLER) {
  return belay::kernel::reg::squeezed_bytes({"GetSpr", where});
}

template <auto function, typename... Args>
void VF_CALL(Args&&... args) {
  if (const belay::kernel::reg::Scope scope(belay::SourceLocation{}); scope.runs) function(args...);
}

namespace Reg {

using AscendC::RoundMode;

using AscendC::ClearSpr;
using AscendC::GetSpr;
using AscendC::ReduceType;

enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };
enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern : uint8_t { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskDist : uint8_t { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };
enum class MemType : uint8_t { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };
enum class PairReduce : uint8_t { SUM };

// clang-format off
enum class LoadDist : uint8_t {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16, DIST_BDINTLV,
  DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32,
  DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8,
};
enum class StoreDist : uint8_t {
  DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
  DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
  DIST_NORM = 16,
};
// clang-format on

struct DefaultType {};

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

struct RegTrait {
  int REG_NUM = 1;
};

inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static constexpr belay::kernel::reg::Shape kBelayShape{
      std::is_same_v<T, int4x2_t> ? belay::DataType::kInt4 : belay::kernel::data_type_of<T>(), sizeof(T), REG_NUM};

  belay::kernel::reg::Register reg[REG_NUM];
};

using MaskReg = belay::kernel::reg::Predicate;

struct AddrReg {
  uint32_t belay_offset_bytes;
  uint32_t belay_step_bytes;  // of the innermost loop
};

// Older code has one type for both ways.
using UnalignReg = belay::kernel::reg::Leftover;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

// The compiler's own type for a register.
template <typename Element>
struct TypeGet {
  using T = RegTensor<Element>;
};

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

// The last template parameter of a call whose other overloads take no register there.
#define BELAY_IF_REGISTER(U) typename = typename U::ActualT

template <auto function, typename... Args>
auto asc_vf_call(Args&&... args) -> decltype(function(args...)) {
  AscendC::VF_CALL<function>(args...);
}
