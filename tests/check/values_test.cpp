// Undefined values, overlapping operands, and what becomes of inputs and outputs.
#include "check/twins.h"
#include "check/undefined_bits.h"
#include "support/raw.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

class Values : public Twins {
 protected:
  // The first `count` elements have values.
  LocalTensor<float> partly(Ub& ub, uint32_t size, uint32_t count) {
    const auto x = ub.fresh<float>(size);
    CreateVecIndex(x, 1.0F, count);
    return x;
  }

  void store(const LocalTensor<float>& x, uint32_t count, BELAY_CALLER) {
    order_all();
    store_exactly(output, x, count, where);
  }

  // `compute` makes a result whose first `defined` elements, and no more, are defined.
  void expect_defined(uint32_t defined, const std::function<LocalTensor<float>(Ub&)>& compute,
                      SourceLocation where = SourceLocation::here()) {
    expect_twins(
        {"uninitialized-use"}, [&](Ub& ub, bool faulty) { store(compute(ub), defined + (faulty ? 1 : 0)); }, where);
  }

  GlobalTensor<float> input = device.global(counting<float>(100, 1));
  GlobalTensor<float> output = device.output<float>(1024);
};

TEST_F(Values, AFindingSaysWhereTheValueBegan) {
  int line = 0;
  expect({"uninitialized-use"}, [&](Ub& ub) {
    const auto y = ub.fresh<float>(64);
    line = __LINE__ + 1;
    Exp(y, partly(ub, 64, 10), 64);
    Adds(y, y, 1, 64);
    store(y, 12);
  });
  const Finding& finding = device.findings[0];
  EXPECT_EQ(finding.line, line + 2);
  EXPECT_THAT(finding.message, HasSubstr("bytes 40 to 48 of a tensor"));
  EXPECT_EQ(finding.notes.at(0).line, line);
  EXPECT_THAT(finding.notes[0].message, HasSubstr("Exp reads bytes 40 to 256"));
}

TEST_F(Values, EachInstructionSpoilsOnlyWhatDependsOnGarbage) {
  expect_defined(70, [&](Ub& ub) {
    const auto halves = ub.fresh<half>(128);
    const auto y = ub.fresh<float>(128);
    Cast(halves, partly(ub, 128, 70), RoundMode::CAST_NONE, 128);
    Cast(y, halves, RoundMode::CAST_NONE, 128);
    return y;
  });
  expect_defined(8, [&](Ub& ub) {
    const auto y = ub.fresh<float>(16);
    BlockReduceSum(y, partly(ub, 128, 71), 2, 64, 1, 1, 8);
    return y;
  });
  expect_defined(2, [&](Ub& ub) {
    const auto y = ub.fresh<float>(8);
    WholeReduceSum(y, partly(ub, 256, 140), 20, 4, 1, 1, 8);
    return y;
  });
  expect_defined(24, [&](Ub& ub) {
    const auto y = ub.fresh<float>(64);
    Brcb(y, partly(ub, 8, 3), 1, {1, 8});
    return y;
  });
  expect_defined(2, [&](Ub& ub) {
    const auto y = ub.fresh<float>(8);
    Gather(y, partly(ub, 64, 5), ub.with<uint32_t>({16, 0, 20, 4}), 0, 4);
    return y;
  });
  expect_defined(5, [&](Ub& ub) {
    const auto y = ub.fresh<float>(64);
    uint64_t kept = 0;
    GatherMask(y, partly(ub, 64, 9), 1, false, 0, {1, 1, 8, 0}, kept);
    return y;
  });
  expect_defined(1, [&](Ub& ub) {
    const auto y = ub.fresh<half>(256);
    Transpose(y, partly(ub, 128, 24).ReinterpretCast<half>());
    return y.ReinterpretCast<float>();
  });
  expect_defined(64, [&](Ub& ub) {
    const auto y = ub.fresh<float>(128);
    Sort32(y, partly(ub, 64, 40), ub.fresh<uint32_t>(64), 2);
    return y;
  });
}

