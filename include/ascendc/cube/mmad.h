// The product of L0A and L0B.
#pragma once

#include "basic_api/tensor.h"
#include "belay/abi/kernel/cube.h"
#include "belay/abi/kernel/fields.h"

namespace AscendC {

struct BELAY_PARAMS MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(BelayGiven<uint16_t> rows, BelayGiven<uint16_t> columns, BelayGiven<uint16_t> depth,
                       uint8_t flag, bool fromBias, bool fromZero)
      : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
  constexpr MmadParams(BelayGiven<uint16_t> rows, BelayGiven<uint16_t> columns, BelayGiven<uint16_t> depth,
                       bool accumulates, int32_t offset, bool sparse, bool winogradA, bool winogradB)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}

  BelayField<uint16_t> m{0};
  BelayField<uint16_t> n{0};
  BelayField<uint16_t> k{0};
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool kDirectionAlign = false;
  bool disableGemv = false;

  void belay_check(const belay::kernel::Call& call) const {
    BELAY_NEEDS(m);
    BELAY_NEEDS(n);
    BELAY_NEEDS(k);
  }
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

}  // namespace AscendC

namespace belay::kernel {

template <typename T>
void mmad(const Call& call, const AscendC::LocalTensor<T>& c, const View& a, const View& b, const View& bias,
          const AscendC::MmadParams& params, bool is_sparse = false, bool is_microscaled = false) {
  note_use<Use::kCube, T>();
  params.belay_check(call);
  const char* old_option = params.fmOffset != 0 ? "fmOffset"
                           : params.enSsparse   ? "enSsparse"
                           : params.enWinogradA ? "enWinogradA"
                           : params.enWinogradB ? "enWinogradB"
                                                : nullptr;
  multiply(call, c.view(), a, b, bias,
           {params.m, params.n, params.k, params.cmatrixInitVal && !params.isBias, params.cmatrixSource,
            params.unitFlag, params.kDirectionAlign, !params.disableGemv, is_sparse, old_option, is_microscaled});
}

}  // namespace belay::kernel

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params,
          BELAY_CALLER) {
  belay::kernel::mmad({"Mmad", where}, dst, fm.view(), filter.view(), {}, params);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& params, BELAY_CALLER) {
  belay::kernel::mmad({"Mmad", where}, dst, fm.view(), filter.view(), bias.view(), params);
}

template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params,
            BELAY_CALLER) {
  belay::kernel::mmad({"MmadMx", where}, dst, fm.view(), filter.view(), {}, params, false, true);
}

template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const LocalTensor<V>& bias, const MmadParams& params, BELAY_CALLER) {
  belay::kernel::mmad({"MmadMx", where}, dst, fm.view(), filter.view(), bias.view(), params, false, true);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& params, BELAY_CALLER) {
  static_assert(std::is_same_v<U, int8_t>, "MmadWithSparse takes int8_t");
  belay::kernel::mmad({"MmadWithSparse", where}, dst, fm.view(), filter.view(), {}, params, true);
}

inline void SetHF32Mode(bool enabled, BELAY_CALLER) { belay::kernel::set_hf32(enabled, where); }
inline void SetHF32Mode(HF32Mode mode, BELAY_CALLER) { SetHF32Mode(mode == HF32Mode::ENABLE, where); }
inline void SetHF32TransMode(bool tiesAway, BELAY_CALLER) { belay::kernel::set_hf32_ties_away(tiesAway, where); }
inline void SetHF32TransMode(HF32TransMode mode, BELAY_CALLER) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, where);
}

// The order in which the cube fills in fractals, which changes no value.
inline void SetMMColumnMajor() {}
inline void SetMMRowMajor() {}
inline void SetMMLayoutTransform(bool /*byRows*/) {}

}  // namespace AscendC
