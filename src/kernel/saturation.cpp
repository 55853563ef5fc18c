// The bits of the control register that say what becomes of an overflow.
#include <algorithm>

#include "belay/abi/kernel/special_calls.h"
#include "kernel/core.h"

namespace belay::kernel {
namespace {

constexpr int kGlobalModeBit = 60;  // clear, it leaves the choice to each Cast of the register-level API

struct ControlBit {
  int bit;
  bool isa::Saturation::*mode;
  bool is_set_to_saturate;
};

// All are 0 after a reset.
constexpr ControlBit kControlBits[] = {{kOverflowBit, &isa::Saturation::of_halves, false},
                                       {53, &isa::Saturation::of_integers, true},
                                       {kCastOverflowBit, &isa::Saturation::of_casts, false}};

const ControlBit* find_bit(int bit) { return std::ranges::find(kControlBits, bit, &ControlBit::bit); }

// Null for kGlobalModeBit.
const ControlBit* named_bit(const Call& call, int first, int last) {
  if (first != kOverflowBit && !Core::current().has(arch::kIntegerSaturationBit))
    unsupported(call, "of the control register, this SoC offers only bit 48");
  if (first != last || (first != kGlobalModeBit && find_bit(first) == std::end(kControlBits)))
    unsupported(call, "of the control register, only bits 48, 53, 59 and 60 are modelled, one at a time");
  return first == kGlobalModeBit ? nullptr : find_bit(first);
}

}  // namespace

void set_saturation(const Call& /*call*/, int bit, bool saturates) {
  Core& core = Core::current();
  isa::Saturation& saturation = core.control.saturation;
  saturation.*find_bit(bit)->mode = saturates;
  if (!core.has(arch::kIntegerSaturationBit)) saturation.of_integers = saturation.of_halves;
  core.announce(isa::event::Saturation{saturation});
}

bool saturates(int bit) { return Core::current().control.saturation.*find_bit(bit)->mode; }

void set_control_bits(const Call& call, int first, int last, const int64_t* value) {
  const ControlBit* named = named_bit(call, first, last);
  const bool is_set = value == nullptr ? named == nullptr : (*value & 1) != 0;
  if (named != nullptr) return set_saturation(call, first, is_set == named->is_set_to_saturate);
  if (!is_set) unsupported(call, "bit 60 of the control register must stay 1; 0 is for the register-level API");
}

int64_t control_bits(const Call& call, int first, int last) {
  const ControlBit* named = named_bit(call, first, last);
  return named == nullptr || saturates(first) == named->is_set_to_saturate ? 1 : 0;
}

}  // namespace belay::kernel
