#include <algorithm>

#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

TEST(Rearrange, BrcbFillsABlockWithEachValue) {
  on_core([](Ub& ub) {
    const auto blocks = ub.filled<float>(256, -1);
    Brcb(blocks, ub.with(counting<float>(16)), 2, {2, 16});
    for (int i = 0; i < 256; ++i) ASSERT_EQ(blocks.GetValue(i), i / 8 % 2 == 0 ? i / 16 : -1);
  });
}

TEST(Rearrange, GatherAndScatterTakeByteOffsets) {
  on_core(
      [](Ub& ub) {
        const auto x = ub.with(counting<half>(300));
        const auto offsets = ub.with(counting<uint32_t>(200, 400, -2));
        const auto y = ub.filled<half>(300);
        Gather(y, x, offsets, 20, 200);
        EXPECT_EQ(floats_of(y, 200), counting<float>(200, 210, -1));
        Scatter(y, x, offsets, 0, 200);
        EXPECT_EQ(floats_of(y[1], 200), counting<float>(200, 199, -1));
      },
      "Ascend310B1");
}

TEST(Rearrange, GatherbMovesWholeBlocks) {
  on_core([](Ub& ub) {
    const auto y = ub.filled<uint32_t>(64);
    Gatherb(y, ub.with(counting<uint32_t>(64)), ub.with(counting<uint32_t>(8, 224, -32)), 1, {1, 8});
    EXPECT_THAT(values_of(y[7], 2), ElementsAre(63, 48));
  });
}

TEST(Rearrange, GatherMaskPacksWhatItKeeps) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(256));
    const auto y = ub.filled<float>(64);
    uint64_t kept = 0;
    GatherMask(y, x, 2, false, 0, {1, 2, 8, 0}, kept);
    EXPECT_EQ(values_of(y, kept), counting<float>(64, 1, 2));
    GatherMask(y, x, ub.with<uint32_t>({0b10001, 0, 0b100100}), true, 67, {1, 2, 16, 0}, kept);
    EXPECT_THAT(values_of(y, kept), ElementsAre(0, 4, 66, 128, 132, 194));
  });
}

TEST(Rearrange, TransposesInPlaceAndByChannel) {
  on_core([](Ub& ub) {
    const auto square = ub.with(counting<half>(256));
    Transpose(square, square);
    for (int i = 0; i < 256; ++i) ASSERT_EQ(square.GetValue(i), i % 16 * 16 + i / 16);

    const auto planes = ub.with(counting<float>(48));
    const auto pixels = ub.filled<float>(48);
    const auto scratch = ub.filled<uint8_t>(4096);
    Transpose(pixels, planes, scratch, {2, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
    EXPECT_THAT(values_of(pixels[24], 4), ElementsAre(24, 32, 40, 25));
    Duplicate(planes, 0, 48);
    Transpose(planes, pixels, scratch, {2, 3, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW});
    EXPECT_EQ(values_of(planes), counting<float>(48));
  });
}

// Sixteen rows of two blocks each become a matrix with sixteen columns.
template <typename T>
void check_block_transpose() {
  on_core([](Ub& ub) {
    constexpr int kBlock = 32 / sizeof(T);
    const auto x = ub.with(counting<T>(32 * kBlock));
    const auto y = ub.filled<T>(32 * kBlock);
    LocalTensor<T> from[16];
    LocalTensor<T> to[16];
    for (int i = 0; i < 16; ++i) {
      from[i] = x[2 * kBlock * i];
      to[i] = y[kBlock * i];
    }
    TransDataTo5HD(to, from, {false, false, 2, 16, 1});
    for (int i = 0; i < 32 * kBlock; ++i) ASSERT_EQ(y.GetValue(i), i % 16 * 2 * kBlock + i / 16);
  });
}

TEST(Rearrange, TransDataTo5HdOf16Bits) { check_block_transpose<int16_t>(); }
TEST(Rearrange, TransDataTo5HdOf32Bits) { check_block_transpose<float>(); }

TEST(Rearrange, TransDataTo5HdOf8BitsUsesHalfBlocks) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<uint8_t>(512));
    const auto y = ub.filled<uint8_t>(512);
    uint64_t from[16];
    uint64_t to[16];
    for (int i = 0; i < 16; ++i) {
      from[i] = x.GetPhyAddr(32 * i);
      to[i] = y.GetPhyAddr(32 * i);
    }
    TransDataTo5HD<uint8_t>(to, from, {true, false, 1, 0, 0});
    EXPECT_THAT(values_of(y[32 + 15], 3), ElementsAre(0, 1, 33));
  });
}

TEST(Rearrange, SortsAndMergesInDescendingStableOrder) {
  on_core([](Ub& ub) {
    const auto scores = small_integers<float>(128, 3);
    const auto runs = ub.filled<float>(256);
    const auto merged = ub.filled<float>(256);
    Sort32(runs, ub.with(scores), ub.with(counting<uint32_t>(128)), 4);
    const uint16_t lengths[] = {32, 32, 32, 32};
    MrgSort(merged, {runs, runs[64], runs[128], runs[192]}, {lengths, false, 15, 1});

    auto order = counting<uint32_t>(128);
    std::ranges::stable_sort(order, std::greater<>(), [&](uint32_t i) { return scores[i]; });
    for (int i = 0; i < 128; ++i) {
      ASSERT_EQ(merged.GetValue(2 * i), scores[order[i]]);
      ASSERT_EQ(merged.ReinterpretCast<uint32_t>().GetValue(2 * i + 1), order[i]);
    }

    const uint16_t short_first[] = {1, 32, 0, 0};
    MrgSort(merged, {ub.with<float>({100, 0}), runs, runs, runs}, {short_first, true, 3, 1});
    uint16_t taken[4] = {};
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    EXPECT_THAT(taken, ElementsAre(1, 0, 0, 0));
  });
}

}  // namespace
}  // namespace belay::test
