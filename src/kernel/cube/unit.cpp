#include "kernel/cube/unit.h"

#include <bit>

#include "base/arithmetic.h"
#include "kernel/parcels.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using isa::kFractalBytes;
using isa::kFractalRowBytes;
using isa::kFractalRows;
using isa::kResultColumns;
using isa::Operand;

Operand in_blocks(Operand operand, uint64_t block_bytes, uint64_t pitch_bytes) {
  operand.block_lanes_log2 = static_cast<uint8_t>(std::countr_zero(block_bytes));
  operand.block_stride_bytes = pitch_bytes;
  return operand;
}

}  // namespace

Fractals Fractals::by_columns(const View& view, uint64_t rows) {
  return {view, kFractalBytes, divide_up(rows, kFractalRows) * kFractalBytes};
}

Fractals Fractals::in_l0a(const Core& core, const View& view, uint64_t rows, uint64_t columns) {
  if (core.has(arch::kL0AByColumns)) return by_columns(view, rows);
  return {view, divide_up(columns, isa::fractal_columns(view.type)) * kFractalBytes, kFractalBytes};
}

Fractals Fractals::from(uint64_t row, uint64_t column) const {
  Fractals rest = *this;
  rest.view.address +=
      row / kFractalRows * row_group_pitch_bytes + column / isa::fractal_columns(view.type) * column_group_pitch_bytes;
  return rest;
}

View buffer_at(Space space, uint64_t address, uint64_t bytes, DataType type) {
  const auto length = static_cast<uint32_t>(bytes);
  return {address, length, static_cast<uint32_t>(address), length, 0, space, type};
}

View scales_beside(const Core& core, const View& l0) {
  const Space space = l0.space == Space::kL0A ? Space::kScalesOfA : Space::kScalesOfB;
  return advanced(buffer_at(space, 0, isa::capacity_bytes(space, core.soc().core()), DataType::kFloat8E8M0),
                  l0.address / isa::kBytesPerScaleByte, DataType::kFloat8E8M0);
}

View in_l0c(Core& core, const Call& call, const char* operand, const View& view) {
  require_in(core, call, operand, view, Space::kL0C);
  if (view.space != Space::kNone) return view;
  core.report(call, rule::kQueueMisuse, Severity::kWarning,
              "{} of {} is a LocalTensor that has no buffer; Belay takes it for the start of L0C", operand, call.api);
  return advanced(buffer_at(Space::kL0C, 0, core.soc().core().l0c_bytes, view.type), view.address, view.type);
}

void refuse_path(Core& core, const Call& call, Space dst, Space src) {
  if (dst == Space::kNone || src == Space::kNone)
    core.fail(call, rule::kQueueMisuse, "{} is given a LocalTensor that has no buffer", call.api);
  core.fail(call, rule::kParamRange, "this form of {} cannot move data from {} to {} on {}", call.api,
            isa::name_of(src), isa::name_of(dst), core.soc().name);
}

Operand CubeUnit::rows_of(const Pitched& side, uint64_t rows, uint64_t row_bytes) const {
  return core.rows(side.view, rows, row_bytes, side.pitch_bytes);
}

Operand CubeUnit::fractals_of(const Fractals& matrix, uint64_t rows, uint64_t columns) const {
  return in_blocks(rows_of({matrix.view, matrix.column_group_pitch_bytes},
                           divide_up(columns, isa::fractal_columns(matrix.view.type)), rows * kFractalRowBytes),
                   kFractalBytes, matrix.row_group_pitch_bytes);
}

void CubeUnit::move(Opcode opcode, const Operand& dst, const Operand& src) const {
  if (dst.lanes.empty() || src.lanes.empty()) return;
  isa::Instruction instruction =
      instruction_for(call, opcode, isa::pipe_between(dst.space, src.space), {&dst, 1}, {&src, 1});
  issue_move(core, instruction);
}

void CubeUnit::copy_rows(const Pitched& dst, const Pitched& src, uint64_t rows, uint64_t row_bytes) const {
  move(Opcode::kCopy, rows_of(dst, rows, row_bytes), rows_of(src, rows, row_bytes));
}

void CubeUnit::scatter_rows(const Pitched& dst, uint64_t block_pitch_bytes, const Pitched& src, uint64_t rows,
                            uint64_t row_bytes) const {
  move(Opcode::kCopyBlocks,
       in_blocks(rows_of(dst, rows, round_up(row_bytes, kFractalRowBytes)), kFractalRowBytes, block_pitch_bytes),
       rows_of(src, rows, row_bytes));
}

