// The kernel rules once more, in other styles than the twins': each fault must be reported first, at its own line.
#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;

using In = TQue<TPosition::VECIN, 1>;
using Out = TQue<TPosition::VECOUT, 1>;

class Styles : public Twins {
 protected:
  // Marks the line that the finding should name.
  void here(BELAY_CALLER) { line_ = where.line; }

  void faulty(const std::string& rule, const std::function<void(Ub&)>& kernel, BELAY_CALLER) {
    const testing::ScopedTrace trace(where.file, where.line, "");
    const Rules found = run(kernel);
    ASSERT_FALSE(found.empty()) << rule;
    EXPECT_EQ(found[0], rule) << said();
    EXPECT_EQ(device.findings[0].line, line_) << said();
  }

  void legal(const std::function<void(Ub&)>& kernel, BELAY_CALLER) {
    const testing::ScopedTrace trace(where.file, where.line, "");
    EXPECT_EQ(run(kernel), Rules{}) << said();
  }

  template <typename Queue>
  static Queue queue(Ub& ub, int buffers, int bytes) {
    Queue made;
    ub.pipe.InitBuffer(made, buffers, bytes);
    return made;
  }

  const GlobalTensor<float> x = device.global(counting<float>(1024));
  const GlobalTensor<float> y = device.output<float>(1024);

 private:
  std::atomic<int> line_ = 0;
};

