// A broken rule is a warning while nothing is at stake, and an error once something is.
#include "check/contents.h"
#include "check/loud_pattern.h"
#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;
using enum HardEvent;

class Severities : public Twins {
 protected:
  // Either way there is one finding, on the same line.
  void expect_raised(const std::string& rule, const std::function<void(Ub&, bool)>& kernel, BELAY_CALLER) {
    expect(
        {rule + "?"}, [&](Ub& ub) { kernel(ub, false); }, where);
    const int line = device.findings.empty() ? 0 : device.findings[0].line;
    expect(
        {rule}, [&](Ub& ub) { kernel(ub, true); }, where);
    EXPECT_EQ(device.findings.empty() ? -1 : device.findings[0].line, line) << "from line " << where.line;
  }

  void store(const LocalTensor<float>& values, uint32_t count) const {
    order_all();
    DataCopy(output, values, count);
    order_all();
  }

  static LocalTensor<float> buffer_of(TPipe& pipe, size_t count) {
    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    return buffer.Get<float>();
  }

  GlobalTensor<float> input = device.global(counting<float>(256, 1));
  GlobalTensor<float> output = device.output<float>(256);
};

TEST_F(Severities, AReadPastItsBufferMattersIfTheSpareLanesDo) {
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_used) {
    const auto x = ub.filled<float>(40);
    const auto y = ub.filled<float>(64);
    Adds(y, x, 1.0F, 64);
    store(y, is_used ? 48 : 40);
  });
  EXPECT_THAT(device.findings[0].notes.back().message, HasSubstr("DataCopy stores undefined values in bytes 160 to"));
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_used) {
    const auto x = ub.filled<float>(40);
    const auto y = ub.filled<float>(64);
    Abs(y, x, 64);
    y.GetValue(is_used ? 40 : 39);
  });
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_used) {
    const auto table = ub.filled<float>(8);
    const auto offsets = ub.with<uint32_t>({0, 4, 8, 12, 16, 20, 24, 28, 32});
    const auto y = ub.filled<float>(16);
    Gather(y, table, offsets, 0, 9);
    store(y, is_used ? 16 : 8);
  });
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_used) {
    const auto few = ub.filled<int32_t>(8);
    const auto offsets = ub.filled<int32_t>(16);
    Muls(offsets, few, 4, 16);
    const auto y = ub.filled<float>(16);
    Gather(y, ub.filled<float>(8), offsets.ReinterpretCast<uint32_t>(), 0, is_used ? 16 : 8);
  });
}

TEST_F(Severities, AWritePastItsBufferMattersIfTheNeighbourIsLive) {
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_live) {
    const auto x = ub.filled<float>(40);
    const auto neighbour = ub.filled<float>(64);
    Duplicate(x, 1.0F, 64);
    if (!is_live) Duplicate(neighbour, 2.0F, 64);
    store(neighbour, 64);
  });
  // In Belay's order the neighbour's data is safe. On the chip, the stray write may land on it.
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool races) {
    const auto x = ub.filled<float>(40);
    const auto neighbour = ub.filled<float>(64);
    Duplicate(x, 1.0F, 64);
    if (!races) order<V_MTE2>();
    DataCopy(neighbour, input, 64);
  });
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool races) {
    const auto x = ub.filled<float>(40);
    const auto neighbour = ub.filled<float>(64);
    DataCopy(x, input, 64);
    if (!races) order<MTE2_V>();
    Duplicate(neighbour, 1.0F, 64);
  });
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool races) {
    const auto x = ub.filled<float>(40);
    DataCopy(output, ub.filled<float>(64), 64);
    if (!races) order<MTE3_V>();
    Duplicate(x, 1.0F, 64);
  });
}

TEST_F(Severities, AnOverrunHidesNoRaceInItsOwnBuffer) {
  expect({"ub-out-of-bounds?", "pipe-race"}, [&](Ub& ub) {
    const auto x = ub.fresh<float>(40);
    DataCopy(x, input, 40);
    Abs(ub.fresh<float>(64), x, 64);
  });
}

