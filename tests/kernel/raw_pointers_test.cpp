// Calls on raw pointers, and pools that their authors manage.
#include "support/device.h"
#include "utils/debug/asc_dump.h"

namespace belay::test {
namespace {

using namespace AscendC;

TEST(RawPointers, ReachTheSameMemoryAsTensors) {
  Device device;
  const auto output = device.output<float>(8);
  EXPECT_EQ(device.run([&] {
    Ub ub;
    const auto source = ub.with(counting<float>(64));
    const auto sums = ub.filled<float>(8);
    auto* first = reinterpret_cast<float*>(sums.GetPhyAddr());
    DuplicateImpl(first, 7, 8);
    PipeBarrier<PIPE_V>();
    SetVectorMask<float>(4);
    vcadd(first, reinterpret_cast<float*>(source.GetPhyAddr()), 1, 1, 1, 8, false);
    ResetMask();
    PipeBarrier<PIPE_ALL>();
    asc_dump_ubuf(first, 1, 2);
    DataCopyUB2GMImpl(output.GetPhyAddr(0), first, {1, 1, 0, 0});
    PipeBarrier<PIPE_ALL>();
    ReduceSum(sums, source, ub.filled<float>(8), 3);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(GetAccVal(), __builtin_bit_cast(int32_t, 3.0F));
  }),
            Rules{});
  EXPECT_THAT(device.printed, testing::EndsWith("[6, 7]\n"));
  EXPECT_THAT(values_of(output, 2), testing::ElementsAre(6, 7));
}

struct GappedPool {
  template <typename Queue>
  void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes, uint32_t gap_bytes) {
    const uint32_t first = GetCurAddr() + gap_bytes;
    queue.InitStartBufHandle(GetBufHandle(GetCurBufSize()), count, bytes);
    for (uint32_t i = 0; i < count; ++i) queue.InitBufHandle(this, i, nullptr, first + i * bytes, bytes);
    SetCurAddr(first + count * bytes);
    SetCurBufSize(GetCurBufSize() + count);
  }

  EXTERN_IMPL_BUFPOOL(GappedPool, TPosition::VECCALC, 4)
};

TEST(CustomPool, PutsBuffersWhereItsAuthorSaysWithinItsRoom) {
  for (const uint32_t room_bytes : {256, 224}) {
    const Rules rules = Device().run([&] {
      Ub ub;
      const uint64_t base = ub.filled<uint8_t>(32).GetPhyAddr();
      GappedPool pool;
      ub.pipe.InitBufPool(pool, room_bytes);
      TQue<TPosition::VECIN, 2> queue;
      TBuf<> buffer;
      pool.InitBuffer(queue, 2, 32, 64);
      pool.InitBuffer(buffer, 1, 32, 96);
      const auto tensor = queue.AllocTensor<float>();
      EXPECT_EQ(tensor.GetPhyAddr() - base, 32 + 64U);
      EXPECT_EQ(buffer.Get<float>().GetPhyAddr() - base, 32 + 224U);
      queue.FreeTensor(tensor);
    });
    EXPECT_EQ(rules, room_bytes == 256 ? Rules{} : Rules{"ub-capacity?"});
  }
}

}  // namespace
}  // namespace belay::test
