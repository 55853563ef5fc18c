// Order within one core: races between pipes, flags, events and queues.
#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;
using enum HardEvent;

class Pipes : public Twins {
 protected:
  GlobalTensor<float> input = device.global(counting<float>(1024, 1));
  GlobalTensor<float> output = device.output<float>(1024);
};

TEST_F(Pipes, ARaceNamesBothSidesTheBufferAndTheMend) {
  int line = 0;
  expect({"pipe-race"}, [&](Ub& ub) {
    TBuf<> buffer;
    line = __LINE__ + 1;
    ub.pipe.InitBuffer(buffer, 256);
    DataCopy(buffer.Get<float>()[16], input, 16);
    Abs(ub.fresh<float>(64), buffer.Get<float>(), 64);
  });
  const Finding& finding = device.findings[0];
  EXPECT_EQ(finding.line, line + 2);
  EXPECT_EQ(finding.message,
            "Abs reads bytes 64 to 128 of the 256-byte buffer at UB offset 0 on pipe V, while DataCopy on pipe MTE2 "
            "may still be writing them");
  ASSERT_EQ(finding.notes.size(), 2U);
  EXPECT_EQ(finding.notes[0].line, line + 1);
  EXPECT_EQ(finding.notes[1].line, line);
  EXPECT_THAT(finding.hint, HasSubstr("HardEvent::MTE2_V"));
}

TEST_F(Pipes, EachPairNeedsItsOwnOrder) {
  for (int missing = 0; missing < 4; ++missing) {
    expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
      const auto x = ub.fresh<float>(64);
      const auto y = ub.fresh<float>(64);
      const auto keeps = [&](int step) { return !faulty || step != missing; };
      for (int tile = 0; tile < 2; ++tile) {
        DataCopy(x, input[tile * 64], 64);
        keeps(0) ? order<MTE2_V>() : PipeBarrier<PIPE_MTE2>();
        Abs(y, x, 64);
        keeps(1) ? order<V_MTE2>() : PipeBarrier<PIPE_MTE2>();
        keeps(2) ? order<V_MTE3>() : PipeBarrier<PIPE_V>();
        DataCopy(output[tile * 64], y, 64);
        if (keeps(3)) order<MTE3_V>();
        if (!keeps(0)) PipeBarrier<PIPE_ALL>();
      }
    });
  }
}

TEST_F(Pipes, OrderIsTransitiveAndBelongsToPipes) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    TQue<TPosition::VECIN, 1> unrelated;
    ub.pipe.InitBuffer(unrelated, 1, 32);
    const auto x = ub.fresh<float>(64);
    DataCopy(x, input, 64);
    unrelated.EnQue(unrelated.AllocTensor<float>());
    if (faulty) order<V_MTE3>();
    unrelated.FreeTensor(unrelated.DeQue<float>());
    if (!faulty) order<V_MTE3>();
    DataCopy(output, x, 64);
  });
}

TEST_F(Pipes, AQueueOrdersOnlyItsOwnTwoPipes) {
  const auto pass_through = [&](Ub& ub, auto queue) {
    ub.pipe.InitBuffer(queue, 2, 256);
    for (int tile = 0; tile < 6; ++tile) {
      auto x = queue.template AllocTensor<float>();
      DataCopy(x, input[tile * 64], 64);
      queue.EnQue(x);
      DataCopy(output[tile * 64], queue.template DeQue<float>(), 64);
      queue.FreeTensor(x);
    }
  };
  expect({}, [&](Ub& ub) { pass_through(ub, TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>()); });
  expect({"pipe-race", "pipe-race"}, [&](Ub& ub) { pass_through(ub, TQue<TPosition::VECIN, 1>()); });
}

TEST_F(Pipes, AutoSyncCoversTheScalarAndVectorPipes) {
  const auto kernel = [&](Ub& ub, int missing) {
    const auto x = ub.fresh<float>(64);
    Duplicate(x, 1, 64);
    if (missing != 0) PipeBarrier<PIPE_V>();
    Abs(x, x, 64);
    if (missing != 1) order<V_S>();
    const float value = x.GetValue(3);
    order<V_S>();
    x.SetValue(4, value);
    if (missing != 2) order<S_MTE3>();
    DataCopy(output, x, 64);
  };
  for (int missing = 0; missing < 3; ++missing) {
    device.launch.auto_sync = true;
    expect({}, [&](Ub& ub) { kernel(ub, missing); });
    device.launch.auto_sync = false;
    expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) { kernel(ub, faulty ? missing : -1); });
  }
}