TEST_F(Values, MasksAreFollowedBitByBit) {
  expect_defined(13, [&](Ub& ub) {
    const auto x = partly(ub, 64, 13);
    const auto bits = ub.fresh<uint16_t>(16);
    const auto y = ub.fresh<float>(64);
    CompareScalar(bits.ReinterpretCast<uint8_t>(), x, 5.0F, CMPMODE::LT, 64);
    Not(bits, bits, 4);
    Select(y, bits, ub.filled<float>(64), 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    return y;
  });
}

TEST_F(Values, GarbageMayBeMaskedAway) {
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    const auto x = partly(ub, 64, 5);
    Select(x, ub.with<uint64_t>({faulty ? 0x3FU : 0x1FU}), x, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    store(x, 64);
  });
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<int32_t>(8);
    Muls(x, x, faulty ? 2 : 0, 8);
    store(x.ReinterpretCast<float>(), 8);
  });
  expect({"uninitialized-use?"}, [&](Ub& ub) {
    const auto x = ub.fresh<float>(8);
    Muls(x, x, 0, 8);
    store(x, 8);
  });
}

TEST_F(Values, ANegativeZeroCancelsPaddingToo) {
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(8);
    DataCopyPad(x, input, {1, 12, 0, 0, 0}, {});
    order_all();
    Mul(x, x, ub.filled<float>(8, faulty ? -1.0F : -0.0F), 8);
    ReduceSum(x, x, ub.fresh<float>(8), 8);
    store(x, 1);
  });
}

TEST_F(Values, LanesOfOneBlockKeepTheirOwnOrigins) {
  for (const uint32_t stored : {4U, 5U}) {
    expect({stored == 4 ? "uninitialized-use?" : "uninitialized-use"}, [&](Ub& ub) {
      const auto x = ub.fresh<float>(8);
      Mul(x, x, ub.with<float>({0, 0, 0, 0, 1, 1, 1, 1}), 8);
      store(x, stored);
    });
  }
}

TEST_F(Values, PaddingSuitsAMaximumButNotASum) {
  const auto reduce = [&](bool sums, uint8_t right_padding) {
    return [=, this](Ub& ub) {
      const auto x = ub.fresh<float>(8);
      const auto y = ub.fresh<float>(8);
      DataCopyPad(x, input, {1, 20, 0, 0, 0}, {true, 0, right_padding, 0});
      order_all();
      sums ? ReduceSum(y, x, ub.fresh<float>(8), 8) : ReduceMax(y, x, ub.fresh<float>(8), 8);
      store(y, 1);
    };
  };
  expect({}, reduce(false, 0));
  expect({}, reduce(true, 3));
  expect({"uninitialized-use"}, reduce(true, 0));
}

TEST_F(Values, ARoundedUpReadBringsGarbage) {
  expect_defined(4, [&](Ub& ub) {
    const auto x = ub.fresh<float>(8);
    DataCopy(x, input[96], 8);
    return x;
  });
}

TEST_F(Values, AShortTileEndsInStaleLanesUnlessTheyAreConstants) {
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    TQue<TPosition::VECOUT, 1> queue;
    ub.pipe.InitBuffer(queue, 1, 256);
    auto x = queue.AllocTensor<float>();
    faulty ? Abs(x, ub.filled<float>(64), 64) : Duplicate(x, 0, 64);
    queue.FreeTensor(x);
    x = queue.AllocTensor<float>();
    Duplicate(x, 1, 16);
    store(x, 64);
    queue.FreeTensor(x);
  });
}

TEST_F(Values, GarbageInAnOutputMayBeOverwritten) {
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    store(partly(ub, 8, 5), 8);
    order_all();
    store_exactly(output[5], ub.filled<float>(8), faulty ? 2 : 3);
  });
}

TEST_F(Values, GarbageTravelsThroughTheWorkspace) {
  const auto workspace = device.fresh<float>(64, isa::Role::kWorkspace);
  for (const uint32_t stored : {5U, 8U}) {
    expect_defined(5, [&](Ub& ub) {
      const auto x = partly(ub, 8, 5);
      order_all();
      store_exactly(workspace, x, stored);
      order_all();
      DataCopy(x, workspace, 8);
      return x;
    });
  }
}

