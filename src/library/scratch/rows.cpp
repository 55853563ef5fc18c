// The scratch of the SoftMax family and the normalisations. On the 910B the minimum mostly holds one row, as floats,
// and the maximum all of them.
#include <algorithm>

#include "base/arithmetic.h"
#include "belay/abi/kernel/softmax_tiling.h"
#include "library/scratch/scratch.h"

namespace belay::library {
namespace {

using arch::kBlockBytes;
using arch::kRepeatBytes;

constexpr uint64_t kFloat = sizeof(float);
constexpr uint64_t kRepeatFloats = kRepeatBytes / kFloat;
constexpr uint64_t kBasicRows = 8;

Scratch by_rows(const Problem& p, uint64_t row_bytes) { return {row_bytes, p.rows * row_bytes}; }

// A routine in registers has a minimum of its own, below the usual maximum or not.
Scratch from(uint64_t min_bytes, const Scratch& usual) { return {min_bytes, std::max(min_bytes, usual.max_bytes)}; }

uint64_t float_for_each_row(const Problem& p, uint64_t unit = kBlockBytes) { return round_up(kFloat * p.rows, unit); }

uint64_t softmax_in_registers(const Problem& p, uint64_t statistic_bytes, uint64_t bytes_per_row = kBlockBytes) {
  const uint64_t partial = 1024 + bytes_per_row * p.rows + float_for_each_row(p);
  return kFloat * p.elements() + std::max(partial, statistic_bytes == 2 ? 2 * kBlockBytes * p.rows : 0);
}

}  // namespace

Scratch softmax_scratch(const Problem& p) {
  const Scratch plain = by_rows(p, kFloat * (p.columns + p.block_elements() + kRepeatFloats));
  return p.uses_registers() ? from(softmax_in_registers(p, p.type_bytes), plain) : plain;
}

Scratch flash_scratch(const Problem& p, bool updates) {
  if (!updates) return softmax_scratch(p);
  if (!p.uses_registers()) return by_rows(p, kFloat * (2 * p.columns + 4 * p.block_elements()));
  const uint64_t bytes = kFloat * p.rows * (p.columns + p.block_elements());
  return {bytes, bytes + p.rows * kRepeatBytes};
}

Scratch flash_v2_scratch(const Problem& p, const FlashOptions& options) {
  const uint64_t row_bytes =
      flash_v2_row_bytes(p.columns, p.type_bytes, options.statistic_bytes, options.is_basic_block);
  if (!p.uses_registers()) {
    constexpr uint64_t kBasicElements = 8192;
    const uint64_t fewest = options.packs_statistics ? p.block_elements() : options.is_basic_block ? kBasicRows : 1;
    const uint64_t most =
        options.is_basic_block ? std::max<uint64_t>(kBasicElements / std::max<uint64_t>(p.columns, 1), 1) : p.rows;
    return {std::min(p.rows, fewest) * row_bytes, std::min(p.rows, most) * row_bytes};
  }
  const uint64_t block = kBlockBytes / options.statistic_bytes;
  if (!options.updates) {
    return from(
        softmax_in_registers(p, options.statistic_bytes, options.is_basic_block ? kBlockBytes / 2 : kBlockBytes),
        by_rows(p, kFloat * (p.columns + block + kRepeatFloats)));
  }
  uint64_t bytes = float_for_each_row(p, kRepeatBytes) + 2 * kBlockBytes * p.rows;
  if (p.is_half()) bytes += float_for_each_row(p, kRepeatBytes) + kFloat * p.rows * (p.columns + block);
  return {bytes, std::max(bytes, (p.rows < kBasicRows ? 1 : p.rows) * row_bytes)};
}

Scratch flash_v3_scratch(const Problem& p, bool updates) {
  if (!p.uses_registers()) return by_rows(p, kFloat * (2 * p.columns + kRepeatFloats) + 5 * kBlockBytes);
  return Scratch::exactly(p.rows * (kFloat * (p.columns + kRepeatFloats) + (updates ? kBlockBytes : 0)));
}

Scratch softmax_gradient_scratch(const Problem& p, bool sums_only) {
  const uint64_t blocks = p.is_half() || !sums_only ? 2 : 1;
  const Scratch plain =
      by_rows(p, kFloat * ((p.is_half() ? 3 : 1) * p.columns + blocks * p.block_elements() + kRepeatFloats));
  return p.uses_registers() ? from((sums_only ? 1 : 2) * float_for_each_row(p, kRepeatBytes), plain) : plain;
}

Scratch layer_norm_scratch(const Problem& p) {
  const uint64_t row_bytes = (p.reuses_source && !p.is_half() ? 2 : 3) * kFloat * p.columns;
  const uint64_t statistics = 2 * float_for_each_row(p);
  return {row_bytes + statistics, p.rows * row_bytes + statistics};
}

Scratch normalize_scratch(const Problem& p) {
  if (p.uses_registers()) return {};
  const uint64_t row_bytes = 2 * kFloat * round_up(p.columns, kBlockBytes / kFloat);
  return {std::max((p.is_half() ? 2 : 1) * row_bytes, float_for_each_row(p)),
          (round_up(p.rows, kBasicRows) + 1) * row_bytes};
}

Scratch separate_layer_norm_scratch(const Problem& p) {
  if (p.uses_registers()) return Scratch::exactly(kFloat * p.rows + 2 * kRepeatBytes);
  const Scratch inner = normalize_scratch(p);
  return {inner.min_bytes + float_for_each_row(p), inner.max_bytes + float_for_each_row(p)};
}

Scratch rms_norm_scratch(const Problem& p) {
  const uint64_t row_bytes = (p.is_half() ? 2 : 1) * kFloat * p.columns;
  return {row_bytes + kBlockBytes, p.rows * row_bytes + float_for_each_row(p)};
}

Scratch batch_norm_scratch(const Problem& p, bool is_basic_block) {
  const auto for_features = [&](uint64_t count) { return kFloat * (3 * p.rows * count + 2 * p.columns); };
  return {for_features(is_basic_block ? kRepeatFloats : p.block_elements()), for_features(p.columns)};
}

Scratch layer_norm_gradient_scratch(const Problem& p) {
  const bool reuses = p.reuses_source && !p.is_half();
  if (p.uses_registers()) return Scratch::exactly(reuses ? 0 : 2 * kFloat * p.columns);
  const uint64_t row_bytes = (p.is_half() ? 9 : reuses ? 4 : 6) * p.type_bytes * p.columns;
  return {std::min(p.rows, p.columns) * row_bytes, std::max(p.rows, p.columns) * row_bytes};
}

Scratch weight_gradient_scratch(const Problem& p) { return by_rows(p, (p.is_half() ? 4 : 2) * kFloat * p.columns); }

Scratch welford_update_scratch(const Problem& p) {
  if (p.uses_registers()) return {};
  const uint64_t copies = p.is_half() ? 3 : p.reuses_source ? 1 : 2;
  return {copies * kRepeatBytes, copies * kFloat * std::max(p.elements(), kRepeatFloats)};
}

Scratch welford_finalize_scratch(const Problem& p) {
  const uint64_t bytes = kFloat * p.elements();
  if (p.uses_registers()) return Scratch::exactly(bytes + (bytes < kRepeatBytes ? 0 : 2 * kRepeatBytes));
  return {4 * kRepeatBytes, 2 * (std::max<uint64_t>(bytes, kRepeatBytes) + kRepeatBytes)};
}

}  // namespace belay::library