TEST_F(Pipes, AScalarReadThatTheCompilerOrdersHoldsUpEveryPipe) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(64);
    DataCopy(x, input, 64);
    (faulty ? ub.filled<float>(8) : x).GetValue(0);
    DataCopy(output, x, 64);
  });
}

TEST_F(Pipes, CopiesOnOnePipeOverlapInTime) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(64);
    DataCopy(x, input, 64);
    if (!faulty) PipeBarrier<PIPE_MTE2>();
    DataCopy(x[56], input, 8);
  });
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.with(counting<float>(8));
    for (int row = 0; row < 2; ++row) {
      DataCopy(output[row * 5], x, 8);
      if (!faulty) PipeBarrier<PIPE_MTE3>();
    }
  });
  expect({}, [&](Ub& ub) {
    const auto same = ub.filled<float>(8, 2);
    for (int row = 0; row < 2; ++row) DataCopy(output[row * 5], same, 8);
  });
}

TEST_F(Pipes, AStoreAndALoadRaceInGlobalMemory) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    DataCopy(output, ub.filled<float>(64, 1), 64);
    faulty ? order<MTE3_V>() : order<MTE3_MTE2>();
    DataCopy(ub.fresh<float>(64), output, 64);
  });
}

TEST_F(Pipes, InterleavedFootprintsDoNotRace) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(512);
    DataCopy(x, input, {8, 4, 0, 4});
    Duplicate(x[32], 0, faulty ? 33 : 32, 7, 1, 8);
  });
}

TEST_F(Pipes, AnOldAccessIsStillFoundAfterManyOthers) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(1024);
    Duplicate(x, 0, 8);
    if (!faulty) order<V_MTE3>();
    for (int i = 0; i < 20000; ++i) Duplicate(x[8 + i * 7 % 100 * 8], 0, 1 + i % 8);
    DataCopy(output, x, 8);
  });
}

TEST_F(Pipes, FlagsComeInPairs) {
  expect_twins({"flag-unpaired"}, [](Ub&, bool faulty) {
    SetFlag<MTE2_V>(0);
    if (!faulty) WaitFlag<MTE2_V>(0);
  });
  expect_twins({"flag-unpaired?"}, [](Ub&, bool faulty) {
    SetFlag<MTE2_V>(0);
    faulty ? SetFlag<MTE2_V>(0) : SetFlag<V_MTE2>(0);
    WaitFlag<MTE2_V>(0);
    faulty ? WaitFlag<MTE2_V>(0) : WaitFlag<V_MTE2>(0);
  });
  // The counts agree, and yet the first wait is never met.
  expect_twins({"flag-unpaired"}, [](Ub&, bool faulty) {
    if (!faulty) SetFlag<V_MTE2>(1);
    for (int i = 0; i < 3; ++i) {
      WaitFlag<V_MTE2>(1);
      order<MTE2_V>();
      SetFlag<V_MTE2>(1);
    }
    if (!faulty) WaitFlag<V_MTE2>(1);
  });
  EXPECT_THAT(said(), HasSubstr("would hang"));
}

TEST_F(Pipes, EventIds) {
  expect_twins({"event-limit"}, [](Ub& ub, bool faulty) {
    const TEventID id = ub.pipe.AllocEventID<V_S>();
    for (int i = 0; i < (faulty ? 2 : 1); ++i) ub.pipe.ReleaseEventID<V_S>(id);
  });
  expect_twins({"event-limit"}, [](Ub&, bool faulty) { faulty ? PipeBarrier<PIPE_S>() : PipeBarrier<PIPE_V>(); });
  expect_twins({"event-limit"}, [](Ub& ub, bool faulty) {
    TQue<TPosition::VECIN, 1> queues[9];
    for (auto& queue : queues) {
      ub.pipe.InitBuffer(queue, 1, 32);
      queue.FreeTensor(queue.AllocTensor<float>());
      if (!faulty) queue.FreeAllEvent();
    }
  });
  expect_twins({"event-limit"}, [](Ub& ub, bool faulty) {
    TQue<TPosition::VECOUT, 1> queues[9];
    std::vector<LocalTensor<float>> held;
    for (auto& queue : std::span(queues, faulty ? 9 : 8)) {
      ub.pipe.InitBuffer(queue, 1, 32);
      held.push_back(queue.AllocTensor<float>());
    }
    for (size_t i = 0; i < held.size(); ++i) {
      queues[i].FreeTensor(held[i]);
      queues[i].FreeAllEvent();
    }
  });
  expect_twins({"event-limit?"}, [](Ub& ub, bool faulty) {
    TQue<TPosition::VECIN, 1> queue;
    ub.pipe.InitBuffer(queue, 1, 32);
    queue.FreeTensor(queue.AllocTensor<float>());
    SetFlag<V_MTE2>(faulty ? 0 : 3);
    WaitFlag<V_MTE2>(faulty ? 0 : 3);
  });
}

