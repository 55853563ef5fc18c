#include <bit>
#include <numbers>

#include "library/bounds.h"
#include "library/by_hand.h"

namespace belay::test {
namespace {

using namespace by_hand;

// Every binade, the values where functions change their ways, and a dense sample of the usual range.
template <typename T>
std::vector<T> samples(unsigned seed) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::vector<T> values = uniform<T>(1024, seed, -12, 12);
  for (const T value : uniform<T>(1024, seed + 1, -1, 1)) values.push_back(value);
  for (const float edge : {0.0F, 0.5F, 1.0F, 1.5F, 2.0F, 2.5F, 3.0F, 1.4616321F, 3.1415927F, 88.7F, kInfinity, NAN}) {
    for (const float value : {edge, -edge, std::nextafter(edge, 0.0F), std::nextafter(edge, 99.0F)})
      values.push_back(value);
  }
  std::mt19937 random(seed);
  while (values.size() < 4096) {
    const auto bits = static_cast<uint32_t>(random());
    values.push_back(sizeof(T) == 2 ? static_cast<float>(half::from_bits(bits)) : std::bit_cast<float>(bits));
  }
  std::shuffle(values.begin(), values.end(), random);
  return values;
}

template <typename T>
using Call = void (*)(const LocalTensor<T>& z, const LocalTensor<T>& x, const LocalTensor<T>& y, int n);
using Exact = Real (*)(Real x, Real y);

template <typename T>
void check(const char* name, Call<T> call, Exact exact, Real slack, const char* soc) {
  const auto x = samples<T>(1);
  const auto y = samples<T>(7);
  on_core(
      [&](Ub& ub) {
        const auto z = ub.filled<T>(x.size());
        call(z, ub.with(x), ub.with(y), static_cast<int>(x.size()));
        const auto values = values_of(z);
        for (size_t i = 0; i < x.size(); ++i) {
          const Real wanted = exact(static_cast<float>(x[i]), static_cast<float>(y[i]));
          ASSERT_TRUE(is_within_bound(values[i], wanted, slack))
              << name << " of " << static_cast<float>(x[i]) << " and " << static_cast<float>(y[i]) << " in "
              << sizeof(T) << " bytes is " << static_cast<float>(values[i]) << ", not " << wanted;
        }
      },
      soc);
}

// A call has the bits of its page's steps, for every input. `Work` is the type of the steps.
//
// From `low` to `high`, no step loses much to the ones before it, so each adds about one unit in the last place of
// Work. Those units are of the result, or of 1 if the result is a difference that is smaller.
template <typename T, typename Work>
void check_steps(const char* name, Call<T> call, Lanes<Work> (*steps)(const Lanes<Work>& x, const Lanes<Work>& y),
                 Exact exact, int units, float low, float high) {
  on_core([&](Ub& ub) {
    const Bench bench(ub);
    const auto z = ub.filled<T>(kMostLanes);
    // More than one piece, and no whole number of vectors.
    constexpr int kCount = 2001;
    const Lanes<T> x = Lanes<T>(samples<T>(1)).part(0, kCount);
    const Lanes<T> y = Lanes<T>(samples<T>(7)).part(0, kCount);
    call(z, ub.with(x.values), ub.with(y.values), kCount);
    EXPECT_TRUE(has_bits(z, steps(cast<Work>(x), cast<Work>(y)))) << name << " in " << sizeof(T) << " bytes";

    const auto a = uniform<T>(kCount, 2, low, high);
    const auto b = uniform<T>(kCount, 3, low, high);
    call(z, ub.with(a), ub.with(b), kCount);
    const auto values = values_of(z);
    for (size_t i = 0; i < kCount; ++i) {
      const Real wanted = exact(static_cast<float>(a[i]), static_cast<float>(b[i]));
      const Real unit = (sizeof(Work) == 2 ? 0x1p-10L : 0x1p-23L) * std::max(1.0L, std::abs(wanted));
      ASSERT_TRUE(is_within_bound(values[i], wanted, units * unit))
          << name << " of " << static_cast<float>(a[i]) << " in " << sizeof(T) << " bytes is "
          << static_cast<float>(values[i]) << ", not " << wanted;
    }
  });
}

#define CHECK_STEPS(WorkOfHalf, units, low, high, exact, steps, ...)                                               \
  do {                                                                                                             \
    const auto call = []<typename T>(const LocalTensor<T>& z, const LocalTensor<T>& x,                             \
                                     [[maybe_unused]] const LocalTensor<T>& y, int n) { __VA_ARGS__; };            \
    const auto by_steps = []<typename T>(const Lanes<T>& x, [[maybe_unused]] const Lanes<T>& y) { return steps; }; \
    const Exact formula = [](Real x, [[maybe_unused]] Real y) -> Real { return exact; };                           \
    check_steps<float, float>(#__VA_ARGS__, call, by_steps, formula, units, low, high);                            \
    check_steps<half, WorkOfHalf>(#__VA_ARGS__, call, by_steps, formula, units, low, high);                        \
  } while (false)

#define CHECK_ON(soc, slack, exact, ...)                                                                \
  do {                                                                                                  \
    const auto call = []<typename T>(const LocalTensor<T>& z, const LocalTensor<T>& x,                  \
                                     [[maybe_unused]] const LocalTensor<T>& y, int n) { __VA_ARGS__; }; \
    const Exact formula = [](Real x, [[maybe_unused]] Real y) -> Real { return exact; };                \
    check<float>(#__VA_ARGS__, call, formula, slack, soc);                                              \
    check<half>(#__VA_ARGS__, call, formula, slack, soc);                                               \
  } while (false)
#define CHECK(exact, ...) CHECK_ON("Ascend910B1", 0, exact, __VA_ARGS__)
#define CHECK_UNARY(Name, function) CHECK(function(x), Name(z, x, n))

Real gated(Real x, Real gate) { return x / (1 + expl(-gate)); }
Real gelu(Real x) { return gated(x, sqrtl(8 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x)); }

Real digamma(Real x) {
  constexpr Real kPi = std::numbers::pi_v<Real>;
  if (x == 0) return copysignl(INFINITY, -x);
  if (x < 0) return x == floorl(x) ? NAN : digamma(1 - x) - kPi / tanl(kPi * remainderl(x, 1));
  Real sum = 0;
  while (x < 200) sum -= 1 / x++;
  return sum + logl(x) - 1 / (2 * x) - 1 / (12 * x * x) + 1 / (120 * powl(x, 4));
}

constexpr TanhConfig kCompensatedTanh{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr PowerConfig kDoubleFloat{PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr FmodConfig kCompensatedFmod{FmodAlgo::ITERATION_COMPENSATION};

TEST(Pointwise, ExactFormulasAreWithinOneUnitInTheLastPlace) {
  CHECK_UNARY(Asin, asinl);
  CHECK_UNARY(Atan, atanl);
  CHECK_UNARY(Cos, cosl);
  CHECK_UNARY(Erf, erfl);
  CHECK_UNARY(Erfc, erfcl);
  CHECK_UNARY(Sin, sinl);
  CHECK_UNARY(Tan, tanl);
  CHECK_ON("Ascend910B1", 1e-12L, lgammal(x), Lgamma(z, x, n));
  CHECK_ON("Ascend910B1", 1e-12L, digamma(x), Digamma(z, x, n));
  CHECK_ON(k950, 0, tanhl(x), Tanh<T, false, kCompensatedTanh>(z, x, n));
  CHECK_ON(k950, 0, powl(x, y), Power<T, false, kDoubleFloat>(z, x, y, n));
  CHECK_ON(k950, 0, powl(x, 3), Power<T, false, kDoubleFloat>(z, x, 3, n));
  CHECK_ON(k950, 0, powl(2.5L, x), Power<T, false, kDoubleFloat>(z, 2.5, x, n));
  check<float>(
      "Fmod",
      [](const auto& z, const auto& x, const auto& y, int n) { Fmod<float, false, kCompensatedFmod>(z, x, y, n); },
      fmodl, 0, k950);
}

TEST(Pointwise, SingleStepsAreWithinOneUnitInTheLastPlace) {
  CHECK_UNARY(Ceil, ceill);
  CHECK_UNARY(Floor, floorl);
  CHECK_UNARY(Log, logl);
  CHECK_UNARY(Round, rintl);
  CHECK_UNARY(Trunc, truncl);
  CHECK(x - truncl(x), Frac(z, x, n));
  CHECK((x > 0) - (x < 0), Sign(z, x, n));
  CHECK(x > 2 ? 2 : x, ClampMax(z, x, 2, n));
  CHECK(x < 2 ? 2 : x, ClampMin(z, x, 2, n));
  CHECK(x * (y < 0 ? 0 : y), ReGlu(z, x, y, n));
}

// What a Select by the sign of `x` gives.
template <typename T>
Lanes<T> by_sign(const Lanes<T>& x, const Lanes<T>& if_negative, Lanes<T> otherwise) {
  for (size_t i = 0; i < x.values.size(); ++i) {
    if (static_cast<float>(x.values[i]) < 0) otherwise.values[i] = if_negative.values[i % if_negative.values.size()];
  }
  return otherwise;
}

template <typename T>
Lanes<T> with_sign(const Lanes<T>& x, const Lanes<T>& size) {
  return by_sign(x, size * -1, size);
}

Floats exact_asin(const Floats& x) {
  return Floats::call(x, x, [](auto z, auto src, auto /*y*/, int n) { Asin(z, src, n); });
}

Floats taylor_exp(const Floats& x, int terms) {
  const Floats fraction = x - whole(x, RoundMode::CAST_FLOOR);
  Floats term = 1;
  Floats series = 1;
  for (int n = 1; n <= terms; ++n) series = series + (term = term * fraction / n);
  return exp(whole(x, RoundMode::CAST_FLOOR)) * series;
}

template <typename T>
Lanes<T> gelu_steps(const Lanes<T>& x) {
  return x / (1 + exp((x + x * x * x * 0.044715F) * -1.59576912F));
}

template <typename T>
Lanes<T> faster_gelu_v2_steps(const Lanes<T>& x) {
  const Lanes<T> distance = smaller(abs(x * 0.7071F), 1.769F) - 1.769F;
  return x * (with_sign(x + 1e-12F, distance * distance * -0.1444F + 0.5F) + 0.5F);
}

Real faster_gelu_v2(Real x) {
  return x * (copysignl(0.5L - 0.1444L * powl(fminl(fabsl(0.7071L * x), 1.769L) - 1.769L, 2), x) + 0.5L);
}

// The work type of halves, the bound and its range, the exact formula, the steps, and the call.
// clang-format off
TEST(Pointwise, MathematicsTakesTheStepsOfItsPages) {
  using std::numbers::ln10_v, std::numbers::ln2_v, std::numbers::pi_v;
  CHECK_STEPS(float, 2, -1, 1, acosl(x), pi_v<float> / 2 - exact_asin(x), Acos(z, x, n));
  CHECK_STEPS(float, 5, 1.25, 999, acoshl(x), by_sign<T>(x - 1, NAN, ln(x + sqrt(x * x - 1))), Acosh(z, x, n));
  CHECK_STEPS(float, 5, -9, 9, asinhl(x), with_sign(x, ln(abs(x) + sqrt(x * x + 1))), Asinh(z, x, n));
  CHECK_STEPS(float, 4, -0.99, 0.99, atanhl(x), ln((1 + x) / (1 - x)) * 0.5F, Atanh(z, x, n));
  CHECK_STEPS(float, 2, 0, 9, 3 * x + y, x * 3 + y, Adds(z, y, T(-0.0F), n); PipeBarrier<PIPE_V>(); Axpy(z, x, 3, Bench::tensors[0].ReinterpretCast<uint8_t>(), n));
  CHECK_STEPS(float, 3, -9, 9, coshl(x), (exp(x) + exp(x * -1)) / 2, Cosh(z, x, n));
  CHECK_STEPS(float, 3, -9, 9, sinhl(x), (exp(x) - exp(x * -1)) / 2, Sinh(z, x, n));
  CHECK_STEPS(float, 4, -99, 99, tanhl(x), (exp(smaller(x, 44) * 2) - 1) / (exp(smaller(x, 44) * 2) + 1), Tanh(z, x, n));
  CHECK_STEPS(float, 8, -9, 9, expl(x), taylor_exp(x, 15), Exp<T, 15>(z, x, n));
  CHECK_STEPS(float, 4, 0, 1, x == 1 ? expl(1) : 1 + x + x * x / 2, taylor_exp(x, 2), Exp<T, 2>(z, x, n));
  CHECK_STEPS(float, 3, 1, 3, fmodl(x, y), x - whole(x / y, RoundMode::CAST_TRUNC) * y, Fmod(z, x, y, n));
  CHECK_STEPS(float, 2, 0.1, 99, log2l(x), ln(x) / ln2_v<float>, Log2(z, x, n));
  CHECK_STEPS(half, 2, 0.1, 99, log10l(x), ln(x) / ln10_v<float>, Log10(z, x, n));
  CHECK_STEPS(float, 5, -2, 2, powl(x, 3), with_sign(x, exp(ln(abs(x)) * 3)), Power(z, x, 3, n));
  CHECK_STEPS(float, 5, -2, 2, powl(2.5L, x), exp(x * ln(Floats(2.5F))), Power(z, 2.5, x, n));
}

TEST(Pointwise, ActivationsTakeTheStepsOfTheirPages) {
  CHECK_STEPS(half, 3, -9, 9, gated(1, x), 1 / (1 + exp(x * -1)), Sigmoid(z, x, n));
  CHECK_STEPS(half, 3, -9, 9, gated(x, x), x / (1 + exp(x * -1)), Silu(z, x, n));
  CHECK_STEPS(half, 3, -9, 9, gated(x, 1.5L * x), x / (1 + exp(x * -1.5F)), Swish(z, x, n, 1.5));
  CHECK_STEPS(half, 3, -9, 9, gelu(x), gelu_steps(x), Gelu(z, x, n));
  CHECK_STEPS(float, 3, -9, 9, gelu(x), gelu_steps(x), Gelu<T, true>(z, x, n));
  CHECK_STEPS(half, 3, -9, 9, gated(x, 1.702L * x), x / (1 + exp(x * -1.702F)), FasterGelu(z, x, n));
  CHECK_STEPS(float, 3, -9, 9, gated(x, 1.702L * x), x / (1 + exp(x * -1.702F)), FasterGelu<T, true>(z, x, n));
  CHECK_STEPS(half, 3, -9, 9, faster_gelu_v2(x), faster_gelu_v2_steps(x), FasterGeluV2(z, x, n));
  CHECK_STEPS(float, 4, -4, 4, x * gelu(y), x * (y / (1 + exp(-0.0713548162726F * y * (22.363860002236F + y * y)))),
              GeGLU(z, x, y, n));
  CHECK_STEPS(float, 4, -4, 4, x * gated(y, 0.5L * y), x * (y / (1 + exp(y * -0.5F))), SwiGLU(z, x, y, 0.5F, n));
}
// clang-format on

// The first is a chip's published result. The others are from the pages' examples, and steps in float miss them.
TEST(Pointwise, StepsGiveTheResultsThatWereSeenOnTheChip) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(8);
    Tanh(z, ub.filled<float>(8, 1e-7F), 1);
    EXPECT_NEAR(values_of(z)[0], 1.192e-7, 1e-10);
    const auto halves = ub.filled<half>(16);
    Gelu(halves, ub.with<half>({-2.56F, -2.395F, -2.23F, -2.066F, -1.9F, -1.735F}), 6);
    EXPECT_TRUE(has_bits(
        halves, Lanes<half>({-0.01295471F, -0.01953125F, -0.02836609F, -0.03991699F, -0.05453491F, -0.07196045F})));
    FasterGelu(halves, ub.with<half>({-1.83887F, -3.60742F, 3.12891F, -0.620605F, 2.0625F, -2.77344F}), 6);
    EXPECT_TRUE(
        has_bits(halves, Lanes<half>({-0.0769653F, -0.00775528F, 3.11328F, -0.160034F, 2.00195F, -0.0244446F})));
  });
}

TEST(Pointwise, PowerTakesAnyBase) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(8);
    Power(z, ub.with<float>({-1, -1, -2, 0, 0, 0, 1, NAN}), ub.with<float>({3, 4, 0.5F, 0, 2, -2, INFINITY, 0}));
    EXPECT_THAT(values_of(z), testing::ElementsAre(-1, 1, testing::IsNan(), 1, 0, INFINITY, 1, 1));
  });
}

TEST(Pointwise, CallsOfThe950AreWithinOneUnitInTheLastPlace) {
  CHECK_ON(k950, 0, hypotl(x, y), Hypot(z, x, y, n));
  CHECK_ON(k950, 0, x * y + x, Fma(z, x, y, x, n));
  CHECK_ON(k950, 0, rintl(x), Rint(z, x, n));
  CHECK_ON(k950, 0, std::isnan(x), IsNan(z, x, n));
  CHECK_ON(k950, 0, std::isinf(x), IsInf(z, x, n));
  CHECK_ON(k950, 0, std::isfinite(x), IsFinite(z, x, n));
  CHECK_ON(k950, 0, (x < -1 ? -1 : x) > y ? y : x < -1 ? -1 : x, Clamp(z, x, -1, y, n));
  CHECK_ON(k950, 0, cosl(x), SinCos(y, z, x, n));
  CHECK_ON(k950, 0, fabsl(x - y), AbsSub(z, x, y, n));
  CHECK_ON(k950, 0, expl(x - y), ExpSub(z, x, y, n));
  CHECK_ON(k950, 0, x >= 0 ? x : x * y, Prelu(z, x, y, n));
  CHECK_ON(k950, 0, -x, Neg(z, x, n));
  CHECK_ON(k950, 0, roundl(x), Truncate<T, RoundMode::CAST_ROUND>(z, x, n));
  CHECK_ON(k950, 0, 2 - x, Subs(z, 2, x, n));
  // It takes subnormal sources and results as 0.
  const auto third = []<typename T>(const LocalTensor<T>& z, const LocalTensor<T>& x, const LocalTensor<T>& /*y*/,
                                    int n) { Divs(z, x, 3, n); };
  check<float>(
      "Divs", third, [](Real x, Real /*y*/) { return std::abs(x / 3) < 0x1p-126L ? 0 : x / 3; }, 0, k950);
  check<half>(
      "Divs", third, [](Real x, Real /*y*/) { return std::abs(x / 3) < 0x1p-14L ? 0 : x / 3; }, 0, k950);
}

TEST(Pointwise, IntegersAreExactAndWrap) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<int32_t>(8);
    Power(z, ub.with<int32_t>({3, -2, 7, -1, 5, 0, 2, 1}), ub.with<int32_t>({19, 5, 0, -3, -1, 0, 32, -9}));
    EXPECT_THAT(values_of(z), testing::ElementsAre(1162261467, -32, 1, -1, 0, 1, 0, 1));
    Arange(z, 2000000001, 3, 2);
    EXPECT_THAT(values_of(z, 3), testing::ElementsAre(2000000001, 2000000004, 1));
    const auto words = ub.filled<int16_t>(16);
    Xor(words, ub.filled<int16_t>(16, -4), ub.filled<int16_t>(16, 5), 1);
    EXPECT_THAT(values_of(words, 2), testing::ElementsAre(-7, 0));
  });
  on_core(
      [](Ub& ub) {
        constexpr int64_t kLarge = (int64_t{1} << 62) + 1;
        const auto x = ub.with<int64_t>({kLarge, 0, -1, 6});
        const auto z = ub.filled<int64_t>(4);
        const auto truths = ub.filled<uint8_t>(32).ReinterpretCast<bool>();
        BitwiseXor(z, x, ub.filled<int64_t>(4, 3), 4);
        EXPECT_THAT(values_of(z), testing::ElementsAre(kLarge + 1, 3, -4, 5));
        LogicalAnds(truths, x, int64_t{2}, 4);
        Where(z, x, kLarge + 2, truths, 4);
        EXPECT_THAT(values_of(z), testing::ElementsAre(kLarge, kLarge + 2, -1, 6));
      },
      k950);
}

