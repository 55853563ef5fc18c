// The matmul tiler: a problem in, a plan or a reason out. Thread-safe, and free of allocation.
#pragma once

#include <cstdint>

#include "belay/tiling/chip.h"
#include "belay/tiling/estimate.h"
#include "belay/tiling/result.h"

namespace belay::tiling {

enum class Element : uint8_t { kFloat32, kFloat16, kBfloat16, kFloat8, kFloat4, kInt32, kInt8, kInt4 };
enum class Layout : uint8_t { kRows, kFractal };  // ND and NZ
enum class Position : uint8_t { kGlobal, kUb, kL1 };

struct Matrix {
  Element element = Element::kFloat16;
  Layout layout = Layout::kRows;
  Position position = Position::kGlobal;
  bool transposed = false;
};

// In elements. A is m x k, B is k x n, and C is m x n.
struct Extent {
  int32_t m = 0;
  int32_t n = 0;
  int32_t k = 0;
};

struct Range {
  int32_t min = 0;
  int32_t max = INT32_MAX;

  static constexpr Range exactly(int32_t value) { return {value, value}; }
  constexpr bool contains(int64_t value) const { return value >= min && value <= max; }
  constexpr bool is_free() const { return min == 0 && max == INT32_MAX; }
};

// The values of MatmulTiling::order: which way the next base block of C lies.
constexpr int32_t kMFirst = 0;
constexpr int32_t kNFirst = 1;

// One T for each choice that a tiler makes.
template <typename T>
struct MatmulChoices {
  T blocks{};
  T single_m{}, single_n{}, single_k{};           // one block's share, in elements
  T base_m{}, base_n{}, base_k{};                 // one cube instruction's, in elements
  T step_m{}, step_n{}, step_ka{}, step_kb{};     // one copy into L1, in base blocks
  T depth_a{}, depth_b{};                         // all that L1 holds, in base blocks
  T l0a_buffers{}, l0b_buffers{}, l0c_buffers{};  // 1 or 2
  T order{};
};

using MatmulTiling = MatmulChoices<int32_t>;

// The kernel's template: MDL copies a step of base blocks into L1 at a time, and Norm one.
enum class MatmulLoop : uint8_t { kMdl, kNorm };
enum class MatmulMode : uint8_t { kPlain, kHf32, kMicroscaled, kSparse };

// An outer product loops over M or N between L1 and L0, rather than over K. Three by three keeps all of a share of A in
// L1, as at most 3 x 3 base blocks.
enum class MatmulSchedule : uint8_t { kInnerProduct, kOuterProduct, kThreeByThree };

struct MatmulProblem {
  Extent shape;

  // The sizes of the matrices in memory, where `shape` is only a part of them. 0 means the same as `shape`.
  int32_t whole_m = 0;
  int32_t whole_n = 0;
  int32_t whole_ka = 0;
  int32_t whole_kb = 0;

  Matrix a;
  Matrix b;
  Matrix c{Element::kFloat32};
  bool has_bias = false;
  Matrix bias{Element::kFloat32};
  bool has_scale_vector = false;  // one quantisation factor for each column of C
  MatmulLoop loop = MatmulLoop::kMdl;
  MatmulMode mode = MatmulMode::kPlain;
  MatmulSchedule schedule = MatmulSchedule::kInnerProduct;

  // More than the chip's cube cores means that vector cores issue the blocks, two to each cube core.
  int32_t max_blocks = 1;
  bool may_split_k = false;
  Extent single_multiple{1, 1, 1};            // what a share must be a multiple of, unless it is the whole axis
  BufferBytes space{-1, -1, -1, -1, -1, -1};  // what may be used of each buffer; -1 means all
  MatmulChoices<Range> bounds;                // honoured or refused, never changed
  bool exhaustive = false;                    // find the best that the cost model knows of; far slower
};

struct MatmulPlan {
  MatmulTiling tiling;
  Extent grid;  // blocks along each axis
  BufferBytes used;
  Estimate estimate;
};

// Costs the same whatever the matrices' size. Another schedule, or bounds on blocks, steps, depths or buffers, make it
// search exhaustively.
Answer<MatmulPlan> plan(const MatmulProblem& problem, const Chip& chip);

// What else `plan` considers, best first, with different shares or base blocks from `chosen`.
RunnersUp<MatmulPlan> runners_up(const MatmulTiling& chosen, const MatmulProblem& problem, const Chip& chip);

// Every documented constraint that a tiling breaks, wherever it came from.
Violations validate(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip);

// The grid, buffer use and estimate of any tiling, legal or not, as long as its sizes are positive.
Answer<MatmulPlan> assess(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip);

// Whether the kernel may put the two buffers of each operand in different banks of L1.
bool can_separate_l1_banks(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip);

}  // namespace belay::tiling
