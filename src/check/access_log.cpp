#include "check/access_log.h"

#include "base/arithmetic.h"

namespace belay::check {

AccessLog::AccessLog(uint64_t memory_bytes)
    : pages_(divide_up(memory_bytes, kPageBytes)),
      blocks_(std::make_unique_for_overwrite<Stamp[]>(pages_.size() * kPageBlocks)) {}

void AccessLog::add(const isa::Operand& operand, Stamp stamp) {
  for_each_span(operand, [&](Range bytes) { add(bytes, stamp); });
}

void AccessLog::add_any(Range bytes, Stamp stamp) {
  for (uint64_t at = bytes.begin, end = 0; at < bytes.end; at = end) {
    const uint64_t left = bytes.end - at;
    if (at % kPageBytes == 0 && left >= kPageBytes) {
      end = at + kPageBytes;
      Page& page = pages_[at / kPageBytes];
      page.latest = stamp.tick;
      page.whole = stamp;
      page.own_blocks = page.split_blocks = 0;
    } else if (at % kBlockBytes == 0 && left >= kBlockBytes) {
      end = std::min(round_down(bytes.end, kBlockBytes), round_down(at, kPageBytes) + kPageBytes);
      add_blocks({at, end}, stamp);
    } else {
      end = std::min(bytes.end, round_down(at, kBlockBytes) + kBlockBytes);
      add_within_block({at, end}, stamp);
    }
  }
}

void AccessLog::add_within_block(Range bytes, Stamp stamp) {
  const uint64_t block = bytes.begin / kBlockBytes;
  const uint64_t bit = uint64_t{1} << block % kPageBlocks;
  Page& page = pages_[bytes.begin / kPageBytes];
  if ((page.split_blocks & bit) == 0) {
    if (page.bytes == nullptr) page.bytes = std::make_unique_for_overwrite<Stamp[]>(kPageBytes);
    const Stamp earlier = (page.own_blocks & bit) != 0 ? blocks_[block] : page.whole;
    std::fill_n(&page.bytes[block % kPageBlocks * kBlockBytes], kBlockBytes, earlier);
    page.own_blocks |= bit;
    page.split_blocks |= bit;
  }
  page.latest = stamp.tick;
  std::fill_n(&page.bytes[bytes.begin % kPageBytes], bytes.size(), stamp);
}

// Calls visit(some bytes, their stamp) for the stamps after `ended`, until it returns true. Says whether it did.
template <typename Visitor>
bool AccessLog::scan(Range bytes, Tick ended, Visitor visit) const {
  for (uint64_t at = bytes.begin, end = 0; at < bytes.end; at = end) {
    const Page& page = pages_[at / kPageBytes];
    const uint64_t block = at / kBlockBytes;
    const uint64_t bit = uint64_t{1} << block % kPageBlocks;
    Stamp stamp = page.whole;
    if (page.latest <= ended || page.own_blocks == 0) {
      end = round_down(at, kPageBytes) + kPageBytes;
    } else if ((page.split_blocks & bit) == 0) {
      end = (block + 1) * kBlockBytes;
      if ((page.own_blocks & bit) != 0) stamp = blocks_[block];
    } else {
      end = at + 1;
      stamp = page.bytes[at % kPageBytes];
    }
    if (stamp.tick > ended && visit(Range{at, std::min(end, bytes.end)}, stamp)) return true;
  }
  return false;
}

bool AccessLog::has_exactly(Range bytes, Tick ended) const {
  return scan(bytes, ended, [](Range, Stamp) { return true; });
}

void AccessLog::for_each(Range bytes, Tick ended, const std::function<void(Range, Stamp)>& visit) const {
  scan(bytes, ended, [&](Range part, Stamp stamp) { return visit(part, stamp), false; });
}

std::optional<AccessLog::Found> AccessLog::find(const isa::Operand& operand, Tick ended) const {
  if (!has(hull_of(operand), ended)) return std::nullopt;
  std::optional<Found> found;
  for_each_span(operand, [&](Range span) {
    scan(span, ended, [&](Range bytes, Stamp stamp) {
      if (!found || stamp.tick > found->stamp.tick) {
        found = {stamp, bytes};
      } else if (stamp == found->stamp && bytes.begin <= found->bytes.end) {
        found->bytes.end = std::max(found->bytes.end, bytes.end);
      }
      return false;
    });
  });
  return found;
}

}  // namespace belay::check