TEST(Pointwise, AxpyWidensHalves) {
  on_core([](Ub& ub) {
    const auto z = ub.filled<float>(8, 0.25F);
    Axpy(z, ub.filled<half>(16, 60000), 3, ub.filled<uint8_t>(1024), 8);
    EXPECT_EQ(values_of(z), std::vector<float>(8, 180000.25F));
  });
}

TEST(Pointwise, DropOutTakesByteAndBitMasksWithOrWithoutPadding) {
  for (const uint32_t mask_columns : {2U, 4U, 16U, 32U}) {
    on_core([&](Ub& ub) {
      const auto mask = small_integers<uint8_t>(64, mask_columns, 1);
      const auto z = ub.with(counting<float>(32, 1));
      DropOut(z, z, ub.with(mask), 0.5F, {2, 16, mask_columns});
      for (uint32_t i = 0; i < 32; ++i) {
        const uint8_t* row = &mask[i / 16 * mask_columns];
        const bool is_kept = (mask_columns >= 16 ? row[i % 16] : row[i % 16 / 8] >> i % 8 & 1) != 0;
        EXPECT_EQ(values_of(z)[i], is_kept ? 2.0F * static_cast<float>(i + 1) : 0) << mask_columns << " " << i;
      }
    });
  }
}

TEST(Pointwise, PhiloxGivesThePublishedNumbers) {
  on_core(
      [](Ub& ub) {
        const auto words = ub.filled<uint32_t>(16);
        PhiloxRandom<10>(words, {0, 0}, {0, 0, 0, 0}, 16);
        const auto stream = values_of(words);
        EXPECT_THAT(values_of(words, 4), testing::ElementsAre(0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8));
        PhiloxRandom<10>(words, {0, 0}, {1, 0, 0, 0}, PhiloxRandomParams{8, 2, 4});
        EXPECT_EQ(values_of(words)[4], stream[12]);
        PhiloxRandom<10>(words.ReinterpretCast<float>(), {0, 0}, {0, 0, 0, 0}, 2);
        EXPECT_THAT(values_of(words.ReinterpretCast<float>(), 2), testing::ElementsAre(0.31179297F, 0.8263413F));
      },
      k950);
}

}  // namespace
}  // namespace belay::test
