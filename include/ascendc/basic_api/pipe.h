// TPipe, TBufPool, TBuf and the queues: who has which part of UB, and when.
#pragma once

#include "basic_api/data_copy.h"
#include "basic_api/std.h"
#include "basic_api/sync.h"
#include "basic_api/tensor.h"

namespace AscendC {
template <TPosition pos>
class TBuf;
}  // namespace AscendC

namespace belay::kernel {

constexpr Pipe kDrainsL0c = BELAY_HAS_FIXPIPE ? Pipe::kFixpipe : Pipe::kVector;

// The pipe that brings data from one position to the next.
constexpr Pipe pipe_between(AscendC::TPosition from, AscendC::TPosition to) {
  return isa::pipe_between(space_of(to), space_of(from));
}

// The pipe that reads a tensor which has arrived at `to`.
constexpr Pipe consumer_at(AscendC::TPosition to) {
  switch (space_of(to)) {
    case Space::kGlobal: return Pipe::kMte3;
    case Space::kUnified: return Pipe::kVector;
    case Space::kL1: return Pipe::kMte1;
    case Space::kFixpipeBuffer: return Pipe::kFixpipe;
    default: return Pipe::kCube;
  }
}

constexpr Pipe producer_at(AscendC::TPosition from) {
  return from == AscendC::TPosition::GM ? Pipe::kMte2 : Pipe::kVector;
}

// Where a queue from `src` to `dst` keeps its buffers.
constexpr AscendC::TPosition home_of(AscendC::TPosition src, AscendC::TPosition dst) {
  return src == AscendC::TPosition::GM || isa::is_cube_memory(space_of(dst)) ? dst : src;
}

constexpr QueueKind queue_kind(AscendC::TPosition src, AscendC::TPosition dst, int32_t depth) {
  using AscendC::TPosition;
  const Space space = space_of(home_of(src, dst));
  if (space == Space::kL0C && dst == TPosition::C2) return {space, Pipe::kVector, Pipe::kCube, depth};
  if (space == Space::kL0C) return {space, Pipe::kCube, kDrainsL0c, depth};
  if (space != Space::kUnified)
    return {space, pipe_between(src, dst), consumer_at(dst), depth,
            dst == TPosition::TSCM && space_of(src) == Space::kUnified};
  // A queue from VECIN straight to VECOUT is filled by loads and drained by stores.
  if (src == TPosition::VECIN && dst == TPosition::VECOUT) return {space, Pipe::kMte2, Pipe::kMte3, depth};
  return {space, producer_at(src), consumer_at(dst), depth};
}

// The two ends of a TQue at `pos`.
constexpr AscendC::TPosition source_of(AscendC::TPosition pos) {
  if (pos == AscendC::TPosition::VECIN || pos == AscendC::TPosition::GM || pos == AscendC::TPosition::C1 ||
      space_of(pos) == Space::kL1)
    return AscendC::TPosition::GM;
  return space_of(pos) == Space::kUnified || space_of(pos) == Space::kL0C ? pos : AscendC::TPosition::A1;
}

constexpr AscendC::TPosition destination_of(AscendC::TPosition pos) {
  using AscendC::TPosition;
  return pos == TPosition::VECOUT || pos == TPosition::CO2 ? TPosition::GM
         : pos == TPosition::CO1                           ? TPosition::CO2
                                                           : pos;
}

template <Space Where>
constexpr void note_buffer() {
  if constexpr (Where == Space::kUnified) note_use<Use::kVector, std::integral_constant<Space, Where>>();
}

// What TPipe and TBufPool have in common.
class PoolOwner {
 public:
  template <typename Queue>
  bool InitBuffer(Queue& que, int64_t num, int64_t len, BELAY_CALLER) {
    note_buffer<Queue::kKind.space>();
    que.handle_ = open_queue({"InitBuffer", where}, handle_, Queue::kKind, num, len);
    if (const char* objection = Queue::objection_of_config(num, len))
      warn_against_page({"InitBuffer", where}, objection);
    return true;
  }

