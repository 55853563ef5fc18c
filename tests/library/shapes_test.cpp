// Sorts, changes of shape, and quantisation.
#include "library/bounds.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

constexpr uint32_t kPlenty = 1 << 16;

template <typename T>
std::vector<uint32_t> stable_order(const std::vector<T>& values, bool descends) {
  std::vector<uint32_t> order = counting<uint32_t>(values.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return descends ? values[a] > values[b] : values[a] < values[b]; });
  return order;
}

template <typename T>
void check_full_sort(uint32_t groups) {
  on_core([&](Ub& ub) {
    const uint32_t count = 32 * groups;
    const auto scores = small_integers<T>(count, groups, 200);
    const auto src = ub.with(scores);
    const auto indices = ub.with(counting<uint32_t>(count));
    const auto pairs = ub.filled<T>(GetSortLen<T>(count));
    const auto tmp = ub.filled<T>(GetSortLen<T>(count));
    LocalTensor<T> joined;
    Concat(joined, src, tmp, count / 16);
    Sort<T, true>(pairs, joined, indices, tmp, groups);
    Extract(src, indices, pairs, groups);
    const auto order = stable_order(scores, true);
    EXPECT_EQ(values_of(indices), order) << groups;
    EXPECT_EQ(floats_of(src).back(), static_cast<float>(scores[order.back()]));
  });
}

TEST(Sort, MergesAnyNumberOfGroupsStably) {
  for (const uint32_t groups : {1, 2, 4, 5, 16, 17, 65, 255}) check_full_sort<float>(groups);
  check_full_sort<half>(7);
}

TEST(Sort, OnThe950TakesLongIntegers) {
  on_core(
      [](Ub& ub) {
        std::vector<int64_t> values = small_integers<int64_t>(50, 3);
        for (int64_t& value : values) value += int64_t{1} << 60;
        const auto indices = ub.filled<uint32_t>(50);
        Sort(ub.filled<int64_t>(50), indices, ub.with(values), 50);
        EXPECT_EQ(values_of(indices), stable_order(values, false));
      },
      k950);
}

TEST(TopK, SkipsPaddingPutsNanFirstAndMarksFinishedRows) {
  on_core([](Ub& ub) {
    std::vector<float> x = counting<float>(64);
    x[3] = NAN;
    x[7] = x[29];
    const auto values = ub.filled<float>(16);
    const auto indices = ub.filled<int32_t>(16);
    std::vector<uint8_t> finished(32);
    finished[1] = 1;
    TopK<float, false, true>(values, indices, ub.with(x), {}, ub.with(finished).ReinterpretCast<bool>(), 3, {},
                             {2, 32, 30});
    EXPECT_THAT(values_of(indices, 11), ElementsAre(3, 7, 29, 0, 0, 0, 0, 0, 30, 30, 30));
    EXPECT_EQ(values_of(values)[8], 61);
    TopK<float, true, false, false, TopKMode::TOPK_NSMALL>(
        values, indices, ub.with(x), ub.with(counting<int32_t>(64, 100)), {}, 2, {}, {2, 32, 32}, false);
    EXPECT_THAT(values_of(indices, 4), ElementsAre(103, 100, 132, 133));
  });
}

TEST(Broadcast, GrowsEitherAxisOrOnThe950Several) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(8, 1));
    const auto z = ub.filled<float>(16);
    const uint32_t shapes[][2] = {{2, 3}, {2, 1}, {2, 8}, {1, 8}};
    Broadcast<float, 2, 1>(z, x, shapes[0], shapes[1]);
    EXPECT_THAT(values_of(z, 7), ElementsAre(1, 1, 1, 2, 2, 2, 0));
    BroadCast<float, 2, 0>(z, x, shapes[2], shapes[3], ub.filled<uint8_t>(32));
    EXPECT_THAT(values_of(z[8]), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  });
  on_core(
      [](Ub& ub) {
        const uint32_t to[] = {2, 2, 2};
        const uint32_t from[] = {1, 2, 1};
        BroadcastTiling tiling;
        GetBroadcastTilingInfo<int64_t>(3, to, from, false, tiling);
        const auto z = ub.filled<int64_t>(8);
        Broadcast(z, ub.with(counting<int64_t>(4, 1)), to, from, &tiling);
        EXPECT_THAT(values_of(z), ElementsAre(1, 1, 2, 2, 1, 1, 2, 2));
      },
      k950);
}

