// More of what the kernel headers call, on the terms of device.h: the 310P's region proposals, saturation, and the
// messages of cube groups.
#pragma once

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

// Between packed values and one field of each proposal, sixteen to a repeat.
void move_proposal_field(const Call& call, const View& proposals, const View& values, int64_t repeats, int64_t field,
                         bool extracts);
void sort_proposals(const Call& call, const View& dst, const View& src, int64_t repeats);
void merge_proposals(const Call& call, const View& dst, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                     bool stop_when_exhausted, int64_t repeats);

// Bits of the control register. The first two are set for infinities, and for casts that keep the low bits.
constexpr int kOverflowBit = 48;
constexpr int kCastOverflowBit = 59;
void set_saturation(const Call& call, int bit, bool saturates);
bool saturates(int bit);
// The same by the register's own values. Without a value, the bits get their defaults.
void set_control_bits(const Call& call, int first, int last, const int64_t* value);
int64_t control_bits(const Call& call, int first, int last);
// The whole register. Only the bits that are modelled may change.
int64_t control_register(const Call& call);
void set_control_register(const Call& call, uint64_t value);

void set_scalar_atomic_type(uint16_t type);
uint16_t scalar_atomic_type();

// The blocks of UB after the first and up to the last, and the accesses that raise an exception there.
struct UbWatch {
  uint16_t first_block = 0;
  uint16_t last_block = 0;
  bool reads[3] = {};  // by the scalar unit, the vector unit and the copies
  bool writes[3] = {};
};
void watch_ub(const Call& call, uint32_t number, const UbWatch& watch);

// What stands for the chip's clock.
int64_t system_cycle(const Call& call);

// The state of the message at `slot`, a number below 32 that starts as 0. Seeing a state orders the core after the one
// that set it. With `waits`, the look lasts until the state is among the bits of `wanted`.
void set_message_state(const Call& call, const void* slot, uint32_t state);
uint32_t message_state(const Call& call, const void* slot, uint32_t wanted, bool waits);

}  // namespace belay::kernel
#pragma GCC visibility pop
