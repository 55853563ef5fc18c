#include <bit>
#include <numbers>

#include "library/bounds.h"

namespace belay::test {
namespace {

using namespace AscendC;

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

#define CHECK_ON(soc, slack, exact, ...)                                                                \
  {                                                                                                     \
    const auto call = []<typename T>(const LocalTensor<T>& z, const LocalTensor<T>& x,                  \
                                     [[maybe_unused]] const LocalTensor<T>& y, int n) { __VA_ARGS__; }; \
    const Exact formula = [](Real x, [[maybe_unused]] Real y) -> Real { return exact; };                \
    check<float>(#__VA_ARGS__, call, formula, slack, soc);                                              \
    check<half>(#__VA_ARGS__, call, formula, slack, soc);                                               \
  }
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

TEST(Pointwise, MathematicsIsWithinOneUnitInTheLastPlace){
    CHECK_UNARY(Acos, acosl) CHECK_UNARY(Acosh, acoshl) CHECK_UNARY(Asin, asinl) CHECK_UNARY(Asinh, asinhl)
        CHECK_UNARY(Atan, atanl) CHECK_UNARY(Atanh, atanhl) CHECK_UNARY(Ceil, ceill) CHECK_UNARY(Cos, cosl)
            CHECK_UNARY(Cosh, coshl) CHECK_UNARY(Erf, erfl) CHECK_UNARY(Erfc, erfcl) CHECK_UNARY(Floor, floorl)
                CHECK_UNARY(Log, logl) CHECK_UNARY(Log10, log10l) CHECK_UNARY(Log2, log2l) CHECK_UNARY(Round, rintl)
                    CHECK_UNARY(Sin, sinl) CHECK_UNARY(Sinh, sinhl) CHECK_UNARY(Tan, tanl) CHECK_UNARY(Tanh, tanhl)
                        CHECK_UNARY(Trunc, truncl) CHECK(x - truncl(x), Frac(z, x, n))
                            CHECK((x > 0) - (x < 0), Sign(z, x, n)) CHECK(expl(x), Exp<T, 15>(z, x, n))
                                CHECK(std::isinf(x)
                                          ? expl(x)
                                          : expl(floorl(x)) * (1 + (x - floorl(x)) * (1 + (x - floorl(x)) / 2)),
                                      Exp<T, 2>(z, x, n)) CHECK(fmodl(x, y), Fmod(z, x, y, n))
                                    CHECK(powl(x, y), Power(z, x, y, n)) CHECK(powl(x, 3), Power(z, x, 3, n))
                                        CHECK(powl(2.5L, x), Power(z, 2.5, x, n))
                                            CHECK(x > 2 ? 2 : x, ClampMax(z, x, 2, n))
                                                CHECK(x < 2 ? 2 : x, ClampMin(z, x, 2, n))
                                                    CHECK_ON("Ascend910B1", 1e-12L, lgammal(x), Lgamma(z, x, n))
                                                        CHECK_ON("Ascend910B1", 1e-12L, digamma(x), Digamma(z, x, n))}

TEST(Pointwise, ActivationsAreWithinOneUnitInTheLastPlace){
    CHECK(gated(1, x), Sigmoid(z, x, n)) CHECK(gated(x, x), Silu(z, x, n))
        CHECK(gated(x, 1.5L * x), Swish(z, x, n, 1.5)) CHECK(gelu(x), Gelu(z, x, n)) CHECK(gated(x, 1.702L * x),
                                                                                           FasterGelu<T, true>(z, x, n))
            CHECK(x * (copysignl(0.5L - 0.1444L * powl(fminl(fabsl(0.7071L * x), 1.769L) - 1.769L, 2), x) + 0.5L),
                  FasterGeluV2(z, x, n)) CHECK(x * gelu(y), GeGLU(z, x, y, n))
                CHECK(x * (y < 0 ? 0 : y), ReGlu(z, x, y, n)) CHECK(x * gated(y, 0.5L * y), SwiGLU(z, x, y, 0.5F, n))}

TEST(Pointwise, CallsOfThe950AreWithinOneUnitInTheLastPlace){
    CHECK_ON(k950, 0, hypotl(x, y), Hypot(z, x, y, n)) CHECK_ON(k950, 0, x* y + x, Fma(z, x, y, x, n))
        CHECK_ON(k950, 0, rintl(x), Rint(z, x, n)) CHECK_ON(k950, 0, std::isnan(x), IsNan(z, x, n))
            CHECK_ON(k950, 0, std::isinf(x), IsInf(z, x, n)) CHECK_ON(k950, 0, std::isfinite(x), IsFinite(z, x, n))
                CHECK_ON(k950, 0,
                         (x < -1 ? -1 : x) > y ? y
                         : x < -1              ? -1
                                               : x,
                         Clamp(z, x, -1, y, n)) CHECK_ON(k950, 0, cosl(x), SinCos(y, z, x, n))
                    CHECK_ON(k950, 0, fabsl(x - y), AbsSub(z, x, y, n)) CHECK_ON(k950, 0, expl(x - y),
                                                                                 ExpSub(z, x, y, n))
                        CHECK_ON(k950, 0, x >= 0 ? x : x * y, Prelu(z, x, y, n)) CHECK_ON(k950, 0, -x, Neg(z, x, n))
                            CHECK_ON(k950, 0, roundl(x), Truncate<T, RoundMode::CAST_ROUND>(z, x, n))
                                CHECK_ON(k950, 0, 2 - x, Subs(z, 2, x, n)) CHECK_ON(k950, 0, x / 3, Divs(z, x, 3, n))}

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
