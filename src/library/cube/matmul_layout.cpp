#include "library/cube/matmul_layout.h"

#include "belay/tiling/cube_fields.h"
#include "tiling/chip.h"

namespace belay::library {
namespace {

using isa::Space;

tiling::Element element_of(DataType type) {
  switch (type) {
    case DataType::kFloat16: return tiling::Element::kFloat16;
    case DataType::kBfloat16: return tiling::Element::kBfloat16;
    case DataType::kInt32: return tiling::Element::kInt32;
    case DataType::kInt4: return tiling::Element::kInt4;
    case DataType::kFloat32: return tiling::Element::kFloat32;
    default:
      return !is_floating(type)     ? tiling::Element::kInt8
             : size_bits(type) == 4 ? tiling::Element::kFloat4
                                    : tiling::Element::kFloat8;
  }
}

tiling::Matrix matrix_of(const kernel::View& view, bool transposed = false) {
  using enum tiling::Position;
  return {element_of(view.type), tiling::Layout::kRows,
          view.space == Space::kL1        ? kL1
          : view.space == Space::kUnified ? kUb
                                          : kGlobal,
          transposed};
}

struct Cut {
  char name;
  int32_t base_own;
  int32_t own_steps;
  int32_t k_steps;
  int32_t depth;
};

Staging staging_of(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulSource& source,
                   const Cut& cut) {
  const bool loads_steps = matmul.kind->loads_steps;
  const int32_t base_k = matmul.tiling.baseK;
  if (cut.base_own <= 0 || cut.base_own % isa::kFractalRows != 0 || base_k <= 0) {
    unit.fail(rule::kCubeTilingInvalid,
              "baseM, baseN and baseK are {}, {} and {}; they must be positive, and the first two multiples of 16",
              matmul.tiling.baseM, matmul.tiling.baseN, base_k);
  }
  Staging staging{.base_own = static_cast<uint64_t>(cut.base_own),
                  .base_k = static_cast<uint64_t>(base_k),
                  .k_is_inner = source.k_is_inner,
                  .type = source.view.type};
  if (source.view.space == Space::kL1) return staging;
  const int64_t stage_blocks = loads_steps ? int64_t{cut.own_steps} * cut.k_steps : 1;
  if (cut.own_steps <= 0 || cut.k_steps <= 0 || cut.depth < stage_blocks) {
    unit.fail(rule::kCubeTilingInvalid, "depth{}1 is {}, and must hold one step of {} x {} base blocks", cut.name,
              cut.depth, cut.own_steps, cut.k_steps);
  }
  if (loads_steps) std::tie(staging.own_steps, staging.k_steps) = std::tie(cut.own_steps, cut.k_steps);
  staging.stages = static_cast<uint32_t>(cut.depth / stage_blocks);
  return staging;
}

void require_separable_banks(const CubeUnit& unit, const tiling::MatmulTiling& chosen,
                             const tiling::MatmulProblem& problem, const tiling::Chip& chip) {
  Core& core = unit.core;
  if (!core.has(arch::kL1Banks)) {
    unit.fail(rule::kCubeTilingInvalid,
              "the MatmulConfig sets enableL1BankConflictOptimise, and only the 950 has it, not {}; the host call "
              "answers on every SoC",
              core.soc().name);
  }
  if (tiling::can_separate_l1_banks(chosen, problem, chip)) return;
  unit.fail(rule::kCubeTilingInvalid,
            "the MatmulConfig sets enableL1BankConflictOptimise, which needs the MDL template, operands in global "
            "memory, and one step of A and of B in each half of L1 ({} bytes); ask EnableL1BankConflictOptimise on the "
            "host, and choose the kernel by a tiling key",
            chip.capacity.l1 / 2);
}

}  // namespace

MatmulNeeds needs_of(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product) {
  const auto& tiling = matmul.tiling;
  MatmulNeeds needs{
      .a = staging_of(unit, matmul, product.a, {'A', tiling.baseM, tiling.stepM, tiling.stepKa, tiling.depthA1}),
      .b = staging_of(unit, matmul, product.b, {'B', tiling.baseN, tiling.stepN, tiling.stepKb, tiling.depthB1}),
      // Tilings written by hand often leave these at 0.
      .l0a_buffers = std::max(1, tiling.dbL0A),
      .l0b_buffers = std::max(1, tiling.dbL0B),
      .l0c_buffers = std::max(1, tiling.dbL0C)};
  if (product.a.scales.view.space != Space::kNone && tiling.baseK % isa::kPairedElements != 0) {
    unit.fail(
        rule::kCubeTilingInvalid,
        "baseK is {}, and with scales it must be a multiple of 64; call SetMadType(MatrixMadType::MXMODE) on the tiler",
        tiling.baseK);
  }
  needs.a_scales = staging_of_scales(needs.a, product.a);
  needs.b_scales = staging_of_scales(needs.b, product.b);
  const auto is_copied = [](const kernel::View& view) {
    return view.space == Space::kGlobal || view.space == Space::kUnified;
  };
  if (is_copied(product.bias)) needs.bias_bytes = size_bytes(product.bias.type, tiling.baseN);
  if (is_copied(product.scales)) needs.scale_bytes = sizeof(uint64_t) * tiling.baseN;
  return needs;
}

void validate(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product) {
  const kernel::MatmulKind& kind = *matmul.kind;
  tiling::MatmulTiling chosen = tiling::read_matmul_tiling(matmul.tiling);
  // The kernel deals out the shares itself, so only one core's constraints are in question.
  const auto k = static_cast<int32_t>(std::max<uint64_t>(1, product.k()));
  chosen.blocks = 1;
  chosen.single_m = chosen.base_m;
  chosen.single_n = chosen.base_n;
  chosen.single_k = chosen.single_k > 0 ? std::min(chosen.single_k, k) : k;
  for (int32_t* field : {&chosen.l0a_buffers, &chosen.l0b_buffers, &chosen.l0c_buffers, &chosen.step_m, &chosen.step_n,
                         &chosen.step_ka, &chosen.step_kb, &chosen.depth_a, &chosen.depth_b})
    *field = std::max(1, *field);
  tiling::MatmulProblem problem{.shape = {chosen.single_m, chosen.single_n, chosen.single_k},
                                .a = matrix_of(product.a.view, !product.a.k_is_inner),
                                .b = matrix_of(product.b.view, product.b.k_is_inner),
                                .c = {element_of(kind.c.type)},
                                .has_bias = product.bias.space != Space::kNone,
                                .bias = matrix_of(product.bias),
                                .has_scale_vector = product.scales.space > Space::kImmediate,
                                .loop = kind.loads_steps ? tiling::MatmulLoop::kMdl : tiling::MatmulLoop::kNorm};
  const tiling::Chip chip = tiling::chip_of(unit.core.soc());
  const bool steps_matter = !kind.steps_are_free;
  const bool steps_nest = std::max(chosen.step_ka, chosen.step_kb) % std::min(chosen.step_ka, chosen.step_kb) == 0;
  // L1 is judged as it is laid out: kernels use the 256 bytes that the tilers leave alone.
  refuse_violations(unit, "TCubeTiling", tiling::validate(chosen, problem, chip), [&](std::string_view constraint) {
    return constraint.starts_with("l0") || constraint == "bias-table-capacity" || constraint == "buffer-count" ||
           constraint == "iterate-order" ||
           (steps_matter && (constraint == "mdl-step" || (constraint == "mdl-k-copies" && !steps_nest)));
  });
  if (kind.separates_banks) require_separable_banks(unit, chosen, problem, chip);
}

MatmulLayout lay_out(const CubeUnit& unit, const MatmulNeeds& needs, bool separates_banks) {
  MatmulLayout layout{{Space::kL1, 0, needs.a.stage_bytes(), needs.a.stages},
                      {Space::kL1, 0, needs.b.stage_bytes(), needs.b.stages},
                      {Space::kL1, 0, scale_stage_bytes(needs.a_scales), needs.a_scales.stages},
                      {Space::kL1, 0, scale_stage_bytes(needs.b_scales), needs.b_scales.stages},
                      {Space::kL1, 0, needs.bias_bytes},
                      {Space::kL1, 0, needs.scale_bytes}};
  const uint64_t half_bytes = unit.core.soc().core().l1_bytes / 2;
  uint64_t next = 0;
  const auto places = {&layout.a, &layout.b, &layout.a_scales, &layout.b_scales, &layout.bias, &layout.scales};
  for (Ring::Place* place : places) {
    place->address = next;
    if (separates_banks) place->count = std::min(place->count, 2U);
    next += place->bytes * (separates_banks ? 1 : place->count);
  }
  if (separates_banks) {
    // The first buffers and the bias stay in the first half; the second buffers and the scales go to the other.
    next = half_bytes;
    for (Ring::Place* place : {&layout.a, &layout.b, &layout.a_scales, &layout.b_scales}) {
      place->pitch_bytes = next - place->address;
      next += place->count > 1 ? place->bytes : 0;
    }
    layout.scales.address = next;
    next += layout.scales.bytes;
  }
  const uint64_t first = reserve_l1(unit, next);
  for (Ring::Place* place : places) place->address += first;
  return layout;
}

}  // namespace belay::library
