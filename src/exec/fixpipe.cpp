// Out of L0C, with ReLU, quantisation and a change of layout on the way.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/arithmetic.h"
#include "base/narrow_float.h"
#include "exec/operands.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::exec {
namespace {

using isa::WriteOut;

// A 64-bit quantisation parameter.
struct Scale {
  uint64_t bits;

  // The hardware keeps ten bits of the mantissa.
  float factor() const { return std::bit_cast<float>(static_cast<uint32_t>(bits) & 0xFFFFE000U); }

  int32_t shifted(int32_t value) const {
    if ((bits >> 36 & 1) == 0) return value;
    return std::clamp<int32_t>(value >> ((bits >> 32 & 0xF) + 1), INT16_MIN, INT16_MAX);
  }

  uint8_t to_byte(float value) const {
    const int32_t offset = static_cast<int32_t>(static_cast<uint32_t>(bits >> 37) << 23) >> 23;
    const auto whole = std::isnan(value) ? 0 : static_cast<int32_t>(std::nearbyint(std::clamp(value, -256.0F, 255.0F)));
    const bool is_signed = (bits >> 46 & 1) != 0;
    return static_cast<uint8_t>(is_signed ? std::clamp(whole + offset, -128, 127) : std::clamp(whole + offset, 0, 255));
  }
};

class Converter {
 public:
  Converter(const Instruction& instruction, const Memories& memories)
      : shape_(*instruction.write_out),
        from_(is_floating(instruction.inputs[0].type) ? DataType::kFloat32 : DataType::kInt32),
        to_(instruction.outputs[0].type),
        saturates_(memories.rules.saturates(to_)),
        saturates_halves_(memories.rules.saturation().of_halves) {
    if (instruction.inputs.size() < 2) return;
    const Operand& scales = instruction.inputs[1];
    scales_.assign(shape_.columns, scales.address);
    if (scales.space != Space::kImmediate)
      std::memcpy(scales_.data(), locate(scales, memories),
                  std::min<uint64_t>(scales.lanes.per_repeat, shape_.columns * sizeof(uint64_t)));
  }

  // Overwrites `sums`, which is one row.
  void convert(uint8_t* dst, uint32_t* sums) const {
    if (shape_.relu) numeric::apply(numeric::Operation::kRelu, from_, sums, sums, sums, shape_.columns);
    for (uint32_t column = 0; column < scales_.size(); ++column) {
      const Scale scale{scales_[column]};
      const auto whole = std::bit_cast<int32_t>(sums[column]);
      const float sum = from_ == DataType::kFloat32
                            ? std::bit_cast<float>(sums[column])
                            : static_cast<float>(shape_.may_shift ? scale.shifted(whole) : whole);
      sums[column] = std::bit_cast<uint32_t>(sum * scale.factor());
      if (size_bits(to_) == 8 && !is_floating(to_)) dst[column] = scale.to_byte(sum * scale.factor());
    }
    if (!is_floating(to_) && size_bits(to_) == 32) {
      std::memcpy(dst, sums, shape_.columns * sizeof(int32_t));
    } else if (to_ == DataType::kFloat32) {
      // The product leaves whichever NaN the host's processor chose.
      numeric::apply(numeric::Operation::kMax, to_, dst, sums, sums, shape_.columns);
    } else if (is_narrow_float(to_)) {
      for (uint32_t column = 0; column < shape_.columns; ++column)
        dst[column] = to_narrow(std::bit_cast<float>(sums[column]));
    } else if (is_floating(to_)) {
      numeric::convert(to_, dst, DataType::kFloat32, sums, shape_.columns);
      if (saturates_) numeric::saturate(to_, to_, dst, shape_.columns);
    }
  }

 private:
  uint8_t to_narrow(float value) const {
    const float largest = saturates_halves_ ? fp::largest_narrow(to_) : INFINITY;
    value = std::clamp(value, -largest, largest);
    if (shape_.rounds_by_chance && std::fabs(value) != largest) return fp::encode_hifloat8_by_chance(value, false);
    return fp::encode_narrow(to_, value,
                             rounding_of(to_ == DataType::kHifloat8 ? isa::CastMode::kRound : isa::CastMode::kRint));
  }

