// C = A * B + start. Operands of every type are widened to float32, which holds them exactly, a stretch of K at a time.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <vector>

#include "base/arithmetic.h"
#include "base/narrow_float.h"
#include "exec/fractals.h"
#include "exec/lookahead.h"
#include "numeric/matrix.h"
#include "numeric/numeric.h"

namespace belay::exec {
namespace {

using numeric::kPanelColumns;
using numeric::offset_in_panels;

// Sums of this many products of bytes are exact in float32, and the packed operands stay in the host's caches.
constexpr uint64_t kStretch = 256;
constexpr uint64_t kMaxRowsAtOnce = 256;
constexpr uint64_t kMaxColumnsAtOnce = 64;

struct alignas(64) Scratch {
  uint8_t raw[kMaxRowsAtOnce * kStretch * sizeof(float)];
  float a[kMaxRowsAtOnce * kStretch];
  float b[kStretch * kMaxColumnsAtOnce];
  float sums[kMaxRowsAtOnce * kMaxColumnsAtOnce];
};

std::array<float, 16> values_of_nibbles(DataType type) {
  constexpr uint64_t kEachNibble = 0xFEDCBA9876543210;
  std::array<float, 16> values{};
  numeric::convert(DataType::kFloat32, values.data(), type, &kEachNibble, values.size());
  return values;
}

class Multiplier {
 public:
  // `sums` are 32 bits wide, with `pitch_bytes` between their groups of columns.
  Multiplier(const Instruction& instruction, const Memories& memories, uint8_t* sums, uint64_t pitch_bytes)
      : product_(*instruction.product),
        a_(FractalMatrix::of(instruction.inputs[0], memories)),
        b_(FractalMatrix::of(instruction.inputs[1], memories)),
        a_type_(instruction.inputs[0].type),
        b_type_(instruction.inputs[1].type),
        c_(sums),
        c_pitch_bytes_(pitch_bytes),
        index_(product_.is_sparse ? locate(instruction.inputs.back(), memories) : nullptr) {
    thread_local const auto scratch = std::make_unique_for_overwrite<Scratch>();
    scratch_ = scratch.get();
    if (!product_.is_microscaled) return;
    a_scales_ = locate(instruction.inputs[instruction.inputs.size() - 2], memories);
    b_scales_ = locate(instruction.inputs.back(), memories);
  }

  void start_from(const uint8_t* bias) const {
    for (uint64_t group = 0; group * kResultColumns < product_.n; ++group) {
      uint8_t* panel = c_ + group * c_pitch_bytes_;
      if (bias == nullptr) std::memset(panel, 0, uint64_t{product_.m} * isa::kResultRowBytes);
      for (uint64_t row = 0; bias != nullptr && row < product_.m; ++row)
        std::memcpy(panel + row * isa::kResultRowBytes, bias + group * isa::kResultRowBytes, isa::kResultRowBytes);
    }
  }

  void accumulate() const {
    const uint64_t all_columns = round_up(product_.n, kResultColumns);
    for (uint64_t row = 0; row < product_.m; row += kMaxRowsAtOnce) {
      const uint64_t rows = std::min(kMaxRowsAtOnce, product_.m - row);
      for (uint64_t k = 0; k < product_.k; k += kStretch) {
        const uint64_t depth = std::min(kStretch, product_.k - k);
        // The panels take whole groups of columns, of which bytes have 32.
        const uint64_t b_pitch = round_up(depth, kFractalRowBytes) * kResultColumns;
        pack_a(row, rows, k, depth);
        if (product_.is_microscaled) scale_a(row, rows, k, depth);
        for (uint64_t column = 0; column < all_columns; column += kMaxColumnsAtOnce) {
          const uint64_t columns = std::min(kMaxColumnsAtOnce, all_columns - column);
          for (uint64_t done = 0; done < columns; done += kResultColumns)
            pack_b(scratch_->b + done / kResultColumns * b_pitch, column + done, k, depth);
          if (product_.is_microscaled) scale_b(b_pitch, column, columns, k, depth);
          add_product(c_ + column / kResultColumns * c_pitch_bytes_ + row * isa::kResultRowBytes,
                      {.a = scratch_->a,
                       .a_pitch = rows * kPanelColumns,
                       .b = scratch_->b,
                       .b_pitch = b_pitch,
                       .rows = rows,
                       .columns = columns,
                       .depth = depth,
                       .has_exact_products = a_type_ == DataType::kFloat16 || a_.bits < 16,
                       .upcoming = Lookahead::of_this_thread().upcoming()});
        }
      }
    }
  }

