// The calls on rows give the bits of the basic calls that their pages draw.
#include <numbers>

#include "library/bounds.h"
#include "library/by_hand.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace by_hand;
using testing::ElementsAre;

// More than four repeats of floats, and no power of two.
constexpr uint32_t kColumns = 300;
constexpr uint32_t kPitch = 304;
constexpr uint32_t kRows = 4;
constexpr uint32_t kSize = kRows * kPitch;
constexpr float kShare = 1.0F / kColumns;
constexpr float kEpsilon = 0.125F;
constexpr SoftMaxShapeInfo kShape{kRows, kPitch, kRows, kColumns};

template <typename T>
struct Operands {
  explicit Operands(Ub& ub)
      : bench(ub),
        x(ub.with(uniform<T>(kSize, 1))),
        y(ub.with(uniform<T>(kSize, 2))),
        gamma(ub.with(uniform<T>(kPitch, 3))),
        beta(ub.with(uniform<T>(kPitch, 4))),
        z(ub.filled<T>(kSize)),
        w(ub.filled<T>(kSize)),
        v(ub.filled<T>(kSize)),
        first(ub.filled<float>(kPitch, 5)),
        second(ub.filled<float>(kPitch, 3.984375F)) {}

  Bench bench;
  LocalTensor<T> x, y, gamma, beta, z, w, v;
  LocalTensor<float> first, second;
};

template <typename T>
Lanes<T> row(const LocalTensor<T>& tensor, size_t index) {
  return Lanes<T>(values_of(tensor)).part(index * kPitch, kColumns);
}

template <typename T>
Floats floats(const LocalTensor<T>& tensor, size_t index = 0) {
  return cast<float>(row(tensor, index));
}

template <typename T>
Floats column(const LocalTensor<T>& tensor, size_t index) {
  const auto values = floats_of(tensor);
  return std::vector{values[index], values[kPitch + index], values[2 * kPitch + index], values[3 * kPitch + index]};
}

// Runs `call`, and then `check` with each row's number and its part of x.
template <typename T, typename Call, typename Check>
void check_rows(Call call, Check check, const char* soc = "Ascend910B1") {
  on_core(
      [&](Ub& ub) {
        const Operands<T> t(ub);
        call(t);
        for (size_t r = 0; r < kRows; ++r) check(t, r, floats(t.x, r));
      },
      soc);
}

template <typename T>
class RowSteps : public testing::Test {};
using Types = testing::Types<float, half>;
TYPED_TEST_SUITE(RowSteps, Types);

TYPED_TEST(RowSteps, SoftMaxFamily) {
  using T = TypeParam;
  using Given = const Operands<T>&;
  constexpr size_t kBlock = 32 / sizeof(T);
  const auto share = [](const Floats& x) { return exp(x - largest(x)) / sum(exp(x - largest(x))); };
  check_rows<T>([](Given t) { SoftMax(t.z, t.w, t.v, t.x, {}, kShape); },
                [&](Given t, size_t r, const Floats& x) {
                  EXPECT_TRUE(has_bits(t.z, share(x), r * kPitch));
                  EXPECT_TRUE(has_bits(t.w, sum(exp(x - largest(x))), r * kBlock + 1));
                  EXPECT_TRUE(has_bits(t.v, largest(x), r * kBlock + 1));
                });
  check_rows<T>([](Given t) { LogSoftMax(t.z, t.w, t.v, t.x, {}, kShape); },
                [&](Given t, size_t r, const Floats& x) {
                  EXPECT_TRUE(has_bits(t.z, ln(share(x)) / std::numbers::ln10_v<float>, r * kPitch));
                });
  check_rows<T>(
      [](Given t) { SimpleSoftMax(t.z, t.first, t.second, t.x, {}, kShape); },
      [](Given t, size_t r, const Floats& x) { EXPECT_TRUE(has_bits(t.z, exp(x - 3.984375F) / 5, r * kPitch)); });
  for (const bool is_v2 : {false, true}) {
    check_rows<T>(
        [&](Given t) {
          is_v2 ? SoftmaxFlashV2<T, true>(t.z, t.first, t.second, t.x, t.w, t.first, t.second, {}, kShape)
                : SoftmaxFlash(t.z, t.first, t.second, t.x, t.w, t.first, t.second, {}, true, kShape);
        },
        [&](Given t, size_t r, const Floats& x) {
          const Floats top = larger(largest(x), 3.984375F);
          const Floats decay = exp(3.984375F - top);
          const Floats total = decay * 5 + sum(exp(x - top));
          EXPECT_TRUE(has_bits(t.z, is_v2 ? exp(x - top) : exp(x - top) / total, r * kPitch));
          EXPECT_TRUE(has_bits(t.w, is_v2 ? decay : decay * 5 / total, r * kBlock));
          EXPECT_TRUE(has_bits(t.first, total, r * 8));
        });
  }
  check_rows<T>([](Given t) { SoftmaxGrad(t.z, t.y, t.x, {}, false, kShape); },
                [](Given t, size_t r, const Floats& x) {
                  EXPECT_TRUE(has_bits(t.z, (floats(t.y, r) - sum(floats(t.y, r) * x)) * x, r * kPitch));
                });
}

