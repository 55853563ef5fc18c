// Each family of calls on registers, against a scalar reference.
#include <cmath>

#include "kernel/reg/function.h"

namespace belay::test {
namespace {

using AscendC::CMPMODE;
using AscendC::RoundMode;

#define CALL(...) \
  [&](auto& r, [[maybe_unused]] auto& x, [[maybe_unused]] auto& y, [[maybe_unused]] Reg::MaskReg m) { __VA_ARGS__; }
#define MEANS(...) []([[maybe_unused]] double a, [[maybe_unused]] double b) -> double { return __VA_ARGS__; }

// A whole register takes the fast path, and a part of one the slow path.
template <typename T>
void expect_lanes(auto call, auto meaning, double inactive = 0, SourceLocation where = SourceLocation::here()) {
  const testing::ScopedTrace trace(where.file, where.line, std::string(name_of(kernel::data_type_of<T>())));
  const auto a = small_integers<T>(kLanes<T>, 1);
  const auto b = each_lane<T>(kLanes<T>, [](size_t lane) { return 1 << lane % 3; });
  for (const uint32_t active : {kLanes<T>, kLanes<T> / 2 + 3}) {
    EXPECT_EQ(doubles(computed<T>(a, b, active, call)), doubles(each_lane<T>(kLanes<T>, [&](size_t lane) {
                return lane < active ? meaning(static_cast<double>(a[lane]), static_cast<double>(b[lane])) : inactive;
              })));
  }
}

template <typename T>
void expect_arithmetic() {
  expect_lanes<T>(CALL(Reg::Add(r, x, y, m)), MEANS(a + b));
  expect_lanes<T>(CALL(Reg::Sub(r, x, y, m)), MEANS(a - b));
  expect_lanes<T>(CALL(Reg::Mul(r, x, y, m)), MEANS(a * b));
  expect_lanes<T>(CALL(Reg::Div(r, x, y, m)), MEANS(a / b));
  expect_lanes<T>(CALL(Reg::Max(r, x, y, m)), MEANS(std::max(a, b)));
  expect_lanes<T>(CALL(Reg::Mins(r, x, 2, m)), MEANS(std::min(a, 2.0)));
  expect_lanes<T>(CALL(Reg::Muls(r, x, -3, m)), MEANS(-3 * a));
  expect_lanes<T>(CALL(Reg::Abs(r, x, m)), MEANS(std::abs(a)));
  expect_lanes<T>(CALL(Reg::Neg(r, x, m)), MEANS(-a));
  expect_lanes<T>(CALL(Reg::MulAddDst(r, x, y, m)), MEANS(a * b + 7));
  expect_lanes<T>(CALL(Reg::Add<T, Reg::MaskMergeMode::MERGING>(r, x, y, m)), MEANS(a + b), 7);
  expect_lanes<T>(CALL(Reg::MaskReg less; Reg::Compare<T, CMPMODE::LT>(less, x, y, m); Reg::Select(x, x, y, less);
                       Reg::Adds(r, x, 0, m)),
                  MEANS(a < b ? a : b));
}

TEST(Registers, ComputeLaneByLane) {
  expect_arithmetic<float>();
  expect_arithmetic<half>();
  expect_arithmetic<int16_t>();
  expect_arithmetic<int32_t>();
  expect_arithmetic<int64_t>();
  expect_lanes<float>(CALL(Reg::MulDstAdd(r, x, y, m)), MEANS(7 * a + b));
  expect_lanes<float>(CALL(Reg::AbsSub(r, x, y, m)), MEANS(std::abs(a - b)));
  expect_lanes<float>(CALL(Reg::LeakyRelu(r, x, 0.5F, m)), MEANS(a < 0 ? a / 2 : a));
  expect_lanes<float>(CALL(Reg::Log2(r, y, m)), MEANS(std::log2(b)));
  expect_lanes<int32_t>(CALL(Reg::ShiftLeft(r, x, y, m)), MEANS(a * std::exp2(b)));
  expect_lanes<int32_t>(CALL(Reg::ShiftRights(r, x, 1, m)), MEANS(std::floor(a / 2)));
  expect_lanes<int32_t>(CALL(Reg::Xor(r, x, y, m)), MEANS(static_cast<int>(a) ^ static_cast<int>(b)));
}

TEST(Registers, ExpSubIsWithinAnUlp) {
  const auto a = small_integers<float>(64, 1);
  const auto result = computed<float>(a, counting<float>(64, -9), 64, CALL(Reg::ExpSub(r, x, y, m)));
  for (size_t i = 0; i < 64; ++i) EXPECT_FLOAT_EQ(result[i], std::exp(a[i] + 9 - static_cast<float>(i)));
}

TEST(Registers, ReduceTheActiveLanes) {
  const auto a = small_integers<float>(64, 5);
  const auto sum = [&](size_t first, size_t end) { return std::accumulate(&a[first], &a[end - 1] + 1, 0.0F); };
  EXPECT_EQ(computed<float>(a, a, 41, CALL(Reg::Reduce<Reg::ReduceType::SUM>(r, x, m)))[0], sum(0, 41));
  const auto largest = computed<float>(a, a, 41, CALL(Reg::ReduceMax(r, x, m)));
  const auto where = std::max_element(a.begin(), a.begin() + 41);
  EXPECT_EQ(largest[0], *where);
  EXPECT_EQ(std::bit_cast<int32_t>(largest[1]), where - a.begin());
  const auto blocks = computed<float>(a, a, 64, CALL(Reg::ReduceDataBlock<Reg::ReduceType::SUM>(r, x, m)));
  const auto pairs = computed<float>(a, a, 64, CALL(Reg::PairReduceElem(r, x, m)));
  for (size_t i = 0; i < 8; ++i) {
    EXPECT_EQ(blocks[i], sum(8 * i, 8 * i + 8));
    EXPECT_EQ(pairs[i], sum(2 * i, 2 * i + 2));
  }
}

TEST(Registers, Rearrange) {
  const auto a = counting<int32_t>(64);
  const auto b = counting<int32_t>(64, 100);
  const auto expect = [&](auto call, auto value_at) {
    EXPECT_EQ(computed<int32_t>(a, b, 64, call), each_lane<int32_t>(64, value_at));
  };
  expect(CALL(Reg::Interleave(x, r, x, y)), [](size_t i) { return 32 + i / 2 + i % 2 * 100; });
  expect(CALL(Reg::DeInterleave(r, x, x, y)), [](size_t i) { return i < 32 ? 2 * i : 100 + 2 * (i - 32); });
  expect(CALL(Reg::Duplicate(r, y, m)), [](size_t) { return 100; });
  expect(CALL(Reg::Arange(r, 5)), [](size_t i) { return 5 + i; });
  expect(CALL(Reg::Arange<int32_t, Reg::IndexOrder::DECREASE_ORDER>(x, 0);
              Reg::Gather(r, y, reinterpret_cast<Reg::RegTensor<uint32_t>&>(x))),
         [](size_t i) { return 163 - i; });
  expect(CALL(Reg::Squeeze(r, y, Reg::CreateMask<int32_t, Reg::MaskPattern::M4>())),
         [](size_t i) { return i < 16 ? 100 + 4 * i : 0; });
}

constexpr Reg::CastTrait kOddLanes{Reg::RegLayout::ONE, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
constexpr Reg::CastTrait kFloor{Reg::RegLayout::UNKNOWN, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                RoundMode::CAST_FLOOR};
constexpr Reg::CastTrait kNarrowing{Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                    RoundMode::CAST_RINT};

TEST(Registers, CastByTheirTraits) {
  const auto halves = counting<half>(128);
  EXPECT_EQ(computed<float>(halves, halves, 64, CALL(Reg::Cast<float, half, kOddLanes>(r, x, Reg::CreateMask<half>()))),
            counting<float>(64, 1, 2));
  const auto floats = each_lane<float>(64, [](size_t i) { return 0.75 * static_cast<double>(i) - 20; });
  EXPECT_EQ(computed<int32_t>(floats, floats, 64, CALL(Reg::Cast<int32_t, float, kFloor>(r, x, m))),
            each_lane<int32_t>(64, [&](size_t i) { return std::floor(floats[i]); }));
  const auto bytes = computed<uint8_t>(
      floats, floats, 64,
      CALL(Reg::Cast<fp8_e4m3fn_t, float, kNarrowing>(reinterpret_cast<Reg::RegTensor<fp8_e4m3fn_t>&>(r), x, m)));
  for (size_t i = 0; i < 256; ++i) EXPECT_EQ(bytes[i], i % 4 == 0 ? fp8_e4m3fn_t(floats[i / 4]).bits : 0) << i;
}

}  // namespace
}  // namespace belay::test
