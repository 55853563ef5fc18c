// The Tensor API: Copy and Mmad, which take their parameters from the tensors' layouts.
#pragma once

#include "tensor_api/views.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL, MX };

struct CopyL0C2GMTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false;
  bool enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};
using CopyL0C2UBTrait = CopyL0C2GMTrait;

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t flag = 0, bool subBlock = false) : unitFlag(flag), subBlockId(subBlock) {}

  uint8_t unitFlag;
  bool subBlockId;
};

struct MmadTrait {
  constexpr MmadTrait(int32_t offset = 0, bool alignsK = false, bool fromBias = false, bool disablesGemv = true,
                      MmadType type = MmadType::NORMAL)
      : fmOffset(offset),
        kDirectionAlign(alignsK),
        cmatrixSource(fromBias),
        disableGemv(disablesGemv),
        mmadType(type) {}

  int32_t fmOffset;
  bool kDirectionAlign;
  bool cmatrixSource;
  bool disableGemv;
  MmadType mmadType;
};

struct MmadParams {
  constexpr MmadParams(uint16_t rows = 0, uint16_t columns = 0, uint16_t depth = 0, uint8_t flag = 0,
                       bool fromZero = false)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}

  uint16_t m;
  uint16_t n;
  uint16_t k;
  uint8_t unitFlag;
  bool cmatrixInitVal;
};

template <typename Trait>
struct BelayDefaultOf {
  using TraitType = Trait;
  static constexpr Trait value{};
};

#define BELAY_PATH(Name, from, to)                                                              \
  struct Name {                                                                                 \
    static constexpr auto kFrom = Location::from::kBelaySpace, kTo = Location::to::kBelaySpace; \
  };                                                                                            \
  using Name##TraitDefault = BelayDefaultOf<CopyL0C2GMTrait>;
BELAY_PATH(CopyGM2L1, GM, L1)
BELAY_PATH(CopyGM2UB, GM, UB)
BELAY_PATH(CopyUB2GM, UB, GM)
BELAY_PATH(CopyUB2L1, UB, L1)
BELAY_PATH(CopyL12UB, L1, UB)
BELAY_PATH(CopyL12L0A, L1, L0A)
BELAY_PATH(CopyL12L0B, L1, L0B)
BELAY_PATH(CopyL12L0ScaleA, L1, L0ScaleA)
BELAY_PATH(CopyL12L0ScaleB, L1, L0ScaleB)
BELAY_PATH(CopyL12BT, L1, BIAS)
BELAY_PATH(CopyL12FB, L1, FIXBUF)
BELAY_PATH(CopyL0C2GM, L0C, GM)
BELAY_PATH(CopyL0C2UB, L0C, UB)
#undef BELAY_PATH

struct MmadOperation {};
using MmadTraitDefault = BelayDefaultOf<MmadTrait>;

template <typename Operation, typename Trait>
struct BelayAtomType {
  using Path = Operation;
  static constexpr auto kTrait = Trait::value;
};

template <typename Type>
struct CopyAtom {
  constexpr CopyAtom with(const FixpipeParams& given) const { return {given}; }
  FixpipeParams params;
};

template <typename Type>
struct MmadAtom {
  constexpr MmadAtom with(const MmadParams& given) const { return {given}; }
  MmadParams params;
};

template <typename Operation, typename Trait = CopyL0C2GMTraitDefault>
constexpr CopyAtom<BelayAtomType<Operation, Trait>> MakeCopy(const Operation& /*operation*/,
                                                             const Trait& /*trait*/ = {}) {
  return {};
}

template <typename Trait = MmadTraitDefault>
constexpr MmadAtom<BelayAtomType<MmadOperation, Trait>> MakeMmad(const MmadOperation& /*operation*/,
                                                                 const Trait& /*trait*/ = {}) {
  return {};
}

}  // namespace AscendC::Te

