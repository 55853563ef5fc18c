#include "kernel/reg/transfer.h"

namespace belay::kernel::reg {

void pack_bits(Lanes& packed, Value bits, uint32_t step) {
  std::fill_n(packed.bytes, kRegisterBytes / 8, 0);
  for (uint32_t bit = 0; bit * step < kRegisterBytes; ++bit) {
    packed.bytes[bit / 8] |= bits.bytes[size_t{bit} * step] << bit % 8;
    packed.mark(bit / 8, 1, bits.mark_in(bit * step, 1));
  }
}

void Transfer::store_active(uint64_t to, Value value, uint32_t item_bytes, const Activity& activity,
                            uint32_t first_lane, uint32_t end_lane, bool is_constant) {
  // A lane whose bit is unknown may or may not be stored, so its bytes are undefined afterwards.
  Lanes doubted;
  if (activity.mark != 0) {
    doubted.take([&](uint8_t* into, const uint8_t* from) { std::copy_n(from, activity.lanes * item_bytes, into); },
                 value);
    for (uint32_t lane = first_lane; lane < end_lane; ++lane)
      doubted.mark(lane * item_bytes, item_bytes, activity.mark_of(lane));
    value = doubted.value();
  }
  for (uint32_t lane = first_lane, end = 0; lane < end_lane; lane = end) {
    end = activity.mark != 0 ? lane + 1 : std::min(activity.next_change(lane), end_lane);
    if (!activity.may_be_active(lane)) continue;
    const uint64_t at = to + uint64_t{lane - first_lane} * item_bytes;
    if (!activity.is_active(lane)) {
      if (at - buffer_.begin >= buffer_.bytes) continue;
      std::copy_n(unified_ + at, item_bytes, doubted.bytes + size_t{lane} * item_bytes);
    }
    store(at, (end - lane) * item_bytes, 1, value, lane * item_bytes, is_constant);
  }
}

void Transfer::require_alignment(uint16_t alignment_bytes) const {
  if ((address & (alignment_bytes - 1)) == 0) return;
  const Call& call = step_.call;
  step_.core.explain(call.where, rule::kUbMisaligned, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format("{} starts at byte {} of its buffer (UB offset {}), which is not a multiple of {}",
                                  call.api, static_cast<int64_t>(address - buffer_.begin), address, alignment_bytes);
    finding.hint = "lay the data out so that each row starts on a block, or use LoadUnAlign and StoreUnAlign";
  });
}

void Transfer::check_space() const {
  Core& core = step_.core;
  const auto number = reinterpret_cast<uint64_t>(pointer);
  if (number > UINT32_MAX && core.space_near(number) != Space::kUnified)
    core.fail(step_.call, rule::kUbOutOfBounds,
              "{} is given a pointer that is not into UB; registers are loaded and stored only there", step_.call.api);
}

}  // namespace belay::kernel::reg