TEST_F(Severities, BuffersThatDoNotFitMatterIfTheyAreUsedThere) {
  expect_raised("ub-capacity", [&](Ub& ub, bool is_used) {
    ub.fresh<uint8_t>(196608 - 256);
    const auto last = ub.fresh<float>(128);
    Duplicate(last, 1.0F, is_used ? 65 : 64);
  });
  expect_raised("ub-capacity", [&](Ub& ub, bool is_used) {
    TBufPool<TPosition::VECCALC> pool;
    TBuf<> buffer;
    ub.pipe.InitBufPool(pool, 256);
    pool.InitBuffer(buffer, 512);
    Duplicate(buffer.Get<float>(), 1.0F, is_used ? 65 : 64);
  });
  expect_raised("ub-capacity", [&](Ub& ub, bool is_used) {
    TBufPool<TPosition::VECCALC> pool;
    TBuf<> buffer;
    ub.fresh<uint8_t>(196608 - 256);
    ub.pipe.InitBufPool(pool, 512);
    pool.InitBuffer(buffer, 512);
    for (int i = 0; i < (is_used ? 65 : 64); ++i) buffer.Get<float>().SetValue(i, 1);
  });
  expect_raised("ub-capacity", [&](Ub& ub, bool is_live) {
    const auto x = ub.fresh<float>(47 * 1024);
    const auto kept = x[is_live ? 46 * 1024 : 1024];
    Duplicate(x, 0.0F, 128), Duplicate(kept, 1.0F, 64);
    Select(x, x[64].ReinterpretCast<uint8_t>(), x, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    store(kept, 64);
  });
}

TEST_F(Severities, AnOverlapMattersIfItsResultIsUsed) {
  expect_raised("vector-overlap", [&](Ub& ub, bool is_used) {
    const auto x = ub.filled<float>(256);
    Cast(x, x.ReinterpretCast<half>(), RoundMode::CAST_NONE, 256);
    if (!is_used) Duplicate(x, 1.0F, 256);
    store(x, 256);
  });
}

TEST_F(Severities, AReadPastATensorMattersIfItIsUsedOrFarOut) {
  expect_raised("gm-out-of-bounds", [&](Ub& ub, bool is_used) {
    const auto x = ub.fresh<float>(256);
    DataCopy(x, input[128], 256);
    store(x, is_used ? 136 : 128);
  });
  expect_raised("gm-out-of-bounds",
                [&](Ub& ub, bool is_far) { DataCopy(ub.fresh<float>(512), input, is_far ? 392 : 384); });
}

TEST_F(Severities, ASpoiltValueIsFollowedThroughTheWorkspace) {
  const auto workspace = device.fresh<float>(64, isa::Role::kWorkspace);
  expect_raised("ub-out-of-bounds", [&](Ub& ub, bool is_used) {
    DataCopy(workspace, ub.filled<float>(40), 64);
    order_all();
    const auto y = ub.fresh<float>(64);
    DataCopy(y, workspace, 64);
    store(y, is_used ? 64 : 40);
  });
}

TEST_F(Severities, AnInputThatIsWrittenInPlaceCountsAsAResult) {
  device.launch.buffers.pop_back();
  expect({"ub-out-of-bounds", "input-written?"}, [&](Ub& ub) { DataCopy(input, ub.filled<float>(40), 64); });
}

TEST_F(Severities, AnyMemoryOfAProgramCountsAsAResult) {
  for (const bool is_used : {false, true}) {
    Device program;
    const auto memory = program.fresh<float>(64, isa::Role::kAllocation);
    const std::span<uint8_t> bytes = program.launch.buffers[0].buffer->host();
    check::fill_with_loud_pattern(bytes);
    check::Contents contents(bytes);
    program.launch.buffers[0].contents = &contents;
    const Rules rules = program.run([&] {
      Ub ub;
      DataCopy(memory, ub.filled<float>(40), 64);
      order_all();
      if (!is_used) DataCopy(memory[40], ub.filled<float>(24), 24);
    });
    EXPECT_EQ(rules, Rules{is_used ? "ub-out-of-bounds" : "ub-out-of-bounds?"});
  }
}

TEST_F(Severities, AFlagThatIsSetTwiceMattersIfTheFirstWaitIsHeldUp) {
  const std::function<void()> hold_ups[] = {order_all, [] { PipeBarrier<PIPE_MTE2>(); }, [] { order<V_S>(); },
                                            [] { SetFlag<MTE2_V>(1), WaitFlag<MTE2_V>(1); }};
  for (const auto& hold_up : hold_ups) {
    expect_raised("flag-unpaired", [&](Ub&, bool is_held_up) {
      SetFlag<MTE2_V>(0);
      SetFlag<MTE2_V>(0);
      if (is_held_up) hold_up();
      WaitFlag<MTE2_V>(0);
      hold_up();
      WaitFlag<MTE2_V>(0);
    });
  }
  // The first wait covers only what came before the first set.
  expect({"flag-unpaired?", "pipe-race"}, [&](Ub& ub) {
    const auto x = ub.fresh<float>(64);
    SetFlag<MTE2_V>(0);
    DataCopy(x, input, 64);
    SetFlag<MTE2_V>(0);
    WaitFlag<MTE2_V>(0);
    Abs(x, x, 64);
    WaitFlag<MTE2_V>(0);
  });
}

TEST_F(Severities, TwoPipesMatterIfBothUseTheirMemory) {
  expect_raised("queue-misuse", [&](Ub& ub, bool both) {
    TPipe second;
    Duplicate(ub.fresh<float>(64), 1.0F, 64);
    if (!both) ub.pipe.Destroy();
    Duplicate(buffer_of(second, 64), 1.0F, 64);
  });
  expect_raised("queue-misuse", [&](Ub& ub, bool goes_back) {
    const auto first = ub.filled<float>(64);
    store(first, 64);
    TPipe second;
    const auto other = buffer_of(second, 128);
    Duplicate(other, 1.0F, 128);
    store(goes_back ? first : other, 64);
  });
  expect_raised("queue-misuse", [&](Ub& ub, bool is_kept) {
    const auto first = ub.filled<float>(64);
    store(first, 64);
    {
      TPipe second;
      Duplicate(buffer_of(second, 64), 1.0F, 64);
    }
    if (!is_kept) DataCopy(first, input, 64);
    store(first, 64);
  });
  EXPECT_EQ(Device("Ascend310B1").run([] { const TPipe first, second; }), Rules{"queue-misuse"});
}

TEST_F(Severities, AnUndefinedPatternSpoilsWhatGatherMaskKeeps) {
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    const auto pattern = faulty ? ub.fresh<uint32_t>(8) : ub.filled<uint32_t>(8, 0xFFFF);
    const auto kept = ub.filled<float>(64);
    uint64_t count = 0;
    GatherMask(kept, ub.filled<float>(64), pattern, false, 0, {1, 1, 8, 0}, count);
    store(kept, 8);
  });
}

}  // namespace
}  // namespace belay::test
