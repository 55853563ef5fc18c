// The place of the next buffer in a pool that its author manages.
#include "basic_api/custom_pool.h"

#include "machine/core.h"

namespace belay::kernel {
namespace {

machine::Arena& arena_of(const Call& call, Handle pool, Space space) {
  machine::Core& core = machine::Core::current();
  if (pool == 0) core.fail(call, rule::kQueueMisuse, "{} on a pool before InitBufPool", call.api);
  return core.buffers.pools.at(pool).arena(space);
}

}  // namespace

uint64_t pool_start(const Call& call, Handle pool, Space space) { return arena_of(call, pool, space).begin; }

void seek_pool(const Call& call, Handle pool, Space space, uint64_t address) {
  machine::Arena& arena = arena_of(call, pool, space);
  if (address < arena.begin || address > arena.end) {
    machine::Core::current().fail(call, rule::kUbCapacity, "{} puts a buffer at {}, and its pool runs from {} to {}",
                                  call.api, address, arena.begin, arena.end);
  }
  arena.next = address;
}

}  // namespace belay::kernel
