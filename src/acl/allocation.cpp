#include "acl/allocation.h"

#include <sys/mman.h>

namespace belay::acl {

Allocation::Allocation(std::shared_ptr<machine::DeviceBuffer> buffer, SourceLocation where, Reach reach)
    : contents(buffer->host()), buffer_(std::move(buffer)), where_(where), reach_(reach) {
  if (reach == Reach::kDeviceOnly) buffer_->protect(PROT_NONE);
  if (is_tensor()) start_again();
}

void Allocation::start_again() {
  contents = check::Contents(buffer_->host(), true);
  life = Life::kLive;
  last_kernel = {};
  buffer_->rename("a tensor");
  buffer_->fill_on_demand(0);
  buffer_->close();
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
  if (allocation_.is_tensor()) {
    const check::Range inside = offsets_.within({0, allocation_.bytes()});
    if (protection == PROT_NONE) return allocation_.buffer().close();
    allocation_.buffer().reach(inside.begin, inside.size());
    return;
  }
  if (offsets_.end > allocation_.bytes()) return allocation_.buffer().protect(protection);
  const uint64_t begin = std::max(offsets_.begin, kReachBytes) - kReachBytes;
  allocation_.buffer().protect(protection, begin, offsets_.end + kReachBytes - begin);
}

bool has_had_its_error(const check::Origin& origin) {
  return !origin.is_doubtful &&
         (origin.kind == check::Origin::Kind::kUncleared || (origin.breach != nullptr && origin.takes_the_blame()));
}

}  // namespace belay::acl
