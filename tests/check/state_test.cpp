// What a kernel finds on its core and leaves there, and the memory and the order that calls take for granted.
#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class State : public Twins {};

TEST_F(State, AKernelWithoutAPipeFindsTheLastOnesMask) {
  const LocalTensor<float> tensor(TPosition::VECCALC, 0, 64);
  const auto with_own_mask = [&] { Duplicate(tensor, 1.0F, uint64_t{64}, 1, 1, 8); };
  const auto with_register = [&] { Duplicate<float, false>(tensor, 1.0F, MASK_PLACEHOLDER, 1, 1, 8); };
  EXPECT_THAT(device.run([&] { with_own_mask(), with_register(); }), ElementsAre("state-uninitialized?"));
  EXPECT_THAT(said(), HasSubstr("uses the mask mode"));
  EXPECT_THAT(device.run([&] { SetMaskNorm(), with_register(); }), ElementsAre("state-uninitialized?"));
  EXPECT_THAT(said(), HasSubstr("uses the mask that"));

  EXPECT_THAT(device.run([&] { InitSocState(), with_register(); }), IsEmpty());
  EXPECT_THAT(device.run([&] { TPipe(), with_register(); }), IsEmpty());
  EXPECT_THAT(device.run([&] { SetMaskNorm(), with_own_mask(); }), IsEmpty());
  EXPECT_THAT(device.run([&] { Duplicate(tensor, 1.0F, 64), with_register(); }), IsEmpty());
  EXPECT_THAT(Device("Ascend310B1").run(with_register), IsEmpty()) << "it has no InitSocState";
}

TEST_F(State, TheMaskOfSetVectorMaskMustBeReset) {
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetVectorMask<float>(10);
    if (!faulty) ResetMask();
  });
  EXPECT_THAT(device.findings.at(0).hint, HasSubstr("ResetMask"));
  expect({"mode-not-restored?"}, [](Ub&) {
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(10);
  });
  EXPECT_THAT(device.findings.at(0).hint, HasSubstr("SetMaskNorm and ResetMask"));
  expect({}, [](Ub&) { SetVectorMask<half>(128); });
  expect({}, [](Ub& ub) { SetVectorMask<float>(10), Duplicate(ub.fresh<float>(8), 1.0F, 8); });
  expect({}, [](Ub& ub) { SetVectorMask<float>(10), Duplicate(ub.fresh<float>(8), 1.0F, uint64_t{8}, 1, 1, 8); });
  expect({}, [](Ub& ub) { SetVectorMask<float>(10), SetAtomicAdd<float>(), ub.pipe.Reset(); });
}

TEST_F(State, TheCubesModesMustBeRestored) {
  device.launch.type = isa::KernelType::kMix1To1;
  for (const auto& set :
       std::vector<std::function<void(bool)>>{[](bool on) { SetHF32Mode(on); }, [](bool on) { SetHF32TransMode(on); },
                                              [](bool on) { SetLoadDataBoundary(on ? 1024 : 0); }}) {
    device.cube_kernel = [&] { set(true); };
    EXPECT_THAT(device.run([] {}), ElementsAre("mode-not-restored?"));
    device.cube_kernel = [&] { set(true), set(false); };
    EXPECT_THAT(device.run([&] { set(true); }), IsEmpty()) << "a vector core has no such register";
  }
}

TEST_F(State, SaturationMustBeRestored) {
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    if (!faulty) SetSaturationFlag<SaturationMode::FLOAT>(false);
  });
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetSaturationFlag<SaturationMode::CAST>(true);
    SetSaturationFlag<SaturationMode::CAST>(!faulty);
  });
  expect({}, [](Ub&) { AscendCUtils::SetOverflow(1), AscendCUtils::SetOverflow(0); });
  expect({}, [](Ub&) { SetCtrlSpr<48, 48>(0), ResetCtrlSpr<48, 48>(); });
  device.launch.soc = *arch::find_soc("Ascend950PR_9599");
  expect_twins({"mode-not-restored?"}, [](Ub&, bool faulty) {
    SetCtrlSpr<53, 53>(1);
    if (!faulty) InitSocState();
  });
}

TEST_F(State, TwoFillsShareTheirStagingBuffer) {
  const auto first = device.fresh<float>(100);
  const auto second = device.fresh<int32_t>(100);
  expect_twins({"pipe-race"}, [&](Ub&, bool faulty) {
    InitGlobalMemory(first, 100, 0.0F);
    if (!faulty) order<HardEvent::MTE3_V>();
    InitGlobalMemory(second, 100, -1);
  });
  EXPECT_THAT(device.findings.at(0).hint, HasSubstr("HardEvent::MTE3_V"));
  expect({}, [&](Ub&) { Fill(first, 100, 0.0F), Fill(second, 100, 0); });
}

