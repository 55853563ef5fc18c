#include "acl/stream.h"

namespace belay::acl {

bool Stream::synchronize() {
  for (; !tasks_.empty(); tasks_.pop_front()) healthy_ = healthy_ && tasks_.front()();
  return healthy_;
}

}  // namespace belay::acl
