#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/device.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;

struct Problem {
  uint32_t rows;
  uint32_t row;
  uint32_t mask_row;
  bool scalar_first = false;
};

struct Outcome {
  Rules rules;
  bool is_right = false;
  bool mask_is_kept = false;
  bool scratch_is_used = false;
  uint64_t instructions = 0;
};

template <typename T, typename U, bool Reuse>
std::pair<uint32_t, uint32_t> scratch_range(const Problem& p) {
  uint32_t largest = 0;
  uint32_t smallest = 0;
  GetSelectMaxMinTmpSize(ge::Shape({p.rows, p.row}), ge::Shape({1}), sizeof(T), ge::Shape({p.rows, p.mask_row}),
                         sizeof(U), Reuse, largest, smallest);
  return {smallest, largest};
}

template <typename T, typename U, bool Reuse>
Outcome run_select(const Problem& p, uint32_t scratch_bytes) {
  const auto values = small_integers<T>(size_t{p.rows} * p.row, 1);
  // Among these are masks whose low half is zero, and ones that are -0 as a float.
  std::vector<U> mask = small_integers<U>(size_t{p.rows} * p.mask_row, 2, 1);
  for (size_t i = 0; i < mask.size(); i += 3)
    mask[i] = static_cast<U>(static_cast<uint32_t>(mask[i]) << (8 * sizeof(U) - 1));
  Outcome outcome;
  Device device;
  outcome.rules = device.run([&] {
    Ub ub;
    const auto x = ub.with(values);
    const auto bytes = ub.with(mask);
    const auto scratch = ub.filled<uint8_t>(scratch_bytes, 0x77);
    SelectWithBytesMaskShapeInfo shape{p.rows, p.row, p.mask_row};
    p.scalar_first ? Select<T, U, Reuse>(x, 50, x, bytes, scratch, shape)
                   : Select<T, U, Reuse>(x, x, 50, bytes, scratch, shape);
    const auto result = values_of(x);
    outcome.is_right = true;
    for (size_t i = 0; i < values.size(); ++i) {
      const bool takes_scalar = (mask[i / p.row * p.mask_row + i % p.row] == 0) == p.scalar_first;
      outcome.is_right = outcome.is_right && result[i] == (takes_scalar ? 50.0F : static_cast<float>(values[i]));
    }
    outcome.mask_is_kept = values_of(bytes) == mask;
    outcome.scratch_is_used = values_of(scratch) != std::vector<uint8_t>(scratch_bytes, 0x77);
  });
  outcome.instructions = device.instructions;
  return outcome;
}

uint32_t any_between(uint32_t low, uint32_t high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

template <typename T, typename U, bool Reuse>
void check_any_problem() {
  const uint32_t row = any_between(1, 25) * 32 / sizeof(T);
  const Problem problem{any_between(1, 24), row, (row + 31) / 32 * 32 + 32 * any_between(0, 1), any_between(0, 1) == 1};
  const auto [smallest, largest] = scratch_range<T, U, Reuse>(problem);
  const Outcome outcome =
      run_select<T, U, Reuse>(problem, any_between(0, 1) == 0 ? smallest : any_between(smallest, largest + 64));
  RC_ASSERT(outcome.rules.empty() && outcome.is_right && outcome.scratch_is_used);
  RC_ASSERT(outcome.mask_is_kept || (Reuse && problem.row != problem.mask_row));
}

RC_GTEST_PROP(HighLevelSelect, HalfByBytes, ()) { check_any_problem<half, uint8_t, true>(); }
RC_GTEST_PROP(HighLevelSelect, HalfByWordsWithoutReuse, ()) { check_any_problem<half, int32_t, false>(); }
RC_GTEST_PROP(HighLevelSelect, FloatByShorts, ()) { check_any_problem<float, uint16_t, true>(); }
RC_GTEST_PROP(HighLevelSelect, FloatByBytesWithoutReuse, ()) { check_any_problem<float, int8_t, false>(); }

TEST(HighLevelSelect, TakesFewerInstructionsWithMoreScratch) {
  const Problem problem{128, 256, 256};
  const auto [smallest, largest] = scratch_range<half, uint8_t, true>(problem);
  uint64_t previous = UINT64_MAX;
  for (const uint32_t bytes : {smallest, smallest + 8192, (smallest + largest) / 2, largest}) {
    const Outcome outcome = run_select<half, uint8_t, true>(problem, bytes);
    EXPECT_TRUE(outcome.is_right);
    EXPECT_LT(outcome.instructions, std::exchange(previous, outcome.instructions));
  }
}

TEST(HighLevelSelect, RefusesWhatBreaksItsContract) {
  const Rules refused{"select-contract"};
  const Problem problem{64, 128, 160};
  const uint32_t with_reuse = scratch_range<half, uint8_t, true>(problem).first;
  EXPECT_EQ((run_select<half, uint8_t, true>(problem, with_reuse).rules), Rules{});
  EXPECT_EQ((run_select<half, uint8_t, true>(problem, with_reuse - 1).rules), refused);
  EXPECT_TRUE((run_select<half, uint8_t, true>(problem, 32).is_right));  // the run goes on
  EXPECT_EQ((run_select<half, uint8_t, false>(problem, with_reuse).rules), refused);
  EXPECT_EQ((run_select<half, uint8_t, true>({2, 8, 32}, 9000).rules), refused);
  EXPECT_EQ((run_select<half, uint8_t, true>({2, 16, 16}, 9000).rules), refused);
  EXPECT_EQ((run_select<float, int32_t, true>({2, 8, 8}, 9000).rules), refused);
  EXPECT_EQ((run_select<half, uint8_t, true>({2, 64, 32}, 9000).rules), refused);
  EXPECT_EQ((run_select<int16_t, uint8_t, true>({2, 32, 32}, 9000).rules), refused);
}

}  // namespace
}  // namespace belay::test