TEST_F(Values, ScalarsAndRawPointers) {
  expect_twins({"uninitialized-use?"}, [&](Ub& ub, bool faulty) { partly(ub, 8, 3).GetValue(faulty ? 3 : 2); });
  expect_twins({"uninitialized-use?"}, [&](Ub&, bool faulty) {
    GlobalTensor<float> tensor;
    faulty ? tensor.SetGlobalBuffer(input.GetPhyAddr(0)) : tensor.SetGlobalBuffer(input.GetPhyAddr(0), 0);
    EXPECT_EQ(tensor.GetSize(), 0U);
  });
  expect_defined(2, [&](Ub& ub) {
    const auto x = ub.fresh<float>(8);
    x(0) = 1;
    x.SetValue(1, 2);
    return x;
  });
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.fresh<float>(8);
    auto* raw = reinterpret_cast<float*>(x.GetPhyAddr());
    Abs(x, ub.fresh<float>(8), 8);
    for (int i = 0; i < (faulty ? 7 : 8); ++i) RAW_STORE(raw + i, 0.0F);
    store(x, 8);
  });
}

TEST_F(Values, ALostTailIsAnErrorOnlyIfItIsNeeded) {
  for (const uint32_t used : {8U, 9U}) {
    expect({used == 8 ? "copy-length-unaligned?" : "copy-length-unaligned"}, [&](Ub& ub) {
      const auto x = ub.fresh<float>(16);
      DataCopy(x, input, 12);
      store(x, used);
    });
  }
  const auto result = device.fresh<float>(12);
  const auto storing = [&](bool mends) {
    return [=](Ub& ub) {
      DataCopy(result, ub.filled<float>(16), 12);
      if (mends) store_exactly(result[8], ub.filled<float>(8), 4);
    };
  };
  expect({"copy-length-unaligned?"}, storing(true));
  expect({"copy-length-unaligned", "output-unwritten"}, storing(false));
}

TEST_F(Values, EveryOutputElementIsWritten) {
  const auto result = device.fresh<float>(3000);
  expect_twins({"output-unwritten"},
               [&](Ub& ub, bool faulty) { store_exactly(result, ub.filled<float>(3000), faulty ? 2999 : 3000); });
  EXPECT_THAT(said(), HasSubstr("bytes 11996 to 12000"));
  expect_twins({"output-unwritten"}, [&](Ub& ub, bool faulty) {
    if (!faulty) Fill(result, 3000, 0);
    SetAtomicAdd<float>();
    store_exactly(result, ub.filled<float>(3000), 3000);
    SetAtomicNone();
  });
  expect_twins({"output-unwritten"}, [&](Ub&, bool faulty) {
    for (int i = faulty ? 1 : 0; i < 3000; ++i) RAW_STORE(&result(i), 0.0F);
  });
}

TEST_F(Values, InputsAreOnlyRead) {
  expect_twins({"input-written"},
               [&](Ub& ub, bool faulty) { DataCopy(faulty ? input : output, ub.filled<float>(8), 8); });
  expect_twins({"input-written"},
               [&](Ub&, bool faulty) { RAW_STORE(&(faulty ? input : output)(1), RAW_LOAD(&input(0))); });
}

TEST_F(Values, OperandsCoincideOrLieApart) {
  for (const int count : {64, 256}) {
    expect_twins({"vector-overlap?"}, [=](Ub& ub, bool faulty) {
      const auto x = ub.filled<float>(256);
      Cast(x, x.ReinterpretCast<half>()[faulty ? 0 : count], RoundMode::CAST_NONE, count);
      Cast(x.ReinterpretCast<half>(), x, RoundMode::CAST_NONE, count);
    });
  }
  expect_twins({"vector-overlap?"}, [](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(256);
    Add(x, x, x[faulty ? 8 : 64], 128);
  });
  expect_twins({"vector-overlap?"}, [](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(256);
    Abs(x[faulty ? 64 : 128], x, 128);
  });
  expect_twins({"vector-overlap?"}, [](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(256);
    const auto sum = ub.filled<float>(64);
    faulty ? Add(sum, sum, x, 64, 4, {1, 1, 1, 0, 0, 8}) : Add(sum, x, sum, 64, 4, {1, 1, 1, 0, 8, 0});
  });
  expect_twins({"vector-overlap?"}, [](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(256);
    WholeReduceSum(x[faulty ? 64 : 0], x, 64, 4, 1, 1, 8);
  });
}