TEST_F(Pipes, QueuesEndEmpty) {
  const auto with_queue = [](auto use) {
    return [=](Ub& ub, bool faulty) {
      TQue<TPosition::VECIN, 1> queue;
      ub.pipe.InitBuffer(queue, 1, 32);
      use(queue, queue.AllocTensor<float>(), faulty);
    };
  };
  expect_twins({"queue-leak?"}, with_queue([](auto& queue, auto x, bool faulty) {
                 if (!faulty) queue.FreeTensor(x);
               }));
  expect_twins({"queue-leak?", "flag-unpaired"}, with_queue([](auto& queue, auto x, bool faulty) {
                 queue.EnQue(x);
                 if (!faulty) queue.FreeTensor(queue.template DeQue<float>());
               }));
  expect_twins({"queue-misuse?"}, with_queue([](auto& queue, auto x, bool faulty) {
                 if (faulty) queue.FreeTensor(x);
                 Duplicate(x, 0, 8);
                 if (!faulty) queue.FreeTensor(x);
               }));
  expect_twins({"queue-misuse?"}, [](Ub& ub, bool faulty) {
    if (!faulty) ub.pipe.Destroy();
    const TPipe second;
  });
}

TEST_F(Pipes, ResetEndsAllWorkOnTheOldBuffers) {
  expect({}, [&](Ub& ub) {
    for (int round = 0; round < 20; ++round) {
      TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
      ub.pipe.InitBuffer(queue, 1, 256);
      const auto x = queue.AllocTensor<float>();
      DataCopy(x, input, 64);
      queue.EnQue(x);
      DataCopy(output, queue.DeQue<float>(), 64);
      queue.FreeTensor(x);
      ub.pipe.Reset();
    }
  });
}

TEST_F(Pipes, ModesAreRestored) {
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetAtomicAdd<float>();
    if (!faulty) SetAtomicNone();
  });
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetMaskCount();
    if (!faulty) SetMaskNorm();
  });
  EXPECT_EQ(device.findings[0].file, __FILE__);
}

class CubePipes : public Twins {
 protected:
  enum Fault { kNone, kNoLoadOrder, kNoProductOrder, kNoResultOrder, kUnitFlags, kNoClearing };

  Rules multiply(Fault fault) {
    device.launch.type = isa::KernelType::kCubeOnly;
    device.cube_kernel = [&] {
      const LocalTensor<half> staged(TPosition::A1, 0, 256);
      const LocalTensor<half> a(TPosition::A2, 0, 256);
      const LocalTensor<half> b(TPosition::B2, 0, 256);
      const LocalTensor<float> c(TPosition::CO1, 0, 256);
      const TPipe pipe;
      DataCopy(staged, input, 256);
      if (fault != kNoLoadOrder) order<MTE2_MTE1>();
      for (const auto& side : {a, b}) LoadData(side, staged, LoadData2DParams{0, 1, 1, 0, 0, false, 0});
      if (fault != kNoProductOrder) order<MTE1_M>();
      MmadParams product;
      product.m = product.n = product.k = 16;
      product.cmatrixInitVal = fault != kNoClearing;
      FixpipeParamsV220 out(16, 16, 16, 16, false);
      product.unitFlag = out.unitFlag = fault == kUnitFlags ? 3 : 0;
      Mmad(c, a, b, product);
      if (fault != kNoResultOrder && fault != kUnitFlags) order<M_FIX>();
      Fixpipe(output, c, out);
    };
    return device.run([] {});
  }

  GlobalTensor<half> input = device.global(small_integers<half>(256, 1));
  GlobalTensor<float> output = device.fresh<float>(256);
};

TEST_F(CubePipes, NeedFlagsOrUnitFlags) {
  EXPECT_EQ(multiply(kNone), Rules{}) << said();
  EXPECT_EQ(multiply(kUnitFlags), Rules{}) << said();
  for (const Fault fault : {kNoLoadOrder, kNoProductOrder, kNoResultOrder})
    EXPECT_EQ(multiply(fault), Rules{"pipe-race"});
}

TEST_F(CubePipes, ASumMustStartFromSomething) { EXPECT_EQ(multiply(kNoClearing), Rules{"uninitialized-use"}); }

}  // namespace
}  // namespace belay::test
