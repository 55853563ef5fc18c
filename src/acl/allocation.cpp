#include "acl/allocation.h"

#include <sys/mman.h>

namespace belay::acl {

Allocation::Allocation(std::shared_ptr<machine::DeviceBuffer> buffer, SourceLocation where, Reach reach)
    : contents(buffer->host()), buffer_(std::move(buffer)), where_(where), reach_(reach) {
  if (is_locked()) buffer_->protect(PROT_NONE);
}

Allocation::Access::Access(const Allocation& allocation, check::Range offsets)
    : allocation_(allocation), offsets_(offsets) {
  protect(PROT_READ | PROT_WRITE);
}

Allocation::Access::~Access() { protect(PROT_NONE); }

// The time grows with the pages, so a small copy into a large allocation opens only its own.
void Allocation::Access::protect(int protection) const {
  constexpr uint64_t kReachBytes = check::Contents::kReachBytes;
  if (!allocation_.is_locked()) return;
  if (offsets_.end > allocation_.bytes()) return allocation_.buffer().protect(protection);
  const uint64_t begin = std::max(offsets_.begin, kReachBytes) - kReachBytes;
  allocation_.buffer().protect(protection, begin, offsets_.end + kReachBytes - begin);
}

}  // namespace belay::acl
