// The bits of the control register that say what becomes of an overflow.
#include <algorithm>
#include <bit>

#include "belay/abi/kernel/cube.h"
#include "belay/abi/kernel/special_calls.h"
#include "kernel/modes.h"

namespace belay::kernel {
namespace {

constexpr int kHf32Bit = 46;
constexpr int kHf32TiesBit = 47;
constexpr int kMaskCountsBit = 56;

struct ControlBit {
  int bit;
  bool isa::Saturation::*mode;
  bool is_set_to_saturate;
  bool is_set_after_reset = false;
};

constexpr ControlBit kControlBits[] = {{kOverflowBit, &isa::Saturation::of_halves, false},
                                       {53, &isa::Saturation::of_integers, true},
                                       {kCastOverflowBit, &isa::Saturation::of_casts, false},
                                       {50, &isa::Saturation::drops_nan, false},
                                       {60, &isa::Saturation::is_global, true, true}};

const ControlBit* find_bit(int bit) { return std::ranges::find(kControlBits, bit, &ControlBit::bit); }

const ControlBit* named_bit(const Call& call, int first, int last) {
  if (first != kOverflowBit && !Core::current().has(arch::kIntegerSaturationBit))
    unsupported(call, "of the control register, this SoC offers only bit 48");
  if (first != last || find_bit(first) == std::end(kControlBits))
    unsupported(call, "of the control register, only bits 48, 50, 53, 59 and 60 are modelled, one at a time");
  return find_bit(first);
}

}  // namespace

void set_saturation(const Call& call, int bit, bool saturates) {
  Core& core = Core::current();
  isa::Saturation& saturation = core.control.saturation;
  SaturationSetting& setting = core.control.saturation_settings.at(find_bit(bit) - kControlBits);
  const isa::Saturation at_start{.of_halves = core.chip.launch.starts_saturated};
  // The framework chooses how halves start. So a kernel that sets both values is taken to end on the usual one.
  if (!setting.first) setting.first = saturates;
  setting.is_left_changed =
      saturates != at_start.*find_bit(bit)->mode && (bit != kOverflowBit || saturates == *setting.first);
  setting.where = call.where;
  saturation.*find_bit(bit)->mode = saturates;
  if (!core.has(arch::kIntegerSaturationBit)) saturation.of_integers = saturation.of_halves;
  core.announce(isa::event::Saturation{saturation});
}

bool saturates(int bit) { return Core::current().control.saturation.*find_bit(bit)->mode; }

void set_control_bits(const Call& call, int first, int last, const int64_t* value) {
  const ControlBit* named = named_bit(call, first, last);
  const bool is_set = value == nullptr ? named->is_set_after_reset : (*value & 1) != 0;
  set_saturation(call, first, is_set == named->is_set_to_saturate);
  if (value == nullptr) Core::current().control.saturation_settings.at(named - kControlBits).is_left_changed = false;
}

void reset_integer_saturation(Core& core) {
  for (const ControlBit& named : kControlBits) {
    const bool is_changed = core.control.saturation.*named.mode != isa::Saturation().*named.mode;
    if (named.bit != kOverflowBit && is_changed) set_control_bits({}, named.bit, named.bit, nullptr);
  }
}

int64_t control_bits(const Call& call, int first, int last) {
  const ControlBit* named = named_bit(call, first, last);
  return saturates(first) == named->is_set_to_saturate ? 1 : 0;
}

int64_t control_register(const Call& call) {
  const Core& core = Core::current();
  int64_t value = int64_t{core.control.mask_counts} << kMaskCountsBit | int64_t{core.cube.hf32} << kHf32Bit |
                  int64_t{core.cube.hf32_ties_away} << kHf32TiesBit;
  for (const ControlBit& named : kControlBits) {
    if (named.bit == kOverflowBit || core.has(arch::kIntegerSaturationBit))
      value |= control_bits(call, named.bit, named.bit) << named.bit;
  }
  return value;
}

void set_control_register(const Call& call, uint64_t value) {
  for (uint64_t changed = value ^ control_register(call); changed != 0; changed &= changed - 1) {
    const int bit = std::countr_zero(changed);
    const auto is_set = static_cast<int64_t>(value >> bit & 1);
    switch (bit) {
      case kMaskCountsBit: set_mask_counts(is_set != 0, call.where); break;
      case kHf32Bit: set_hf32(is_set != 0, call.where); break;
      case kHf32TiesBit: set_hf32_ties_away(is_set != 0, call.where); break;
      default: set_control_bits(call, bit, bit, &is_set);
    }
  }
}

}  // namespace belay::kernel
