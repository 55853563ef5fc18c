// The rules that the blocks of a windowed product must keep. The search has its own account of them.
#include "tiling/conv_pins.h"
#include "tiling/reason.h"
#include "tiling/windowed/product.h"

namespace belay::tiling::windowed {
namespace {

// As each kernel's struct spells them.
struct Spelling {
  const char *base_m, *base_k, *base_n, *depth_a, *depth_b;
};
constexpr Spelling kForwardSpelling{"mL0", "kL0", "nL0", "kAL1", "kBL1"};
constexpr Spelling kFilterSpelling{"baseM", "baseK", "baseN", "stepKa * baseK", "stepKb * baseK"};

Violations range_violations(const ConvBlocks& t, const Spelling& spelling) {
  Verdict verdict;
  const auto in_range = [&](const char* name, int64_t value, int64_t least, int64_t most) {
    verdict.require(value >= least && value <= most, "field-range", "{} is {}; it must be {} to {}", name, value, least,
                    most);
  };
  in_range(spelling.base_m, t.base_m, 1, kMaxBaseSize);
  in_range(spelling.base_k, t.base_k, 1, kMaxBaseSize);
  in_range(spelling.base_n, t.base_n, 1, kMaxBaseSize);
  for (const int64_t step : {t.step_ka, t.step_kb}) in_range("a step of K in base blocks", step, 1, UINT16_MAX);
  for (const int64_t count : {t.l0a_buffers, t.l0b_buffers, t.l0c_buffers, t.l1a_buffers, t.l1b_buffers})
    in_range("a number of buffers", count, 1, 2);
  in_range("the order", t.order, 0, 1);
  return verdict.violations;
}

void check_sizes(Verdict& verdict, const ConvBlocks& t, const Product& p, const Spelling& spelling) {
  for (const auto& [name, size, whole] : {std::tuple(spelling.base_m, t.base_m, p.m),
                                          {spelling.base_k, t.base_k, p.k},
                                          {spelling.base_n, t.base_n, p.n}}) {
    verdict.require(size % kFractalRows == 0, "base-alignment", "{} is {}, not a multiple of 16", name, size);
    verdict.require(size <= ceil_to(whole, kFractalRows), "base-size", "{} is {}, and a share has only {}", name, size,
                    whole);
  }
  const int64_t k_blocks = ceil_div(p.k, t.base_k);
  for (const auto& [name, step] : {std::pair(spelling.depth_a, t.step_ka), {spelling.depth_b, t.step_kb}}) {
    verdict.require(step <= k_blocks, "step-size", "{} is {}, and K is only {}", name, step * t.base_k, p.k);
    verdict.require(p.sums_positions || step * t.base_k % p.window == 0, "step-window",
                    "{} is {}, which is not whole windows of {}", name, step * t.base_k, p.window);
  }
  verdict.require(p.sums_positions || p.k % t.base_k == 0, "base-k-window", "kL0 is {}, which does not divide K, {}",
                  t.base_k, p.k);
  const auto [fewer, more] = std::minmax(t.step_ka, t.step_kb);
  verdict.require(more % fewer == 0 || more >= k_blocks, "step-ratio",
                  "{} is {} and {} is {}; one must divide the other, or cover K", spelling.depth_a,
                  t.step_ka * t.base_k, spelling.depth_b, t.step_kb * t.base_k);
  const int64_t reach = p.sums_positions ? t.step_kb * t.base_k + p.out_width : t.step_ka * t.base_k;
  verdict.require(reach <= kMaxImageIndex, "image-index", "{} makes the load to L0 count to {}; the most is {}",
                  p.sums_positions ? spelling.depth_b : spelling.depth_a, reach, kMaxImageIndex);
}

void check_room(Verdict& verdict, const ConvBlocks& t, const Product& p, const BufferBytes& has) {
  const BufferBytes used = buffer_bytes(t, p);
  verdict.require(used.l0a <= has.l0a, "l0a-capacity", "L0A needs {} bytes ({} of {} x {}), and has {}", used.l0a,
                  t.l0a_buffers, t.base_m, t.base_k, has.l0a);
  verdict.require(used.l0b <= has.l0b, "l0b-capacity", "L0B needs {} bytes ({} of {} x {}), and has {}", used.l0b,
                  t.l0b_buffers, t.base_k, t.base_n, has.l0b);
  verdict.require(used.l0c <= has.l0c, "l0c-capacity", "L0C needs {} bytes ({} of {} x {}), and has {}", used.l0c,
                  t.l0c_buffers, t.base_m, t.base_n, has.l0c);
  verdict.require(used.bias_table <= has.bias_table, "bias-table-capacity", "the bias table needs {} bytes, and has {}",
                  used.bias_table, has.bias_table);
  const int64_t image = p.sums_positions ? t.l1b_buffers * p.stage_bytes(Side::kB, t.base_n, t.step_kb * t.base_k)
                                         : t.l1a_buffers * p.stage_bytes(Side::kA, t.base_m, t.step_ka * t.base_k);
  verdict.require(used.l1 <= has.l1, "l1-capacity", "L1 needs {} bytes ({} for rows of the input), and has {}", used.l1,
                  image, has.l1);
}

}  // namespace

BufferBytes buffer_bytes(const ConvBlocks& tiling, const Product& product) {
  const ConvBlocks& t = tiling;
  const int64_t bias = product.sums_positions ? 0 : t.base_n * cost::kAccumulatorBytes;
  return {.l1 = t.l1a_buffers * product.stage_bytes(Side::kA, t.base_m, t.step_ka * t.base_k) +
                t.l1b_buffers * product.stage_bytes(Side::kB, t.base_n, t.step_kb * t.base_k) + bias,
          .l0a = t.l0a_buffers * t.base_m * t.base_k * Product::kElementBytes,
          .l0b = t.l0b_buffers * t.base_k * t.base_n * Product::kElementBytes,
          .l0c = t.l0c_buffers * t.base_m * t.base_n * cost::kAccumulatorBytes,
          .bias_table = bias};
}

std::optional<Reason> fault_of_ranges(const ConvBlocks& tiling) {
  const Violations violations = range_violations(tiling, kFilterSpelling);
  return violations.empty() ? std::nullopt : std::optional(violations[0].reason);
}

Violations violations_of(const ConvBlocks& tiling, const Product& product, const Chip& chip) {
  const Spelling& spelling = product.sums_positions ? kFilterSpelling : kForwardSpelling;
  Verdict verdict{range_violations(tiling, spelling)};
  if (!verdict.violations.empty()) return verdict.violations;
  check_sizes(verdict, tiling, product, spelling);
  check_room(verdict, tiling, product, chip.capacity);
  return verdict.violations;
}

}  // namespace belay::tiling::windowed
