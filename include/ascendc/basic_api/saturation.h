// Whether results that overflow become infinite or wrap, or stop at the largest value of their type.
#pragma once

#include "basic_api/builtins.h"
#include "belay/abi/kernel/special_calls.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat, BELAY_CALLER) {
  namespace k = belay::kernel;
  k::set_saturation({"SetSaturationFlag", where}, mode == SaturationMode::FLOAT ? k::kOverflowBit : k::kCastOverflowBit,
                    enableSat);
}

template <SaturationMode mode>
bool GetSaturationFlag() {
  namespace k = belay::kernel;
  return k::saturates(mode == SaturationMode::FLOAT ? k::kOverflowBit : k::kCastOverflowBit);
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, BELAY_CALLER) {
  belay::kernel::set_control_bits({"SetCtrlSpr", where}, startBit, endBit, &value);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(BELAY_CALLER) {
  belay::kernel::set_control_bits({"ResetCtrlSpr", where}, startBit, endBit, nullptr);
}

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(BELAY_CALLER) {
  return belay::kernel::control_bits({"GetCtrlSpr", where}, startBit, endBit);
}

}  // namespace AscendC