void CubeUnit::scatter_columns(const Pitched& dst, uint64_t block_pitch_bytes, const Pitched& src, uint64_t rows,
                               uint64_t columns) const {
  const uint64_t element_bytes = size_bytes(src.view.type);
  const uint64_t row_bytes = columns * element_bytes;
  move(Opcode::kCopyBlocks,
       in_blocks(rows_of(dst, rows, round_up(row_bytes, kFractalRowBytes)), kFractalRowBytes, block_pitch_bytes),
       in_blocks(rows_of({src.view, element_bytes}, rows, row_bytes), element_bytes, src.pitch_bytes));
}

void CubeUnit::fill(const Pitched& dst, uint64_t rows, uint64_t row_bytes, uint64_t value) const {
  const Operand filled = rows_of(dst, rows, row_bytes);
  if (filled.lanes.empty()) return;
  isa::Instruction instruction =
      instruction_for(call, Opcode::kFillRows, filled.space == Space::kL1 ? Pipe::kMte2 : Pipe::kMte1, {&filled, 1});
  instruction.padding_value = value;
  core.issue(instruction);
}

void CubeUnit::copy_bias(const View& dst, const View& src, uint64_t count) const {
  if (size_bits(src.type) == 32) return copy_rows({dst}, {src}, 1, size_bytes(src.type, count));
  move(Opcode::kWiden, rows_of({advanced(dst, 0, DataType::kFloat32)}, 1, count * sizeof(float)),
       rows_of({src}, 1, size_bytes(src.type, count)));
}

void CubeUnit::copy(const Fractals& dst, const Fractals& src, uint64_t rows, uint64_t columns) const {
  rows = round_up(rows, kFractalRows);
  move(Opcode::kCopyBlocks, fractals_of(dst, rows, columns), fractals_of(src, rows, columns));
}

void CubeUnit::transpose(const Fractals& dst, const Fractals& src, uint64_t rows, uint64_t columns) const {
  move(Opcode::kTransposeFractals, fractals_of(dst, round_up(columns, kFractalRows), rows),
       fractals_of(src, round_up(rows, kFractalRows), columns));
}

void CubeUnit::unfold(const Fractals& dst, const View& image, const isa::Window& window, uint64_t padding) const {
  if (window.rows == 0 || window.columns == 0) return;
  const uint64_t c0 = isa::fractal_columns(image.type);
  const uint64_t group_columns = c0 * window.height.taps * window.width.taps;
  const uint64_t first_group = window.first_column / group_columns;
  const uint64_t last_group = (window.first_column + window.columns - 1) / group_columns;
  // The last group is read only as far as the windows reach.
  const auto last_row = static_cast<int64_t>(window.first_row + window.rows - 1);
  const auto reach = [](const isa::WindowAxis& axis, int64_t position) {
    return std::clamp<int64_t>(axis.first + position * axis.stride + (axis.taps - 1) * axis.dilation + 1, 0,
                               axis.length);
  };
  const int64_t lines = reach(window.height, last_row / window.positions_per_row);
  const bool ends_inside_line =
      window.height.taps == 1 && lines > 0 &&
      lines - 1 == window.height.first + last_row / window.positions_per_row * window.height.stride;
  const int64_t pixels =
      ends_inside_line ? (lines - 1) * window.width.length + reach(window.width, last_row % window.positions_per_row)
                       : lines * window.width.length;
  const uint64_t last_group_bytes = size_bytes(image.type, pixels * std::min(c0, window.channels - last_group * c0));
  const View first = advanced(image, first_group * window.group_pitch_bytes, image.type);
  const uint64_t bytes = (last_group - first_group) * window.group_pitch_bytes + last_group_bytes;
  Operand src[] = {rows_of({first}, 1, bytes), {}};
  const bool wraps = window.ring_bytes != 0 && first.address + bytes > window.ring_bytes;
  if (wraps) {
    const View ring = buffer_at(Space::kL1, 0, window.ring_bytes, image.type);
    const uint64_t start = first.address % window.ring_bytes;
    const uint64_t head_bytes = std::min(bytes, window.ring_bytes - start);
    src[0] = rows_of({advanced(ring, start, image.type)}, 1, head_bytes);
    src[1] = rows_of({ring}, 1, bytes - head_bytes);
  }
  const Operand unfolded = window.transposes ? fractals_of(dst, round_up(window.columns, kFractalRows), window.rows)
                                             : fractals_of(dst, window.rows, window.columns);
  isa::Instruction instruction =
      instruction_for(call, Opcode::kUnfold, Pipe::kMte1, {&unfolded, 1}, {src, wraps ? 2U : 1U});
  instruction.window = &window;
  instruction.padding_value = padding;
  core.issue(instruction);
}

