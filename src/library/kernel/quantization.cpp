// Quantisation and its inverses.
#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using namespace library;
using enum DataType;

// result = sequence(source, scale, offset), with one instruction for each band of tiles that share factors.
template <typename Sequence>
void scale_tiles(Routine& routine, const View& dst, uint64_t dst_pitch, const View& src, const Factors& factors,
                 const Matrix& shape, Sequence sequence) {
  routine.require(factors.rows != 0 && factors.columns != 0, "is given groups of no elements");
  const uint64_t band_rows = factors.rows == 1 ? shape.rows : factors.rows;
  const uint64_t band_columns = factors.columns == 1 ? shape.columns : factors.columns;
  const uint64_t factor_pitch = divide_up(shape.columns, factors.columns);
  for (uint64_t row = 0; row < shape.rows; row += band_rows) {
    for (uint64_t column = 0; column < shape.columns; column += band_columns) {
      const uint64_t rows = std::min(band_rows, shape.rows - row);
      const uint64_t columns = std::min(band_columns, shape.columns - column);
      const auto data = [&](const View& view, uint64_t pitch) {
        const Operand operand = routine.rows(from_element(view, row * pitch + column), {rows, columns, pitch});
        return row + column == 0 ? operand : unaligned(operand);
      };
      const auto factor = [&](const View& view) {
        return unaligned(
            routine.stepped(from_element(view, row / factors.rows * factor_pitch + column / factors.columns),
                            {rows, columns, factors.rows == 1 ? factor_pitch : 0}, factors.columns == 1 ? 1 : 0));
      };
      Operand scale = factor(factors.scale);
      if (scale.type == kUint64) {
        // The scale is the float in the low half.
        scale.type = kFloat32;
        scale.lane_bits = 32;
        if (scale.block_lanes_log2 != 0) scale.block_stride_bytes = sizeof(uint64_t);
        scale.block_lanes_log2 = 0;
      }
      routine.step_lanes({data(dst, dst_pitch)}, {data(src, shape.pitch), scale, factor(factors.offset)},
                         [&](Arrays out, Arrays in) { out[0].write(sequence(in[0], in[1], in[2])); });
    }
  }
}

}  // namespace

void quantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors, const Matrix& shape,
              isa::CastMode rounding) {
  if (is_skipped()) return;
  Routine routine(call, src.type);
  routine.require_type_in(isa::set_of(kInt8), dst, "result");
  routine.take_scratch(shape.rows, shape.columns, src.type);
  const DataType work = routine.core.has(arch::kRegisterRoutines) ? kFloat32 : kFloat16;
  scale_tiles(routine, dst, shape.pitch, src, factors, shape,
              [&](const Array& x, const Array& scale, const Array& offset) {
                const Array product = cast(x, work) * scale;
                return converted(offset.empty() ? product : product + offset, kInt8, rounding);
              });
}

void antiquantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors,
                  const Matrix& shape, bool is_transposed) {
  if (is_skipped()) return;
  Routine routine(call, src.type);
  routine.require_type_in(isa::kBrain | (routine.core.has(arch::kExtendedCalls) ? isa::kFloats : isa::set_of(kFloat16)),
                          dst, "result");
  const bool is_per_tensor = factors.scale.space == Space::kImmediate;
  if (routine.is(Api::kAscendAntiQuant) && !is_per_tensor) {
    routine.take_scratch(
        antiquantize_scratch(routine.problem(shape.rows, shape.columns, kInt8), dst.type == kBfloat16, is_transposed));
  }
  const DataType work = dst.type == kFloat16 && !routine.core.has(arch::kRegisterRoutines) ? kFloat16 : kFloat32;
  scale_tiles(routine, dst, shape.pitch, src, factors, shape,
              [&](const Array& x, const Array& scale, const Array& offset) {
                return (offset.empty() ? cast(x, work) : cast(x, work) + offset) * scale;
              });
}

void dequantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors,
                const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, src.type);
  routine.require_type_in(isa::kFloats | isa::kBrain, dst, "result");
  routine.require_type_in(isa::kFloats | isa::kBrain | isa::set_of(kUint64), factors.scale, "scale");
  routine.require(!is_given(factors.offset), "takes no offset");
  routine.require_rows(shape, src.type);
  routine.take_scratch(shape.rows, shape.columns, src.type);
  scale_tiles(routine, dst, round_up(shape.pitch, arch::kBlockBytes / size_bytes(dst.type)), src, factors, shape,
              [](const Array& x, const Array& scale, const Array& /*offset*/) { return floats(x) * scale; });
}

}  // namespace belay::kernel