  // Each tuple is the address and the length of one buffer.
  template <typename Queue, typename U, typename V, typename... Addrs>
  bool InitBuffer(Queue& que, const AscendC::Std::tuple<U, V>& addr0, const Addrs&... addrs) {
    note_buffer<Queue::kKind.space>();
    const Call call{"InitBuffer", {}};
    const auto place = [&](const auto& addr) {
      return place_buffer(call, Queue::kKind.space, AscendC::Std::get<0>(addr), AscendC::Std::get<1>(addr));
    };
    const View buffers[] = {place(addr0), place(addrs)...};
    que.handle_ = open_queue_at(call, handle_, Queue::kKind, buffers, 1 + sizeof...(Addrs));
    return true;
  }

  template <AscendC::TPosition pos>
  bool InitBuffer(AscendC::TBuf<pos>& buf, int64_t len, BELAY_CALLER) {
    note_buffer<space_of(pos)>();
    buf.view_ = reserve_buffer({"InitBuffer", where}, handle_, space_of(pos), len);
    return true;
  }

  // Kernels initialise a TBuf as a queue too. Every buffer takes its room, and Get gives the first.
  template <AscendC::TPosition pos>
  bool InitBuffer(AscendC::TBuf<pos>& buf, int64_t num, int64_t len, BELAY_CALLER) {
    InitBuffer(buf, len, where);
    for (int64_t spare = 1; spare < static_cast<uint8_t>(num); ++spare)
      reserve_buffer({"InitBuffer", where}, handle_, space_of(pos), len);
    return true;
  }

  template <typename Pool>
  bool InitBufPool(Pool& bufPool, int64_t len, BELAY_CALLER) {
    return InitBufPool(bufPool, len, PoolOwner(), where);
  }

  template <typename Pool>
  bool InitBufPool(Pool& bufPool, int64_t len, const PoolOwner& shareBuf, BELAY_CALLER) {
    static_cast<PoolOwner&>(bufPool).handle_ =
        open_pool({"InitBufPool", where}, handle_, shareBuf.handle_, space_of(Pool::kPosition), len, Pool::kMaxBuffers);
    return true;
  }

  void Reset(BELAY_CALLER) { reset_pool({"Reset", where}, handle_); }

