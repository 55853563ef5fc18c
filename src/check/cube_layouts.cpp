#include "check/cube_layouts.h"

#include <bit>

#include "base/arithmetic.h"

namespace belay::check {
namespace {

// The origin of each packed element; 0 for one that is defined.
class ElementOrigins {
 public:
  ElementOrigins(const Taints& taints, uint64_t element_bits) {
    for (const Taint& taint : taints) {
      const uint64_t end = divide_up(taint.bits.end, element_bits);
      if (origins_.size() < end) origins_.resize(end);
      std::fill(&origins_[taint.bits.begin / element_bits], origins_.data() + end, taint.origin);
    }
  }

  OriginId operator[](uint64_t element) const { return element < origins_.size() ? origins_[element] : 0; }

 private:
  std::vector<OriginId> origins_;
};

// The taints of an operand whose repeats hold rows of `row_elements`, given origin_of(repeat, row, element of the row).
template <typename OriginOf>
Taints taints_by_element(const isa::Operand& dst, uint64_t row_elements, OriginOf origin_of) {
  const uint64_t bits = size_bits(dst.type);
  const uint64_t rows = 8 * dst.lanes.per_repeat / (row_elements * bits);
  Taints taints;
  uint64_t at = 0;
  for (uint64_t repeat = 0; repeat < dst.lanes.repeats; ++repeat) {
    for (uint64_t row = 0; row < rows; ++row) {
      for (uint64_t i = 0; i < row_elements; ++i, at += bits) {
        if (const OriginId origin = origin_of(repeat, row, i); origin != 0) append(taints, {{at, at + bits}, origin});
      }
    }
  }
  return taints;
}

// The same for a fractal matrix, given origin_of(row, column).
template <typename OriginOf>
Taints taints_of_fractals(const isa::Operand& dst, OriginOf origin_of) {
  const uint64_t c0 = isa::fractal_columns(dst.type);
  return taints_by_element(dst, c0,
                           [&](uint64_t group, uint64_t row, uint64_t i) { return origin_of(row, group * c0 + i); });
}

}  // namespace

Taints spread_by_transpose(const isa::Instruction& instruction, const Taints& src) {
  const isa::Operand& from = instruction.inputs[0];
  const ElementOrigins origins(src, size_bits(from.type));
  const uint64_t c0 = isa::fractal_columns(from.type);
  const int c0_log2 = std::countr_zero(c0);
  const uint64_t src_rows = from.lanes.per_repeat / isa::kFractalRowBytes;
  return taints_of_fractals(instruction.outputs[0], [&](uint64_t row, uint64_t column) -> OriginId {
    return column < src_rows ? origins[((row >> c0_log2) * src_rows + column) * c0 + (row & (c0 - 1))] : 0;
  });
}

Taints spread_by_unfold(const isa::Instruction& instruction, const Taints& image) {
  const isa::Window& window = *instruction.window;
  const isa::Operand& dst = instruction.outputs[0];
  const uint64_t bits = size_bits(dst.type);
  const ElementOrigins origins(image, bits);
  const uint64_t c0 = isa::fractal_columns(dst.type);
  const uint64_t group_columns = c0 * window.height.taps * window.width.taps;
  const auto place_on = [](const isa::WindowAxis& axis, int64_t position, int64_t tap) {
    return axis.first + position * axis.stride + tap * axis.dilation;
  };
  return taints_of_fractals(dst, [&](uint64_t row, uint64_t column) -> OriginId {
    if (window.transposes) std::swap(row, column);
    if (row >= window.rows || column >= window.columns) return 0;
    const uint64_t group = (window.first_column + column) / group_columns;
    const uint64_t in_group = (window.first_column + column) % group_columns;
    const uint64_t channels = std::min(c0, window.channels - group * c0);
    const auto tap = static_cast<int64_t>(in_group / channels);
    const auto position = static_cast<int64_t>(window.first_row + row);
    const int64_t y = place_on(window.height, position / window.positions_per_row, tap / window.width.taps);
    const int64_t x = place_on(window.width, position % window.positions_per_row, tap % window.width.taps);
    if (y < 0 || y >= window.height.length || x < 0 || x >= window.width.length) return 0;
    const uint64_t plane = (group - window.first_column / group_columns) * 8 * window.group_pitch_bytes / bits;
    return origins[plane + (y * window.width.length + x) * channels + in_group % channels];
  });
}

Taints spread_by_fixpipe(const isa::Instruction& instruction, const Taints& sums, const Taints& scales) {
  using Order = isa::WriteOut::Order;
  constexpr uint64_t kColumns = isa::kResultColumns;
  const isa::WriteOut& shape = *instruction.write_out;
  const ElementOrigins of_sums(sums, size_bits(instruction.inputs[0].type));
  const ElementOrigins of_scales(scales, 64);
  const auto origin_at = [&](uint64_t row, uint64_t column) -> OriginId {
    if (column >= shape.columns) return 0;
    const OriginId origin = of_sums[(column / kColumns * shape.rows + row) * kColumns + column % kColumns];
    return origin != 0 ? origin : of_scales[column];
  };
  const uint64_t group_columns = shape.order == Order::kGroups ? shape.group_columns : 1;
  return taints_by_element(instruction.outputs[0], group_columns, [&](uint64_t repeat, uint64_t along, uint64_t i) {
    return shape.order == Order::kRows ? origin_at(repeat, along) : origin_at(along, repeat * group_columns + i);
  });
}

}  // namespace belay::check
