// The place of the next buffer in a pool that its author manages.
#include "basic_api/custom_pool.h"

#include "kernel/core.h"

namespace belay::kernel {
namespace {

Arena& arena_of(const Call& call, Handle pool, Space space) {
  Core& core = Core::current();
  if (pool == 0) core.fail(call, rule::kQueueMisuse, "{} on a pool before InitBufPool", call.api);
  return core.buffers.pools.at(pool).arena(space);
}

}  // namespace

uint64_t pool_start(const Call& call, Handle pool, Space space) { return arena_of(call, pool, space).begin; }

void seek_pool(const Call& call, Handle pool, Space space, uint64_t address) {
  Arena& arena = arena_of(call, pool, space);
  if (address < arena.begin || address > arena.end) {
    Core::current().fail(call, rule::kUbCapacity, "{} puts a buffer at {}, and its pool runs from {} to {}", call.api,
                         address, arena.begin, arena.end);
  }
  arena.next = address;
}

}  // namespace belay::kernel
