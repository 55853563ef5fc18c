#include "acl/stream.h"

namespace belay::acl {

bool Stream::run_until(uint64_t count) {
  while (started_count_ < count && !tasks_.empty()) {
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    ++started_count_;
    if (healthy_ && !task()) healthy_ = false;
  }
  return healthy_;
}

}  // namespace belay::acl
