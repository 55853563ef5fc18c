// Quantisation and its inverses.
#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;
using enum DataType;

void check_contract(const Routine& routine, const Operand& dst, const Operand& src, const Factors& factors) {
  using Policy = Factors::Policy;
  const bool is_per_tensor = factors.policy == Policy::kTensor;
  routine.require(is_per_tensor == (factors.scale.space == Space::kImmediate),
                  "takes a scalar scale for PER_TENSOR, and a tensor of scales for the other policies");
  require_quantized_types(routine, src.type, factors, dst.type);
  const uint64_t group = factors.rows * factors.columns;
  routine.require(group != 0, "is given groups of no elements");
  routine.require(factors.policy != Policy::kGroup || group % 32 == 0,
                  "takes a groupSize that is a multiple of 32, not {}", group);
  for (const Operand& side : {dst, src}) {
    // With one scale, the rows are one run.
    const uint64_t bytes = side.repeat_stride_bytes * (is_per_tensor ? side.lanes.repeats : 1);
    constexpr auto kWholeBlocks = "takes rows of a multiple of 32 bytes, and those of {} have {}";
    routine.require(bytes % arch::kBlockBytes == 0 || is_per_tensor || side.lanes.repeats == 1, kWholeBlocks,
                    name_of(side.type), bytes);
    routine.expect(bytes % arch::kBlockBytes == 0, kWholeBlocks, name_of(side.type), bytes);
  }
  const uint64_t count = divide_up(src.lanes.repeats, factors.rows) * divide_up(src.lanes.per_repeat, factors.columns);
  check_sharing(routine, {dst}, {src, routine.flat(factors.scale, count), routine.flat(factors.offset, count)});
}

// result = sequence(source, scale, offset), with one instruction for each band of tiles that share factors.
template <typename Sequence>
void scale_tiles(Routine& routine, const View& dst, uint64_t dst_pitch, const View& src, const Factors& factors,
                 const Matrix& shape, Sequence sequence) {
  check_contract(routine, routine.rows(dst, {shape.rows, shape.columns, dst_pitch}), routine.rows(src, shape), factors);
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
  routine.require(!is_given(factors.offset), "takes no offset");
  routine.require_rows(shape, src.type);
  routine.take_scratch(shape.rows, shape.columns, src.type);
  scale_tiles(routine, dst, round_up(shape.pitch, arch::kBlockBytes / size_bytes(dst.type)), src, factors, shape,
              [](const Array& x, const Array& scale, const Array& /*offset*/) { return floats(x) * scale; });
}

}  // namespace belay::kernel