 private:
  void pack_a(uint64_t first_row, uint64_t rows, uint64_t k, uint64_t depth) const {
    const uint64_t pitch = rows * kPanelColumns;
    if (a_.bits == 4) {
      const auto values = values_of_nibbles(a_type_);
      for (uint64_t i = 0; i < rows * depth; ++i)
        scratch_->a[offset_in_panels(i / depth, i % depth, pitch)] =
            values[a_.nibble(first_row + i / depth, k + i % depth) & 0xF];
      return;
    }
    if (a_.bits == 16) {
      // Each fractal is a piece of a panel as it stands.
      for (uint64_t step = 0; step < depth; step += kPanelColumns) {
        for (uint64_t row = 0; row < rows; row += kFractalRows) {
          numeric::convert(DataType::kFloat32, scratch_->a + offset_in_panels(row, step, pitch), a_type_,
                           a_.at(first_row + row, k + step),
                           std::min<uint64_t>(kFractalRows, rows - row) * kPanelColumns);
        }
      }
      return;
    }
    // Half a fractal's row lies inside one panel, whatever the type.
    constexpr uint64_t kPartBytes = kFractalRowBytes / 2;
    const uint64_t element_bytes = a_.bits / 8;
    uint8_t* packed = needs_no_widening(a_type_) ? reinterpret_cast<uint8_t*>(scratch_->a) : scratch_->raw;
    for (uint64_t step = 0; step < depth; step += kPartBytes / element_bytes) {
      for (uint64_t row = 0; row < rows; row += kFractalRows) {
        const uint8_t* from = a_.at(first_row + row, k + step);
        uint8_t* to = packed + offset_in_panels(row, step, pitch) * element_bytes;
        for (uint64_t i = 0, count = std::min<uint64_t>(kFractalRows, rows - row); i < count; ++i)
          std::memcpy(to + i * kPanelColumns * element_bytes, from + i * kFractalRowBytes, kPartBytes);
      }
    }
    widen(scratch_->a, a_type_, divide_up(depth, kPanelColumns) * pitch);
  }

  void pack_b(float* panel, uint64_t first_row, uint64_t k, uint64_t depth) const {
    if (index_ != nullptr) return pack_sparse_b(panel, first_row, k, depth);
    if (b_.bits == 4) {
      const auto values = values_of_nibbles(b_type_);
      for (uint64_t i = 0; i < depth * kResultColumns; ++i)
        panel[i] = values[b_.nibble(first_row + i % kResultColumns, k + i / kResultColumns) & 0xF];
      return;
    }
    const uint64_t c0 = isa::fractal_columns(b_type_);
    const uint64_t groups = divide_up(depth, c0);
    uint8_t* to = needs_no_widening(b_type_) ? reinterpret_cast<uint8_t*>(panel) : scratch_->raw;
    if (b_.bits == 16) {
      numeric::transpose_fractals(to, isa::kFractalBytes, b_.piece(first_row, k / c0), b_.column_group_pitch_bytes,
                                  groups);
    }
    for (uint64_t group = 0; b_.bits != 16 && group < groups; ++group) {
      numeric::transpose(b_.bits / 8, to + group * isa::kFractalBytes, kResultColumns * b_.bits / 8,
                         b_.piece(first_row, k / c0 + group), kFractalRowBytes, kFractalRows, c0);
    }
    widen(panel, b_type_, groups * c0 * kResultColumns);
  }

  // B holds two values for every four of K. The first one's index is its place among the four; the second's is one
  // less.
  void pack_sparse_b(float* panel, uint64_t first_row, uint64_t k, uint64_t depth) const {
    std::fill_n(panel, round_up(depth, 4) * kResultColumns, 0.0F);
    for (uint64_t row = 0; row < kResultColumns; ++row) {
      for (uint64_t kept = 0; kept < divide_up(depth, 4) * 2; ++kept) {
        const uint8_t* value = b_.at(first_row + row, k / 2 + kept);
        const auto offset = static_cast<uint64_t>(value - b_.first);
        const uint64_t place = ((index_[offset / 4] >> offset % 4 * 2 & 3) + kept % 2) % 4;
        panel[(kept / 2 * 4 + place) * kResultColumns + row] += static_cast<int8_t>(*value);
      }
    }
  }

  float scale_at(const uint8_t* scales, uint64_t row, uint64_t k) const {
    const uint64_t fractal =
        row / kFractalRows * divide_up(product_.k, isa::kPairedElements) + k / isa::kPairedElements;
    return fp::decode_narrow(
        DataType::kFloat8E8M0,
        scales[fractal * isa::kScaleFractalBytes + row % kFractalRows * 2 + k / isa::kScaledElements % 2]);
  }

  void scale_a(uint64_t first_row, uint64_t rows, uint64_t k, uint64_t depth) const {
    for (uint64_t step = 0; step < depth; step += kPanelColumns) {
      for (uint64_t row = 0; row < rows; ++row) {
        const float scale = scale_at(a_scales_, first_row + row, k + step);
        float* values = scratch_->a + offset_in_panels(row, step, rows * kPanelColumns);
        for (uint64_t i = 0; i < kPanelColumns; ++i) values[i] *= scale;
      }
    }
  }

