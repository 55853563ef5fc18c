// The SoftMax family, the normalisations and the reductions, against their exact formulas. row_steps_test.cpp has their
// bits.
#include "library/bounds.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr uint32_t kRows = 8;
constexpr uint32_t kColumns = 75;
constexpr uint32_t kPitch = 80;
constexpr uint32_t kSize = kRows * kPitch;
constexpr uint32_t kPlenty = 1 << 16;
constexpr float kEpsilon = 0.125F;
// The largest input, and the largest product of two.
constexpr Real kTerm = 4;
constexpr Real kProduct = kTerm * kTerm;
constexpr SoftMaxShapeInfo kShape{kRows, kPitch, kRows, kColumns};

// Padding that would spoil any result it took part in.
template <typename T>
std::vector<T> padded(unsigned seed) {
  std::vector<T> values = uniform<T>(kSize, seed);
  for (size_t i = 0; i < kSize; ++i) values[i] = i % kPitch < kColumns ? values[i] : T(NAN);
  return values;
}

template <typename T>
Reals row_of(const std::vector<T>& values, size_t row) {
  return reals_of(values, row * kPitch, kColumns);
}

Real sum_of(const Reals& values) { return std::accumulate(values.begin(), values.end(), 0.0L); }
Real mean_of(const Reals& values) { return sum_of(values) / static_cast<Real>(values.size()); }
Real min_of(const Reals& values) { return *std::ranges::min_element(values); }
Real max_of(const Reals& values) { return *std::ranges::max_element(values); }

template <typename Function>
Reals table(size_t count, Function function) {
  Reals values(count);
  for (size_t i = 0; i < count; ++i) values[i] = function(i);
  return values;
}

Real variance_of(const Reals& x) {
  const Real mean = mean_of(x);
  return mean_of(table(x.size(), [&](size_t i) { return (x[i] - mean) * (x[i] - mean); }));
}

Real standard(const Reals& x, size_t i) { return (x[i] - mean_of(x)) / sqrtl(variance_of(x) + kEpsilon); }

Real exp_sum(const Reals& x, Real shift) {
  return sum_of(table(x.size(), [&](size_t i) { return expl(x[i] - shift); }));
}

template <typename T, typename Function>
void expect_each(const LocalTensor<T>& tensor, Function function, Real terms = 0) {
  expect_within_bound(tensor,
                      table(size_t{kRows} * kColumns, [&](size_t i) { return function(i / kColumns, i % kColumns); }),
                      terms, kColumns, kPitch);
}

template <typename T, typename Function>
void expect_for_rows(const LocalTensor<T>& tensor, Function function, size_t copies = 1, Real terms = 0) {
  expect_within_bound(tensor, table(kRows * copies, [&](size_t i) { return function(i / copies); }), terms);
}

template <typename T>
class RowsTest : public testing::Test {
 protected:
  Reals row(size_t index) const { return row_of(x, index); }
  Real at(const std::vector<T>& values, size_t index) const { return static_cast<float>(values[index]); }

  std::vector<T> x = padded<T>(1);
  std::vector<T> y = padded<T>(2);
  std::vector<T> gamma = padded<T>(3);
  std::vector<T> beta = padded<T>(4);
  static constexpr size_t kBlock = 32 / sizeof(T);
};

using Types = testing::Types<float, half>;
TYPED_TEST_SUITE(RowsTest, Types);

TYPED_TEST(RowsTest, SoftMaxAndItsRelatives) {
  on_core([&](Ub& ub) {
    const auto src = ub.with(this->x);
    const auto dst = ub.filled<TypeParam>(kSize);
    const auto sum = ub.filled<TypeParam>(kSize);
    const auto max = ub.filled<TypeParam>(kSize);
    const auto share = [&](size_t r, size_t c) { return expl(this->row(r)[c]) / exp_sum(this->row(r), 0); };
    SoftMax(dst, sum, max, src, {}, kShape);
    expect_each(dst, share);
    expect_for_rows(
        max, [&](size_t r) { return max_of(this->row(r)); }, this->kBlock);
    expect_for_rows(
        sum, [&](size_t r) { return exp_sum(this->row(r), max_of(this->row(r))); }, this->kBlock);
    SimpleSoftMax(dst, ub.filled<float>(kSize, 3), ub.filled<float>(kSize, 2), src, {}, kShape);
    expect_each(dst, [&](size_t r, size_t c) { return expl(this->row(r)[c] - 2) / 3; });
    LogSoftMax(dst, sum, max, src, ub.filled<uint8_t>(1024), {}, kShape);
    expect_each(dst, [&](size_t r, size_t c) { return log10l(share(r, c)); });

    const auto dot = [&](size_t r) {
      return sum_of(table(kColumns, [&](size_t c) { return this->row(r)[c] * this->at(this->y, r * kPitch + c); }));
    };
    SoftmaxGradFront(sum, ub.with(this->y), src, {}, kShape);
    expect_for_rows(sum, dot, this->kBlock, kProduct);
    SoftmaxGrad(dst, ub.with(this->y), src, {}, false, kShape);
    expect_each(
        dst, [&](size_t r, size_t c) { return (this->at(this->y, r * kPitch + c) - dot(r)) * this->row(r)[c]; },
        kProduct);
  });
}

