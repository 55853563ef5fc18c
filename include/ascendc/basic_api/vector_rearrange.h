// Broadcasts, gathers, transposes and sorts.
#pragma once

#include "basic_api/vector_mask.h"

namespace AscendC {

struct BELAY_PARAMS BrcbRepeatParams {
  BelayField<uint16_t> dstBlkStride{DEFAULT_BLK_STRIDE};
  BelayField<uint16_t> dstRepStride{DEFAULT_REPEAT_STRIDE};
  // Documented to have no effect.
  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(BelayGiven<uint16_t> dstBlk, BelayGiven<uint16_t> dstRep)
      : dstBlkStride(dstBlk), dstRepStride(dstRep) {}

  void belay_check(const belay::kernel::Call& call, int64_t repeats) const {
    BELAY_NEEDS(dstBlkStride);
    BELAY_REPEATS_NEED(dstRepStride);
  }
};

struct BELAY_PARAMS GatherRepeatParams : BrcbRepeatParams {
  using BrcbRepeatParams::BrcbRepeatParams;
};

// Reserved: a call counts as its SoC does.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct BELAY_PARAMS GatherMaskParams {
  BelayField<uint8_t> src0BlockStride{DEFAULT_BLK_STRIDE};
  BelayField<uint16_t> repeatTimes{0};
  BelayField<uint16_t> src0RepeatStride{DEFAULT_REPEAT_STRIDE};
  BelayField<uint8_t> src1RepeatStride{DEFAULT_REPEAT_STRIDE};
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(BelayGiven<uint8_t> src0Block, BelayGiven<uint16_t> repeats,
                             BelayGiven<uint16_t> src0Repeat, BelayGiven<uint8_t> src1Repeat)
      : src0BlockStride(src0Block), repeatTimes(repeats), src0RepeatStride(src0Repeat), src1RepeatStride(src1Repeat) {}

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(src0BlockStride);
    BELAY_NEEDS(repeatTimes);
    if (repeatTimes > 1) {
      BELAY_NEEDS(src0RepeatStride);
      BELAY_NEEDS(src1RepeatStride);
    }
  }
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, int64_t repeatTime,
          const BrcbRepeatParams& params, BELAY_CALLER) {
  params.belay_check({"Brcb", where}, repeatTime);
  belay::kernel::broadcast_blocks({"Brcb", where}, {dst.view(), params.dstBlkStride, params.dstRepStride}, src.view(),
                                  repeatTime);
}

// `packed` and `indexed` name the operands: a gather packs its destination, a scatter its source.
#define BELAY_INDEXED(Name, opcode, packed, indexed)                                                           \
  template <typename T>                                                                                        \
  void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const LocalTensor<uint32_t>& offset, \
            uint32_t baseAddr, int64_t count, BELAY_CALLER) {                                                  \
    belay::kernel::move_indexed({#Name, where}, belay::isa::Opcode::opcode, belay::kernel::counted(count),     \
                                {(packed).view()}, (indexed).view(), offset.view(), baseAddr);                 \
  }                                                                                                            \
  template <typename T>                                                                                        \
  void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const LocalTensor<uint32_t>& offset, \
            uint32_t baseAddr, belay::kernel::Mask mask, int64_t repeatTime, BelayGiven<uint16_t> repStride,   \
            BELAY_CALLER) {                                                                                    \
    belay::kernel::check_repeat_stride({#Name, where}, "repStride", repStride, repeatTime);                    \
    belay::kernel::move_indexed({#Name, where}, belay::isa::Opcode::opcode, mask.repeated(repeatTime),         \
                                {(packed).view(), 1, repStride}, (indexed).view(), offset.view(), baseAddr);   \
  }

BELAY_INDEXED(Gather, kGather, dst, src)
BELAY_INDEXED(Scatter, kScatter, src, dst)
#undef BELAY_INDEXED

template <typename T>
void Gatherb(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const LocalTensor<uint32_t>& offset,
             int64_t repeatTime, const GatherRepeatParams& params, BELAY_CALLER) {
  params.belay_check({"Gatherb", where}, repeatTime);
  belay::kernel::move_indexed({"Gatherb", where}, belay::isa::Opcode::kGatherBlocks,
                              belay::kernel::Mask(0).repeated(repeatTime, false),
                              {dst.view(), params.dstBlkStride == 0 ? 1 : params.dstBlkStride, params.dstRepStride},
                              src.view(), offset.view(), 0);
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, BELAY_CALLER) {
  params.belay_check({"GatherMask", where});
  rsvdCnt = belay::kernel::gather_mask(
      {"GatherMask", where}, dst.view(), {src0.view(), params.src0BlockStride, params.src0RepeatStride},
      {src1Pattern.view(), 1, params.src1RepeatStride}, reduceMode, mask, params.repeatTimes);
}

template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, BELAY_CALLER) {
  params.belay_check({"GatherMask", where});
  rsvdCnt = belay::kernel::gather_mask(
      {"GatherMask", where}, dst.view(), {src0.view(), params.src0BlockStride, params.src0RepeatStride},
      {belay::kernel::immediate(src1Pattern), 1, 0}, reduceMode, mask, params.repeatTimes);
}

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct BELAY_PARAMS TransposeParamsExt {
  BelayField<uint16_t> nSize{0};
  BelayField<uint16_t> cSize{0};
  BelayField<uint16_t> hSize{0};
  BelayField<uint16_t> wSize{0};
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(BelayGiven<uint16_t> n, BelayGiven<uint16_t> c, BelayGiven<uint16_t> h,
                               BelayGiven<uint16_t> w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(nSize);
    BELAY_NEEDS(cSize);
    BELAY_NEEDS(hSize);
    BELAY_NEEDS(wSize);
  }
};

template <typename T>
void Transpose(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, BELAY_CALLER) {
  belay::kernel::transpose_square({"Transpose", where}, dst.view(), src.view());
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src,
               const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& params, BELAY_CALLER) {
  if (params.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
  if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
    Transpose<T>(dst, src, where);
    belay::kernel::follow({"Transpose", where}, belay::isa::Page::kTransposeSquareByType,
                          belay::kernel::data_type_of<T>());
    if (params.hSize != BLOCK_CUBE || params.wSize != BLOCK_CUBE)
      belay::kernel::warn_against_page({"Transpose", where},
                                       "with TRANSPOSE_ND2ND_B16 must have hSize and wSize as 16");
    return;
  }
  if (params.transposeType != TransposeType::TRANSPOSE_NCHW2NHWC &&
      params.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW)
    belay::kernel::unsupported({"Transpose", where}, "transposeType must be ND2ND_B16, NCHW2NHWC or NHWC2NCHW");
  params.belay_check({"Transpose", where});
  belay::kernel::transpose_channels({"Transpose", where}, dst.view(), src.view(), sharedTmpBuffer.view(), params.nSize,
                                    params.cSize, uint64_t{params.hSize} * params.wSize,
                                    params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC);
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct BELAY_PARAMS TransDataTo5HDParams {
  bool dstHighHalf = false;
  bool srcHighHalf = false;
  BelayField<uint8_t> repeatTimes{1};
  BelayField<uint16_t> dstRepStride{0};
  BelayField<uint16_t> srcRepStride{0};
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, BelayGiven<uint8_t> repeats, BelayGiven<uint16_t> dstRep,
                                 BelayGiven<uint16_t> srcRep)
      : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep), srcRepStride(srcRep) {}

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(repeatTimes);
    BELAY_NEEDS(dstRepStride);
    BELAY_NEEDS(srcRepStride);
  }
};