TEST(Pad, AndUnPadUndoEachOther) {
  tiling::PadTiling pad;
  tiling::UnPadTiling unpad;
  PadTilingFunc(ge::Shape({8, 5}), ge::Shape({8, 5}), kPlenty, 4, pad);
  UnPadTilingFunc(ge::Shape({8, 8}), kPlenty, 4, unpad);
  on_core([&](Ub& ub) {
    const auto wide = ub.filled<float>(64);
    const auto narrow = ub.with(counting<float>(40));
    Pad(wide, narrow, {1, 2, -7}, pad);
    EXPECT_THAT(values_of(wide[8], 8), ElementsAre(-7, 5, 6, 7, 8, 9, -7, -7));
    Pad(wide, narrow, {0, 3, -7}, pad);
    const auto again = ub.filled<float>(40);
    UnPad(again, wide, {0, 3}, unpad);
    EXPECT_EQ(values_of(again), values_of(narrow));
  });
}

// The tensor of `shape`, with its axes in another order.
std::vector<int16_t> permuted(const std::vector<int16_t>& values, const std::vector<size_t>& shape,
                              const std::vector<size_t>& order) {
  std::vector<int16_t> result(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<size_t> index(shape.size());
    for (size_t axis = shape.size(), rest = i; axis-- > 0; rest /= shape[axis]) index[axis] = rest % shape[axis];
    size_t to = 0;
    for (const size_t axis : order) to = to * shape[axis] + index[axis];
    result[to] = values[i];
  }
  return result;
}

TEST(Transpose, EachSceneIsAnOrderOfAxes) {
  // B, N, S, D / 16 and 16. Where D is whole tiles, the NZ of each head is also that of them all.
  const std::vector<size_t> shape{2, 3, 32, 2, 16};
  const auto plain = counting<int16_t>(size_t{2} * 3 * 32 * 32);
  const std::vector<size_t> nz{0, 1, 3, 2, 4};
  const std::vector<size_t> swapped{0, 2, 1, 3, 4};
  const std::vector<std::vector<size_t>> results{swapped, {0, 2, 3, 1, 4}, nz, {0, 1, 2, 3, 4}, swapped, nz};
  const auto check = [&](uint32_t scene, const ge::Shape& given, const auto& src, const auto& wanted, const char* soc) {
    tiling::ConfusionTransposeTiling tiling;
    GetTransposeTilingInfo(given, kPlenty, 2, scene, tiling);
    on_core(
        [&](Ub& ub) {
          const auto dst = ub.filled<int16_t>(plain.size());
          Transpose(dst, ub.with(src), static_cast<TransposeType>(scene), tiling);
          EXPECT_TRUE(values_of(dst) == wanted) << scene;
        },
        soc);
  };
  for (uint32_t scene = 1; scene <= 6; ++scene) {
    check(scene, ge::Shape({2, 3, 32, 32}), permuted(plain, shape, nz), permuted(plain, shape, results[scene - 1]),
          "Ascend910B1");
  }
  check(7, ge::Shape({192, 32}), plain, permuted(plain, {192, 32}, {1, 0}), "Ascend910B1");
  const std::vector<std::vector<size_t>> orders{{0, 2, 1}, {1, 0, 2}, {2, 1, 0}};
  for (uint32_t i = 0; i < 3; ++i)
    check(13 + i, ge::Shape({6, 128, 8}), plain, permuted(plain, {6, 128, 8}, orders[i]), k950);
}

constexpr TransDataConfig kToFractal{DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D};
constexpr TransDataConfig kToGroups{DataFormat::NCDHW, DataFormat::NDC1HWC0};
constexpr TransDataConfig kFromGroups{DataFormat::NDC1HWC0, DataFormat::NCDHW};

TEST(TransData, SplitsChannelsPadsWithZerosAndComesBack) {
  on_core([](Ub& ub) {
    const auto shape = MakeLayout(MakeShape(2, 20, 2, 4, 4), MakeStride());
    const TransDataParams<decltype(shape), decltype(shape)> params{shape, shape};
    const auto x = counting<int16_t>(size_t{2} * 20 * 32, 1);
    std::vector<int16_t> wide(size_t{16} * 32 * 32);
    for (size_t i = 0; i < x.size(); ++i) wide[i / 640 * 1024 + i % 640] = x[i];
    const auto split = ub.filled<int16_t>(wide.size(), 9);
    TransData<kToFractal>(split, ub.with(x), params);
    EXPECT_TRUE(values_of(split) == permuted(wide, {16, 2, 16, 2, 16}, {3, 1, 4, 0, 2}));
    TransData<kToGroups>(split, ub.with(x), params);
    wide.resize(2048);
    EXPECT_TRUE(values_of(split, 2048) == permuted(wide, {2, 2, 16, 2, 16}, {0, 3, 1, 4, 2}));
    const auto again = ub.filled<int16_t>(x.size());
    TransData<kFromGroups>(again, split, params);
    EXPECT_TRUE(values_of(again) == x);
  });
}