TYPED_TEST(RowSteps, Normalisations) {
  using T = TypeParam;
  using Given = const Operands<T>&;
  const auto check_layer = [](Given t, size_t r, const Floats& x) {
    const Floats mean = sum(x * kShare);
    const Floats variance = sum((x - mean) * (x - mean) * kShare);
    EXPECT_TRUE(has_bits(t.w, mean, r));
    EXPECT_TRUE(has_bits(t.v, variance, r));
    const Floats factor = exp(ln(variance + kEpsilon) * -0.5F);
    EXPECT_TRUE(has_bits(t.z, (x - mean) * factor * floats(t.gamma) + floats(t.beta), r * kPitch));
  };
  check_rows<T>(
      [](Given t) {
        LayerNorm(t.z, t.w, t.v, t.x, t.gamma, t.beta, kEpsilon, {1, kRows, kPitch, kColumns});
      },
      check_layer);
  check_rows<T>(
      [](Given t) {
        DeepNorm(t.z, t.w, t.v, t.x, t.y, t.beta, t.gamma, 1.5, kEpsilon, {1, kRows, kPitch, kColumns});
      },
      [&](Given t, size_t r, const Floats& x) { check_layer(t, r, x * 1.5F + floats(t.y, r)); });
  check_rows<T>(
      [](Given t) {
        RmsNorm(t.z, t.x, t.gamma, kEpsilon, {1, kRows, kPitch, kColumns});
      },
      [](Given t, size_t r, const Floats& x) {
        EXPECT_TRUE(has_bits(t.z, x / sqrt(sum(x * x) * kShare + kEpsilon) * floats(t.gamma), r * kPitch));
      });

  const auto halving_mean = [](const Floats& x) {
    const Floats terms = x * kShare;
    Floats start = terms.part(0, 64);
    std::ranges::copy((terms.part(0, 44) + terms.part(256, 44)).values, start.values.begin());
    return sum((start + terms.part(64, 64)) + (terms.part(128, 64) + terms.part(192, 64)));
  };
  check_rows<T>(
      [](Given t) {
        LayerNorm(t.z, t.first, t.second, t.x, t.gamma, t.beta, kEpsilon, {kRows, kColumns, kPitch}, {});
      },
      [&](Given t, size_t r, const Floats& x) {
        const Floats centred = x - halving_mean(x);
        const Floats factor = 1 / sqrt(halving_mean(centred * centred) + kEpsilon);
        EXPECT_TRUE(has_bits(t.first, halving_mean(x), r));
        EXPECT_TRUE(has_bits(t.second, factor, r));
        EXPECT_TRUE(has_bits(t.z, centred * factor * floats(t.gamma) + floats(t.beta), r * kPitch));
      });
  check_rows<T>(
      [](Given t) {
        Normalize(t.z, t.w.template ReinterpretCast<float>(), t.second, t.first, t.x, t.gamma, t.beta, kEpsilon,
                  {kRows, kColumns, kPitch});
      },
      [](Given t, size_t r, const Floats& x) {
        const Floats factor = 1 / sqrt(Floats(5) + kEpsilon);
        EXPECT_TRUE(has_bits(t.z, (x - 3.984375F) * factor * floats(t.gamma) + floats(t.beta), r * kPitch));
      });
  check_rows<T>(
      [](Given t) {
        BatchNorm(t.z, t.w, t.v, t.x, t.gamma, t.beta, kEpsilon, {kRows, kPitch});
      },
      [](Given t, size_t r, const Floats& /*x*/) {
        const Floats centred = column(t.x, 7) - sum(column(t.x, 7)) * 0.25F;
        const Floats y = centred / sqrt(sum(centred * centred) * 0.25F + kEpsilon);
        const Floats weighted = y * floats(t.gamma).part(0, kRows) + floats(t.beta).part(0, kRows);
        EXPECT_TRUE(has_bits(t.z, weighted.part(r, 1), r * kPitch + 7));
      });
}