TEST(UndefinedBits, AgreeWithOneFlagForEachBit) {
  constexpr uint64_t kBits = 8192;
  check::UndefinedBits bits(kBits / 8);
  std::vector<bool> expected(kBits, true);
  std::mt19937 random(1);
  const auto some_range = [&] {
    const uint64_t unit = random() % 2 == 0 ? 1 : 256;
    const uint64_t begin = random() % kBits / unit * unit;
    return check::Range{begin, std::min(kBits, begin + (1 + random() % (unit == 1 ? 300 : 12)) * unit)};
  };
  for (int step = 0; step < 2000; ++step) {
    const check::Range changed = some_range();
    const bool spoils = random() % 4 == 0;
    spoils ? bits.spoil(changed, 3) : bits.define(changed, step % 2 == 0);
    std::fill(expected.begin() + changed.begin, expected.begin() + changed.end, spoils);

    const check::Range asked = some_range();
    check::Taints taints;
    bits.collect(asked, 0, taints);
    std::vector<bool> found(kBits);
    for (const check::Taint& taint : taints)
      std::fill(found.begin() + taint.bits.begin, found.begin() + taint.bits.end, true);
    ASSERT_TRUE(std::equal(found.begin() + asked.begin, found.begin() + asked.end, expected.begin() + asked.begin));
    ASSERT_EQ(bits.any(asked), !taints.empty());
  }
}

TEST(SharedBytes, AgreeWithOneFlagForEachByte) {
  std::mt19937_64 random(2);
  const auto some_operand = [&](std::vector<bool>& touched) {
    const uint64_t repeats = 1 + random() % 4;
    const isa::Operand operand{.lane_bits = 32,
                               .block_lanes_log2 = 3,
                               .address = random() % 16 * 32,
                               .block_stride_bytes = random() % 4 * 32,
                               .repeat_stride_bytes = random() % 5 * 128,
                               .lanes = random() % 2 == 0
                                            ? isa::Lanes::rows(repeats, 1 + random() % 24)
                                            : isa::Lanes::masked(repeats, (random() & 0xFFFFF & random() >> 4) | 2, 0)};
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
      for (uint64_t lane = 0; lane < operand.lanes.per_repeat; ++lane) {
        if (operand.lanes.is_active(lane))
          std::fill_n(touched.begin() + operand.address + operand.offset_bits(repeat, lane) / 8, 4, true);
      }
    }
    return operand;
  };
  for (int step = 0; step < 3000; ++step) {
    std::vector<bool> in_a(4096);
    std::vector<bool> in_b(4096);
    const auto shared = check::shared_bytes(some_operand(in_a), some_operand(in_b));
    bool any = false;
    for (size_t byte = 0; byte < in_a.size(); ++byte) any = any || (in_a[byte] && in_b[byte]);
    ASSERT_EQ(shared.has_value(), any) << step;
    ASSERT_TRUE(!shared || (in_a[shared->begin] && in_b[shared->begin])) << step;
  }
}

TEST(PlacedTensors, MayReachThe950sReservedBytesWithAWarning) {
  const auto filling_at = [](uint32_t address) {
    return Device("Ascend950PR_9589").run([&] {
      const AscendC::LocalTensor<float> top(AscendC::TPosition::VECCALC, address, 1024);
      AscendC::Duplicate(top, 1.0F, 1024);
    });
  };
  EXPECT_EQ(filling_at(244 * 1024), Rules{});
  EXPECT_EQ(filling_at(252 * 1024), Rules{"ub-capacity?"});
  EXPECT_EQ(filling_at(253 * 1024), Rules{"ub-out-of-bounds"});
}

}  // namespace
}  // namespace belay::test