  const WriteOut& shape_;
  DataType from_;
  DataType to_;
  bool saturates_;
  bool saturates_halves_;
  std::vector<uint64_t> scales_;
};

// Several rows at once, so that L0C is read in order. Halves become floats.
void gather_rows(uint32_t* sums, const Operand& src, const uint8_t* results, uint64_t first_row, uint64_t rows) {
  const uint64_t groups = src.lanes.repeats;
  const uint64_t row_pitch_bytes = src.offset_bits(0, size_bytes(src.type, kResultColumns)) / 8;
  for (uint64_t group = 0; group < groups; ++group) {
    const uint8_t* from = results + group * src.repeat_stride_bytes + first_row * row_pitch_bytes;
    for (uint64_t row = 0; row < rows; ++row) {
      uint32_t* to = sums + (row * groups + group) * kResultColumns;
      if (src.type == DataType::kFloat16) {
        numeric::convert(DataType::kFloat32, to, src.type, from + row * row_pitch_bytes, kResultColumns);
      } else {
        std::memcpy(to, from + row * row_pitch_bytes, isa::kResultRowBytes);
      }
    }
  }
}

void write_repeats(const Instruction& instruction, const Memories& memories, uint64_t first, uint64_t count,
                   const uint8_t* from, uint64_t from_pitch_bytes) {
  Operand dst = instruction.outputs[0];
  dst.address += first * dst.repeat_stride_bytes;
  dst.lanes.repeats = count;
  if (dst.space == Space::kGlobal) return store_rows(instruction, memories, dst, from, from_pitch_bytes);
  copy_rows(locate(dst, memories), dst.repeat_stride_bytes, from, from_pitch_bytes, count, dst.lanes.per_repeat);
}

}  // namespace

void execute_fixpipe(const Instruction& instruction, const Memories& memories) {
  const Operand& dst = instruction.outputs[0];
  const Operand& src = instruction.inputs[0];
  const WriteOut& shape = *instruction.write_out;
  const Converter converter(instruction, memories);
  const bool keeps_rows = shape.order == WriteOut::Order::kRows;
  const uint64_t element_bytes = size_bytes(dst.type);
  const uint64_t group_bytes = element_bytes * (shape.order == WriteOut::Order::kColumns ? 1 : shape.group_columns);
  const uint64_t sums_pitch = round_up(shape.columns, kResultColumns);
  const uint64_t row_pitch_bytes = element_bytes * round_up(shape.columns, shape.group_columns);
  std::vector<uint32_t> sums(kFractalRows * sums_pitch);
  std::vector<uint8_t> converted(kFractalRows * row_pitch_bytes);
  std::vector<uint8_t> regrouped(keeps_rows ? 0 : dst.lanes.repeats * dst.lanes.per_repeat);
  for (uint64_t first = 0; first < shape.rows; first += kFractalRows) {
    const uint64_t rows = std::min<uint64_t>(kFractalRows, shape.rows - first);
    gather_rows(sums.data(), src, locate(src, memories), first, rows);
    for (uint64_t row = 0; row < rows; ++row)
      converter.convert(&converted[row * row_pitch_bytes], &sums[row * sums_pitch]);
    if (keeps_rows) write_repeats(instruction, memories, first, rows, converted.data(), row_pitch_bytes);
    for (uint64_t group = 0; !keeps_rows && group < dst.lanes.repeats; ++group) {
      copy_rows(&regrouped[group * dst.lanes.per_repeat + first * group_bytes], group_bytes,
                &converted[group * group_bytes], row_pitch_bytes, rows, group_bytes);
    }
  }
  if (!keeps_rows) write_repeats(instruction, memories, 0, dst.lanes.repeats, regrouped.data(), dst.lanes.per_repeat);
}

}  // namespace belay::exec
