// The order of loads and stores inside one vector function. Only a barrier or a register orders two of them.
#pragma once

#include <array>
#include <memory>

#include "check/access_log.h"
#include "isa/registers.h"

namespace belay::check {

// Its ticks are the numbers of the accesses.
class FunctionOrder {
 public:
  using Kind = isa::AccessKind;

  explicit FunctionOrder(uint64_t ub_bytes) : ub_bytes_(ub_bytes) {}

  // Each is a bit for every kind.
  void order(uint8_t earlier_kinds, uint8_t later_kinds) {
    for (size_t earlier = 0; earlier < kKinds; ++earlier) {
      for (size_t later = 0; later < kKinds; ++later) {
        if ((earlier_kinds >> earlier & later_kinds >> later & 1) != 0) ended_[later][earlier] = count_;
      }
    }
  }

  // Calls visit(earlier kind, its log, the last of it that has ended) for each kind that the access may overtake there.
  void for_each_rival(const isa::RegisterAccess& access, Range bytes, auto visit) const {
    const auto later = static_cast<size_t>(access.kind);
    for (size_t earlier = 0; earlier < kKinds; ++earlier) {
      const bool stored = earlier % 2 == 0;
      const bool are_scalar = earlier >= 2 && later >= 2;
      const AccessLog* log = logs_[earlier].get();
      if (log == nullptr || are_scalar || !(stored || access.stores())) continue;
      const Tick ended = std::max(ended_[later][earlier], stored ? access.awaited.store : access.awaited.load);
      if (log->latest() > ended && log->has(bytes, ended)) visit(static_cast<Kind>(earlier), *log, ended);
    }
  }

  void add(isa::RegisterAccess& access, Range bytes, uint32_t site) {
    const auto kind = static_cast<size_t>(access.kind);
    if (logs_[kind] == nullptr) logs_[kind] = std::make_unique<AccessLog>(ub_bytes_);
    access.number = ++count_;
    access.awaited = {count_, std::max(access.awaited.store, ended_[kind][0])};
    if (!bytes.empty()) logs_[kind]->add(bytes, {count_, site});
  }

 private:
  static constexpr size_t kKinds = 4;

  uint64_t ub_bytes_;
  Tick count_ = 0;
  std::array<std::array<Tick, kKinds>, kKinds> ended_{};  // for the later kind, of the earlier
  std::array<std::unique_ptr<AccessLog>, kKinds> logs_;
};

}  // namespace belay::check
