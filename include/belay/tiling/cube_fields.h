// Between a matmul plan and the vendor's cube tiling struct, in its set_x() form or its plain one. The struct is a
// template parameter, so this needs none of the vendor's headers.
#pragma once

#include "belay/tiling/matmul.h"

// X(our name, the struct's)
// clang-format off
#define BELAY_MATMUL_CHOICES(X) \
  X(blocks, usedCoreNum) X(single_m, singleCoreM) X(single_n, singleCoreN) X(single_k, singleCoreK) \
  X(base_m, baseM) X(base_n, baseN) X(base_k, baseK) X(step_m, stepM) X(step_n, stepN) X(step_ka, stepKa) \
  X(step_kb, stepKb) X(depth_a, depthA1) X(depth_b, depthB1) X(l0a_buffers, dbL0A) X(l0b_buffers, dbL0B) \
  X(l0c_buffers, dbL0C) X(order, iterateOrder)
// clang-format on

namespace belay::tiling {
namespace detail {

template <typename Cube, typename = void>
inline constexpr bool kHasSetters = false;
template <typename Cube>
inline constexpr bool kHasSetters<Cube, decltype(void(&Cube::set_baseM))> = true;

}  // namespace detail

// Sets every field but the batch layouts.
template <typename Cube>
void write_to(const MatmulPlan& plan, const MatmulProblem& problem, Cube& cube) {
#define BELAY_SET(field, value)                    \
  if constexpr (detail::kHasSetters<Cube>) {       \
    cube.set_##field(static_cast<int32_t>(value)); \
  } else {                                         \
    cube.field = static_cast<int32_t>(value);      \
  }
#define BELAY_SET_CHOICE(ours, field) BELAY_SET(field, plan.tiling.ours)
  // clang-format off
  BELAY_MATMUL_CHOICES(BELAY_SET_CHOICE)
  BELAY_SET(M, problem.whole_m != 0 ? problem.whole_m : problem.shape.m)
  BELAY_SET(N, problem.whole_n != 0 ? problem.whole_n : problem.shape.n)
  BELAY_SET(Ka, problem.whole_ka != 0 ? problem.whole_ka : problem.shape.k)
  BELAY_SET(Kb, problem.whole_kb != 0 ? problem.whole_kb : problem.shape.k)
  BELAY_SET(isBias, problem.has_bias)
  BELAY_SET(transLength, plan.used.ub)
  BELAY_SET(shareMode, 0)
  BELAY_SET(shareL1Size, plan.used.l1)
  BELAY_SET(shareL0CSize, plan.used.l0c)
  BELAY_SET(shareUbSize, plan.used.ub)
  BELAY_SET(batchM, 1)
  BELAY_SET(batchN, 1)
  BELAY_SET(singleBatchM, 1)
  BELAY_SET(singleBatchN, 1)
  BELAY_SET(depthAL1CacheUB, 0)
  BELAY_SET(depthBL1CacheUB, 0)
  // Each of the four bytes says how many steps' scales one copy brings.
  BELAY_SET(mxTypePara, problem.mode == MatmulMode::kMicroscaled ? 0x01010101 : 0)
  // clang-format on
#undef BELAY_SET_CHOICE
#undef BELAY_SET
}

// For `validate` and `assess`. Not const, because the vendor's getters are not.
template <typename Cube>
MatmulTiling read_matmul_tiling(Cube& cube) {
  MatmulTiling tiling;
#define BELAY_GET(ours, field)               \
  if constexpr (detail::kHasSetters<Cube>) { \
    tiling.ours = cube.get_##field();        \
  } else {                                   \
    tiling.ours = cube.field;                \
  }
  BELAY_MATMUL_CHOICES(BELAY_GET)
#undef BELAY_GET
  return tiling;
}

}  // namespace belay::tiling
