// Moves bytes between UB and a value, and shows each stretch to the readers first.
#pragma once

#include "kernel/reg/step.h"

namespace belay::kernel::reg {

// The offset in UB. On the chip a pointer is one, and kernels also make one from a number.
inline uint64_t offset_of(Core& core, const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  return address <= UINT32_MAX ? address : address - reinterpret_cast<uint64_t>(core.unified());
}

// One call's loads, or its stores.
class Transfer {
 public:
  // The buffer is the one that `pointer` points into.
  Transfer(Step& step, const void* its_pointer, uint32_t stored_by, uint32_t cycles, bool stores)
      : pointer(its_pointer),
        address(offset_of(step.core, pointer)),
        step_(step),
        unified_(step.core.expose(Space::kUnified)) {
    const check::Range buffer = step.core.raw.buffer_of(Space::kUnified, {address, address + 1});
    if (address >= step.core.soc().core().physical_ub_bytes()) check_space();
    buffer_ = {buffer.begin, buffer.size()};
    awaited_ = {step.awaited.load, std::max(step.awaited.store, stored_by)};
    (stores ? step.core.function.store_cycles : step.core.function.load_cycles) += cycles;
  }

  // Says whether it has set `marks`.
  bool load(uint64_t from, uint32_t bytes, uint16_t alignment_bytes, bool may_have_spare_lanes, uint8_t* into,
            Mark* marks) {
    isa::RegisterAccess access{step_.call.api,
                               step_.call.where,
                               isa::AccessKind::kVectorLoad,
                               may_have_spare_lanes,
                               false,
                               alignment_bytes,
                               from,
                               bytes,
                               buffer_,
                               marks,
                               awaited_};
    step_.core.issue(access);
    std::memcpy(into, unified_ + from, bytes);
    step_.awaited = access.awaited;
    return access.has_marks;
  }
  void load(uint64_t from, uint32_t bytes, uint16_t alignment_bytes, bool may_have_spare_lanes, Lanes& into,
            uint32_t first = 0) {
    Mark marks[kPairBytes];
    if (!load(from, bytes, alignment_bytes, may_have_spare_lanes, into.bytes + first, marks)) return;
    for (uint32_t at = 0; at < bytes; ++at) into.mark(first + at, 1, marks[at]);
  }

  void store(uint64_t to, uint32_t bytes, uint16_t alignment_bytes, Value value, uint32_t first = 0,
             bool is_constant = false) {
    isa::RegisterAccess access{step_.call.api,
                               step_.call.where,
                               isa::AccessKind::kVectorStore,
                               false,
                               is_constant,
                               alignment_bytes,
                               to,
                               bytes,
                               buffer_,
                               value.marks == nullptr ? nullptr : const_cast<Mark*>(value.marks + first),
                               awaited_};
    step_.core.issue(access);
    std::memcpy(unified_ + to, value.bytes + first, bytes);
    last_store = access.number;
  }
  // The items of the lanes that may be active, which lie together in `value` as they will in UB.
  void store_active(uint64_t to, Value value, uint32_t item_bytes, const Activity& activity, uint32_t first_lane,
                    uint32_t end_lane, bool is_constant = false);

  // For a transfer whose first byte may not be touched.
  void require_alignment(uint16_t alignment_bytes) const;

  uint32_t awaited_store() const { return awaited_.store; }

  const void* pointer;
  uint64_t address;
  uint32_t last_store = 0;

 private:
  void check_space() const;

  Step& step_;
  uint8_t* unified_;
  isa::Region buffer_;
  Awaited awaited_;
};

// Every `step`th of a mask's bits, eight to a byte.
void pack_bits(Lanes& packed, Value bits, uint32_t step);

// A later load into the register waits for the store.
template <typename Variable>
void note_stored(const Variable* src, const Transfer& transfer) {
  if (src != nullptr) const_cast<Variable*>(src)->stored_by = std::max(src->stored_by, transfer.last_store);
}

}  // namespace belay::kernel::reg
