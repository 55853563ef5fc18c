// Each kernel takes a flag: with it set it has one fault, and without it is the corrected twin.
#include "support/device.h"
#include "support/raw.h"

namespace belay::test {
namespace {

using namespace AscendC;

class Findings : public testing::Test {
 protected:
  void expect_twins(const std::string& rule, const std::function<void(Ub&, bool)>& kernel,
                    SourceLocation where = SourceLocation::here()) {
    const testing::ScopedTrace trace(where.file, where.line, rule);
    for (const bool faulty : {false, true}) {
      const Rules rules = device.run([&] {
        Ub ub;
        kernel(ub, faulty);
      });
      ASSERT_EQ(rules, faulty ? Rules{rule} : Rules{}) << (rules.empty() ? "" : device.findings[0].message);
    }
    if (device.findings[0].line != 0) {
      EXPECT_EQ(device.findings[0].file, __FILE__);
    }
  }

  Device device;
  GlobalTensor<float> input = device.global(counting<float>(100));
  GlobalTensor<float> output = device.output<float>(100);
};

TEST_F(Findings, NameTheLineTheCoreAndTheNumbers) {
  device.launch.block_dim = 3;
  int line = 0;
  device.run([&] {
    Ub ub;
    line = __LINE__ + 1;
    if (GetBlockIdx() > 0) DataCopy(ub.filled<float>(256), input[80], 256);
  });
  ASSERT_EQ(device.findings.size(), 1U);
  const Finding& finding = device.findings[0];
  EXPECT_EQ(to_string(finding),
            fmt::format("{}:{}: error: DataCopy reads bytes 320 to 1344 of a tensor, which has 400 [gm-out-of-bounds]",
                        __FILE__, line));
  EXPECT_EQ(finding.core, "vector core 1");
  EXPECT_EQ(finding.core_count, 2U);
  EXPECT_EQ(finding.hint, "the last tile, or the last core's share, may be shorter than the others");
}

TEST_F(Findings, UbCapacity) {
  expect_twins("ub-capacity?", [](Ub& ub, bool faulty) {
    TQue<TPosition::VECIN, 1> queue;
    ub.pipe.InitBuffer(queue, 2, 98304 + (faulty ? 1 : 0));
  });
  expect_twins("ub-capacity", [](Ub& ub, bool faulty) {
    TBuf<> buffer;
    for (int i = 0; i < (faulty ? 65 : 64); ++i) ub.pipe.InitBuffer(buffer, 1);
  });
  expect_twins("ub-capacity?", [](Ub& ub, bool faulty) {
    TBuf<> buffer;
    ub.pipe.InitBuffer(buffer, faulty ? 0 : 1);
  });
  expect_twins("ub-capacity?", [](Ub& ub, bool faulty) {
    TBuf<> buffer;
    ub.pipe.InitBuffer(buffer, faulty ? 3 : 2, 98304);
  });
  expect_twins("ub-capacity?", [](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(46 * 1024 + (faulty ? 8 : 0));
    Select(x, x[64].ReinterpretCast<uint8_t>(), x, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  });
}

TEST_F(Findings, UbOutOfBounds) {
  const auto adding = [](int count) {
    return [=](Ub& ub, bool faulty) { Adds(ub.filled<float>(20), ub.filled<float>(64), 1, faulty ? count : 24); };
  };
  expect_twins("ub-out-of-bounds?", adding(25));
  expect_twins("ub-out-of-bounds", adding(1 << 30));
  expect_twins("ub-out-of-bounds", [](Ub& ub, bool faulty) { ub.filled<float>(8).SetValue(faulty ? -1 : 7, 0); });
  expect_twins("ub-out-of-bounds?",
               [](Ub& ub, bool faulty) { Duplicate(ub.filled<float>(72), 0, faulty ? 9 : 8, 2, 1, 8); });
  expect_twins("ub-out-of-bounds?", [&](Ub& ub, bool faulty) {
    DataCopyPad(ub.filled<float>(faulty ? 8 : 16), input, {2, 4, 0, 0, 0}, {});
  });
  expect_twins("ub-out-of-bounds", [](Ub& ub, bool faulty) {
    Gather(ub.filled<float>(1), ub.filled<float>(8), ub.with<uint32_t>({faulty ? 0xFFFFFF00 : 28}), 0, 1);
  });
  expect_twins("ub-out-of-bounds?", [](Ub& ub, bool faulty) {
    ReduceMax(ub.filled<float>(1), ub.filled<float>(512), ub.filled<float>(faulty ? 8 : 16), 512);
  });
}

TEST_F(Findings, UbMisaligned) {
  expect_twins("ub-misaligned", [](Ub& ub, bool faulty) { Duplicate(ub.filled<float>(16)[faulty ? 4 : 8], 0, 8); });
  expect_twins("ub-misaligned", [](Ub& ub, bool faulty) {
    WholeReduceMax(ub.filled<float>(8)[faulty ? 1 : 2], ub.filled<float>(8), 8, 1, 1, 1, 8);
  });
}

TEST_F(Findings, GlobalMemoryHasThreeTiers) {
  const auto copying = [&](bool stores, int count) {
    return device.run([&] {
      Ub ub;
      stores ? DataCopy(output, ub.filled<float>(128, 1), count) : DataCopy(ub.filled<float>(128), input, count);
    });
  };
  EXPECT_EQ(copying(false, 112), Rules{});
  EXPECT_EQ(copying(false, 120), Rules{"gm-out-of-bounds?"});
  EXPECT_EQ(copying(true, 96), Rules{});
  EXPECT_EQ(copying(true, 112), Rules{"gm-out-of-bounds?"});
  EXPECT_EQ(copying(true, 120), Rules{"gm-out-of-bounds"});
  device.launch.checks = check::Level::kStrict;
  EXPECT_EQ(copying(false, 104), Rules{"gm-out-of-bounds?"});
  device.launch.checks = check::Level::kOff;
  EXPECT_EQ(copying(false, 120), Rules{"gm-out-of-bounds?"});
  EXPECT_EQ(copying(true, 120), Rules{"gm-out-of-bounds"});
}

TEST_F(Findings, GlobalMemoryBeforeFarOrAbsent) {
  expect_twins("gm-out-of-bounds", [&](Ub&, bool faulty) { input.GetValue(faulty ? -1 : 0); });
  expect_twins("gm-out-of-bounds", [&](Ub&, bool faulty) { RAW_STORE(&output(faulty ? 5000 : 5), 1.0F); });
  expect_twins("gm-out-of-bounds",
               [&](Ub&, bool faulty) { input[uint64_t{1} << 44].GetValue(faulty ? 0 : -(uint64_t{1} << 44)); });
  expect_twins("gm-out-of-bounds", [&](Ub&, bool faulty) { (faulty ? GlobalTensor<float>() : output).SetValue(0, 1); });
  expect_twins("gm-out-of-bounds", [&](Ub&, bool faulty) { *output.GetPhyAddr(faulty ? 120 : 99) = 1; });
}

TEST_F(Findings, WorkspaceOutOfBounds) {
  device.global(std::vector<uint8_t>((16 << 20) + 1024), isa::Role::kWorkspace);
  expect_twins("workspace-out-of-bounds",
               [](Ub&, bool faulty) { WriteGmByPassDCache(GetUserWorkspace(nullptr) + (faulty ? 2000 : 1023), 1); });
}

TEST_F(Findings, CopyLengthUnaligned) {
  expect_twins("copy-length-unaligned",
               [&](Ub& ub, bool faulty) { DataCopy(output, ub.filled<float>(16, faulty ? 2 : 1), faulty ? 15 : 16); });
  EXPECT_THAT(values_of(output[7], 2), testing::ElementsAre(2, 1));
}

TEST_F(Findings, ParamRange) {
  expect_twins("param-range",
               [](Ub& ub, bool faulty) { Duplicate(ub.filled<float>(8), 0, 8, faulty ? 256 : 255, 1, 0); });
  expect_twins("param-range",
               [](Ub& ub, bool faulty) { Duplicate(ub.filled<float>(64), 0, faulty ? 65 : 64, 1, 1, 8); });
  expect_twins("param-range", [&](Ub& ub, bool faulty) {
    DataCopyPad(ub.filled<float>(8), input, {1, faulty ? 6U : 8U, 0, 0, 0}, {});
  });
  expect_twins("param-range", [&](Ub& ub, bool faulty) {
    DataCopyPad(ub.filled<float>(24), input, {1, 8, 0, 0, 0}, {true, static_cast<uint8_t>(faulty ? 9 : 8), 0, 0});
  });
  expect_twins("param-range", [](Ub& ub, bool faulty) {
    CompareScalar(ub.filled<uint8_t>(32), ub.filled<float>(128), 0, CMPMODE::EQ, faulty ? 100 : 128);
  });
  expect_twins("param-range", [](Ub& ub, bool faulty) {
    if (!faulty) SetDeqScale(1);
    Cast(ub.filled<half>(8), ub.filled<int32_t>(8), RoundMode::CAST_NONE, 8);
  });
}

TEST_F(Findings, AComparisonMayMaskOffWhatLiesPastItsSource) {
  expect_twins("ub-out-of-bounds?", [](Ub& ub, bool faulty) {
    const auto bits = ub.filled<uint8_t>(32);
    CompareScalar(bits, ub.with(counting<float>(8)), 3.0F, CMPMODE::LT, faulty ? 9 : 8, 1, {1, 1, 8, 8});
    EXPECT_EQ(bits.GetValue(0), 7);
  });
}

TEST_F(Findings, Queues) {
  const auto with_queue = [](const std::function<void(TQue<TPosition::VECIN, 1>&, LocalTensor<float>, bool)>& use) {
    return [=](Ub& ub, bool faulty) {
      TQue<TPosition::VECIN, 1> queue;
      ub.pipe.InitBuffer(queue, 2, 32);
      use(queue, queue.AllocTensor<float>(), faulty);
    };
  };
  expect_twins("queue-exhausted", with_queue([](auto& queue, auto tensor, bool faulty) {
                 if (!faulty) queue.FreeTensor(tensor);
                 for (const auto& each : {queue.template AllocTensor<float>(), queue.template AllocTensor<float>()})
                   queue.FreeTensor(each);
               }));
  expect_twins("queue-misuse", with_queue([](auto& queue, auto tensor, bool faulty) {
                 if (!faulty) queue.EnQue(tensor);
                 queue.FreeTensor(queue.template DeQue<float>());
               }));
  expect_twins("queue-misuse", with_queue([](auto& queue, auto tensor, bool faulty) {
                 queue.EnQue(tensor);
                 if (faulty) queue.EnQue(queue.template AllocTensor<float>());
                 while (queue.HasTensorInQue()) queue.FreeTensor(queue.template DeQue<float>());
               }));
  expect_twins("queue-misuse", with_queue([](auto& queue, auto tensor, bool faulty) {
                 for (int i = 0; i < (faulty ? 2 : 1); ++i) queue.FreeTensor(tensor);
               }));
  expect_twins("queue-misuse", [](Ub& ub, bool faulty) {
    TBuf<> buffer;
    if (!faulty) ub.pipe.InitBuffer(buffer, 32);
    Duplicate(buffer.Get<float>(), 0, 8);
  });
}

TEST_F(Findings, FlagsAndEvents) {
  expect_twins("flag-unpaired", [](Ub&, bool faulty) {
    if (!faulty) SetFlag<HardEvent::MTE2_V>(EVENT_ID1);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1);
  });
  expect_twins("event-limit", [](Ub&, bool faulty) {
    SetFlag<HardEvent::V_S>(faulty ? 8 : 7), WaitFlag<HardEvent::V_S>(faulty ? 8 : 7);
  });
  expect_twins("event-limit", [](Ub& ub, bool faulty) {
    for (int i = 0; i < 9; ++i) {
      const TEventID id = ub.pipe.AllocEventID<HardEvent::V_MTE3>();
      if (!faulty) ub.pipe.ReleaseEventID<HardEvent::V_MTE3>(id);
    }
  });
}

TEST_F(Findings, UnsupportedDtypesAreFoundOnlyWhenTheyRun) {
  expect_twins("unsupported-dtype", [](Ub& ub, bool faulty) {
    const auto x = ub.filled<bfloat16_t>(16);
    if (faulty) Add(x, x, x, 16);
  });
  EXPECT_EQ(device.findings[0].message, "Ascend910B1 has no Add for bfloat16; it takes float32, float16, int32, int16");
  expect_twins("unsupported-dtype", [](Ub& ub, bool faulty) {
    Cast(ub.filled<int32_t>(8), ub.filled<float>(8), faulty ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 8);
  });
  expect_twins("unsupported-dtype", [](Ub& ub, bool faulty) {
    CompareScalar(ub.filled<uint8_t>(8), ub.filled<int32_t>(64), 0, faulty ? CMPMODE::LT : CMPMODE::EQ, 64);
  });
  expect_twins("unsupported-dtype", [](Ub&, bool faulty) {
    faulty ? SetAtomicAdd<int64_t>() : SetAtomicAdd<int32_t>();
    SetAtomicNone();
  });
}

TEST_F(Findings, UnsupportedUsesFailByName) {
  expect_twins("unsupported-api", [](Ub& ub, bool faulty) {
    TQue<TPosition::GM, 1> global_queue;
    if (faulty) ub.pipe.InitBuffer(global_queue, 1, 512);
  });
}

TEST_F(Findings, Assertions) {
  expect_twins("kernel-assert", [](Ub&, bool faulty) { ascendc_assert(!faulty, "core %d\n", 4); });
  EXPECT_EQ(device.findings[0].message, "ascendc_assert(!faulty) fails: core 4");
}

}  // namespace
}  // namespace belay::test