TYPED_TEST(RowSteps, AGroupIsOneRowWithoutThePaddingOfItsChannels) {
  using T = TypeParam;
  using Given = const Operands<T>&;
  tiling::GroupNormTiling tiling;
  GetGroupNormNDTilingInfo(ge::Shape({1, kRows, 5, kColumns / 5}), 1 << 16, sizeof(T), false, 2, tiling);
  check_rows<T>([&](Given t) { GroupNorm(t.z, t.w, t.v, t.x, t.gamma, t.beta, kEpsilon, tiling); },
                [](Given t, size_t r, const Floats& x) {
                  Floats group = floats(t.x, r / 2 * 2);
                  std::ranges::copy(floats(t.x, r / 2 * 2 + 1).values, std::back_inserter(group.values));
                  const Floats mean = sum(group) * (kShare / 2);
                  const Floats variance = sum((group - mean) * (group - mean)) * (kShare / 2);
                  const Floats y = (x - mean) * (1 / sqrt(variance + kEpsilon));
                  EXPECT_TRUE(has_bits(t.z, y * floats(t.gamma).part(r, 1) + floats(t.beta).part(r, 1), r * kPitch));
                  EXPECT_TRUE(has_bits(t.v, variance, r / 2));
                });
}

TEST(RowSteps, FlashV3AddsLaterRepeatsOntoTheSumsOfItsFirstBlocks) {
  on_core([](Ub& ub) {
    constexpr uint32_t kWidth = 640;
    const Bench bench(ub);
    const auto src = uniform<half>(size_t{8} * kWidth, 5);
    const auto z = ub.filled<half>(src.size());
    const auto mean = ub.filled<float>(64);
    const auto total = ub.filled<float>(64);
    const auto max = ub.filled<float>(64);
    SoftmaxFlashV3<half, float>(z, mean, total, max, ub.with(src), z, mean, total, max, {},
                                {8, kWidth, 8, kWidth, 1, 8, 0.75F});
    const auto block_sums = [](const Floats& x) {
      std::vector<float> sums(x.values.size() / 8);
      for (size_t i = 0; i < sums.size(); ++i) sums[i] = sum(x.part(8 * i, 8)).values[0];
      return Floats(sums);
    };
    const Floats x = cast<float>(Lanes<half>(src).part(0, kWidth));
    const Floats means = block_sums(block_sums(x.part(0, 512)) + x.part(512, 64) + x.part(576, 64)) / 80;
    std::vector<float> own_means(kWidth);
    for (size_t i = 0; i < kWidth; ++i) own_means[i] = means.values[i / 80];
    const Floats moved = x - (sum(x) / kWidth - own_means) * 3;
    EXPECT_TRUE(has_bits(mean, sum(x) / kWidth));
    EXPECT_TRUE(has_bits(z, exp(moved - largest(moved))));
    EXPECT_TRUE(has_bits(total, sum(exp(moved - largest(moved)))));
  });
}

