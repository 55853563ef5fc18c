// Groups of SIMT threads: the block, or some lanes of a warp.
#pragma once

#include "kernel_operator.h"

namespace cooperative_groups {

class thread_group {
 public:
  // With no lanes, it is the block.
  thread_group() : thread_group(0) {}
  explicit thread_group(uint32_t lanes, uint32_t meta_rank = 0, uint32_t meta_size = 1)
      : lanes_(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

  void sync(BELAY_CALLER) const { lanes_ == 0 ? asc_syncthreads(where) : static_cast<void>(asc_activemask(where)); }
  unsigned long long num_threads() const { return lanes_ == 0 ? blockDim.x * blockDim.y * blockDim.z : __popc(lanes_); }
  unsigned long long size() const { return num_threads(); }
  unsigned long long thread_rank() const {
    return lanes_ == 0 ? belay::kernel::simt::thread_rank() : __popc(lanes_ & lanemask_lt());
  }

  // The part of `count` threads that has this one.
  template <typename Group>
  Group belay_part(uint32_t count) const {
    const uint32_t rank = thread_rank();
    uint32_t lanes = 0;
    for (uint32_t other = rank - rank % count; other < rank - rank % count + count && other < size(); ++other)
      lanes |= 1U << lane_of(other);
    return Group(lanes, rank / count, (size() + count - 1) / count);
  }

 protected:
  int32_t lane_of(uint32_t rank) const {
    if (lanes_ == 0) return static_cast<int32_t>(rank % warpSize);
    uint32_t left = lanes_;
    for (; rank != 0; --rank) left &= left - 1;
    return __ffs(left) - 1;
  }

  uint32_t lanes_;
  uint32_t meta_rank_;
  uint32_t meta_size_;
};

class thread_block : public thread_group {
 public:
  static void sync(BELAY_CALLER) { asc_syncthreads(where); }
  static unsigned int thread_rank() { return belay::kernel::simt::thread_rank(); }
  static unsigned int num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned int size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  using thread_group::thread_group;

  unsigned long long meta_group_rank() const { return meta_rank_; }
  unsigned long long meta_group_size() const { return meta_size_; }

  template <typename T>
  T shfl(T var, int src_rank, BELAY_CALLER) const {
    return asc_shfl(var, lane_of(static_cast<uint32_t>(src_rank) % size()), warpSize, where);
  }
  template <typename T>
  T shfl_up(T var, unsigned int delta, BELAY_CALLER) const {
    return shfl(var, static_cast<int>(thread_rank() - (delta <= thread_rank() ? delta : 0)), where);
  }
  template <typename T>
  T shfl_down(T var, unsigned int delta, BELAY_CALLER) const {
    return shfl(var, static_cast<int>(thread_rank() + (thread_rank() + delta < size() ? delta : 0)), where);
  }

  unsigned int ballot(int predicate, BELAY_CALLER) const {
    const uint32_t ayes = asc_ballot(predicate, where);
    uint32_t by_rank = 0;
    for (uint32_t rank = 0; rank < size(); ++rank) by_rank |= (ayes >> lane_of(rank) & 1) << rank;
    return by_rank;
  }
  int any(int predicate, BELAY_CALLER) const { return ballot(predicate, where) != 0 ? 1 : 0; }
  int all(int predicate, BELAY_CALLER) const { return ballot(predicate == 0 ? 1 : 0, where) == 0 ? 1 : 0; }

  friend coalesced_group binary_partition(const coalesced_group& g, bool pred, belay::SourceLocation where);
};

template <unsigned int Size, typename ParentT = void>
class thread_block_tile : public coalesced_group {
  static_assert(Size != 0 && Size <= warpSize && (Size & (Size - 1)) == 0, "a tile has 1, 2, 4, 8, 16 or 32 threads");

 public:
  using coalesced_group::coalesced_group;
  template <typename Other>
  thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}

  static constexpr unsigned long long size() { return Size; }
  static constexpr unsigned long long num_threads() { return Size; }

  template <typename T>
  T shfl_xor(T var, unsigned int lane_mask, BELAY_CALLER) const {
    return shfl(var, static_cast<int>(thread_rank() ^ lane_mask), where);
  }
};

inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads(BELAY_CALLER) { return coalesced_group(asc_activemask(where)); }

inline coalesced_group binary_partition(const coalesced_group& g, bool pred, BELAY_CALLER) {
  const uint32_t ayes = asc_ballot(pred ? 1 : 0, where) & g.lanes_;
  const bool is_whole = ayes == 0 || ayes == g.lanes_;
  return coalesced_group(pred ? ayes : g.lanes_ & ~ayes, pred && !is_whole ? 1 : 0, is_whole ? 1 : 2);
}

template <unsigned int Size, typename ParentT>
thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g) {
  return g.template belay_part<thread_block_tile<Size, ParentT>>(Size);
}
inline thread_group tiled_partition(const thread_group& parent, unsigned int tilesz) {
  return parent.belay_part<thread_group>(tilesz);
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned int tilesz) {
  return parent.belay_part<coalesced_group>(tilesz);
}

}  // namespace cooperative_groups