TEST_F(Styles, Capacity) {
  faulty("ub-capacity?", [&](Ub& ub) {
    std::array<TBuf<>, 4> buffers;
    for (TBuf<>& buffer : buffers) here(), ub.pipe.InitBuffer(buffer, 49152 + (&buffer == buffers.data() ? 1 : 0));
  });
  faulty("ub-capacity?", [&](Ub& ub) {
    TBufPool<TPosition::VECCALC> pool;
    In in;
    ub.pipe.InitBufPool(pool, 1024);
    here(), pool.InitBuffer(in, 2, 513);
  });
  faulty("ub-capacity?", [&](Ub& ub) {
    const auto a = ub.filled<float>(47200);
    here(), Select(a, ub.filled<uint8_t>(32), a, 1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  });
  legal([](Ub& ub) {
    for (int phase = 0; phase < 3; ++phase, ub.pipe.Reset()) Duplicate(ub.fresh<float>(49152), 1.0F, 49152);
  });
}

TEST_F(Styles, LocalBounds) {
  faulty("ub-out-of-bounds?", [&](Ub& ub) {
    const auto rows = ub.fresh<float>(30);
    here(), DataCopyPad(rows, x, {6, 20, 0, 0, 0}, {});
  });
  faulty("ub-out-of-bounds?", [&](Ub& ub) {
    const auto a = ub.filled<half>(128);
    here(), Cast(ub.fresh<half>(128).ReinterpretCast<float>(), a, RoundMode::CAST_NONE, 128);
  });
  faulty("ub-out-of-bounds?", [&](Ub& ub) { here(), ub.filled<float>(8).SetValue(8, 1); });
  faulty("ub-out-of-bounds", [&](Ub& ub) { here(), ub.filled<float>(8)(9) = 1; });
  faulty("ub-out-of-bounds?", [&](Ub& ub) { here(), Brcb(ub.fresh<float>(40), ub.filled<float>(8), 1, {1, 8}); });
  faulty("ub-out-of-bounds?", [&](Ub& ub) {
    const auto table = ub.filled<float>(8);
    here(), Gather(ub.fresh<float>(8), table, ub.filled<uint32_t>(8, 64), 0, 8);
  });
  faulty("ub-out-of-bounds?", [&](Ub& ub) {
    const auto a = ub.filled<float>(1024);
    here(), ReduceMax(ub.fresh<float>(8), a, ub.fresh<float>(8), 1024);
  });
  faulty("ub-out-of-bounds?", [&](Ub& ub) { here(), Sigmoid(ub.fresh<float>(64), ub.filled<float>(128), 128); });
  legal([](Ub& ub) {
    uint64_t first_block[] = {0xFF, 0};
    const auto a = ub.filled<float>(5);
    Muls(a, a, 2.0F, first_block, 1, {1, 1, 8, 8});
    Duplicate(a, 0.0F, 8);
  });
}

TEST_F(Styles, Alignment) {
  faulty("ub-misaligned", [&](Ub& ub) {
    TBuf<> buffer;
    ub.pipe.InitBuffer(buffer, 1024);
    here(), Duplicate(buffer.Get<half>()[8], 0, 16);
  });
  faulty("ub-misaligned", [&](Ub& ub) { here(), store_exactly(y, ub.filled<float>(16)[3], 1); });
  faulty("ub-misaligned", [&](Ub& ub) {
    const auto a = ub.filled<float>(128);
    here(), CompareScalar(ub.fresh<uint8_t>(64)[8], a, 0.0F, CMPMODE::GT, 64);
  });
  legal([&](Ub& ub) {
    const auto a = ub.filled<float>(64);
    const auto sums = ub.fresh<float>(8);
    WholeReduceSum(sums[3], a, 64, 1, 1, 1, 8);
    ReduceSum(sums[5], a, ub.fresh<float>(64), 64);
    DataCopy(ub.fresh<float>(8), x[3], 8);
  });
}

TEST_F(Styles, Overlap) {
  faulty("vector-overlap?", [&](Ub& ub) {
    const auto a = ub.filled<int8_t>(1024);
    here(), Cast(a.ReinterpretCast<half>(), a, RoundMode::CAST_NONE, 32);
  });
  faulty("vector-overlap?", [&](Ub& ub) {
    const auto a = ub.filled<float>(256);
    here(), Add(a[64], a, a[64], 128);
  });
  legal([](Ub& ub) {
    const auto a = ub.filled<float>(256);
    for (int length = 128; length >= 8; length /= 2) Add(a, a, a[length], length);
    Max(a, a[64], a, 64, 3, {1, 1, 1, 0, 8, 0});
  });
}

TEST_F(Styles, UndefinedValues) {
  faulty("uninitialized-use", [&](Ub& ub) {
    const auto total = ub.fresh<float>(8);
    Axpy(total, ub.filled<float>(8), 2.0F, 8);
    order_all();
    here(), DataCopy(y, total, 8);
  });
  faulty("uninitialized-use", [&](Ub& ub) {
    const auto row = ub.fresh<float>(8);
    DataCopyPad(row, x, {1, 20, 0, 0, 0}, {true, 0, 0, 0});
    order_all();
    BlockReduceSum(row, row, 1, 8, 1, 1, 8);
    order_all();
    here(), store_exactly(y, row, 1);
  });
  faulty("uninitialized-use?", [&](Ub& ub) { here(), y.SetValue(0, ub.fresh<float>(8).GetValue(2)); });
  legal([&](Ub& ub) {
    const auto row = ub.fresh<float>(64);
    DataCopyPad(row, x, {1, 20, 0, 0, 0}, {});
    order_all();
    Exp(row, row, 64);
    uint64_t tail[] = {~uint64_t{0} << 5, 0};
    Duplicate(row, 0.0F, tail, 1, 1, 8);
    WholeReduceSum(row, row, 64, 1, 1, 1, 8);
    order_all();
    store_exactly(y, row, 1);
  });
}

TEST_F(Styles, ParametersThatDoNotFit) {
  const int past = 65536;
  const auto far = device.global(std::vector<float>(8 * (past + 8)));
  faulty("param-range", [&](Ub& ub) { here(), DataCopy(ub.fresh<float>(16), far, DataCopyParams(2, 1, past, 0)); });
  faulty("param-range", [&](Ub& ub) { here(), DataCopy(ub.fresh<float>(8), far, DataCopyParams(1, past + 1, 0, 0)); });
  faulty("param-range", [&](Ub& ub) {
    DataCopyParams in_bytes;
    here(), in_bytes.blockLen = past + 64;
    DataCopyPad(ub.fresh<float>(past / 2), far, in_bytes, {});
  });
  faulty("param-range",
         [&](Ub& ub) { here(), DataCopyPad(ub.fresh<float>(8), far, DataCopyExtParams(past + 1, 4, 0, 0, 0), {}); });
  faulty("param-range", [&](Ub& ub) { here(), DataCopyPad(ub.fresh<float>(32768), far, {4096, 4, 0, 0, 0}, {}); });
  faulty("param-range",
         [&](Ub& ub) { here(), WholeReduceSum(ub.fresh<half>(16), ub.filled<half>(256), 129, 1, 1, 1, 8); });
  faulty("param-range?", [&](Ub& ub) {
    const auto a = ub.filled<float>(64);
    here(), Add(a, a, a, 0, 1, {});
  });
  faulty("param-range", [&](Ub& ub) { here(), Brcb(ub.fresh<float>(64), ub.filled<float>(4096), 300, {1, 0}); });
  faulty("param-range", [&](Ub& ub) {
    const auto a = ub.filled<half>(128);
    here(), Compare(ub.fresh<uint8_t>(32), a, a, CMPMODE::LT, 64);
  });
  faulty("param-range", [&](Ub& ub) {
    here(), DataCopy(ub.fresh<float>(16), far, DataCopyParams(2, 1, past + 5, 0), DataCopyEnhancedParams());
  });
  legal([&](Ub& ub) {
    const auto a = ub.filled<float>(20000);
    DataCopy(ub.fresh<float>(16), far, DataCopyParams(2, 1, 5, 0), DataCopyEnhancedParams());
    Add(a, a, a, 20000);
    Muls(a, a, 2.0F, 0);
    Muls(a, a, 2.0F, 64, 0, {});
    DataCopy(a, x, 0);
    DataCopyPad(a, x, {0, 4, 0, 0, 0}, {});
    DataCopy(ub.fresh<float>(8), far, DataCopyParams(1, 1, past, -1));  // one row has no gaps
    DataCopyParams corrected(2, 1, past + 5, 0);
    corrected.srcStride = 1;
    DataCopy(ub.fresh<float>(16), far, corrected);
  });
}

TEST_F(Styles, GlobalBounds) {
  faulty("gm-out-of-bounds", [&](Ub& ub) { here(), DataCopy(ub.fresh<float>(32), x, {4, 1, 50, 0}); });
  faulty("gm-out-of-bounds", [&](Ub&) { here(), x.GetValue(1040); });
  faulty("gm-out-of-bounds", [&](Ub& ub) { here(), DataCopy(ub.fresh<float>(8), x[uint32_t{0} - 8], 8); });
  faulty("gm-out-of-bounds", [&](Ub&) { here(), InitOutput(y, 2048); });
  faulty("input-written", [&](Ub&) { here(), x.SetValue(0, 1); });
  legal([&](Ub& ub) {
    GlobalTensor<float> share;
    share.SetGlobalBuffer(const_cast<float*>(x.GetPhyAddr()) + 8, 8);
    DataCopy(ub.fresh<float>(64), share, 64);
    share.SetGlobalBuffer(const_cast<float*>(x.GetPhyAddr()) + 100000, 8);
  });
}

TEST_F(Styles, PipesOfOneCore) {
  // Freed before the store that reads it.
  faulty("pipe-race", [&](Ub& ub) {
    In in = queue<In>(ub, 1, 32);
    auto a = in.AllocTensor<float>();
    DataCopy(a, x, 8);
    in.EnQue(a);
    a = in.DeQue<float>();
    here(), DataCopy(y, a, 8);
    in.FreeTensor(a);
  });
  // The flags run one way, so the next load overtakes the arithmetic.
  faulty("pipe-race", [&](Ub& ub) {
    const auto a = ub.fresh<float>(8);
    const auto b = ub.fresh<float>(8);
    for (int tile = 0; tile < 2; ++tile) {
      here(), DataCopy(a, x[8 * tile], 8);
      order<HardEvent::MTE2_V>();
      Abs(b, a, 8);
    }
  });
  faulty("pipe-race", [&](Ub& ub) {
    const auto a = ub.fresh<float>(8);
    Duplicate(a, 1.0F, 8);
    PipeBarrier<PIPE_V>(), PipeBarrier<PIPE_MTE3>();
    here(), DataCopy(y, a, 8);
  });
  // The padding is cleared inside a queue's tensor, and then loaded over.
  faulty("pipe-race", [&](Ub& ub) {
    In in = queue<In>(ub, 2, 64);
    const auto a = in.AllocTensor<float>();
    Duplicate(a, 0.0F, 16);
    here(), DataCopy(a, x, 8);
    in.FreeTensor(a);
  });
  legal([&](Ub& ub) {
    auto through = queue<TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>>(ub, 2, 32);
    for (int tile = 0; tile < 5; ++tile) {
      auto a = through.AllocTensor<float>();
      DataCopy(a, x[8 * tile], 8);
      through.EnQue(a);
      a = through.DeQue<float>();
      DataCopy(y[8 * tile], a, 8);
      through.FreeTensor(a);
    }
  });
  legal([&](Ub& ub) {
    const std::array halves{ub.fresh<float>(8), ub.fresh<float>(8)};
    for (int id = 0; id < 2; ++id) SetFlag<HardEvent::MTE3_MTE2>(id);
    for (int tile = 0; tile < 5; ++tile) {
      const int id = tile % 2;
      WaitFlag<HardEvent::MTE3_MTE2>(id);
      DataCopy(halves[id], x[8 * tile], 8);
      SetFlag<HardEvent::MTE2_V>(id), WaitFlag<HardEvent::MTE2_V>(id);
      Abs(halves[id], halves[id], 8);
      SetFlag<HardEvent::V_MTE3>(id), WaitFlag<HardEvent::V_MTE3>(id);
      DataCopy(y[8 * tile], halves[id], 8);
      SetFlag<HardEvent::MTE3_MTE2>(id);
    }
    for (int id = 0; id < 2; ++id) WaitFlag<HardEvent::MTE3_MTE2>(id);
  });
  device.launch.auto_sync = false;
  faulty("pipe-race", [&](Ub& ub) {
    const auto a = ub.filled<float>(64);
    WholeReduceSum(a, a, 64, 1, 1, 1, 8);
    PipeBarrier<PIPE_V>();
    here(), a.GetValue(0);
  });
  faulty("pipe-race", [&](Ub& ub) {
    const auto a = ub.fresh<float>(8);
    a.SetValue(0, 1);
    here(), store_exactly(y, a, 1);
  });
}

TEST_F(Styles, FlagsAndEvents) {
  faulty("flag-unpaired", [&](Ub&) {
    SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);
    here(), WaitFlag<HardEvent::V_MTE2>(0);
  });
  faulty("flag-unpaired", [&](Ub& ub) {
    SetFlag<HardEvent::V_MTE3>(ub.pipe.FetchEventID(HardEvent::V_MTE3));
    here(), SetFlag<HardEvent::V_MTE3>(ub.pipe.FetchEventID(HardEvent::V_MTE3));
  });
  faulty("flag-unpaired", [&](Ub&) { here(), set_flag(PIPE_MTE3, PIPE_V, EVENT_ID3); });
  faulty("event-limit", [&](Ub& ub) {
    for (int tile = 0; tile < 9; ++tile) here(), ub.pipe.AllocEventID<HardEvent::MTE2_V>();
  });
  faulty("event-limit", [&](Ub& ub) {
    std::array<In, 9> queues;
    for (In& in : queues) ub.pipe.InitBuffer(in, 1, 32);
    for (In& in : queues) here(), in.AllocTensor<float>();
  });
  legal([](Ub& ub) {
    std::array<In, 12> queues;
    for (In& in : queues) {
      ub.pipe.InitBuffer(in, 1, 32);
      in.FreeTensor(in.AllocTensor<float>());
      in.FreeAllEvent();
    }
  });
}

