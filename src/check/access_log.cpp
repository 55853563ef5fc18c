#include "check/access_log.h"

#include <bit>
#include <numeric>
#include <tuple>

namespace belay::check {
namespace {

// Older footprints than this many distinct ones are forgotten, which bounds time and memory.
constexpr size_t kMaxFootprints = 4096;

auto shape_of(const LocalAccess& access) {
  const isa::Operand& operand = access.operand;
  return std::tie(access.hull.begin, access.hull.end, operand.repeat_stride_bytes, operand.block_stride_bytes,
                  operand.lanes.per_repeat, operand.lane_bits, operand.lanes.bits);
}

}  // namespace

AccessLog::AccessLog(uint64_t memory_bytes) : page_shift_(std::bit_width((memory_bytes - 1) / kPages)) {}

void AccessLog::add(const LocalAccess& access) {
  latest_ = access.tick;
  std::fill(page_latest_.begin() + (access.hull.begin >> page_shift_),
            page_latest_.begin() + ((access.hull.end - 1) >> page_shift_) + 1, access.tick);
  // A loop over elements or rows makes one entry.
  if (LocalAccess* last = accesses_.empty() ? nullptr : &accesses_.back();
      last != nullptr && last->hull.end == access.hull.begin && last->tick == access.tick &&
      last->where.line == access.where.line && last->api == access.api &&
      last->operand.buffer.begin == access.operand.buffer.begin && last->operand.is_dense() &&
      access.operand.is_dense()) {
    last->hull.end = access.hull.end;
    last->operand = {.space = last->operand.space,
                     .address = last->hull.begin,
                     .lanes = isa::Lanes::rows(1, last->hull.size()),
                     .buffer = last->operand.buffer};
    return;
  }
  if (accesses_.size() == compact_at_) compact();
  accesses_.push_back(access);
}

// Whatever waits for an access has waited for all earlier ones of its pipe, so only the last of each footprint counts.
void AccessLog::compact() {
  std::vector<uint32_t> order(accesses_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    return std::pair(shape_of(accesses_[a]), a) < std::pair(shape_of(accesses_[b]), b);
  });
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    if (shape_of(accesses_[order[i]]) == shape_of(accesses_[order[i + 1]])) accesses_[order[i]].tick = 0;
  }
  std::erase_if(accesses_, [](const LocalAccess& access) { return access.tick == 0; });
  if (accesses_.size() > kMaxFootprints) accesses_.erase(accesses_.begin(), accesses_.end() - kMaxFootprints);
  compact_at_ = std::max(compact_at_, 3 * accesses_.size());
}

const LocalAccess* AccessLog::find(const isa::Operand& operand, Range hull, Tick ended) const {
  if (std::none_of(page_latest_.begin() + (hull.begin >> page_shift_),
                   page_latest_.begin() + ((hull.end - 1) >> page_shift_) + 1, [&](Tick tick) { return tick > ended; }))
    return nullptr;
  for (auto access = accesses_.rbegin(); access != accesses_.rend() && access->tick > ended; ++access) {
    if (access->hull.meets(hull) && shared_bytes(access->operand, operand)) return &*access;
  }
  return nullptr;
}

}  // namespace belay::check
