// What an author has told a CANN-spelled matmul tiler, and its meaning as a problem for ours.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "belay/tiling/matmul.h"
#include "lib/matmul/matmul_tiling_base.h"

namespace belay::host {

constexpr int32_t kUnset = -1;

struct MatrixType {
  matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
  matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
  matmul_tiling::DataType dtype = matmul_tiling::DataType::DT_FLOAT;
  bool transposed = false;

  // Empty if the cube has no such matrix.
  std::optional<tiling::Matrix> matrix() const;
};

using BatchLayout = std::array<int32_t, 5>;  // B, S, N, G, D

struct MatmulSettings {
  static constexpr tiling::Extent kUnsetExtent{kUnset, kUnset, kUnset};

  explicit MatmulSettings(const tiling::Chip& target) : chip(target) {}

  // Fills in the rest of `problem`, or gives the reason why it cannot.
  std::optional<tiling::Reason> translate();
  // What SetSingleShape means to a tiler for several cores. It may set `dealt_grid` and change the problem's shape.
  tiling::Extent fit_fixed_share();
  int32_t most_blocks() const { return std::min(problem.max_blocks, chip.max_blocks); }
  // Widens `answer` from one block of `dealt_grid` to all of them.
  void deal_out();

  tiling::Chip chip;
  tiling::MatmulProblem problem;  // setters whose meaning depends on no other write here directly
  MatrixType a, b, c, bias;
  bool is_multi_core = false;
  bool splits_k = false;
  bool is_sparse = false;
  matmul_tiling::MatrixMadType mad_type = matmul_tiling::MatrixMadType::NORMAL;
  matmul_tiling::MatmulConfigParams config;
  matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
  tiling::Extent shape = kUnsetExtent;
  std::array<int32_t, 4> original{kUnset, kUnset, kUnset, kUnset};  // M, N, Ka, Kb
  tiling::Extent single = kUnsetExtent, single_min = kUnsetExtent, single_max = kUnsetExtent;
  tiling::Extent base = kUnsetExtent, base_min = kUnsetExtent, base_max = kUnsetExtent;
  BatchLayout a_layout{}, b_layout{}, c_layout{};
  int32_t batch_count = 0;
  std::array<int32_t, 4> stated_whole{};  // M, N, Ka and Kb as the tiling gives them; 0 for those of the shape
  tiling::Extent dealt_grid;              // the blocks of C, where `problem` is only one of them

  std::optional<tiling::Answer<tiling::MatmulPlan>> answer;
  tiling::MatmulProblem answered;  // `problem` as it was then
};

}  // namespace belay::host