TEST_F(Styles, Queues) {
  faulty("queue-exhausted", [&](Ub& ub) {
    In in = queue<In>(ub, 2, 32);
    for (int tile = 0; tile < 3; ++tile) {
      here(), in.EnQue(in.AllocTensor<float>());
      in.DeQue<float>();
    }
  });
  faulty("queue-misuse", [&](Ub&) {
    TBuf<> forgotten;
    here(), Duplicate(forgotten.Get<float>(), 0.0F, 8);
  });
  faulty("queue-misuse?", [&](Ub&) { here(), TPipe(); });
  faulty("queue-misuse", [&](Ub& ub) {
    In in = queue<In>(ub, 1, 32);
    Out out = queue<Out>(ub, 1, 32);
    in.EnQue(in.AllocTensor<float>());
    here(), out.DeQue<float>();
  });
  faulty("queue-leak?", [&](Ub& ub) { here(), queue<Out>(ub, 2, 32).AllocTensor<float>(); });
  faulty("mode-not-restored?", [&](Ub&) { here(), SetAtomicMax<half>(); });
  legal([&](Ub& ub) {
    auto in_place = queue<TQue<TPosition::VECIN, 0>>(ub, 1, 32);
    LocalTensor<float> a;
    for (int tile = 0; tile < 2; ++tile) {
      in_place.AllocTensor<float>(a);
      DataCopy(a, x, 8);
      in_place.EnQue(a);
      in_place.DeQue<float>(a);
      Abs(a, a, 8);
      in_place.FreeTensor(a);
    }
  });
}

