// A row of the vendor's recorded matmul answers: as a problem, as a tiling, and as calls of the CANN-spelled API.
#pragma once

#include <array>

#include "belay/tiling/cube_fields.h"
#include "lib/matmul/bmm_tiling.h"
#include "support/table.h"

namespace belay::test {

inline tiling::Element element_named(const std::string& name) {
  using enum tiling::Element;
  return name == "fp32"    ? kFloat32
         : name == "bf16"  ? kBfloat16
         : name == "int8"  ? kInt8
         : name == "int32" ? kInt32
                           : kFloat16;
}

inline tiling::MatmulProblem problem_of(const Row& row) {
  using namespace tiling;
  const auto matrix = [&](const std::string& name) {
    return Matrix{element_named(row.at(name + "_dtype")),
                  row.at(name + "_fmt") == "NZ" ? Layout::kFractal : Layout::kRows,
                  row.at(name + "_pos") == "GM" ? Position::kGlobal : Position::kUb,
                  name != "c" && number(row, name + "_trans") != 0};
  };
  const auto fixed = [&](const char* column) {
    return number(row, column) == -1 ? Range{} : Range::exactly(number(row, column));
  };
  return {.shape = {number(row, "m"), number(row, "n"), number(row, "k")},
          .whole_m = number(row, "org_m"),
          .whole_n = number(row, "org_n"),
          .whole_ka = number(row, "org_ka"),
          .whole_kb = number(row, "org_kb"),
          .a = matrix("a"),
          .b = matrix("b"),
          .c = matrix("c"),
          .has_bias = number(row, "bias") != 0,
          .bias = {element_named(row.at("bias_dtype"))},
          .loop = number(row, "config_type") == 1 ? MatmulLoop::kMdl : MatmulLoop::kNorm,
          .max_blocks = std::max(1, number(row, "dim")),
          .may_split_k = number(row, "split_k") != 0,
          .space = {number(row, "buf_l1"), -1, -1, number(row, "buf_l0c"), -1, number(row, "buf_ub")},
          .bounds = {.single_m = fixed("single_m"),
                     .single_n = fixed("single_n"),
                     .single_k = fixed("single_k"),
                     .base_m = fixed("fix_m"),
                     .base_n = fixed("fix_n"),
                     .base_k = fixed("fix_k"),
                     .order = number(row, "traverse") == 0 ? Range{} : Range::exactly(number(row, "traverse") - 1)}};
}

inline tiling::MatmulTiling tiling_of(const Row& row, const std::string& prefix = "t_") {
  tiling::MatmulTiling tiling;
  for (const auto& [name, member] : tiling::kMatmulChoices<int32_t>) tiling.*member = number(row, prefix + name);
  return tiling;
}

// Parsed beforehand, so that making the calls is all that a benchmark counts.
class RecordedCalls {
 public:
  explicit RecordedCalls(const Row& row)
      : problem_(problem_of(row)),
        kind_(row.at("tiler")[0]),
        batch_{number(row, "batch_a"), number(row, "batch_b"), number(row, "batch_num")} {}

  template <typename Cube>
  int64_t get_tiling(const platform_ascendc::PlatformAscendC& platform, Cube& cube) const {
    if (kind_ == 's') return finish(matmul_tiling::MatmulApiTiling(platform), cube);
    if (kind_ == 'b') return finish(matmul_tiling::BatchMatmulTiling(platform), cube);
    matmul_tiling::MultiCoreMatmulTiling tiler(platform);
    tiler.SetDim(problem_.max_blocks);
    tiler.SetSingleShape(fixed(problem_.bounds.single_m), fixed(problem_.bounds.single_n),
                         fixed(problem_.bounds.single_k));
    tiler.EnableMultiCoreSplitK(problem_.may_split_k);
    return finish(tiler, cube);
  }

 private:
  static int32_t fixed(tiling::Range range) { return range.is_free() ? -1 : range.min; }

  template <typename Tiler, typename Cube>
  int64_t finish(Tiler&& tiler, Cube& cube) const {
    using namespace matmul_tiling;
    using enum matmul_tiling::DataType;
    const tiling::MatmulProblem& p = problem_;
    const auto position = [](const tiling::Matrix& matrix) {
      return matrix.position == tiling::Position::kGlobal ? TPosition::GM : TPosition::VECCALC;
    };
    const auto format = [](const tiling::Matrix& matrix) {
      return matrix.layout == tiling::Layout::kRows ? CubeFormat::ND : CubeFormat::NZ;
    };
    const auto dtype = [](const tiling::Matrix& matrix) {
      return std::array{
          DT_FLOAT, DT_FLOAT16, DT_BF16, DT_HIFLOAT8, DT_FLOAT4_E2M1, DT_INT32, DT_INT8}[static_cast<size_t>(
          matrix.element)];
    };
    tiler.SetAType(position(p.a), format(p.a), dtype(p.a), p.a.transposed);
    tiler.SetBType(position(p.b), format(p.b), dtype(p.b), p.b.transposed);
    tiler.SetCType(position(p.c), format(p.c), dtype(p.c));
    if (p.has_bias) tiler.SetBiasType(TPosition::GM, CubeFormat::ND, dtype(p.bias));
    tiler.SetShape(p.shape.m, p.shape.n, p.shape.k);
    tiler.SetOrgShape(p.whole_m, p.whole_n, p.whole_ka, p.whole_kb);
    tiler.EnableBias(p.has_bias);
    if (p.loop == tiling::MatmulLoop::kNorm) tiler.SetMatmulConfigParams(0);
    tiler.SetFixSplit(fixed(p.bounds.base_m), fixed(p.bounds.base_n), fixed(p.bounds.base_k));
    tiler.SetTraverse(static_cast<MatrixTraverse>(fixed(p.bounds.order) + 1));
    if (batch_[2] != 0) {
      tiler.SetBatchInfoForNormal(batch_[0], batch_[1], p.shape.m, p.shape.n, p.shape.k);
      tiler.SetBatchNum(batch_[2]);
    }
    tiler.SetBufferSpace(static_cast<int32_t>(p.space.l1), static_cast<int32_t>(p.space.l0c),
                         static_cast<int32_t>(p.space.ub));
    return tiler.GetTiling(cube);
  }

  tiling::MatmulProblem problem_;
  char kind_;
  std::array<int32_t, 3> batch_;
};

}  // namespace belay::test
