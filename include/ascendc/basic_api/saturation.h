// Whether half and bfloat16 results overflow to infinity, as they do at first, or saturate.
#pragma once

#include "basic_api/builtins.h"
#include "belay/abi/kernel/special_calls.h"

namespace belay::kernel {

// The control register's bit for it, which is set for infinities.
constexpr int8_t kOverflowBit = 48;

inline void require_overflow_bit(const Call& call, int8_t first, int8_t last) {
  if (first != kOverflowBit || last != kOverflowBit)
    unsupported(call, "of the control register, only bit 48 is modelled");
}

}  // namespace belay::kernel

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat, BELAY_CALLER) {
  const belay::kernel::Call call{"SetSaturationFlag", where};
  if (mode == SaturationMode::FLOAT) return belay::kernel::set_saturation(call, enableSat);
  if (!enableSat) belay::kernel::unsupported(call, "casts to integers always saturate");
}

template <SaturationMode mode>
bool GetSaturationFlag() {
  return mode == SaturationMode::CAST || belay::kernel::saturates();
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, BELAY_CALLER) {
  belay::kernel::require_overflow_bit({"SetCtrlSpr", where}, startBit, endBit);
  belay::kernel::set_saturation({"SetCtrlSpr", where}, (value & 1) == 0);
}

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(BELAY_CALLER) {
  belay::kernel::require_overflow_bit({"GetCtrlSpr", where}, startBit, endBit);
  return belay::kernel::saturates() ? 0 : 1;
}

}  // namespace AscendC