TEST_F(Styles, SeveralCores) {
  device.launch.block_dim = 4;
  device.launch.type = isa::KernelType::kVectorOnly;
  const auto own = [](int count) { return GetBlockIdx() * count; };
  faulty("gm-core-race", [&](Ub& ub) { here(), store_exactly(y[own(5)], ub.filled<float>(8, 1 + own(1)), 6); });
  // One core clears the sum, and nobody waits for it.
  faulty("gm-core-race", [&](Ub& ub) {
    if (GetBlockIdx() == 0) InitOutput(y, 8);
    SetAtomicAdd<float>();
    here(), DataCopy(y, ub.filled<float>(8, 1), 8);
    SetAtomicNone();
  });
  faulty("gm-scalar-cacheline", [&](Ub&) { here(), y.SetValue(own(8), 77); });
  faulty("cross-core-deadlock", [&](Ub&) {
    for (int tile = 0; tile < (GetBlockIdx() == 3 ? 1 : 2); ++tile) here(), SyncAll();
  });
  faulty("cross-core-deadlock", [&](Ub&) {
    CrossCoreSetFlag<0, PIPE_MTE3>(1);
    here(), CrossCoreWaitFlag(2);
  });
  legal([&](Ub& ub) {
    store_exactly(y[own(3)], ub.filled<float>(8, 1 + own(1)), 3);
    y.SetValue(64 + own(16), 5);
    CrossCoreSetFlag<0, PIPE_MTE3>(17);
    CrossCoreWaitFlag(1);
    DataCopy(ub.fresh<float>(16), y, 16);
  });
  device.launch.block_dim = 49;
  faulty("sync-all-blocks", [&](Ub&) { here(), SyncAll(); });
}

}  // namespace
}  // namespace belay::test