TEST(RowSteps, DropOutAndQuantisationWorkInHalves) {
  on_core([](Ub& ub) {
    const Operands<half> t(ub);
    const Lanes<half> x = values_of(t.x);
    DropOut(t.z, t.x, ub.filled<uint8_t>(kSize, 1), 0.3F, {1, kSize, kSize});
    EXPECT_TRUE(has_bits(t.z, x * (1 / 0.3F)));
    const auto bytes = ub.filled<int8_t>(kSize);
    AscendQuant(bytes, t.x, 40.3F, 0.9F);
    EXPECT_EQ(values_of(bytes), cast<int8_t>(x * 40.3F + 0.9F, RoundMode::CAST_RINT).values);
    AscendAntiQuant<int8_t, half, false>(t.z, bytes, half(0.7F), half(0.3F), 1, {});
    EXPECT_TRUE(has_bits(t.z, (cast<half>(Lanes<int8_t>(values_of(bytes))) + 0.7F) * 0.3F));
  });
}

TYPED_TEST(RowSteps, GradientsOfLayerNorm) {
  using T = TypeParam;
  using Given = const Operands<T>&;
  check_rows<T>(
      [](Given t) {
        Duplicate(t.v, T(3), kRows);
        PipeBarrier<PIPE_V>();
        LayerNormGrad(t.z, t.w, t.y, t.x, t.v, t.beta, t.gamma, kEpsilon,
                      {.bLength = 1, .sLength = kRows, .hLength = kPitch, .originalHLength = kColumns});
      },
      [](Given t, size_t r, const Floats& x) {
        const Floats x1 = floats(t.y, r) * floats(t.gamma);
        const Floats x2 = x - floats(t.beta).part(r, 1);
        const Floats power = 1 / sqrt(Floats(3) + kEpsilon);
        const Floats pd_var = sum(-0.5F * x1 * x2 * (power * power * power));
        const Floats pd_mean = sum(-1 * x1 * power) + pd_var * kShare * sum(-2 * x2);
        EXPECT_TRUE(has_bits(t.z, x1 * power + pd_var * (2.0F / kColumns) * x2 + pd_mean * kShare, r * kPitch));
        EXPECT_TRUE(has_bits(t.w, x2 * power, r * kPitch));
      });
  check_rows<T>(
      [](Given t) {
        LayerNormGradBeta(t.z, t.w, t.x, t.y,
                          {.bLength = 1, .sLength = kRows, .hLength = kPitch, .originalHLength = kColumns});
      },
      [](Given t, size_t c, const Floats& /*x*/) {
        EXPECT_TRUE(has_bits(t.z, sum(column(t.y, c) * column(t.x, c)), c));
        EXPECT_TRUE(has_bits(t.w, sum(column(t.y, c)), c));
      });
}

TYPED_TEST(RowSteps, SumsAreTreesInTheirOwnType) {
  using T = TypeParam;
  using Given = const Operands<T>&;
  check_rows<T>(
      [](Given t) {
        Sum(t.z, t.x, {kRows, kPitch, kColumns});
        Mean(t.w, t.x, {kRows, kPitch, kColumns});
        Mean<T, float>(t.v, t.x, {kRows, kPitch, kColumns});
      },
      [](Given t, size_t r, const Floats& x) {
        EXPECT_TRUE(has_bits(t.z, sum(row(t.x, r)), r));
        EXPECT_TRUE(has_bits(t.w, sum(row(t.x, r)) / kColumns, r));
        EXPECT_TRUE(has_bits(t.v, sum(x) / kColumns, r));
      });
}

TEST(RowSteps, ASumOfHalvesOverflowsOnItsWay) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<half>(48);
    Mean(z, ub.filled<half>(4096, 100), {1, 4096, 4096});
    Mean<half, float>(z[16], ub.filled<half>(4096, 100), {1, 4096, 4096});
    Sum(z[32], ub.with<half>({60000, 60000, -60000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}), {1, 16, 3});
    const auto values = floats_of(z);
    EXPECT_THAT((std::vector{values[0], values[16], values[32]}), ElementsAre(INFINITY, 100, INFINITY));
  });
}

