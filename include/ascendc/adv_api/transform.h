// Calls that change a tensor's shape or format, and no value.
#pragma once

#include "basic_api/layout.h"
#include "basic_api/library_glue.h"
#include "basic_api/vector_rearrange.h"
#include "belay/abi/kernel/fields.h"

namespace belay::kernel {

inline const char* broadcast_refusal(int64_t rank, int const_rank, const uint32_t* dst_shape, const uint32_t* src_shape,
                                     bool is_padded) {
  if (const_rank > 0 && const_rank != rank) return "constRank must be -1, or the rank";
  if (dst_shape != nullptr || src_shape != nullptr)
    return "constDstShape and constSrcShape are reserved, and must stay null";
  return unless(!is_padded, "srcInnerPad and constSrcInnerPad must be false");
}

template <typename From, typename To>
void change_format_of(const LibraryCall& call, const View& dst, const View& src, const AscendC::TransDataConfig& config,
                      const From& from, const To& to) {
  const auto change = [&](const auto& shape) {
    using AscendC::Std::get;
    const uint64_t ncdhw[] = {static_cast<uint64_t>(get<0>(shape)), static_cast<uint64_t>(get<1>(shape)),
                              static_cast<uint64_t>(get<2>(shape)), static_cast<uint64_t>(get<3>(shape)),
                              static_cast<uint64_t>(get<4>(shape))};
    change_format(call, dst, src, config, ncdhw);
  };
  config.srcFormat == AscendC::DataFormat::NCDHW ? change(from) : change(to);
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_BROADCAST(Name)                                                                                  \
  template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                 \
  void Name(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const uint32_t* dstShape,            \
            const uint32_t* srcShape, const belay::kernel::ScratchOrCount& tmp = {}, BELAY_CALLER) {           \
    namespace k = belay::kernel;                                                                               \
    const k::LibraryCall call = k::library_call(k::Api::k##Name, where);                                       \
    k::broadcast(tmp.is_scratch ? k::with_scratch(call, tmp.scratch) : call, dst.view(), src.view(), dstShape, \
                 srcShape, dim, axis);                                                                         \
  }

BELAY_BROADCAST(Broadcast)
BELAY_BROADCAST(BroadCast)
#undef BELAY_BROADCAST

#if BELAY_HAS_EXTENDED_CALLS
struct BroadcastTiling {
  uint32_t rank = 0;
  const char* refusal = nullptr;  // for the call that takes this tiling
};

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* /*dstShape*/, const uint32_t* /*srcShape*/, bool srcInnerPad,
                            BroadcastTiling& tiling) {
  tiling = {rank, belay::kernel::broadcast_refusal(rank, constRank, constDstShape, constSrcShape, srcInnerPad)};
}

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const uint32_t* dstShape,
               const uint32_t* srcShape, const BroadcastTiling* tiling, BELAY_CALLER) {
  namespace k = belay::kernel;
  const char* own = k::broadcast_refusal(tiling->rank, constRank, constDstShape, constSrcShape, constSrcInnerPad);
  k::broadcast(k::library_call(k::Api::kBroadcast, where, {false, own != nullptr ? own : tiling->refusal}), dst.view(),
               src.view(), dstShape, srcShape, tiling->rank, -1);
}
#endif

struct BELAY_PARAMS PadParams {
  BelayField<uint16_t> leftPad{0};
  BelayField<uint16_t> rightPad{0};
  int32_t padValue = 0;
  constexpr PadParams() = default;
  constexpr PadParams(BelayGiven<uint16_t> left, BelayGiven<uint16_t> right, int32_t value)
      : leftPad(left), rightPad(right), padValue(value) {}
};

struct BELAY_PARAMS UnPadParams {
  BelayField<uint16_t> leftPad{0};
  BelayField<uint16_t> rightPad{0};
  constexpr UnPadParams() = default;
  constexpr UnPadParams(BelayGiven<uint16_t> left, BelayGiven<uint16_t> right) : leftPad(left), rightPad(right) {}
};

BELAY_LIBRARY_CALL(Pad, (typename T),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const PadParams& params),
                   (const tiling::PadTiling& tiling), (), pad, dst.view(), src.view(),
                   {tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth},
                   k::needed({"Pad", where}, "leftPad", params.leftPad),
                   k::needed({"Pad", where}, "rightPad", params.rightPad), params.padValue)

BELAY_LIBRARY_CALL(UnPad, (typename T),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src, const UnPadParams& params),
                   (const tiling::UnPadTiling& tiling),
                   (false, k::unless(params.leftPad == 0, "leftPad has no effect on the chip, and must be 0")), unpad,
                   dst.view(), src.view(), tiling.srcHeight, tiling.srcWidth,
                   k::needed({"UnPad", where}, "rightPad", params.rightPad))

#define BELAY_TRANSPOSE(Name)                                                                                  \
  BELAY_LIBRARY_CALL(Name, (typename T), (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src),       \
                     (TransposeType type, const tiling::ConfusionTransposeTiling& tiling), (), transpose_axes, \
                     dst.view(), src.view(), static_cast<uint32_t>(type), tiling)

BELAY_TRANSPOSE(Transpose)
BELAY_TRANSPOSE(ConfusionTranspose)
#undef BELAY_TRANSPOSE

template <typename T, typename U>
struct TransDataParams {
  T srcLayout;
  U dstLayout;
};

BELAY_LIBRARY_CALL(TransData, (const TransDataConfig& config, typename T, typename U, typename S),
                   (const LocalTensor<T>& dst, belay::kernel::AnyLocalTensor src),
                   (const TransDataParams<U, S>& params), (), change_format_of, dst.view(), src.view(), config,
                   params.srcLayout.GetShape(), params.dstLayout.GetShape())

}  // namespace AscendC