 protected:
  Handle handle_ = 0;
};

}  // namespace belay::kernel

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
  static constexpr TPosition kPosition = belay::kernel::home_of(src, dst);
  static constexpr belay::kernel::QueueKind kKind = belay::kernel::queue_kind(src, dst, depth);

  static constexpr const char* objection_of_config([[maybe_unused]] int64_t num, [[maybe_unused]] int64_t len) {
    if constexpr (std::is_convertible_v<decltype(mask), const TQueConfig*>) {
      if ((mask->bufferNumber != 0 && mask->bufferNumber != num) || (mask->bufferLen != 0 && mask->bufferLen != len))
        return "differs from the bufferNumber or the bufferLen of the queue's TQueConfig";
      if (mask->nd2nz && dst != TPosition::A1 && dst != TPosition::B1)
        return "is given a queue whose TQueConfig has nd2nz, which is only for A1 and B1";
      if (mask->nz2nd && src != TPosition::CO2)
        return "is given a queue whose TQueConfig has nz2nd, which is only for CO2";
    }
    return nullptr;
  }

  // The calls that take the tensor as an argument are for a depth of 0, and the others for any other.
  template <bool InPlace>
  static void check_depth([[maybe_unused]] const belay::kernel::Call& call) {
    if constexpr (InPlace != (depth == 0)) {
      belay::kernel::warn_against_page(call, InPlace ? "takes a tensor as its argument only in a queue of depth 0"
                                                     : "has this form only in a queue whose depth is not 0");
    }
  }

  static void check_can_ask(const belay::kernel::Call& call) {
    check_depth<false>(call);
    if constexpr (dst == TPosition::TSCM) belay::kernel::warn_against_page(call, "is not for a TSCM");
  }

 public:
  template <typename T>
  LocalTensor<T> AllocTensor(BELAY_CALLER) {
    check_depth<false>({"AllocTensor", where});
    return {belay::kernel::allocate({"AllocTensor", where}, handle_), kPosition};
  }

  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor, BELAY_CALLER) {
    check_depth<true>({"AllocTensor", where});
    tensor = {belay::kernel::allocate({"AllocTensor", where}, handle_), kPosition};
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, BELAY_CALLER) {
    belay::kernel::enqueue({"EnQue", where}, handle_, tensor.view(), kKind.producer, kKind.consumer);
    return true;
  }

  template <TPosition srcUserPos, TPosition dstUserPos, typename T>
  bool EnQue(const LocalTensor<T>& tensor, BELAY_CALLER) {
    constexpr bool kIsBoundForStore = srcUserPos == TPosition::VECCALC && dstUserPos == TPosition::VECOUT;
    belay::kernel::enqueue({"EnQue", where}, handle_, tensor.view(), belay::kernel::producer_at(srcUserPos),
                           belay::kernel::consumer_at(kIsBoundForStore ? TPosition::GM : dstUserPos));
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue(BELAY_CALLER) {
    check_depth<false>({"DeQue", where});
    return {belay::kernel::dequeue({"DeQue", where}, handle_, nullptr), kPosition};
  }

  // For a kernel that still has the tensor, and wants only the wait.
  void DeQue(BELAY_CALLER) { DeQue<uint8_t>(where); }

  template <TPosition srcUserPos, TPosition dstUserPos, typename T>
  LocalTensor<T> DeQue(BELAY_CALLER) {
    return DeQue<T>(where);
  }

  template <typename T>
  void DeQue(LocalTensor<T>& tensor, BELAY_CALLER) {
    check_depth<true>({"DeQue", where});
    const belay::kernel::View wanted = tensor.view();
    belay::kernel::dequeue({"DeQue", where}, handle_, &wanted);
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor, BELAY_CALLER) {
    belay::kernel::release({"FreeTensor", where}, tensor.view());
  }

  TBuffAddr GetBufferAddr(TBufHandle buf, BELAY_CALLER) const {
    const auto slot = static_cast<uint32_t>(reinterpret_cast<uint64_t>(buf));
    return belay::kernel::address_of(belay::kernel::buffer_in_slot({"GetBufferAddr", where}, slot), kPosition);
  }

  int32_t GetTensorCountInQue(BELAY_CALLER) const {
    check_can_ask({"GetTensorCountInQue", where});
    return belay::kernel::queued_count({"GetTensorCountInQue", where}, handle_);
  }
  bool HasTensorInQue(BELAY_CALLER) const { return GetTensorCountInQue(where) > 0; }
  bool VacantInQue(BELAY_CALLER) const { return GetTensorCountInQue(where) < depth; }
  bool HasIdleBuffer(BELAY_CALLER) const {
    check_can_ask({"HasIdleBuffer", where});
    return belay::kernel::has_idle_buffer({"HasIdleBuffer", where}, handle_);
  }

  // The producer waits for every buffer's last consumer.
  void FreeAllEvent(BELAY_CALLER) const {
    check_depth<false>({"FreeAllEvent", where});
    belay::kernel::await_consumers({"FreeAllEvent", where}, handle_);
  }

  // For a pool with EXTERN_IMPL_BUFPOOL.
  void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t num, uint32_t /*len*/) { buffer_count_ = num; }
  template <typename Pool>
  void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle /*bufhandle*/, uint32_t curPoolAddr, uint32_t len,
                     BELAY_CALLER) {
    bufPool->belay_pool.place(*this, index, buffer_count_, curPoolAddr, len, where);
  }

 private:
  friend belay::kernel::PoolOwner;
  belay::kernel::Handle handle_ = 0;
  uint8_t buffer_count_ = 0;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<belay::kernel::source_of(pos), belay::kernel::destination_of(pos), depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get() const {
    return {view_, pos};
  }

  template <typename T>
  LocalTensor<T> Get(uint32_t len, BELAY_CALLER) const {
    return part<T>({"Get", where}, len, 0);
  }

  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset, BELAY_CALLER) const {
    return part<T>({"GetWithOffset", where}, size, bufOffset);
  }

  TBuffAddr GetBufferAddr(TBufHandle /*buf*/) const { return Get<uint8_t>().address_; }

  // CANN's TBuf has a queue's calls too, and kernels use them. It has one buffer, and orders nothing.
  template <typename T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <typename T>
  LocalTensor<T> DeQue() const {
    return Get<T>();
  }
  template <typename T>
  void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

  // For a pool with EXTERN_IMPL_BUFPOOL.
  void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t /*num*/, uint32_t /*len*/) {}
  template <typename Pool>
  void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle /*bufhandle*/, uint32_t curPoolAddr, uint32_t len,
                     BELAY_CALLER) {
    bufPool->belay_pool.place(*this, index, 1, curPoolAddr, len, where);
  }

 private:
  friend belay::kernel::PoolOwner;

  template <typename T>
  LocalTensor<T> part(belay::kernel::Call call, uint32_t size, uint32_t offset_bytes) const {
    if (offset_bytes % ONE_BLK_SIZE != 0) {
      belay::kernel::warn_against_page(call, "is given a bufOffset that is not a multiple of 32 bytes");
    } else if (view_.buffer_bytes != 0 && offset_bytes + belay::kernel::bytes_of<T>(size) > view_.buffer_bytes) {
      belay::kernel::warn_against_page(call,
                                       "asks for more than its TBuf holds; its length counts elements, not bytes");
    }
    LocalTensor<T> tensor = Get<uint8_t>()[offset_bytes].template ReinterpretCast<T>();
    tensor.SetSize(size);
    return tensor;
  }

  belay::kernel::View view_;
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public belay::kernel::PoolOwner {
  friend belay::kernel::PoolOwner;
  static constexpr TPosition kPosition = pos;
  static constexpr uint32_t kMaxBuffers = bufIDSize;
};