void CubeUnit::multiply(const View& c, const Fractals& a, const Fractals& b, const View& bias, isa::Product product,
                        uint8_t unit_flag) const {
  using Start = isa::Product::Start;
  if (core.cube.hf32) product.hf32_dropped_bits = arch::kHf32DroppedBits[core.soc().arch()];
  product.hf32_ties_away = core.cube.hf32_ties_away;
  const uint64_t groups = divide_up(product.n, kResultColumns);
  const uint64_t row_bytes = size_bytes(c.type, kResultColumns);
  Operand result = rows_of({c, round_up(product.m, kFractalRows) * row_bytes}, groups, product.m * row_bytes);
  result.alignment_bytes = static_cast<uint16_t>(kFractalRows * row_bytes);
  Operand inputs[5] = {
      fractals_of(a, product.m, product.k),
      fractals_of(b, groups * kResultColumns, product.is_sparse ? divide_up(product.k, 2) : product.k)};
  size_t count = 2;
  if (product.start == Start::kResult) inputs[count++] = result;
  if (product.start == Start::kBias) inputs[count++] = rows_of({bias}, 1, groups * isa::kResultRowBytes);
  if (product.is_sparse) {
    const uint64_t bytes = inputs[1].reach_bytes() / isa::kBytesPerSparseIndexByte;
    inputs[count++] = rows_of(
        {buffer_at(Space::kSparseIndex, b.view.address / isa::kBytesPerSparseIndexByte, bytes, DataType::kUint8)}, 1,
        bytes);
  }
  for (size_t side = 0; product.is_microscaled && side < 2; ++side) {
    inputs[side].alignment_bytes = static_cast<uint16_t>(size_bytes(a.view.type, kFractalRows * isa::kPairedElements));
    const uint64_t row_bytes_of_scales = divide_up(product.k, isa::kPairedElements) * isa::kScaleFractalBytes;
    inputs[count++] = rows_of({scales_beside(core, side == 0 ? a.view : b.view), row_bytes_of_scales},
                              side == 0 ? divide_up(product.m, kFractalRows) : groups, row_bytes_of_scales);
  }
  isa::Instruction instruction = instruction_for(call, Opcode::kMmad, Pipe::kCube, {&result, 1}, {inputs, count});
  instruction.product = &product;
  instruction.unit_flag = unit_flag;
  core.issue(instruction);
}

void CubeUnit::write_out(const Pitched& dst, const Results& src, isa::WriteOut shape, const Store& store) const {
  using Order = isa::WriteOut::Order;
  if (shape.rows == 0 || shape.columns == 0) return;
  shape.may_shift = core.has(arch::kShiftsBeforeScaling);
  const DataType type = dst.view.type;
  const Operand to = shape.order == Order::kRows ? rows_of(dst, shape.rows, size_bytes(type, shape.columns))
                     : shape.order == Order::kColumns
                         ? rows_of(dst, shape.columns, size_bytes(type, shape.rows))
                         : rows_of(dst, divide_up(shape.columns, shape.group_columns),
                                   size_bytes(type, uint64_t{shape.rows} * shape.group_columns));
  const uint64_t row_bytes = size_bytes(src.view.type, kResultColumns);
  Operand inputs[] = {
      rows_of({src.view, src.pitch_rows * row_bytes}, divide_up(shape.columns, kResultColumns), shape.rows * row_bytes),
      rows_of({store.scales}, 1, shape.columns * sizeof(uint64_t))};
  if (src.step != 1) inputs[0] = in_blocks(inputs[0], row_bytes, src.step * row_bytes);
  isa::Instruction instruction = instruction_for(call, Opcode::kFixpipe, store.pipe, {&to, 1},
                                                 {inputs, store.scales.space == Space::kNone ? 1U : 2U});
  instruction.write_out = &shape;
  instruction.unit_flag = store.unit_flag;
  if (to.space == Space::kGlobal)
    std::tie(instruction.reduction, instruction.atomic_type) = std::tie(store.atomic, store.atomic_type);
  issue_move(core, instruction);
}

void CubeUnit::signal(Pipe from, Pipe to, uint32_t slot) const {
  core.issue_order(call, Opcode::kQueueSignal, from, to, isa::kFirstLibrarySlot + slot);
}

void CubeUnit::wait(Pipe from, Pipe to, uint32_t slot, uint8_t mode) const {
  core.issue_order(call, Opcode::kQueueWait, to, from, isa::kFirstLibrarySlot + slot, mode);
}

void CubeUnit::order(Pipe from, Pipe to) const {
  signal(from, to, 0);
  wait(from, to, 0);
}

}  // namespace belay::kernel
