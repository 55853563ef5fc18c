#include "library/cube/matmul_operand.h"

#include "base/arithmetic.h"

namespace belay::library {
namespace {

using isa::kFractalRowBytes;
using isa::kFractalRows;
using isa::Space;

// A part of a matrix as it is stored, in elements.
struct Part {
  uint64_t row;
  uint64_t column;
  uint64_t rows;
  uint64_t columns;
};

Part part_of(const MatmulSource& source, uint64_t own, uint64_t k, uint64_t most_own, uint64_t most_k) {
  const uint64_t own_length = std::min(most_own, source.own - own);
  const uint64_t k_length = std::min(most_k, source.k - k);
  return source.k_is_inner ? Part{own, k, own_length, k_length} : Part{k, own, k_length, own_length};
}

// A fractal source from the part's first element on.
Fractals fractals_at(const CubeUnit& unit, const MatmulSource& source, const Part& part) {
  if (part.column % isa::fractal_columns(source.view.type) != 0) {
    unit.fail(rule::kCubeTilingInvalid, "a base block starts at column {} of an NZ operand, inside a fractal of {}",
              part.column, isa::fractal_columns(source.view.type));
  }
  Fractals matrix = Fractals::by_columns(source.view, source.pitch).from(0, part.column);
  matrix.view.address += part.row * kFractalRowBytes;
  return matrix;
}

void copy_part(const CubeUnit& unit, const MatmulSource& source, const Part& part, const Fractals& dst) {
  const DataType type = source.view.type;
  const uint64_t groups = divide_up(part.columns, isa::fractal_columns(type));
  const kernel::Pitched by_groups{dst.view, dst.column_group_pitch_bytes};
  if (source.view.space == Space::kImmediate)
    return unit.fill(by_groups, groups, part.rows * kFractalRowBytes, source.view.address);
  if (source.is_fractal) {
    const Fractals from = fractals_at(unit, source, part);
    return unit.copy_rows(by_groups, {from.view, from.column_group_pitch_bytes}, groups, part.rows * kFractalRowBytes);
  }
  unit.scatter_rows({dst.view, kFractalRowBytes}, dst.column_group_pitch_bytes,
                    {skipping(source.view, part.row * source.pitch + part.column), size_bytes(type, source.pitch)},
                    part.rows, size_bytes(type, part.columns));
}

}  // namespace

uint64_t Staging::block_rows() const { return round_up(k_is_inner ? base_own : base_k, kFractalRows); }
uint64_t Staging::block_columns() const { return round_up(k_is_inner ? base_k : base_own, isa::fractal_columns(type)); }

uint64_t StagedOperand::fill_stage(const CubeUnit& unit, const MatmulSource& source, const kernel::CallbackData& data,
                                   uint64_t own_stage, uint64_t k_stage, const kernel::View& buffer) const {
  const Staging& cut = staging_;
  const Part stage = part_of(source, own_stage * cut.own_steps * cut.base_own, k_stage * cut.k_steps * cut.base_k,
                             cut.own_steps * cut.base_own, cut.k_steps * cut.base_k);
  if (source.callback != nullptr) {
    const auto own = static_cast<int>(source.k_is_inner ? stage.rows : stage.columns);
    const auto k = static_cast<int>(source.k_is_inner ? stage.columns : stage.rows);
    const auto own_index = static_cast<int>(own_stage);
    const auto k_index = static_cast<int>(k_stage);
    if (source.is_left) {
      source.callback(buffer, source.view.address, own_index, k_index, own, k, data);
    } else {
      source.callback(buffer, source.view.address, k_index, own_index, k, own, data);
    }
    return round_up(stage.rows, kFractalRows);
  }
  const uint64_t base_rows = cut.k_is_inner ? cut.base_own : cut.base_k;
  const uint64_t base_columns = cut.k_is_inner ? cut.base_k : cut.base_own;
  // Where a base block is not whole fractals, each is copied by itself to the start of one.
  const uint64_t rows_at_once = base_rows == cut.block_rows() ? stage.rows : base_rows;
  const uint64_t columns_at_once = base_columns == cut.block_columns() ? stage.columns : base_columns;
  const uint64_t pitch_rows = rows_at_once >= stage.rows ? round_up(stage.rows, kFractalRows)
                                                         : divide_up(stage.rows, base_rows) * cut.block_rows();
  for (uint64_t row = 0; row < stage.rows; row += rows_at_once) {
    for (uint64_t column = 0; column < stage.columns; column += columns_at_once) {
      copy_part(unit, source,
                {stage.row + row, stage.column + column, std::min(rows_at_once, stage.rows - row),
                 std::min(columns_at_once, stage.columns - column)},
                Fractals::by_columns(buffer, pitch_rows)
                    .from(row / base_rows * cut.block_rows(), column / base_columns * cut.block_columns()));
    }
  }
  return pitch_rows;
}

bool StagedOperand::fetch(const CubeUnit& unit, const MatmulSource& source, const kernel::CallbackData& data,
                          uint64_t own_block, uint64_t k_block) {
  if (held_.empty()) return false;
  const Staging& cut = staging_;
  const uint64_t own_stage = own_block / cut.own_steps;
  const uint64_t k_stage = k_block / cut.k_steps;
  const uint64_t stage = own_stage * divide_up(source.k, cut.k_steps * cut.base_k) + k_stage;
  fetched_ = static_cast<uint32_t>(stage % held_.size());
  if (held_[fetched_].stage == stage) return false;
  ring_.take(unit, fetched_);
  held_[fetched_] = {stage, fill_stage(unit, source, data, own_stage, k_stage, ring_.view(fetched_, cut.type))};
  ring_.hand_over(unit, fetched_);
  return true;
}

void StagedOperand::load(const CubeUnit& unit, const MatmulSource& source, uint64_t own_block, uint64_t k_block,
                         const Fractals& l0) const {
  const Staging& cut = staging_;
  const Part block = part_of(source, own_block * cut.base_own, k_block * cut.base_k, cut.base_own, cut.base_k);
  const uint64_t own_step = own_block % cut.own_steps;
  const uint64_t k_step = k_block % cut.k_steps;
  const Fractals l1 = held_.empty() ? fractals_at(unit, source, block)
                                    : Fractals::by_columns(ring_.view(fetched_, cut.type), held_[fetched_].pitch_rows)
                                          .from((cut.k_is_inner ? own_step : k_step) * cut.block_rows(),
                                                (cut.k_is_inner ? k_step : own_step) * cut.block_columns());
  if (cut.k_is_inner) return unit.copy(l0, l1, block.rows, block.columns);
  unit.transpose(l0, l1, block.rows, block.columns);
}

void StagedOperand::release(const CubeUnit& unit) const {
  if (!held_.empty()) ring_.give_back(unit, fetched_);
}

}  // namespace belay::library