template <typename T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params,
                    BELAY_CALLER) {
  params.belay_check({"TransDataTo5HD", where});
  belay::kernel::transpose_blocks({"TransDataTo5HD", where}, belay::kernel::data_type_of<T>(), dstList, srcList,
                                  params.dstHighHalf, params.srcHighHalf, params.repeatTimes, params.dstRepStride,
                                  params.srcRepStride);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    BELAY_CALLER) {
  uint64_t addresses[2][NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    addresses[0][i] = dstList[i].GetPhyAddr();
    addresses[1][i] = srcList[i].GetPhyAddr();
  }
  TransDataTo5HD<T>(addresses[0], addresses[1], params, where);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, BELAY_CALLER) {
  uint64_t addresses[2][NCHW_CONV_ADDR_LIST_SIZE] = {};
  belay::kernel::load({"TransDataTo5HD", where}, dst.view(), addresses[0], sizeof(addresses[0]));
  belay::kernel::load({"TransDataTo5HD", where}, src.view(), addresses[1], sizeof(addresses[1]));
  TransDataTo5HD<T>(addresses[0], addresses[1], params, where);
}

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int64_t repeatTime, BELAY_CALLER) {
  belay::kernel::sort32({"Sort32", where}, dst.view(), src0.view(), src1.view(), repeatTime);
}

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
      : src1(a), src2(b), src3(c), src4(d) {}
  LocalTensor<T> src1, src2, src3, src4;
};

struct BELAY_PARAMS MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool suspension, BelayGiven<uint16_t> valid, BelayGiven<uint8_t> repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspension),
        validBit(valid),
        repeatTimes(repeats) {}
  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  BelayField<uint16_t> validBit{0};
  BelayField<uint8_t> repeatTimes{1};

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(validBit);
    BELAY_NEEDS(repeatTimes);
  }
};

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, BELAY_CALLER) {
  const belay::kernel::View lists[] = {src.src1.view(), src.src2.view(), src.src3.view(), src.src4.view()};
  params.belay_check({"MrgSort", where});
  belay::kernel::merge_sort({"MrgSort", where}, dst.view(), lists, params.elementLengths, params.validBit,
                            params.ifExhaustedSuspension, params.repeatTimes);
}

inline void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4, BELAY_CALLER) {
  uint16_t counts[4] = {};
  belay::kernel::read_merge_counts({"GetMrgSortResult", where}, counts);
  list1 = counts[0];
  list2 = counts[1];
  list3 = counts[2];
  list4 = counts[3];
}

}  // namespace AscendC
