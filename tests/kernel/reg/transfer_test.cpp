// Loads and stores of registers: where their lanes go, and what the checks say.
#include "check/twins.h"
#include "kernel/reg/function.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Reg::LoadDist;
using Reg::StoreDist;

template <LoadDist Distribution>
void expect_load(auto element_of_lane) {
  const auto source = counting<uint16_t>(256, 1);
  const auto result = after_function<uint16_t>(source, source, 128, [](uint16_t* out, uint16_t* in, uint16_t*) {
    Reg::RegTensor<uint16_t> values;
    Reg::LoadAlign<uint16_t, Distribution>(values, in);
    Reg::StoreAlign(out, values, Reg::CreateMask<uint16_t>());
  });
  EXPECT_EQ(result, each_lane<uint16_t>(128, [&](int lane) { return element_of_lane(lane) + 1; }))
      << static_cast<int>(Distribution);
}

TEST(Registers, LoadInEachDistribution) {
  expect_load<LoadDist::DIST_NORM>([](int lane) { return lane; });
  expect_load<LoadDist::DIST_BRC_B16>([](int) { return 0; });
  expect_load<LoadDist::DIST_US_B16>([](int lane) { return lane / 2; });
  expect_load<LoadDist::DIST_DS_B16>([](int lane) { return 2 * lane; });
  expect_load<LoadDist::DIST_UNPACK_B16>([](int lane) { return lane % 2 == 0 ? lane / 2 : -1; });
  expect_load<LoadDist::DIST_BLK>([](int lane) { return lane % 16; });
  expect_load<LoadDist::DIST_E2B_B16>([](int lane) { return lane / 16; });
}

TEST(Registers, StoreInEachDistribution) {
  const auto source = counting<int16_t>(256);
  const auto stored = [&](auto store) {
    return after_function<int16_t>(source, source, 256, [&](int16_t* out, int16_t* in, int16_t*) {
      Reg::RegTensor<int16_t> even;
      Reg::RegTensor<int16_t> odd;
      Reg::LoadAlign<int16_t, LoadDist::DIST_DINTLV_B16>(even, odd, in);
      store(out, even, odd, Reg::CreateMask<int16_t>());
    });
  };
  EXPECT_EQ(stored([](auto* out, auto& even, auto& odd, auto all) {
              Reg::StoreAlign<int16_t, StoreDist::DIST_INTLV_B16>(out, even, odd, all);
            }),
            source);
  EXPECT_EQ(stored([](auto* out, auto&, auto& odd, auto all) {
              Reg::StoreAlign<int16_t, StoreDist::DIST_PACK_B32>(out, odd, all);
            }),
            each_lane<int16_t>(256, [](int i) { return i < 64 ? 4 * i + 1 : -1; }));
  EXPECT_EQ(stored([](auto* out, auto&, auto& odd, auto all) {
              Reg::StoreAlign<int16_t, StoreDist::DIST_FIRST_ELEMENT_B16>(out + 3, odd, all);
            }),
            each_lane<int16_t>(256, [](int i) { return i == 3 ? 1 : -1; }));
}

TEST(Registers, MoveUnalignedRunsAndIndexedLanes) {
  const auto source = counting<int32_t>(256);
  EXPECT_EQ(after_function<int32_t>(source, source, 128,
                                    [](int32_t* out, int32_t* in, int32_t*) {
                                      Reg::RegTensor<int32_t> values;
                                      Reg::UnalignRegForLoad head;
                                      Reg::UnalignRegForStore rest;
                                      in += 3;
                                      out += 5;
                                      Reg::LoadUnAlignPre(head, in);
                                      for (int i = 0; i < 3; ++i) {
                                        Reg::LoadUnAlign(values, head, in, 21);
                                        Reg::StoreUnAlign(out, values, rest, 21);
                                      }
                                      Reg::StoreUnAlignPost(out, rest, 0);
                                    }),
            each_lane<int32_t>(128, [](int i) { return i >= 5 && i < 68 ? i - 2 : -1; }));
  EXPECT_EQ(after_function<int32_t>(source, counting<int32_t>(64, 0, 2), 128,
                                    [](int32_t* out, int32_t* in, int32_t* places) {
                                      Reg::RegTensor<int32_t> values;
                                      Reg::RegTensor<uint32_t> index;
                                      const Reg::MaskReg all = Reg::CreateMask<int32_t>();
                                      Reg::LoadAlign(index, reinterpret_cast<uint32_t*>(places));
                                      Reg::Gather(values, in + 8, index, all);
                                      Reg::Scatter(out, values, index, all);
                                    }),
            each_lane<int32_t>(128, [](int i) { return i % 2 == 0 ? i + 8 : -1; }));
}

class RegisterTwins : public Twins {
 protected:
  RegisterTwins() { device.launch.soc = *arch::find_soc(k950); }

  // `body(to, from, is_faulty)` has 40 loaded values, and its first 40 results go to the output.
  void expect_function(const Rules& rules, auto body, SourceLocation where = SourceLocation::here()) {
    expect_twins(
        rules,
        [&](Ub& ub, bool is_faulty) {
          const auto to = ub.fresh<float>(64);
          const auto from = ub.fresh<float>(40);
          DataCopy(from, x, 40);
          order<HardEvent::MTE2_V>();
          __VEC_SCOPE__ { body(pointer_to(to), pointer_to(from), is_faulty); }
          order<HardEvent::V_MTE3>();
          DataCopy(y, to, 40);
        },
        where);
  }

  static Reg::MaskReg first(uint32_t lanes) { return Reg::UpdateMask<float>(lanes); }

  GlobalTensor<float> x = device.global(counting<float>(64));
  GlobalTensor<float> y = device.fresh<float>(40);
};

TEST_F(RegisterTwins, LanesPastABufferMatterOnlyIfTheyAreUsed) {
  expect_function({"ub-out-of-bounds"}, [](float* to, float* from, bool is_faulty) {
    Reg::RegTensor<float> values;
    Reg::LoadAlign(values, from);
    Reg::ReduceSum(values, values, first(is_faulty ? 64 : 40));
    Reg::Duplicate(values, values, first(64));
    Reg::StoreAlign(to, values, first(40));
  });
}

TEST_F(RegisterTwins, AnAlignedLoadNeedsAWholeBlock) {
  expect_function({"ub-misaligned"}, [](float* to, float* from, bool is_faulty) {
    Reg::RegTensor<float> values;
    Reg::LoadAlign(values, from + (is_faulty ? 1 : 8));
    Reg::Duplicate(values, values, first(64));
    Reg::StoreAlign(to, values, first(40));
  });
}

TEST_F(RegisterTwins, ARegisterThatNothingHasSetIsUndefined) {
  expect_function({"uninitialized-use"}, [](float* to, float* from, bool is_faulty) {
    Reg::RegTensor<float> values;
    Reg::RegTensor<float> sum;
    if (!is_faulty) Reg::Duplicate(sum, 0.0F);
    Reg::LoadAlign(values, from);
    Reg::Add(sum, sum, values, first(40));
    Reg::StoreAlign(to, sum, first(40));
  });
}

TEST_F(RegisterTwins, AFunctionRacesAsOneInstructionOfPipeV) {
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    const auto tile = ub.fresh<float>(64);
    __VEC_SCOPE__ {
      Reg::RegTensor<float> values;
      Reg::Duplicate(values, 1.0F);
      Reg::StoreAlign(pointer_to(tile), values, first(40));
    }
    if (!is_faulty) order<HardEvent::V_MTE3>();
    DataCopy(y, tile, 40);
  });
}

}  // namespace
}  // namespace belay::test
