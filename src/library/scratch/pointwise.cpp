// The scratch of element-wise calls: some copies of the source, and at least as many repeats.
#include <algorithm>

#include "base/arithmetic.h"
#include "library/scratch/scratch.h"

namespace belay::library {
namespace {

using arch::kRepeatBytes;

constexpr uint64_t kSame = UINT64_MAX;

// Copies of the source, for 2-byte and for 4-byte elements. A family that is not here needs none.
struct Copies {
  std::string_view family;
  uint64_t of_half;
  uint64_t of_float;
  uint64_t of_reused_float = kSame;
};

constexpr Copies kCopies[] = {
    {"Acos", 6, 2},       {"Acosh", 2, 1}, {"Asin", 6, 2},    {"Asinh", 3, 3}, {"Atan", 12, 5},  {"Atanh", 4, 1},
    {"Axpy", 4, 0},       {"Ceil", 2, 1},  {"Cos", 8, 3, 2},  {"Cosh", 6, 2},  {"Erf", 8, 3},    {"Erfc", 16, 7},
    {"Exp", 8, 3, 2},     {"Floor", 2, 0}, {"Fmod", 8, 1},    {"Frac", 4, 0},  {"GeGLU", 4, 0},  {"Log2", 2, 0},
    {"ReGlu", 6, 0},      {"Round", 1, 0}, {"Sigmoid", 1, 1}, {"Sign", 3, 3},  {"Sin", 8, 3, 2}, {"Sinh", 4, 1},
    {"SwiGLU", 6, 0},     {"Tan", 10, 4},  {"Tanh", 4, 1},    {"Trunc", 2, 1}, {"Xor", 1, 1},    {"Digamma", 16, 7, 6},
    {"Lgamma", 26, 8, 7},
};

// Where routines in registers differ. They have no passes, so their minimum is their maximum.
constexpr Copies kCopiesInRegisters[] = {{"Digamma", 4, 0}, {"Lgamma", 2, 1}, {"Round", 0, 0}};

// Where the factor that CANN gives is not the one in its sizes.
constexpr Copies kOtherFactors[] = {{"Axpy", 4, 1}, {"Clamp", 1, 1}, {"Lgamma", 13, 8}, {"AscendQuant", 2, 2}};

template <size_t N>
const Copies* find(const Copies (&table)[N], std::string_view family) {
  const Copies* found = std::ranges::find(table, family, &Copies::family);
  return found == std::end(table) ? nullptr : found;
}

uint64_t copies_of(const Copies* row, const Problem& problem) {
  if (row == nullptr) return 0;
  if (problem.is_half()) return row->of_half;
  return problem.reuses_source && row->of_reused_float != kSame ? row->of_reused_float : row->of_float;
}

Scratch growing(uint64_t min_bytes, uint64_t bytes) { return {min_bytes, std::max(min_bytes, bytes)}; }

}  // namespace

Scratch pointwise_scratch(std::string_view family, const Problem& problem) {
  const uint64_t n = problem.elements();
  const uint64_t bytes = n * problem.type_bytes;
  if (const Copies* row = problem.uses_registers() ? find(kCopiesInRegisters, family) : nullptr) {
    return Scratch::exactly(copies_of(row, problem) * std::max<uint64_t>(bytes, family == "Lgamma" ? 0 : kRepeatBytes));
  }
  const uint64_t copies = copies_of(find(kCopies, family), problem);
  if (family == "Gelu") return growing(768, 12 * n);
  if (family == "DropOut") return growing(512, 8 * n);
  if (family == "AscendQuant") return growing(512, 2 * n);
  if (family == "Pad") return growing(1024, 64 * n);
  if (family == "Clamp") return growing(kRepeatBytes / problem.type_bytes, n);
  if (family == "ReduceXorSum")
    return Scratch::exactly((problem.reuses_source ? 2 : 3) * std::max<uint64_t>(bytes, kRepeatBytes));
  if (problem.is_half()) {
    if (family == "Exp" || family == "Log2") return growing(copies * kRepeatBytes / 2, copies * bytes);
  } else {
    if (family == "Acosh") return {kRepeatBytes, std::max<uint64_t>(1024, bytes)};
    if (family == "ReGlu") return Scratch::exactly(kRepeatBytes);
  }
  return growing(copies * kRepeatBytes, copies * bytes);
}

Factor pointwise_factor(std::string_view family, const Problem& problem) {
  const Copies* row = find(kOtherFactors, family);
  if (row == nullptr && problem.uses_registers()) row = find(kCopiesInRegisters, family);
  return {copies_of(row != nullptr ? row : find(kCopies, family), problem)};
}

Scratch radian_scratch(const Problem& problem, bool reduces_radians) {
  return Scratch::exactly(reduces_radians ? 8 * round_up(problem.elements(), 32) + arch::kBlockBytes : 0);
}

Factor radian_factor(const Problem& problem, bool reduces_radians) {
  if (!reduces_radians) return {};
  return problem.is_half() ? Factor{4} : Factor{2, arch::kBlockBytes};
}

Factor power_factor(const Problem& problem, bool is_integer, bool has_scalar) {
  if (problem.uses_registers()) return {is_integer ? 0 : 12 / problem.type_bytes};
  if (is_integer) return {has_scalar ? 7U : 6U};
  return {problem.is_half() ? 14U : has_scalar ? 5U : 4U, kRepeatBytes};
}

Scratch power_scratch(const Problem& problem, bool is_integer, bool has_scalar) {
  const Factor factor = power_factor(problem, is_integer, has_scalar);
  const auto for_elements = [&](uint64_t count) {
    return factor.copies * problem.type_bytes * count + factor.extra_bytes;
  };
  if (problem.uses_registers()) return Scratch::exactly(for_elements(problem.elements()));
  return growing(for_elements(kRepeatBytes / sizeof(float)), for_elements(problem.elements()));
}

}  // namespace belay::library