TEST_F(State, ABufferThatIsMadeAfterAFillLiesOverItsStagingBuffer) {
  const auto x = device.global(counting<float>(64));
  const auto y = device.fresh<float>(64);
  expect_twins({"pipe-race"}, [&](Ub& ub, bool faulty) {
    InitOutput(y, 64);
    if (!faulty) order<HardEvent::MTE3_MTE2>();
    DataCopy(ub.fresh<float>(64), x, 64);
  });
  expect({}, [&](Ub& ub) {
    const auto earlier = ub.fresh<float>(64);
    InitOutput(y, 64);
    DataCopy(earlier, x, 64);
  });
}

TEST_F(State, SomeHighLevelCallsUseTheTopOfUb) {
  expect_twins({"ub-capacity?"}, [&](Ub& ub, bool faulty) {
    const auto x = ub.filled<float>(64, 2);
    const auto y = ub.fresh<float>(64);
    const auto scratch = ub.fresh<uint8_t>(device.launch.soc->core().ub_bytes - 512 - (faulty ? 8160 : 8192));
    Sign(y, x, scratch, 64);
    Tanh(y, x, scratch, 64);
  });
}

TEST_F(State, FillTakesEveryWidthOfElement) {
  device.launch.soc = *arch::find_soc("Ascend950PR_9599");
  device.launch.auto_sync = false;
  const auto fills = [&](auto value, size_t count) {
    const auto y = device.output<decltype(value)>(count);
    expect({}, [&](Ub&) { Fill(y, count, value); });
    EXPECT_EQ(values_of(y), std::vector(count, value));
  };
  fills(int8_t{-3}, 33);
  fills(int16_t{-300}, 70001);
  fills(int64_t{0x123456789}, 10001);
}

TEST_F(State, ACubeCoreHasNoAutoSync) {
  device.launch.type = isa::KernelType::kCubeOnly;
  const auto y = device.output<int32_t>(8);
  for (const bool faulty : {false, true}) {
    device.cube_kernel = [&] {
      const TPipe pipe;
      WriteGmByPassDCache(const_cast<int32_t*>(y.GetPhyAddr()), 1);
      if (!faulty) order<HardEvent::S_MTE2>();
      DataCopy(LocalTensor<int32_t>(TPosition::A1, 0, 8), y, 8);
    };
    EXPECT_EQ(device.run([] {}), faulty ? Rules{"pipe-race"} : Rules{}) << said();
  }
}

constexpr int kFirstLine = __LINE__;
float first_of(const LocalTensor<float>& tensor) { return tensor.GetValue(0); }
void set_first(const LocalTensor<float>& tensor) { tensor.SetValue(0, 1); }
void double_it(const LocalTensor<float>& tensor) { Muls(tensor, tensor, 2.0F, 8); }
constexpr SourceFunction kNotInline[] = {{"helper", {__FILE__, kFirstLine}, __LINE__}, {}};

TEST_F(State, AutoSyncDoesNotCoverAFunctionThatIsNotInline) {
  device.launch.not_inline = kNotInline;
  const auto needs = [&](const std::function<void(const LocalTensor<float>&)>& earlier,
                         const std::function<void(const LocalTensor<float>&)>& later, const char* fix) {
    expect_twins({"auto-sync-not-inline?"}, [&](Ub& ub, bool faulty) {
      const auto tensor = ub.filled<float>(8);
      earlier(tensor);
      if (!faulty) order_all();
      later(tensor);
    });
    EXPECT_THAT(device.findings.at(0).hint, HasSubstr(fix));
    EXPECT_EQ(device.findings[0].line, kFirstLine);
  };
  const auto add_one = [](const LocalTensor<float>& tensor) { Adds(tensor, tensor, 1.0F, 8); };
  needs(add_one, first_of, "V_S");
  needs(set_first, add_one, "S_V");
  needs(add_one, double_it, "PIPE_V");
  needs(double_it, add_one, "PIPE_V");
  expect({}, [&](Ub& ub) {
    const auto tensor = ub.filled<float>(8);
    double_it(ub.filled<float>(8));
    add_one(tensor), add_one(tensor);
    tensor.SetValue(1, tensor.GetValue(0));
    add_one(tensor);
  });
}

