#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::Each;
using testing::ElementsAre;

class Copies : public testing::Test {
 protected:
  void run(const std::function<void(Ub&)>& kernel) {
    const Rules rules = device.run([&] {
      Ub ub;
      kernel(ub);
    });
    EXPECT_EQ(rules, Rules{}) << device.findings[0].message;
  }

  Device device;
  GlobalTensor<float> input = device.global(counting<float>(1024, 1));
  GlobalTensor<float> output = device.output<float>(1024);
};

TEST_F(Copies, SkipTheGapsBetweenRows) {
  run([&](Ub& ub) {
    const auto local = ub.filled<float>(32);
    DataCopy(local, input[3], {2, 1, 1, 2});
    EXPECT_THAT(values_of(local[23], 2), ElementsAre(0, 20));
    const auto other = ub.filled<float>(32);
    PipeBarrier<PIPE_ALL>();
    DataCopy(other, local, 32);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, other, {2, 1, 2, 0});
  });
  EXPECT_THAT(values_of(output[7], 2), ElementsAre(11, 20));
}

TEST_F(Copies, PadAsTheParametersSay) {
  run([&](Ub& ub) {
    const auto local = ub.filled<float>(16);
    const auto padded = [&](const DataCopyPadExtParams<float>& pad) {
      DataCopyPad(local, input, {2, 12, 4, 0, 0}, pad);
      PipeBarrier<PIPE_ALL>();
      return values_of(local[8]);
    };
    EXPECT_THAT(padded({true, 1, 2, -1}), ElementsAre(-1, 5, 6, 7, -1, -1, -1, -1));
    EXPECT_THAT(padded({true, 0, 0, -1}), ElementsAre(5, 6, 7, 5, 5, 5, 5, 5))
        << "without side padding, the first element fills";
    EXPECT_GT(padded({false, 0, 1, -1})[3], 1e15);
    SetPadValue(9.0F);
    EXPECT_EQ(padded({false, 0, 1, -1})[3], 9);
  });
}

TEST_F(Copies, StoreExactlyTheBytesAskedFor) {
  run([&](Ub& ub) { DataCopyPad(output[1], ub.with(counting<float>(24, 1)), DataCopyParams{2, 8, 1, 4}); });
  EXPECT_THAT(values_of(output, 7), ElementsAre(0, 1, 2, 0, 17, 18, 0));
}

TEST_F(Copies, ConvertBetweenNdAndNz) {
  run([&](Ub& ub) {
    const auto fractal = ub.filled<float>(48, -1);
    DataCopy(fractal, input, Nd2NzParams{1, 2, 10, 0, 20, 3, 1, 0});
    EXPECT_THAT(values_of(fractal[7], 2), ElementsAre(8, 21));
    EXPECT_THAT(values_of(fractal[32], 3), ElementsAre(29, 30, 0));
    DataCopy(output, ub.with(counting<float>(64)), Nz2NdParamsFull{1, 2, 32, 1, 2, 40, 1});
  });
  EXPECT_THAT(values_of(output[15], 2), ElementsAre(15, 32));
  EXPECT_THAT(values_of(output[55], 2), ElementsAre(31, 48));
}

TEST_F(Copies, CutSlices) {
  run([&](Ub& ub) {
    const auto local = ub.filled<float>(96);
    const SliceInfo from[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}};
    const SliceInfo to[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};
    DataCopy(local, input, to, from, 2);
    EXPECT_THAT(values_of(local[23], 2), ElementsAre(40, 48));
    EXPECT_THAT(values_of(local[47], 2), ElementsAre(71, 2 * 87 + 17));
  });
}