TEST(Interleave, AndDeInterleaveUndoEachOther) {
  on_core(
      [](Ub& ub) {
        const auto a = ub.with<int64_t>({1, 2, 3, 4});
        const auto b = ub.with<int64_t>({5, 6, 7, 8});
        const auto both = ub.filled<int64_t>(8);
        Interleave(both, both[4], a, b, 4);
        EXPECT_THAT(values_of(both), ElementsAre(1, 5, 2, 6, 3, 7, 4, 8));
        DeInterleave(b, a, both, both[4], 4);
        EXPECT_THAT(values_of(a), ElementsAre(5, 6, 7, 8));
        DeInterleave(a, b, both, 8);
        EXPECT_THAT(values_of(a), ElementsAre(1, 2, 3, 4));
      },
      k950);
}

TEST(Layout, MapsCoordinatesThroughNestedAxes) {
  constexpr auto kLayout = MakeLayout(MakeShape(MakeShape(2, 3), 4), MakeStride(MakeStride(1, 8), 2));
  EXPECT_EQ(kLayout(MakeCoord(MakeCoord(1, 2), 3)), 23);
  EXPECT_EQ(kLayout(MakeCoord(5, 3)), 23);
  EXPECT_EQ(Std::get<1>(kLayout.GetShape()), 4);
}

TEST(Quantization, RoundsInHalfAndSaturates) {
  on_core([](Ub& ub) {
    const auto x = uniform<float>(128, 1, -90, 90);
    const auto scale = uniform<float>(32, 2, 0.5F, 2);
    const auto z = ub.filled<int8_t>(128);
    const auto wanted = [](half value, half factor, half offset) {
      return std::clamp(std::nearbyint(static_cast<float>(value * factor + offset)), -128.0F, 127.0F);
    };
    AscendQuant(z, ub.with(x), 1.7F, 0.3F);
    for (size_t i = 0; i < x.size(); ++i) EXPECT_EQ(values_of(z)[i], wanted(x[i], 1.7F, 0.3F));
    AscendQuant(z, ub.with(x), ub.with(scale), ub.with(scale), 32, 32, 128);
    for (size_t i = 0; i < x.size(); ++i) EXPECT_EQ(values_of(z)[i], wanted(x[i], scale[i % 32], scale[i % 32]));
  });
}

TEST(Quantization, AntiQuantSharesFactorsAlongK) {
  on_core([](Ub& ub) {
    const auto x = small_integers<int8_t>(128, 1);
    const auto scale = ub.with(counting<half>(64, 1));
    const auto offset = ub.filled<half>(64, 2);
    const auto z = ub.filled<half>(128);
    AscendAntiQuant<int8_t, half, false>(z, ub.with(x), offset, scale, 4);
    for (int i = 0; i < 128; ++i) EXPECT_EQ(floats_of(z)[i], (x[i] + 2) * (1 + i / 64 * 32 + i % 32));
    AscendAntiQuant<int8_t, half, true>(z, ub.with(x), offset, scale, 64, {2, 2, 2, 2});
    for (int i = 0; i < 128; ++i) EXPECT_EQ(floats_of(z)[i], (x[i] + 2) * (1 + i / 32));
    AscendAntiQuant<int4b_t, half, false>(z, ub.filled<uint8_t>(32, 0xF3).ReinterpretCast<int4b_t>(), 1, 2, 1);
    EXPECT_THAT(floats_of(z, 2), ElementsAre(8, 0));
  });
}

constexpr QuantizeConfig kByToken{QuantizePolicy::PER_TOKEN, false, RoundMode::CAST_FLOOR};
constexpr DequantizeConfig kByGroup{DequantizePolicy::PER_GROUP, false, 1};

TEST(Quantization, DequantPadsItsRowsAndThe950HasPolicies) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<half>(32);
    const uint64_t packed = uint64_t{0xFFFF} << 32 | kernel::bits_of(0.5F);
    AscendDequant(z, ub.with(counting<int32_t>(16)), ub.with(std::vector(8, packed)), {2, 8, 3});
    EXPECT_THAT(floats_of(z[16], 4), ElementsAre(4, 4.5, 5, 0));
    const auto wide = ub.filled<float>(16);
    AscendDequant(wide, ub.filled<int32_t>(16, 2), ub.with(counting<float>(8)), {1, 16, 8});
    EXPECT_EQ(values_of(wide)[15], 14);
  });
  on_core(
      [](Ub& ub) {
        const auto bytes = ub.filled<int8_t>(64);
        Quantize<kByToken>(bytes, ub.filled<float>(64, 1.9F), ub.with(counting<float>(8, 1)), 0.0F, {2, 32});
        EXPECT_THAT(values_of(bytes[31], 2), ElementsAre(1, 3));
        const auto z = ub.filled<float>(128);
        Dequantize<kByGroup>(z, ub.filled<int32_t>(128, 10), ub.with(counting<float>(8, 1)), 0, {2, 64, 32});
        EXPECT_THAT(values_of(z[95], 2), ElementsAre(30, 40));
      },
      k950);
}

}  // namespace
}  // namespace belay::test
