// A2's C API, against scalar loops.
#include <cmath>

#include "c_api/asc_simd.h"
#include "check/twins.h"
#include "kernel/reg/function.h"

namespace belay::test {
namespace {

constexpr uint32_t kCount = 100;

float first_at(int lane) { return 0.75F * static_cast<float>(lane) - 20; }
float second_at(int lane) { return 9.0F - 0.25F * static_cast<float>(lane) + 0.125F; }

// What `body(out, first, second)` leaves in `out`, which starts as ones.
template <typename Out = float>
std::vector<Out> after(size_t count, auto body) {
  std::vector<Out> result;
  on_core([&](Ub& ub) {
    const auto first = ub.with(each_lane<float>(128, first_at));
    const auto second = ub.with(each_lane<float>(128, second_at));
    const auto out = ub.filled<Out>(256, 1);
    asc_sync();
    body(pointer_to(out), pointer_to(first), pointer_to(second));
    asc_sync();
    result = values_of(out, count);
  });
  return result;
}

#define EXPECT_LANES(call, formula)                                                            \
  EXPECT_EQ(after(kCount, [](float* out, float* x, [[maybe_unused]] float* y) { call; }),      \
            each_lane<float>(kCount, [](int lane) {                                            \
              [[maybe_unused]] const auto [x, y] = std::pair(first_at(lane), second_at(lane)); \
              return formula;                                                                  \
            }))

TEST(CApi, LanewiseCallsTakeACount) {
  EXPECT_LANES(asc_abs(out, x, kCount), std::abs(x));
  EXPECT_LANES(asc_relu_sync(out, x, kCount), std::max(x, 0.0F));
  EXPECT_LANES(asc_add(out, x, y, kCount), x + y);
  EXPECT_LANES(asc_sub(out, x, y, kCount), x - y);
  EXPECT_LANES(asc_div(out, x, y, kCount), x / y);
  EXPECT_LANES(asc_min(out, x, y, kCount), std::min(x, y));
  EXPECT_LANES(asc_fma(out, x, y, kCount), x * y + 1);
  EXPECT_LANES(asc_mul_add(out, x, y, kCount), x + y);
  EXPECT_LANES(asc_sub_relu(out, x, y, kCount), std::max(x - y, 0.0F));
  EXPECT_LANES(asc_sub_scalar(out, x, 2.5F, kCount), x - 2.5F);
  EXPECT_LANES(asc_leakyrelu(out, x, 0.5F, kCount), x < 0 ? x / 2 : x);
  EXPECT_LANES(asc_axpy(out, x, 2.0F, kCount), 2 * x + 1);
  EXPECT_LANES(asc_float2float_rd(out, x, kCount), std::floor(x));
  EXPECT_LANES(asc_float2float_rna(out, x, kCount), std::round(x));
}

TEST(CApi, RepeatsFollowTheirStridesAndTheMask) {
  EXPECT_EQ(after(128,
                  [](float* out, float* x, float* y) {
                    asc_set_vector_mask(0, 0xFFFF);
                    asc_add(out, x, y, 2, 1, 2, 1, 8, 4, 0);
                    asc_set_vector_mask(UINT64_MAX, UINT64_MAX);
                  }),
            each_lane<float>(128, [](int i) {
              const int lane = i % 64;
              return lane >= 16 ? 1 : first_at(i / 64 * 32 + lane / 8 * 16 + lane % 8) + second_at(lane);
            }));
}

TEST(CApi, ComparesSelectsAndReduces) {
  EXPECT_EQ(after(64,
                  [](float* out, float* x, float* y) {
                    asc_lt(x, y, 1, 1, 1, 1, 8, 8, 8);
                    asc_sync_pipe(PIPE_V);
                    asc_select(out, x, y, 1, 1, 1, 1, 8, 8, 8);
                  }),
            each_lane<float>(64, [](int i) { return std::min(first_at(i), second_at(i)); }));
  EXPECT_EQ(after(64, [](float* out, float* x, float* /*y*/) { asc_pair_reduce_sum(out, x, 128); }),
            each_lane<float>(64, [](int i) { return first_at(2 * i) + first_at(2 * i + 1); }));
  EXPECT_EQ(after(16, [](float* out, float* x, float* /*y*/) { asc_datablock_reduce_max(out, x, 128); }),
            each_lane<float>(16, [](int i) { return first_at(8 * i + 7); }));
}

TEST(CApi, DequantisesIntoOneHalfOfEachBlock) {
  on_core([](Ub& ub) {
    int16_t* source = pointer_to(ub.with(counting<int16_t>(16, 0, 20)));
    const auto bytes = ub.filled<int8_t>(32);
    asc_sync();
    asc_set_deq_scale(0.5F, 3, true);
    asc_deq_int162b8_h_sync(pointer_to(bytes), source, 16);
    std::array<bool, ASC_VDEQ_SIZE> is_signed{};
    is_signed.fill(true);
    asc_set_deq_scale(pointer_to(ub.fresh<uint64_t>(16)), std::vector(16, 0.25F).data(), counting<int16_t>(16).data(),
                      is_signed.data());
    asc_sync();
    asc_vdeq_int162b8_l_sync(pointer_to(bytes), source, 16);
    EXPECT_EQ(values_of(bytes, 32),
              each_lane<int8_t>(32, [](int i) { return i < 16 ? 6 * i : std::min(10 * (i - 16) + 3, 127); }));
  });
}

using CApiRules = Twins;

TEST_F(CApiRules, ACopyIsHeldToItsTensorAndItsPipe) {
  const auto x = device.global(counting<float>(64));
  expect_twins({"gm-out-of-bounds"}, [&](Ub& ub, bool is_faulty) {
    asc_copy_gm2ub(pointer_to(ub.fresh<float>(512)), x.GetPhyAddr(0), is_faulty ? 2048 : 256);
  });
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    float* tile = pointer_to(ub.fresh<float>(64));
    asc_copy_gm2ub(tile, x.GetPhyAddr(0), 256);
    if (!is_faulty) asc_sync_mte2(0);
    asc_abs(tile, tile, 64);
  });
  device.launch.auto_sync = false;
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    const auto tile = ub.filled<float>(64);
    tile.SetValue(0, 1);
    if (!is_faulty) asc_sync_data_barrier(DSB_UB);
    asc_abs(pointer_to(tile), pointer_to(tile), 64);
  });
}

}  // namespace
}  // namespace belay::test
