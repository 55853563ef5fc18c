// Between a matmul plan and the vendor's cube tiling struct.
#pragma once

#include "belay/tiling/fields.h"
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

template <typename T>
struct MatmulChoice {
  const char* name;  // as the struct spells it
  T MatmulChoices<T>::*member;
};

#define BELAY_CHOICE_ROW(ours, field) {#field, &MatmulChoices<T>::ours},
template <typename T>
inline constexpr MatmulChoice<T> kMatmulChoices[] = {BELAY_MATMUL_CHOICES(BELAY_CHOICE_ROW)};
#undef BELAY_CHOICE_ROW

// Sets every field but the batch layouts.
template <typename Cube>
void write_to(const MatmulPlan& plan, const MatmulProblem& problem, Cube& cube) {
  detail::apply_each(plan.tiling, cube BELAY_MATMUL_CHOICES(BELAY_WRITE_STEP));
  BELAY_SET_FIELD(cube, M, problem.whole_m != 0 ? problem.whole_m : problem.shape.m)
  BELAY_SET_FIELD(cube, N, problem.whole_n != 0 ? problem.whole_n : problem.shape.n)
  BELAY_SET_FIELD(cube, Ka, problem.whole_ka != 0 ? problem.whole_ka : problem.shape.k)
  BELAY_SET_FIELD(cube, Kb, problem.whole_kb != 0 ? problem.whole_kb : problem.shape.k)
  BELAY_SET_FIELD(cube, isBias, problem.has_bias ? 1 : 0)
  BELAY_SET_FIELD(cube, transLength, static_cast<int32_t>(plan.used.ub))
  BELAY_SET_FIELD(cube, shareMode, 0)
  BELAY_SET_FIELD(cube, shareL1Size, static_cast<int32_t>(plan.used.l1))
  BELAY_SET_FIELD(cube, shareL0CSize, static_cast<int32_t>(plan.used.l0c))
  BELAY_SET_FIELD(cube, shareUbSize, static_cast<int32_t>(plan.used.ub))
  BELAY_SET_FIELD(cube, batchM, 1)
  BELAY_SET_FIELD(cube, batchN, 1)
  BELAY_SET_FIELD(cube, singleBatchM, 1)
  BELAY_SET_FIELD(cube, singleBatchN, 1)
  BELAY_SET_FIELD(cube, depthAL1CacheUB, 0)
  BELAY_SET_FIELD(cube, depthBL1CacheUB, 0)
  // Each of the four bytes says how many steps' scales one copy brings.
  BELAY_SET_FIELD(cube, mxTypePara, problem.mode == MatmulMode::kMicroscaled ? 0x01010101 : 0)
}

// For `validate` and `assess`. Not const, because the vendor's getters are not.
template <typename Cube>
MatmulTiling read_matmul_tiling(Cube& cube) {
  MatmulTiling tiling;
  detail::apply_each(tiling, cube BELAY_MATMUL_CHOICES(BELAY_READ_STEP));
  return tiling;
}

}  // namespace belay::tiling