namespace belay::kernel::te {

constexpr Conversion conversion_between(DataType to, DataType from, Conversion::Scales scales, bool is_hybrid) {
  if (to == from && scales == Conversion::Scales::kNone) return conversion_of(NoQuant);
  if (to == DataType::kUint8) to = DataType::kInt8;
  for (int mode = NoQuant; mode <= VQF322F32_PRE; ++mode) {
    const Conversion each = conversion_of(static_cast<QuantMode_t>(mode));
    if (each.to == to && each.from == from && each.scales == scales && each.rounds_by_chance == is_hybrid) return each;
  }
  return {};
}

template <typename Type, Conversion::Scales Scales, typename Dst, typename Src>
void copy(const Call& call, const AscendC::Te::FixpipeParams& params, const Dst& dst, const Src& src,
          const Frame& scales = {}) {
  using Path = typename Type::Path;
  if constexpr (Path::kFrom != Space::kUnified && Path::kTo != Space::kUnified) note_use<Use::kCube, Dst>();
  const Frame to = dst.belay_frame();
  const Frame from = src.belay_frame();
  if (to.view.space != Path::kTo || from.view.space != Path::kFrom)
    unsupported(call, "its tensors must lie in the memories that its atom names");
  if constexpr (Path::kFrom == Space::kL0C) {
    constexpr auto kTrait = Type::kTrait;
    constexpr Conversion kConversion =
        conversion_between(data_type_of<typename Dst::valueType>(), data_type_of<typename Src::valueType>(), Scales,
                           kTrait.roundMode == AscendC::Te::RoundMode::HYBRID);
    static_assert(kConversion.name != nullptr, "no way out of L0C converts between these types, with such scales");
    Drain options{0, 0, 0, 0, Order::kRows, kConversion, kTrait.enableRelu, kTrait.enableChannelSplit, params.unitFlag};
    options.dual_mode = kTrait.dualDstCtl;
    options.sub_block = params.subBlockId;
    drain_frame(call, to, from, scales, options);
  } else {
    static_assert(Scales == Conversion::Scales::kNone, "only a copy out of L0C takes scales");
    copy_frame(call, to, from);
  }
}

template <typename Type, typename Dst, typename A, typename B>
void multiply(const Call& call, const AscendC::Te::MmadParams& params, const Dst& dst, const A& a, const B& b,
              const View& bias) {
  constexpr AscendC::Te::MmadTrait kTrait = Type::kTrait;
  note_use<Use::kCube, Dst>();
  kernel::multiply(
      call, dst.belay_frame().view, a.belay_frame().view, b.belay_frame().view, bias,
      {params.m, params.n, params.k, params.cmatrixInitVal && bias.space == Space::kNone, kTrait.cmatrixSource,
       params.unitFlag, false, !kTrait.disableGemv, false, nullptr, kTrait.mmadType == AscendC::Te::MmadType::MX});
}

}  // namespace belay::kernel::te

namespace AscendC::Te {

template <typename Type, typename Dst, typename Src>
void Copy(const CopyAtom<Type>& atom, const Dst& dst, const Src& src, BELAY_CALLER) {
  belay::kernel::te::copy<Type, belay::kernel::Conversion::Scales::kNone>({"Copy", where}, atom.params, dst, src);
}

template <typename Type, typename Dst, typename Src>
void Copy(const CopyAtom<Type>& atom, const Dst& dst, const Src& src, uint64_t quant, BELAY_CALLER) {
  belay::kernel::set_quant_scalar(quant);
  belay::kernel::te::copy<Type, belay::kernel::Conversion::Scales::kScalar>({"Copy", where}, atom.params, dst, src);
}

template <typename Type, typename Dst, typename Src, typename Attribute>
void Copy(const CopyAtom<Type>& atom, const Dst& dst, const Src& src, const BaseTensor<Attribute>& quant,
          BELAY_CALLER) {
  belay::kernel::te::copy<Type, belay::kernel::Conversion::Scales::kVector>({"Copy", where}, atom.params, dst, src,
                                                                            quant.belay_frame());
}

template <typename Type, typename Dst, typename A, typename B>
void Mmad(const MmadAtom<Type>& atom, const Dst& dst, const A& fm, const B& filter, BELAY_CALLER) {
  belay::kernel::te::multiply<Type>({"Mmad", where}, atom.params, dst, fm, filter, {});
}

template <typename Type, typename Dst, typename A, typename B, typename Attribute>
void Mmad(const MmadAtom<Type>& atom, const Dst& dst, const A& fm, const B& filter, const BaseTensor<Attribute>& bias,
          BELAY_CALLER) {
  belay::kernel::te::multiply<Type>({"Mmad", where}, atom.params, dst, fm, filter, bias.belay_frame().view);
}

}  // namespace AscendC::Te