class TPipe : public belay::kernel::PoolOwner {
 public:
  TPipe(BELAY_CALLER) { Init(where); }
  ~TPipe() { belay::kernel::close_pipe(this, true); }

  void Init(BELAY_CALLER) {
    DestroyWithoutPipeAll();
    handle_ = belay::kernel::open_pipe({"TPipe", where}, this);
  }

  void Destroy(BELAY_CALLER) {
    belay::kernel::barrier({"Destroy", where}, belay::isa::Pipe::kAll);
    DestroyWithoutPipeAll();
  }

  // CANN has this for its CPU mode alone.
  uint8_t* GetBaseAddr(int8_t logicPos) const {
    const auto space = belay::kernel::space_of(static_cast<TPosition>(logicPos));
    return reinterpret_cast<uint8_t*>(belay::kernel::local_pointer({}, space, true));
  }

  // A part of global memory that holds what UB has no room for.
  template <typename T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize) {
    spill_.SetGlobalBuffer(reinterpret_cast<uint8_t*>(workspace.address_), bufferSize);
  }
  void InitSpmBuffer(int32_t /*bufferSize*/, BELAY_CALLER) {
    belay::kernel::unsupported({"InitSpmBuffer", where}, "the form for L1 is not modelled; give it a workspace");
  }