TEST_F(State, APollNeedsAClearedWord) {
  const auto word = device.fresh<int32_t>(8, isa::Role::kWorkspace);
  auto* const address = const_cast<int32_t*>(word.GetPhyAddr());
  device.launch.block_dim = 2;
  device.launch.type = isa::KernelType::kMixVector;
  enum class Clearing : uint8_t { kBeforeMeeting, kWithoutMeeting, kNone };
  for (const int64_t writer : {0, 1}) {
    for (const Clearing clearing : {Clearing::kBeforeMeeting, Clearing::kWithoutMeeting, Clearing::kNone}) {
      *address = 0;
      const Rules rules = run([&](Ub&) {
        if (GetBlockIdx() == writer && clearing != Clearing::kNone) WriteGmByPassDCache(address, 0);
        if (clearing == Clearing::kBeforeMeeting) SyncAll();
        if (GetBlockIdx() == writer) return WriteGmByPassDCache(address, 1);
        while (ReadGmByPassDCache(address) != 1) continue;
      });
      EXPECT_EQ(rules, clearing == Clearing::kBeforeMeeting ? Rules{} : Rules{"uninitialized-use"}) << said();
    }
  }
}

class Sums : public Twins {
 protected:
  Sums() { device.launch.deterministic = true; }

  template <typename T>
  static void add_to(const GlobalTensor<T>& sums, Ub& ub, const std::vector<T>& values) {
    SetAtomicAdd<T>();
    DataCopy(sums, ub.with(values), 8);
    SetAtomicNone();
  }

  const std::vector<float> ones = std::vector<float>(8, 1);
  GlobalTensor<float> y = device.output<float>(32);
};

TEST_F(Sums, ThreeOperandsNeedAnOrder) {
  const auto kernel = [&](Ub& ub) { add_to(y, ub, ones); };
  device.launch.block_dim = 2;
  expect({}, kernel);
  device.launch.block_dim = 3;
  expect({"nondeterministic-sum?"}, kernel);
  EXPECT_THAT(device.findings.at(0).hint, HasSubstr("WaitPreBlock"));
  const auto workspace = device.global(std::vector<int32_t>(24), isa::Role::kAllocation);
  expect({}, [&](Ub& ub) {
    const auto local = ub.fresh<int32_t>(32);
    InitDetermineComputeWorkspace(workspace, local);
    WaitPreBlock(workspace, local);
    kernel(ub);
    NotifyNextBlock(workspace, local);
  });
  device.launch.deterministic = false;
  expect({}, kernel);
}

TEST_F(Sums, TheValueBeforeIsAnOperandAndOneCoreNeedsBarriers) {
  const auto total = device.global(ones, isa::Role::kOutput);
  expect_twins({"nondeterministic-sum?"}, [&](Ub& ub, bool faulty) {
    add_to(total, ub, ones);
    if (!faulty) PipeBarrier<PIPE_MTE3>();
    add_to(total, ub, ones);
  });
}

TEST_F(Sums, IntegersAndPaddingZerosNeedNone) {
  const auto counts = device.output<int32_t>(8);
  device.launch.block_dim = 8;
  expect({}, [&](Ub& ub) {
    add_to(counts, ub, counting<int32_t>(8));
    add_to(y[GetBlockIdx()], ub, {1, 0, 0, 0, 0, 0, -0.0F, 0});
  });
}

TEST_F(State, AFalseAssertIsAWarning) {
  expect_twins({"kernel-assert?", "kernel-assert?"}, [](Ub&, bool faulty) {
    ASSERT(GetBlockNum() > static_cast<int64_t>(faulty) && "a count (of blocks) = too low");
    ASCENDC_ASSERT(!faulty, { KERNEL_LOG(KERNEL_ERROR, "%d, %d", no_such_name, 1); });
    ASSERT_MSG(true, "%d", 0);
  });
  EXPECT_THAT(said(), HasSubstr("ASCENDC_ASSERT(!faulty) fails"));
}

TEST_F(State, AnAssertChangesNothing) {
  expect({}, [](Ub&) {
    int count = 1;
    const auto next = [&] { return count++; };
    ASSERT(count++ == 0);
    ASSERT((count = 0));         // NOLINT(bugprone-assignment-in-if-condition)
    ASSERT((count <<= 1) == 0);  // NOLINT(bugprone-assignment-in-if-condition)
    ASSERT(next() == 0);
    ASSERT(std::invoke<decltype(next)&>(next) == 0);
    EXPECT_EQ(next(), 1);
  });
  ASSERT(GetBlockNum() == 0);  // on the host
  static_assert([] {
    ASSERT(false);
    return kernel::changes_nothing("(a << 1) >= (b) && t.GetSize() != sizeof(T) && c == '='");
  }());
}

}  // namespace
}  // namespace belay::test
