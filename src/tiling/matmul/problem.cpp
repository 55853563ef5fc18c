#include "tiling/matmul/problem.h"

#include <algorithm>

#include "belay/tiling/cube_fields.h"
#include "cost/element.h"
#include "tiling/chip.h"
#include "tiling/reason.h"

namespace belay::tiling::matmul {
namespace {

using Fault = std::optional<Reason>;
using cost::bits_of;

constexpr int32_t kMaxChipBlocks = 1024;
constexpr int64_t kMaxBufferBytes = int64_t{1} << 30;

const char* name_of(Element element) { return cost::kElementNames[static_cast<size_t>(element)]; }

Fault fault_of_chip(const Chip& chip) {
  if (chip.cube_cores < 1 || chip.max_blocks < chip.cube_cores || chip.max_blocks > kMaxChipBlocks ||
      chip.cube_mhz < 1 || chip.hbm_bytes_per_cycle < 1 || chip.hbm_bytes_per_cycle > kMaxChipBlocks)
    return because("the chip has {} cube cores and {} blocks at {} MHz; take it from find_chip", chip.cube_cores,
                   chip.max_blocks, chip.cube_mhz);
  const auto& [l1, l0a, l0b, l0c, bias_table, ub] = chip.capacity;
  if (static_cast<uint64_t>(l1 | l0a | l0b | l0c | bias_table | ub) >= kMaxBufferBytes)
    return because("the chip's buffers must each be under 1 GiB: L1 is {} bytes, L0A {}, L0B {}, L0C {}, UB {}", l1,
                   l0a, l0b, l0c, ub);
  return fault_of_architecture(chip);
}

Fault fault_of_types(const MatmulProblem& problem, const Chip& chip) {
  using enum Element;
  const Element a = problem.a.element;
  const Element b = problem.b.element;
  const bool widens_b = bits_of(a) == 16 && (b == kInt8 || b == kInt4);
  if (a == kInt32 || (a != b && !widens_b)) return because("the cube cannot multiply {} by {}", name_of(a), name_of(b));
  if (!has(chip, arch::kNarrowFloatProducts) && (a == kFloat8 || a == kFloat4))
    return because("{} has no {}", chip.name, name_of(a));
  if (bits_of(problem.c.element) < 8) return because("C cannot be {}", name_of(problem.c.element));
  if (problem.has_bias && bits_of(problem.bias.element) < 16)
    return because("the bias cannot be {}", name_of(problem.bias.element));
  if (problem.mode == MatmulMode::kMicroscaled && a != kFloat8 && a != kFloat4)
    return because("a microscaled matmul takes float8 or float4, not {}", name_of(a));
  if (problem.mode == MatmulMode::kSparse && a != kInt8)
    return because("a sparse matmul takes int8, not {}", name_of(a));
  return {};
}

Fault fault_of_fractal(const char* name, const Matrix& matrix, const char* axis, int64_t own, int64_t k, int64_t c0) {
  if (matrix.layout != Layout::kFractal || (own % cost::kFractalRows == 0 && k % c0 == 0)) return {};
  return because("{} is NZ, so {} must be a multiple of 16 and K of {}; they are {} and {}", name, axis, c0, own, k);
}

}  // namespace

// Partial sums are added in global memory, where each would bring the bias again, or be quantised by itself.
const char* why_k_is_whole(const MatmulProblem& problem, const Chip& chip) {
  if (!problem.may_split_k) return "splitting K is not enabled";
  if (problem.has_bias || problem.c.position != Position::kGlobal)
    return "K cannot be split with a bias, or with C outside global memory";
  if (cost::bits_of(problem.c.element) <= 8) return "K cannot be split with a quantised C";
  if (problem.c.element == Element::kInt32 && !has(chip, arch::kAtomicInt32))
    return "this chip cannot add partial sums of int32";
  return nullptr;
}

Fault fault_of_description(const MatmulProblem& problem, const Chip& chip) {
  const auto [m, n, k] = problem.shape;
  if (m < 1 || n < 1 || k < 1) return because("M, N and K must be positive; they are {}, {} and {}", m, n, k);
  if (Fault fault = fault_of_chip(chip)) return fault;
  return fault_of_types(problem, chip);
}

[[gnu::flatten]] Fault fault_of(const MatmulProblem& problem, const Chip& chip) {
  if (Fault fault = fault_of_description(problem, chip)) return fault;
  const auto [m, n, k] = problem.shape;
  const int64_t whole_m = problem.whole_m != 0 ? problem.whole_m : m;
  const int64_t whole_n = problem.whole_n != 0 ? problem.whole_n : n;
  const int64_t whole_ka = problem.whole_ka != 0 ? problem.whole_ka : k;
  const int64_t whole_kb = problem.whole_kb != 0 ? problem.whole_kb : k;
  if (whole_m < m || whole_n < n || whole_ka < k || whole_kb < k) {
    return because(
        "the shape {} x {} x {} does not fit in the original matrices, whose M, N, Ka and Kb are {}, {}, {} and {}", m,
        n, k, whole_m, whole_n, whole_ka, whole_kb);
  }
  if (Fault fault = fault_of_fractal("A", problem.a, "M", whole_m, whole_ka, cost::c0_of(problem))) return fault;
  if (Fault fault = fault_of_fractal("B", problem.b, "N", whole_n, whole_kb, cost::c0_of(problem))) return fault;
  if (problem.schedule == MatmulSchedule::kThreeByThree &&
      (problem.loop != MatmulLoop::kMdl || problem.a.position != Position::kGlobal ||
       problem.b.position != Position::kGlobal))
    return because("the 3 x 3 schedule needs the MDL template, with A and B in global memory");
  if (problem.schedule == MatmulSchedule::kOuterProduct && problem.c.position != Position::kGlobal)
    return because("an outer product needs C in global memory");
  if (problem.max_blocks < 1) return because("at least one core is needed, and {} are allowed", problem.max_blocks);

  const auto [m_multiple, n_multiple, k_multiple] = problem.single_multiple;
  if (m_multiple < 1 || n_multiple < 1 || k_multiple < 1)
    return because("shares cannot be multiples of {}, {} and {}", m_multiple, n_multiple, k_multiple);
  const auto& [l1, l0a, l0b, l0c, bias_table, ub] = problem.space;
  if (const int64_t least = std::min({l1, l0a, l0b, l0c, bias_table, ub}); least < -1)
    return because("a buffer cannot have {} bytes; -1 means all of it", least);

#pragma GCC unroll 32
  for (const auto& [name, member] : kMatmulChoices<Range>) {
    if (const Range range = problem.bounds.*member; range.min < 0 || range.min > range.max)
      return because("{} cannot be at least {} and at most {}", name, range.min, range.max);
  }
  return {};
}

}  // namespace belay::tiling::matmul