#define BELAY_SPILL(Name, writes)                                                                              \
  template <typename T>                                                                                        \
  void Name(const LocalTensor<T>& buffer, const DataCopyParams& params, int32_t offset = 0, BELAY_CALLER) {    \
    spill({#Name, where}, writes, buffer.view(), belay::kernel::checked_rows({#Name, where}, params), offset); \
  }                                                                                                            \
  template <typename T>                                                                                        \
  void Name(const LocalTensor<T>& buffer, int32_t size, int32_t offset = 0, BELAY_CALLER) {                    \
    const auto blocks = static_cast<int64_t>(belay::kernel::bytes_of<T>(size) / ONE_BLK_SIZE);                 \
    spill({#Name, where}, writes, buffer.view(), {1, blocks, 0, 0}, offset);                                   \
  }
  BELAY_SPILL(WriteSpmBuffer, true)
  BELAY_SPILL(ReadSpmBuffer, false)
#undef BELAY_SPILL

  void DestroyWithoutPipeAll() { belay::kernel::close_pipe(this, false); }

  template <HardEvent evt>
  TEventID AllocEventID(BELAY_CALLER) {
    return belay::kernel::free_event({"AllocEventID", where}, belay::kernel::setter_of(evt),
                                     belay::kernel::waiter_of(evt), true);
  }

  template <HardEvent evt>
  void ReleaseEventID(TEventID id, BELAY_CALLER) {
    belay::kernel::release_event({"ReleaseEventID", where}, belay::kernel::setter_of(evt),
                                 belay::kernel::waiter_of(evt), id);
  }

  TEventID FetchEventID(HardEvent evt, BELAY_CALLER) {
    return belay::kernel::free_event({"FetchEventID", where}, belay::kernel::setter_of(evt),
                                     belay::kernel::waiter_of(evt), false);
  }

  template <HardEvent evt>
  TEventID FetchEventID(BELAY_CALLER) {
    return FetchEventID(evt, where);
  }

 private:
  void spill(const belay::kernel::Call& call, bool writes, const belay::kernel::View& local,
             const belay::kernel::Rows& rows, uint32_t offset_bytes) const {
    namespace k = belay::kernel;
    const int64_t gap = writes ? rows.dst_gap : rows.src_gap;
    if (offset_bytes + static_cast<uint64_t>(rows.count * (rows.length + gap) - gap) * ONE_BLK_SIZE >
        spill_.GetSize(call.where))
      k::warn_against_page(call, "goes past the size that InitSpmBuffer was given");
    k::View global = spill_.view(offset_bytes);
    global.type = local.type;
    k::barrier(call, k::Pipe::kAll);
    k::copy_blocks(call, writes ? global : local, writes ? local : global, rows);
    k::barrier(call, k::Pipe::kAll);
  }

  GlobalTensor<uint8_t> spill_;
};

template <typename T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal, BELAY_CALLER) {
  popLocal = {belay::kernel::remaining_buffer({"PopStackBuffer", where}, belay::kernel::space_of(pos)), pos};
  return true;
}

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                             TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition kPosition = kPositions[static_cast<int>(hard)];

 public:
  uint32_t GetCurAddr() const { return next_; }

  template <TPosition pos, typename T>
  LocalTensor<T> Alloc(uint32_t tileSize, BELAY_CALLER) {
    const LocalTensor<T> tensor(pos, next_, tileSize, where);
    if constexpr (belay::kernel::space_of(pos) != belay::kernel::space_of(kPosition))
      belay::kernel::warn_against_page({"Alloc", where}, "is given a position outside its allocator's memory");
    belay::kernel::note_static_buffer({"Alloc", where}, tensor.view());
    next_ += tensor.view().buffer_bytes;
    return tensor;
  }

  template <typename T>
  LocalTensor<T> Alloc(uint32_t tileSize, BELAY_CALLER) {
    return Alloc<kPosition, T>(tileSize, where);
  }
  template <TPosition pos, typename T, uint32_t tileSize>
  LocalTensor<T> Alloc(BELAY_CALLER) {
    return Alloc<pos, T>(tileSize, where);
  }
  template <typename T, uint32_t tileSize>
  LocalTensor<T> Alloc(BELAY_CALLER) {
    return Alloc<kPosition, T>(tileSize, where);
  }

  template <typename Trait>
  LocalTensor<Trait> Alloc(BELAY_CALLER) {
    return Alloc<Trait::tPos, Trait>(Trait().belay_elements(), where);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(belay::kernel::current_pipe()); }

namespace AscendC {
using ::GetTPipePtr;
}
