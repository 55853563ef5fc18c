#include "library/cube/matmul_scales.h"

#include "base/arithmetic.h"
#include "kernel/vector/vector_unit.h"

namespace belay::library {
namespace {

using isa::kFractalRows;
using isa::kPairedElements;
using isa::kScaleFractalBytes;
using isa::Space;
using kernel::Pitched;

constexpr uint64_t kPairBytes = 2;

struct Piece {
  uint64_t own;
  uint64_t pair;
  uint64_t own_count;
  uint64_t pair_count;
};

Piece piece_of(const MatmulSource& source, uint64_t own, uint64_t k, uint64_t most_own, uint64_t most_k) {
  return {own, k / kPairedElements, std::min(most_own, source.own - own),
          divide_up(std::min(most_k, source.k - k), kPairedElements)};
}

// Rows of fractals, from the piece's first one on.
Pitched fractals_at(const kernel::View& view, uint64_t pitch_pairs, uint64_t own, uint64_t pair) {
  return {advanced(view, (own / kFractalRows * pitch_pairs + pair) * kScaleFractalBytes, view.type),
          pitch_pairs * kScaleFractalBytes};
}

void copy_fractals(const CubeUnit& unit, const Pitched& dst, const Pitched& src, const Piece& piece) {
  unit.copy_rows(dst, src, divide_up(piece.own_count, kFractalRows), piece.pair_count * kScaleFractalBytes);
}

void fill_stage(const CubeUnit& unit, const MatmulScales& scales, const Piece& piece, const Pitched& l1) {
  if (scales.is_fractal)
    return copy_fractals(unit, l1, fractals_at(scales.view, scales.pitch, piece.own, piece.pair), piece);
  const uint64_t first =
      scales.k_is_inner ? piece.own * scales.pitch + piece.pair : piece.pair * scales.pitch + piece.own;
  const Pitched from{advanced(scales.view, first * kPairBytes, DataType::kUint16), scales.pitch * kPairBytes};
  const Pitched to{advanced(l1.view, 0, DataType::kUint16), kScaleFractalBytes};
  if (scales.k_is_inner) return unit.scatter_columns(to, l1.pitch_bytes, from, piece.pair_count, piece.own_count);
  unit.scatter_rows(to, l1.pitch_bytes, from, piece.pair_count, piece.own_count * kPairBytes);
}

}  // namespace

Staging staging_of_scales(const Staging& operand, const MatmulSource& source) {
  const Space space = source.scales.view.space;
  if (space == Space::kNone) return {};
  Staging staging = operand;
  staging.stages = space == Space::kL1 ? 0 : std::max(operand.stages, 1U);
  if (space != Space::kUnified) return staging;
  staging.own_steps = divide_up(source.own, staging.base_own);
  staging.k_steps = divide_up(source.k, staging.base_k);
  staging.stages = 1;
  return staging;
}

uint64_t scale_stage_bytes(const Staging& scales) {
  return scales.own_steps * scales.base_own * (scales.k_steps * scales.base_k / kPairedElements) * kPairBytes;
}

void StagedScales::load(const CubeUnit& unit, const MatmulSource& source, uint64_t own_block, uint64_t k_block,
                        const kernel::View& l0) {
  const MatmulScales& scales = source.scales;
  if (scales.view.space == Space::kNone) return;
  const Staging& cut = staging_;
  const Piece block = piece_of(source, own_block * cut.base_own, k_block * cut.base_k, cut.base_own, cut.base_k);
  const Pitched beside{kernel::scales_beside(unit.core, l0), block.pair_count * kScaleFractalBytes};
  if (held_.empty())
    return copy_fractals(unit, beside, fractals_at(scales.view, scales.pitch, block.own, block.pair), block);

  const uint64_t stage_own = cut.own_steps * cut.base_own;
  const uint64_t stage_k = cut.k_steps * cut.base_k;
  const uint64_t own_stage = own_block / cut.own_steps;
  const uint64_t k_stage = k_block / cut.k_steps;
  const Piece whole = piece_of(source, own_stage * stage_own, k_stage * stage_k, stage_own, stage_k);
  const uint64_t stage = own_stage * divide_up(source.k, stage_k) + k_stage;
  const auto index = static_cast<uint32_t>(stage % held_.size());
  const kernel::View l1 = ring_.view(index, scales.view.type);
  if (std::exchange(held_[index], stage) != stage) {
    ring_.take(unit, index);
    fill_stage(unit, scales, whole, fractals_at(l1, whole.pair_count, 0, 0));
    ring_.hand_over(unit, index);
  }
  copy_fractals(unit, beside, fractals_at(l1, whole.pair_count, block.own - whole.own, block.pair - whole.pair), block);
  ring_.give_back(unit, index);
}

}  // namespace belay::library