TEST(RowSteps, ReductionsOfAnAxisAndWelford) {
  using Given = const Operands<float>&;
  static constexpr uint32_t kAxes[] = {kRows, kColumns};
  check_rows<float>(
      [](Given t) {
        ReduceSum<float, Pattern::Reduce::AR>(t.z, t.x, kAxes, true);
        ReduceMean<float, Pattern::Reduce::RA>(t.w, t.x, kAxes, true);
      },
      [](Given t, size_t r, const Floats& x) {
        EXPECT_TRUE(has_bits(t.z, sum(x), r));
        EXPECT_TRUE(has_bits(t.w, sum(column(t.x, r)) / kRows, r));
      });
  on_core([](Ub& ub) {
    const Operands<float> t(ub);
    WelfordUpdate(t.z, t.w, t.gamma, t.first, t.x, {1, kPitch, kPitch, 1.0F / 3});
    const Floats step = floats(t.x) - floats(t.gamma);
    const Floats means = floats(t.gamma) + step * (1.0F / 3);
    const Floats squares = 5 + step * (floats(t.x) - means);
    EXPECT_TRUE(has_bits(t.z, means));
    EXPECT_TRUE(has_bits(t.w, squares));
    WelfordFinalize(t.first, t.second, t.z, t.w, {3, 296, 3, 296, 0, 0, 1.0F / 296, 1.0F / 888, 0});
    const Floats mean = sum(means.part(0, 296)) * (1.0F / 296);
    EXPECT_TRUE(has_bits(t.first, mean));
    const Floats terms = squares + 3 * ((means - mean) * (means - mean));
    EXPECT_TRUE(has_bits(t.second, sum(terms.part(0, 296)) * (1.0F / 888)));
  });
}

constexpr CumSumConfig kLineByLine{false};
constexpr CumSumConfig kSklansky{false, false, false, CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY};

TYPED_TEST(RowSteps, RunningSumsTakeEitherOrder) {
  using T = TypeParam;
  constexpr uint32_t kLines = 19;
  constexpr uint32_t kWidth = 64;
  on_core(
      [](Ub& ub) {
        const Operands<T> t(ub);
        CumSum<T, kLineByLine>(t.z, t.v, t.x, {kLines, kWidth});
        CumSum<T, kSklansky>(t.w, t.v, t.x, {kLines, kWidth});
        std::vector<Floats> lines;
        lines.reserve(kLines);
        for (size_t i = 0; i < kLines; ++i) lines.push_back(Floats(floats_of(t.x)).part(i * kWidth, kWidth));
        Floats total = 0;
        for (size_t i = 0; i < kLines; ++i) EXPECT_TRUE(has_bits(t.z, total = total + lines[i], i * kWidth));
        for (size_t run = 1; run < kLines; run *= 2) {
          for (size_t i = 0; i < kLines; ++i) {
            if ((i & run) != 0) lines[i] = lines[i / run * run - 1] + lines[i];
          }
        }
        for (size_t i = 0; i < kLines; ++i) EXPECT_TRUE(has_bits(t.w, lines[i], i * kWidth));
      },
      k950);
}

TYPED_TEST(RowSteps, ArangeGrowsFromABlockAndThenFromARepeat) {
  using T = TypeParam;
  constexpr size_t kBlock = 32 / sizeof(T);
  constexpr size_t kRepeat = 8 * kBlock;
  on_core([&](Ub& ub) {
    const Operands<T> t(ub);
    const auto step = static_cast<float>(T(0.3F));
    Arange(t.z, 0.125F, step, 3 * kRepeat + 5);
    const Lanes<T> z = values_of(t.z);
    EXPECT_TRUE(has_bits(t.z, Floats(counting<float>(kBlock)) * step + 0.125F));
    EXPECT_TRUE(has_bits(t.z, z.part(0, kBlock) + step * (7 * kBlock), 7 * kBlock));
    EXPECT_TRUE(has_bits(t.z, z.part(0, kRepeat) + step * (2 * kRepeat), 2 * kRepeat));
    EXPECT_TRUE(has_bits(t.z, z.part(0, 5) + step * (3 * kRepeat), 3 * kRepeat));
    EXPECT_EQ(floats_of(t.z)[3 * kRepeat + 5], 0);
  });
}

}  // namespace
}  // namespace belay::test