  void scale_b(uint64_t pitch, uint64_t first_column, uint64_t columns, uint64_t k, uint64_t depth) const {
    for (uint64_t done = 0; done < columns; done += kResultColumns) {
      std::array<float, kResultColumns> scales{};
      float* values = scratch_->b + done / kResultColumns * pitch;
      for (uint64_t step = 0; step < depth; ++step, values += kResultColumns) {
        for (uint64_t i = 0; step % isa::kScaledElements == 0 && i < kResultColumns; ++i)
          scales[i] = scale_at(b_scales_, first_column + done + i, k + step);
        for (uint64_t i = 0; i < kResultColumns; ++i) values[i] *= scales[i];
      }
    }
  }

  static bool needs_no_widening(DataType type) { return type == DataType::kFloat32; }

  void widen(float* values, DataType type, uint64_t count) const {
    if (!needs_no_widening(type)) return numeric::convert(DataType::kFloat32, values, type, scratch_->raw, count);
    const uint32_t dropped = product_.hf32_dropped_bits;
    for (uint64_t i = 0; dropped != 0 && i < count; ++i) {
      if (std::isnan(values[i])) continue;
      const auto bits = std::bit_cast<uint32_t>(values[i]);
      const uint32_t tie = product_.hf32_ties_away ? 1 : bits >> dropped & 1;
      values[i] = std::bit_cast<float>((bits + (1U << (dropped - 1)) - 1 + tie) >> dropped << dropped);
    }
  }

  void add_product(uint8_t* c, numeric::Panels panels) const {
    const bool is_whole = !is_floating(a_type_);
    panels.c = is_whole ? scratch_->sums : reinterpret_cast<float*>(c);
    panels.c_pitch = is_whole ? panels.rows * kPanelColumns : c_pitch_bytes_ / sizeof(float);
    if (!is_whole) return numeric::multiply(panels);
    std::fill_n(panels.c, panels.rows * panels.columns, 0.0F);
    numeric::multiply(panels);
    for (uint64_t group = 0; group < panels.columns / kPanelColumns; ++group) {
      auto* totals = reinterpret_cast<int32_t*>(c + group * c_pitch_bytes_);
      const float* sums = panels.c + group * panels.c_pitch;
      for (uint64_t i = 0; i < panels.c_pitch; ++i) {
        const int64_t total = int64_t{totals[i]} + static_cast<int32_t>(sums[i]);
        totals[i] = static_cast<int32_t>(std::clamp<int64_t>(total, INT32_MIN, INT32_MAX));
      }
    }
  }

  const isa::Product& product_;
  FractalMatrix a_;
  FractalMatrix b_;
  DataType a_type_;
  DataType b_type_;
  uint8_t* c_;
  uint64_t c_pitch_bytes_;
  const uint8_t* index_;
  const uint8_t* a_scales_ = nullptr;
  const uint8_t* b_scales_ = nullptr;
  Scratch* scratch_;
};

// The pages do not say how often the chip rounds sums of halves. Here it is once for each instruction.
void multiply_into_halves(const Instruction& instruction, const Memories& memories) {
  const isa::Operand& c = instruction.outputs[0];
  const uint64_t pitch = uint64_t{instruction.product->m} * kResultColumns;
  std::vector<float> sums(c.lanes.repeats * pitch);
  const auto halves = [&](uint64_t group) { return locate(c, memories) + group * c.repeat_stride_bytes; };
  for (uint64_t group = 0; instruction.product->start == isa::Product::Start::kResult && group < c.lanes.repeats;
       ++group)
    numeric::convert(DataType::kFloat32, &sums[group * pitch], c.type, halves(group), pitch);
  Multiplier(instruction, memories, reinterpret_cast<uint8_t*>(sums.data()), pitch * sizeof(float)).accumulate();
  if (memories.rules.saturates(c.type)) numeric::saturate(c.type, DataType::kFloat32, sums.data(), sums.size());
  for (uint64_t group = 0; group < c.lanes.repeats; ++group)
    numeric::convert(c.type, halves(group), DataType::kFloat32, &sums[group * pitch], pitch);
}

}  // namespace

void execute_mmad(const Instruction& instruction, const Memories& memories) {
  using Start = isa::Product::Start;
  const isa::Operand& c = instruction.outputs[0];
  if (c.type == DataType::kFloat16) return multiply_into_halves(instruction, memories);
  const Multiplier multiplier(instruction, memories, locate(c, memories), c.repeat_stride_bytes);
  const Start start = instruction.product->start;
  if (start != Start::kResult)
    multiplier.start_from(start == Start::kBias ? locate(instruction.inputs[2], memories) : nullptr);
  multiplier.accumulate();
  // The page does not say which sums saturate, so only the last one does.
  if (!memories.rules.saturation().of_halves || c.type != DataType::kFloat32) return;
  std::vector<uint8_t> sums = read_all(c, memories);
  numeric::apply_scalar(numeric::Operation::kSaturate, c.type, sums.data(), sums.data(),
                        std::bit_cast<uint32_t>(std::numeric_limits<float>::max()), sums.size() / sizeof(float));
  write_all(c, memories, sums.data());
}

}  // namespace belay::exec
