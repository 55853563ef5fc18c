#include <algorithm>
#include <bit>
#include <cmath>

#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

TEST(Reduce, AllOfAnyLength) {
  for (const char* soc : {"Ascend910B1", "Ascend310B1"}) {
    for (const int count : {1, 63, 64, 65, 1000, 20000}) {
      on_core(
          [&](Ub& ub) {
            const auto values = small_integers<float>(count, count, 500);
            const auto x = ub.with(values);
            const auto work = ub.filled<float>(1024);
            const auto result = ub.filled<float>(8);
            ReduceSum(result, x, work, count);
            EXPECT_EQ(result.GetValue(0), std::accumulate(values.begin(), values.end(), 0.0));
            if (soc == std::string_view("Ascend910B1")) {
              EXPECT_EQ(GetAccVal<float>(), result.GetValue(0));
            }
            for (const bool greatest : {true, false}) {
              const auto best = greatest ? std::max_element(values.begin(), values.end())
                                         : std::min_element(values.begin(), values.end());
              greatest ? ReduceMax(result, x, work, count, true) : ReduceMin(result, x, work, count, true);
              EXPECT_EQ(result.GetValue(0), *best);
              EXPECT_EQ(std::bit_cast<int32_t>(result.GetValue(1)), best - values.begin());
            }
          },
          soc);
    }
  }
}

TEST(Reduce, AllUnderAMaskAndAStride) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(256));
    const auto result = ub.filled<float>(8);
    ReduceSum(result, x, ub.filled<float>(8), 2, 2, 16);
    EXPECT_EQ(result.GetValue(0), 0 + 1 + 128 + 129);
  });
}

TEST(Reduce, HalvesRoundAtEachLevelOfTheTree) {
  on_core([](Ub& ub) {
    const auto result = ub.filled<half>(1);
    WholeReduceSum(result, ub.with<half>({2048, 1, 1, 0}), 4, 1, 1, 1, 8);
    EXPECT_EQ(result.GetValue(0), 2048);
    WholeReduceSum(result, ub.with<half>({2048, 0, 1, 1}), 4, 1, 1, 1, 8);
    EXPECT_EQ(result.GetValue(0), 2050);
  });
}

TEST(Reduce, RepeatsWriteWhatTheOrderSays) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<half>(256));
    const auto words = [&](ReduceOrder order) {
      const auto result = ub.filled<half>(4);
      WholeReduceMax(result, x, 5, 2, 1, 1, 8, order);
      return values_of(result.ReinterpretCast<uint16_t>());
    };
    const uint16_t first = half(4).bits();
    const uint16_t second = half(132).bits();
    EXPECT_THAT(words(ReduceOrder::ORDER_VALUE_INDEX), ElementsAre(first, 4, second, 4));
    EXPECT_THAT(words(ReduceOrder::ORDER_INDEX_VALUE), ElementsAre(4, first, 4, second));
    EXPECT_THAT(words(ReduceOrder::ORDER_ONLY_VALUE), ElementsAre(first, second, 0, 0));
    EXPECT_THAT(words(ReduceOrder::ORDER_ONLY_INDEX), ElementsAre(4, 0, 4, 0));
    half value = 0;
    half index = 0;
    GetReduceRepeatMaxMinSpr(value, index);
    EXPECT_EQ(index.bits(), 132);
  });
}

TEST(Reduce, NanWinsAndMaskedLanesDoNot) {
  on_core([](Ub& ub) {
    const auto result = ub.filled<float>(2);
    const auto x = ub.with<float>({9, -INFINITY, NAN, 3});
    uint64_t second_only[] = {0b10};
    ReduceRepeat<ReduceType::MAX>(result, x, second_only, 1, 1, 1, 8);
    EXPECT_EQ(std::bit_cast<int32_t>(result.GetValue(1)), 1);
    WholeReduceMin(result, x, 4, 1, 1, 1, 8);
    EXPECT_TRUE(std::isnan(result.GetValue(0)));
  });
}

TEST(Reduce, EmptyGroupsAreSkippedOn2201AndFilledOn3002) {
  for (const bool fills : {false, true}) {
    on_core(
        [&](Ub& ub) {
          const auto x = ub.with(counting<float>(64));
          const auto result = ub.filled<float>(32, 7);
          BlockReduceSum(result, x, 1, 10, 1, 1, 8);
          EXPECT_THAT(values_of(result, 3), ElementsAre(28, 17, fills ? 0 : 7));
          BlockReduceMax(result, x, 1, 10, 1, 1, 8);
          EXPECT_THAT(values_of(result, 3), ElementsAre(7, 9, fills ? -INFINITY : 7));
          Duplicate(result, 7, 32);
          uint64_t with_a_hole[] = {0b110011};
          PairReduceSum(result, x, 1, with_a_hole, 1, 1, 8);
          EXPECT_THAT(values_of(result, 3), ElementsAre(1, fills ? 0 : 7, 9));
        },
        fills ? "Ascend310B1" : "Ascend910B1");
  }
}

TEST(Reduce, ASumUnderTheMaskThatIsSetLeavesItsWorkBufferAlone) {
  on_core([](Ub& ub) {
    const auto x = ub.filled<float>(1000, 2);
    const auto work = ub.filled<float>(8, 7);
    SetMaskCount();
    SetVectorMask<float>(0, 1000);
    ReduceSum<float, false>(x, x, work, 1);
    SetMaskNorm();
    ResetMask();
    EXPECT_EQ(GetAccVal<float>(), 2000);
    EXPECT_EQ(values_of(work), std::vector<float>(8, 7));
  });
}

}  // namespace
}  // namespace belay::test