TEST_F(Copies, AccumulateWhileAnAtomicModeIsOn) {
  const auto halves = device.output<half>(16);
  run([&](Ub& ub) {
    const auto values = ub.with(counting<float>(8, -4));
    SetAtomicAdd<float>();
    DataCopy(output, values, 8);
    DataCopy(output, values, 8);
    SetAtomicMax<float>();
    DataCopy(output[8], values, 8);
    SetAtomicAdd<half>();
    for (int i = 0; i < 3; ++i) DataCopy(halves, ub.filled<half>(16, 1.5), 16);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(output, values, DataCopyExtParams{1, 4, 0, 0, 0});
  });
  EXPECT_THAT(values_of(output, 3), ElementsAre(-4, -6, -4));
  EXPECT_THAT(values_of(output[11], 3), ElementsAre(0, 0, 1));
  EXPECT_THAT(floats_of(halves), Each(4.5));
}

TEST_F(Copies, FillGlobalMemoryThroughSpareUb) {
  const auto large = device.output<int64_t>(50001);
  run([&](Ub& ub) {
    const auto kept = ub.filled<float>(8, 3);
    InitGlobalMemory(large, 50000, -5);
    EXPECT_THAT(values_of(kept), Each(3));
  });
  EXPECT_THAT(values_of(large, 50000), Each(-5));
  EXPECT_EQ(values_of(large).back(), 0);
}

TEST_F(Copies, ReachSingleElements) {
  run([&](Ub& ub) {
    const auto local = ub.filled<half>(4);
    local.SetValue(1, input.GetValue(6));
    local(2) = local(1) + input(0);
    output.SetValue(3, local.GetValue(2));
    output(3) += 1;
  });
  EXPECT_EQ(values_of(output)[3], 9);
}

TEST_F(Copies, GoThroughQueuesInOrderAndRotateTheirBuffers) {
  run([&](Ub& ub) {
    TQue<TPosition::VECIN, 2> queue;
    ub.pipe.InitBuffer(queue, 2, 20);
    const auto first = queue.AllocTensor<float>();
    const auto second = queue.AllocTensor<float>();
    EXPECT_EQ(second.GetPhyAddr() - first.GetPhyAddr(), 32U);
    EXPECT_FALSE(queue.HasIdleBuffer());
    queue.EnQue(second);
    queue.EnQue(first);
    EXPECT_FALSE(queue.VacantInQue());
    EXPECT_EQ(queue.DeQue<float>().GetPhyAddr(), second.GetPhyAddr());
    queue.FreeTensor(second);
    EXPECT_EQ(queue.AllocTensor<half>().GetPhyAddr(), second.GetPhyAddr());
    EXPECT_EQ(queue.GetTensorCountInQue(), 1);
    EXPECT_EQ(GetTPipePtr(), &ub.pipe);
    queue.FreeTensor(second);
    queue.FreeTensor(queue.DeQue<float>());
  });
}

TEST_F(Copies, SharedPoolsAndResetsReuseMemory) {
  run([&](Ub& ub) {
    TBufPool<TPosition::VECCALC> first;
    TBufPool<TPosition::VECCALC> second;
    TBuf<> a;
    TBuf<> b;
    const uint64_t start = ub.filled<float>(8).GetPhyAddr();
    ub.pipe.InitBufPool(first, 256);
    ub.pipe.InitBufPool(second, 128, first);
    first.InitBuffer(a, 64);
    second.InitBuffer(b, 64);
    EXPECT_EQ(a.Get<float>().GetPhyAddr(), start + 32);
    EXPECT_EQ(b.GetWithOffset<float>(8, 32).GetPhyAddr(), start + 64);
    ub.pipe.Reset();
    EXPECT_EQ(ub.filled<float>(8).GetPhyAddr(), start);
  });
}

TEST_F(Copies, PrintByTheArgumentsOwnTypes) {
  run([&](Ub& ub) {
    AscendC::printf("%d %lu %x %5.2f %f %s %% %d\n", int64_t{-5000000000}, 7, -1, half(1.5), 2, "text");
    DumpTensor(ub.with(counting<half>(4)), 5, 3);
  });
  EXPECT_EQ(device.printed,
            "-5000000000 7 ffffffff  1.50 2.000000 text % %d\nDumpTensor: desc=5, addr=0, data_type=float16, "
            "position=UB, dump_size=3\n[0, 1, 2]\n");
}

}  // namespace
}  // namespace belay::test
