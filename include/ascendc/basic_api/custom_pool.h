// EXTERN_IMPL_BUFPOOL: a TBufPool whose author chooses the address of each queue and buffer.
#pragma once

#include "basic_api/pipe.h"

namespace belay::kernel {

#pragma GCC visibility push(default)
uint64_t pool_start(const Call& call, Handle pool, Space space);
// The pool's next buffer will lie at `address`.
void seek_pool(const Call& call, Handle pool, Space space, uint64_t address);
#pragma GCC visibility pop

template <AscendC::TPosition Position, uint32_t Capacity>
class CustomPool : public PoolOwner {
 public:
  // The first of a queue's buffers places them all.
  template <typename Queue>
  void place(Queue& queue, uint32_t index, uint32_t count, uint32_t address, uint32_t bytes, SourceLocation where) {
    const Call call{"InitBufHandle", where};
    if (index == 0) {
      first_address_ = address;
      seek_pool(call, handle_, space_of(Position), address);
      InitBuffer(queue, count, bytes, where);
    } else if (address != first_address_ + index * bytes) {
      unsupported(call, "the buffers of one queue must lie one after another");
    }
  }

  uint32_t address(SourceLocation where) const {
    return has_address ? chosen_address : pool_start({"GetCurAddr", where}, handle_, space_of(Position));
  }

  AscendC::TBufHandle handle_at(uint8_t offset, SourceLocation where) {
    check({"GetBufHandle", where}, "offset < BUFID_SIZE", offset < Capacity);
    return &handles_[offset];
  }

  bool has_address = false;
  uint32_t chosen_address = 0;
  uint8_t buffer_count = 0;

 private:
  uint32_t first_address_ = 0;
  uint8_t handles_[Capacity] = {};
};

}  // namespace belay::kernel

#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                                     \
 public:                                                                                                           \
  static constexpr ::AscendC::TPosition kPosition = POSITION;                                                      \
  static constexpr uint32_t kMaxBuffers = 0; /* GetBufHandle checks the limit */                                   \
  ::belay::kernel::CustomPool<POSITION, BUFID_SIZE> belay_pool;                                                    \
  operator ::belay::kernel::PoolOwner&() { return belay_pool; }                                                    \
  void Init() { belay_pool.has_address = false, belay_pool.buffer_count = 0; }                                     \
  void Reset(BELAY_CALLER) { belay_pool.Reset(where), Init(); }                                                    \
  ::AscendC::TBufHandle GetBufHandle(uint8_t offset, BELAY_CALLER) { return belay_pool.handle_at(offset, where); } \
  void SetCurAddr(uint32_t curAddr) { belay_pool.has_address = true, belay_pool.chosen_address = curAddr; }        \
  uint32_t GetCurAddr(BELAY_CALLER) const { return belay_pool.address(where); }                                    \
  void SetCurBufSize(uint8_t curBufSize) { belay_pool.buffer_count = curBufSize; }                                 \
  uint8_t GetCurBufSize() const { return belay_pool.buffer_count; }
