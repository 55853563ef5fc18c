// The instructions that use the cube's memories.
#include "base/arithmetic.h"
#include "check/definedness.h"

namespace belay::check {

using isa::Opcode;
using isa::Operand;
using isa::Space;

std::span<OriginId> Definedness::cube_cells(Space space, Range bytes) {
  std::vector<OriginId>& cells = cube_[space];
  if (cells.empty())
    cells.assign(divide_up(isa::capacity_bytes(space, context_.soc.core()), kCubeCellBytes), Origins::kUnwritten);
  const Range span =
      Range{bytes.begin / kCubeCellBytes, divide_up(bytes.end, kCubeCellBytes)}.within({0, cells.size()});
  return bytes.empty() || span.empty() ? std::span<OriginId>() : std::span(cells).subspan(span.begin, span.size());
}

void Definedness::cube(Taints& global) {
  OriginId origin = 0;
  for (const Operand& src : instruction_->inputs) {
    if (origin != 0 || !isa::is_cube_memory(src.space) || src.space == Space::kSparseIndex) continue;
    const std::span<OriginId> cells = cube_cells(src.space, hull_of(src));
    if (cells.empty() || std::ranges::find(cells, 0) != cells.end()) continue;
    origin = cells[0] == Origins::kUnwritten ? origin_here(Origin::Kind::kUnwritten, src, hull_of(src)) : cells[0];
  }
  // An unfolding may give nothing but padding.
  const bool may_be_unused = instruction_->opcode == Opcode::kUnfold;
  global.clear();
  const Operand& dst = instruction_->outputs[0];
  if (origin != 0 && !may_be_unused) global.push_back({packed_bits_of(dst), origin});
  if (dst.space == Space::kGlobal) return;
  if (!isa::is_cube_memory(dst.space)) {
    write(dst, global);
  } else if (global.empty()) {
    std::ranges::fill(cube_cells(dst.space, hull_of(dst)), 0);
  } else if (dst.is_dense() || instruction_->opcode == Opcode::kMmad) {
    std::ranges::fill(cube_cells(dst.space, hull_of(dst)), origin);
  }
  global.clear();
}

}  // namespace belay::check