constexpr SoftmaxConfig kPacked{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

TYPED_TEST(RowsTest, FlashFormsUpdateTheirStatisticsInPlace) {
  using T = TypeParam;
  on_core([&](Ub& ub) {
    constexpr float kOldMax = 3.9375F;
    const auto top = [&](size_t r) { return std::max<Real>(max_of(this->row(r)), kOldMax); };
    const auto total = [&](size_t r) { return 5 * expl(kOldMax - top(r)) + exp_sum(this->row(r), top(r)); };
    const auto src = ub.with(this->x);
    const auto dst = ub.filled<T>(kSize);
    const auto correction = ub.filled<T>(kSize);
    auto sum = ub.filled<float>(kSize, 5);
    auto max = ub.filled<float>(kSize, kOldMax);
    SoftmaxFlashV2<T, true, false, false, false, kPacked>(dst, sum, max, src, correction, sum, max, {}, kShape);
    expect_each(dst, [&](size_t r, size_t c) { return expl(this->row(r)[c] - top(r)); });
    expect_for_rows(sum, total);
    expect_for_rows(correction, [&](size_t r) { return expl(kOldMax - top(r)); });

    sum = ub.filled<float>(kSize, 5);
    max = ub.filled<float>(kSize, kOldMax);
    SoftmaxFlash(dst, sum, max, src, correction, sum, max, {}, true, kShape);
    expect_each(dst, [&](size_t r, size_t c) { return expl(this->row(r)[c] - top(r)) / total(r); });
    expect_for_rows(max, top, 8);
    expect_for_rows(
        correction, [&](size_t r) { return 5 * expl(kOldMax - top(r)) / total(r); }, this->kBlock);
  });
}

TEST(SoftMax, TakesNzAndItsShapeFromTheTensor) {
  on_core([](Ub& ub) {
    const auto x = padded<float>(1);
    const auto nz = [](size_t i) { return i % kPitch / 16 * kRows * 16 + i / kPitch * 16 + i % 16; };
    std::vector<float> fractal(kSize);
    for (size_t i = 0; i < kSize; ++i) fractal[nz(i)] = x[i];
    auto plain = ub.with(x);
    const uint32_t shape[] = {2, kRows / 2, kPitch};
    const uint32_t original[] = {2, kRows / 2, kColumns};
    plain.SetShapeInfo({3, shape, 3, original, DataFormat::ND});
    SoftMax(plain, plain, {});
    const auto dst = ub.filled<float>(kSize);
    const auto max = ub.filled<float>(kSize);
    SoftMax<float, false, false, true>(dst, ub.filled<float>(kSize), max, ub.with(fractal), {}, kShape);
    for (size_t i = 0; i < kSize; ++i)
      EXPECT_TRUE(i % kPitch >= kColumns || values_of(dst)[nz(i)] == values_of(plain)[i]);

    EXPECT_FALSE(AdjustSoftMaxRes(plain, max, 0, 7.0F, kShape));
    EXPECT_TRUE(AdjustSoftMaxRes(plain, max, kernel::bits_of(values_of(max)[8]), 7.0F, kShape));
    EXPECT_EQ(std::ranges::count(values_of(plain), 7.0F), kPitch);
    EXPECT_EQ(values_of(plain)[kPitch], 7);
  });
}

TEST(SoftMax, FlashV3ShiftsEachPartByItsMean) {
  on_core([](Ub& ub) {
    constexpr uint32_t kWidth = 512;
    const auto x = uniform<half>(size_t{kRows} * kWidth, 5);
    const auto dst = ub.filled<half>(x.size());
    const auto mean = ub.filled<float>(64, 0.25F);
    const auto sum = ub.filled<float>(64, 2);
    const auto max = ub.filled<float>(64, 1);
    SoftmaxFlashV3<half, float, true>(dst, mean, sum, max, ub.with(x), ub.filled<half>(128), mean, sum, max, {},
                                      {kRows, kWidth, kRows, kWidth, 2, 8, 0.75F});
    const Real own = mean_of(reals_of(x, 0, kWidth));
    const Real joint = (own + 0.25L) / 2;
    const Reals moved = table(kWidth, [&](size_t i) {
      return static_cast<float>(x[i]) - 3 * (own - mean_of(reals_of(x, i / 64 * 64, 64))) + 3 * (own - joint);
    });
    expect_within_bound(dst, table(kWidth, [&](size_t i) { return expl(moved[i] - max_of(moved)); }));
    expect_within_bound(mean, {joint});
    expect_within_bound(sum, {exp_sum(moved, max_of(moved)) + 2 * expl(1 + 3 * (0.25L - joint) - max_of(moved))});
  });
}

TYPED_TEST(RowsTest, NormalisationsOfRows) {
  using T = TypeParam;
  const ge::Shape shape({2, kRows / 2, kPitch});
  const ge::Shape original({2, kRows / 2, kColumns});
  tiling::LayerNormTiling layer;
  tiling::RmsNormTiling rms;
  tiling::DeepNormTiling deep;
  GetLayerNormNDTilingInfo(ge::Shape({2, kRows / 2, kPitch, kColumns}), kPlenty, sizeof(T), false, layer);
  ASSERT_TRUE(GetRmsNormTilingInfo(shape, original, kPlenty, sizeof(T), rms));
  ASSERT_TRUE(GetDeepNormTilingInfo(shape, original, kPlenty, sizeof(T), false, false, deep));
  on_core([&](Ub& ub) {
    const auto src = ub.with(this->x);
    const auto gamma = ub.with(this->gamma);
    const auto beta = ub.with(this->beta);
    const auto dst = ub.filled<T>(kSize);
    const auto mean = ub.filled<T>(16);
    const auto variance = ub.filled<T>(16);
    const auto weighted = [&](Real value, size_t c) {
      return value * this->at(this->gamma, c) + this->at(this->beta, c);
    };
    const auto normal = [&](size_t r, size_t c) { return weighted(standard(this->row(r), c), c); };
    LayerNorm(dst, mean, variance, src, gamma, beta, kEpsilon, layer);
    expect_each(dst, normal, kTerm);
    expect_for_rows(
        mean, [&](size_t r) { return mean_of(this->row(r)); }, 1, kTerm / kColumns);
    expect_for_rows(variance, [&](size_t r) { return variance_of(this->row(r)); });

    RmsNorm(dst, src, gamma, kEpsilon, rms);
    expect_each(dst, [&](size_t r, size_t c) {
      const Reals x = this->row(r);
      return x[c] * this->at(this->gamma, c) / sqrtl(variance_of(x) + mean_of(x) * mean_of(x) + kEpsilon);
    });

    const auto rstd = ub.filled<float>(8);
    LayerNorm(dst, ub.filled<float>(8), rstd, src, gamma, beta, kEpsilon, {kRows, kColumns, kPitch}, {});
    expect_each(dst, normal, kTerm);
    expect_for_rows(rstd, [&](size_t r) { return 1 / sqrtl(variance_of(this->row(r)) + kEpsilon); });

    Normalize(dst, rstd, ub.filled<float>(8, 1), ub.filled<float>(8, 3.875F), src, gamma, beta, kEpsilon,
              {kRows, kColumns, kPitch});
    expect_each(
        dst, [&](size_t r, size_t c) { return weighted((this->row(r)[c] - 1) / 2, c); }, kTerm);
    EXPECT_EQ(values_of(rstd), std::vector<float>(8, 0.5F));

    DeepNorm(dst, mean, variance, src, ub.with(this->y), beta, gamma, 1.5, kEpsilon, deep);
    std::vector<Reals> joined(kRows);
    for (size_t i = 0; i < kSize; ++i) {
      if (i % kPitch < kColumns) joined[i / kPitch].push_back(1.5L * this->at(this->x, i) + this->at(this->y, i));
    }
    expect_each(
        dst, [&](size_t r, size_t c) { return weighted(standard(joined[r], c), c); }, kTerm);
  });
}

TYPED_TEST(RowsTest, NormalisationsOfBatchesAndGroups) {
  using T = TypeParam;
  tiling::GroupNormTiling group;
  tiling::BatchNormTiling batch;
  GetGroupNormNDTilingInfo(ge::Shape({2, 4, 5, kColumns / 5}), kPlenty, sizeof(T), false, 2, group);
  ASSERT_TRUE(
      GetBatchNormNDTilingInfo(ge::Shape({kRows, 5, 16}), ge::Shape({kRows, 5, 16}), kPlenty, sizeof(T), false, batch));
  on_core([&](Ub& ub) {
    const auto dst = ub.filled<T>(kSize);
    const auto mean = ub.filled<T>(kPitch);
    const auto variance = ub.filled<T>(kPitch);
    GroupNorm(dst, mean, variance, ub.with(this->x), ub.with(this->gamma), ub.with(this->beta), kEpsilon, group);
    const auto members = [&](size_t index) {
      Reals both = this->row(2 * index);
      for (const Real value : this->row(2 * index + 1)) both.push_back(value);
      return both;
    };
    expect_each(
        dst,
        [&](size_t r, size_t c) {
          return standard(members(r / 2), r % 2 * kColumns + c) * this->at(this->gamma, r % 4) +
                 this->at(this->beta, r % 4);
        },
        kTerm);
    expect_within_bound(variance, table(4, [&](size_t index) { return variance_of(members(index)); }));

    BatchNorm(dst, mean, variance, ub.with(this->x), ub.with(this->gamma), ub.with(this->beta), kEpsilon, batch);
    expect_each(
        dst,
        [&](size_t r, size_t c) {
          return standard(reals_of(this->x, c, kRows, kPitch), r) * this->at(this->gamma, r) + this->at(this->beta, r);
        },
        kTerm);
  });
}

TYPED_TEST(RowsTest, GradientsOfLayerNormFollowThePagesFormulas) {
  using T = TypeParam;
  const ge::Shape shape({1, kRows, kPitch, kColumns});
  tiling::LayerNormGradTiling for_x;
  tiling::LayerNormGradBetaTiling for_weights;
  GetLayerNormGradNDTilingInfo(shape, kPlenty, sizeof(T), false, for_x);
  GetLayerNormGradBetaNDTilingInfo(shape, kPlenty, sizeof(T), false, for_weights);
  on_core([&](Ub& ub) {
    const auto dx = ub.filled<T>(kSize);
    const auto normal = ub.filled<T>(kSize);
    const auto dy = ub.with(this->y);
    LayerNormGrad(dx, normal, dy, ub.with(this->x), ub.filled<T>(16, 3.875F), ub.filled<T>(16, 1), ub.with(this->gamma),
                  kEpsilon, for_x);
    expect_each(normal, [&](size_t r, size_t c) { return (this->row(r)[c] - 1) / 2; });
    expect_each(
        dx,
        [&](size_t r, size_t c) {
          const Reals x = this->row(r);
          const Reals scaled =
              table(kColumns, [&](size_t i) { return this->at(this->y, r * kPitch + i) * this->at(this->gamma, i); });
          const Real by_variance =
              sum_of(table(kColumns, [&](size_t i) { return -0.5L * scaled[i] * (x[i] - 1) / 8; }));
          const Real by_mean = -sum_of(scaled) / 2 - 2 * by_variance * (mean_of(x) - 1);
          return scaled[c] / 2 + (2 * by_variance * (x[c] - 1) + by_mean) / kColumns;
        },
        kTerm);
    LayerNormGradBeta(dx, normal, ub.filled<T>(kSize, 3), dy, for_weights);
    const auto column_sum = [&](size_t c) { return sum_of(reals_of(this->y, c, kRows, kPitch)); };
    expect_within_bound(normal, table(kColumns, column_sum), kTerm);
    expect_within_bound(dx, table(kColumns, [&](size_t c) { return 3 * column_sum(c); }), 3 * kTerm);
  });
}

TEST(Welford, FindsTheMeanAndVarianceOfARowInPieces) {
  on_core([](Ub& ub) {
    const auto x = uniform<float>(40, 6);
    const auto src = ub.with(x);
    const auto means = ub.filled<float>(16);
    const auto squares = ub.filled<float>(16);
    for (uint32_t piece = 0; piece < 3; ++piece) {
      WelfordUpdate(means, squares, means, squares, src[16 * piece],
                    {1, 16, piece == 2 ? 8U : 16U, 1.0F / static_cast<float>(piece + 1)});
    }
    const auto mean = ub.filled<float>(8);
    const auto variance = ub.filled<float>(8);
    WelfordFinalize(mean, variance, means, squares, {3, 16, 3, 8, 2, 8, 1.0F / 16, 1.0F / 40, 0});
    EXPECT_NEAR(values_of(mean)[0], static_cast<double>(mean_of(reals_of(x, 0, 40))), 1e-6);
    EXPECT_NEAR(values_of(variance)[0], static_cast<double>(variance_of(reals_of(x, 0, 40))), 2e-6);
  });
}

TYPED_TEST(RowsTest, ReductionsAndRunningSums) {
  using T = TypeParam;
  on_core([&](Ub& ub) {
    const auto src = ub.with(this->x);
    const auto dst = ub.filled<T>(kSize);
    const uint32_t shape[] = {kRows, kColumns};
    Sum(dst, src, {kRows, kPitch, kColumns});
    // Each of the seven levels rounds to T.
    for (size_t r = 0; r < kRows; ++r) {
      const Real sizes = sum_of(table(kColumns, [&](size_t c) { return std::abs(this->row(r)[c]); }));
      const Real slack = 7 * (sizeof(T) == 2 ? 0x1p-11L : 0x1p-24L) * sizes;
      EXPECT_TRUE(is_within_bound(values_of(dst)[r], sum_of(this->row(r)), slack));
    }
    Mean<T, float>(dst, src, {kRows, kPitch, kColumns});
    expect_for_rows(
        dst, [&](size_t r) { return mean_of(this->row(r)); }, 1, kTerm / kColumns);
    ReduceMax<T, Pattern::Reduce::AR>(dst, src, shape, true);
    for (size_t r = 0; r < kRows; ++r) EXPECT_EQ(floats_of(dst)[r], max_of(this->row(r)));
    ReduceMin<T, Pattern::Reduce::RA>(dst, src, shape, true);
    for (size_t c = 0; c < kColumns; ++c) EXPECT_EQ(floats_of(dst)[c], min_of(reals_of(this->x, c, kRows, kPitch)));

    const auto last = ub.filled<T>(kPitch);
    CumSum(dst, last, src, {kRows, kPitch});
    expect_each(
        dst, [&](size_t r, size_t c) { return sum_of(reals_of(this->x, r * kPitch, c + 1)); }, kProduct);
    static constexpr CumSumConfig kDown{false, false, true};
    CumSum<T, kDown>(dst, last, src, {kRows, kPitch});
    expect_within_bound(last, table(kColumns, [&](size_t c) { return sum_of(reals_of(this->x, c, kRows, kPitch)); }),
                        kTerm);
  });
}

TEST(Reduce, OtherFoldsAndTypes) {
  using namespace Pattern::Reduce;
  using testing::ElementsAre;
  on_core([](Ub& ub) {
    const uint32_t shape[] = {2, 3};
    const auto x = ub.with<float>({1, 2, 3, 9, 9, 9, 9, 9, 4, 5, 6, 9, 9, 9, 9, 9});
    const auto z = ub.filled<float>(8);
    ReduceSum<float, RA>(z, x, shape, true);
    EXPECT_THAT(values_of(z, 4), ElementsAre(5, 7, 9, 0));
    ReduceProd<float, AR>(z, x, shape, true);
    EXPECT_THAT(values_of(z, 2), ElementsAre(6, 120));
    ReduceMean<float, AR>(z, x, shape, true);
    EXPECT_THAT(values_of(z, 2), ElementsAre(2, 5));

    std::vector<uint8_t> truths(64);
    truths[0] = truths[2] = truths[32] = 1;
    const auto flags = ub.filled<uint8_t>(32);
    ReduceAny<uint8_t, RA>(flags, ub.with(truths), shape, true);
    EXPECT_THAT(values_of(flags, 3), ElementsAre(1, 0, 1));
    ReduceAll<uint8_t, RA>(flags, ub.with(truths), shape, true);
    EXPECT_THAT(values_of(flags, 3), ElementsAre(1, 0, 0));

    const auto word = ub.filled<int16_t>(16);
    ReduceXorSum(word, ub.filled<int16_t>(16, 3), ub.filled<int16_t>(16, 5), 10);
    EXPECT_EQ(values_of(word)[0], 60);
    ReduceXorSum(word, ub.filled<int16_t>(16, 30000), ub.filled<int16_t>(16, 0), 10);
    EXPECT_EQ(values_of(word)[0], INT16_MAX);
  });
}

}  // namespace
}  // namespace belay::test
