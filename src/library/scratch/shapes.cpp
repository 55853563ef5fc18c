// The scratch of reductions, sorts, changes of shape and quantisation.
#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "library/scratch/scratch.h"

namespace belay::library {
namespace {

using arch::kBlockBytes;
using arch::kRepeatBytes;

constexpr uint64_t kPairBytes = 8;
constexpr uint64_t kTile = 16;

uint64_t blocks(uint64_t bytes) { return round_up(bytes, kBlockBytes); }

// What is left of `length` once its end is folded onto its start.
uint64_t folded(uint64_t length) { return length <= 1 ? length : std::bit_floor(length - 1); }

uint64_t folded_row_bytes(const Problem& p) {
  return p.type_bytes * (p.rows == 1 ? std::bit_floor(p.columns) : folded(p.columns));
}

uint64_t row_reduction_bytes(const Problem& p, Fold fold) {
  const uint64_t row_bytes = p.columns * p.type_bytes;
  if (fold == Fold::kProduct) return kRepeatBytes + (p.reuses_source ? 0 : kBlockBytes * p.rows + folded_row_bytes(p));
  if ((fold == Fold::kAny || fold == Fold::kAll) && p.type_bytes == 1)
    return kBlockBytes * p.rows + 2 * blocks(p.columns);
  if (p.reuses_source) return 0;
  if (fold == Fold::kSum || fold == Fold::kMean) return row_bytes <= kRepeatBytes ? 0 : p.rows * folded_row_bytes(p);
  return p.rows * (row_bytes <= kBlockBytes ? 0 : row_bytes < kRepeatBytes ? kBlockBytes : kRepeatBytes);
}

uint64_t repeats_in_row(const Problem& p) { return divide_up(p.columns * p.type_bytes, kRepeatBytes); }

uint64_t radix_sort_bytes(uint64_t elements, uint64_t copied_bytes) {
  return 2 * kRepeatBytes + round_up(elements, 32) * (7 + copied_bytes);
}

}  // namespace

Scratch reduce_scratch(const Problem& p, Fold fold, AscendC::ReducePattern pattern) {
  if (pattern == AscendC::ReducePattern::AR) return Scratch::exactly(row_reduction_bytes(p, fold));
  return Scratch::exactly(p.reuses_source ? 0 : folded(p.rows) * blocks(p.columns * p.type_bytes));
}

Scratch sum_scratch(const Problem& p) { return Scratch::exactly(blocks(repeats_in_row(p) * p.type_bytes)); }

Scratch mean_scratch(const Problem& p, uint64_t accumulator_bytes) {
  if (accumulator_bytes <= p.type_bytes) return Scratch::exactly(blocks(repeats_in_row(p)));
  return Scratch::exactly(sizeof(float) * round_up(p.columns, p.block_elements()) +
                          blocks(divide_up(p.columns * sizeof(float), kRepeatBytes)));
}

Scratch cumulative_sum_scratch(const Problem& p, bool along_rows) {
  if (!along_rows) return Scratch::exactly(p.is_half() ? sizeof(float) * p.elements() : 0);
  const uint64_t row_bytes = (sizeof(float) + p.type_bytes) * p.columns;
  return {kTile * row_bytes, round_up(p.rows, kTile) * row_bytes};
}

uint64_t sort_pairs_bytes(const Problem& p) {
  // A region proposal has eight elements.
  return p.elements() * (arch::kRegionProposals[p.arch] ? 8 * p.type_bytes : kPairBytes);
}

Scratch sort_scratch(const Problem& p, uint64_t index_bytes, const AscendC::SortConfig& config) {
  if (config.type == AscendC::SortType::MERGE_SORT) return Scratch::exactly(kPairBytes * p.elements());
  const bool copies_indices = config.hasDstIndex && !(p.reuses_source && config.hasSrcIndex);
  return Scratch::exactly(
      radix_sort_bytes(p.elements(), (p.reuses_source ? 0 : p.type_bytes) + (copies_indices ? index_bytes : 0)));
}

Scratch top_k_scratch(const Problem& p, const TopKOptions& options) {
  const uint64_t index_bytes = options.has_indices ? 0 : sizeof(int32_t);
  if (!options.is_small) return Scratch::exactly(p.columns * (2 * kPairBytes + index_bytes));
  if (p.uses_registers()) return Scratch::exactly(p.elements() * (kPairBytes + index_bytes));
  return Scratch::exactly(p.elements() * (kPairBytes + index_bytes + (options.largest ? 0 : sizeof(float))) +
                          2 * kBlockBytes);
}

Scratch radix_select_scratch(const Problem& p, const TopKOptions& options, uint64_t k, bool sorts) {
  const uint64_t indices = options.has_indices ? 0 : options.is_small ? p.elements() : p.columns;
  return Scratch::exactly(2 * p.type_bytes * p.columns + std::max<uint64_t>(2 * kRepeatBytes, 4 * p.columns) +
                          sizeof(int32_t) * indices +
                          (sorts ? radix_sort_bytes(k, p.type_bytes + sizeof(int32_t)) : 0));
}

Scratch broadcast_scratch(const Problem& p, uint64_t src_rows, uint64_t src_columns) {
  if (p.uses_registers()) return {};
  if (p.type_bytes == 1) {
    // Bytes are broadcast as halves.
    const Scratch inner = broadcast_scratch({p.arch, p.rows, p.columns, 2}, src_rows, src_columns);
    const uint64_t copies = blocks(2 * src_rows * src_columns) + blocks(2 * p.elements());
    return {copies + inner.min_bytes, copies + inner.max_bytes};
  }
  if (src_columns == p.columns || src_rows * src_columns == 1) return Scratch::exactly(kBlockBytes);
  // Rows that do not end with a block are made whole first, and then cut.
  const uint64_t row_bytes = p.columns * p.type_bytes;
  const uint64_t whole_row_bytes = row_bytes % kBlockBytes == 0 ? 0 : blocks(row_bytes);
  return {p.block_elements() * kBlockBytes, round_up(p.rows, 8) * (kBlockBytes + whole_row_bytes)};
}

Scratch transpose_scratch(const Problem& p, uint32_t scene) {
  const uint64_t tile_bytes = kTile * kTile * p.type_bytes;
  if (scene == 1 || scene == 2) return {tile_bytes, divide_up(p.rows, kTile) * tile_bytes};
  return Scratch::exactly(scene >= 3 && scene <= 6 ? 2 * tile_bytes : 0);
}

Scratch change_format_scratch(const AscendC::TransDataConfig& config, const uint64_t* ncdhw) {
  using AscendC::DataFormat;
  const uint64_t n = ncdhw[0];
  const uint64_t c = ncdhw[1];
  const uint64_t area = ncdhw[3] * ncdhw[4];
  const uint64_t channel_bytes = 2 * ncdhw[2] * round_up(area, kTile);
  const uint64_t batch_bytes = round_up(c, kTile) * channel_bytes;
  const uint64_t all_bytes = round_up(n, kTile) * batch_bytes;
  if (config.dstFormat == DataFormat::NDC1HWC0) return Scratch::exactly(batch_bytes + channel_bytes);
  if (config.srcFormat == DataFormat::NDC1HWC0) return Scratch::exactly(batch_bytes + 2 * kTile * kTile);
  if (config.srcFormat == DataFormat::FRACTAL_Z_3D) return Scratch::exactly((n % kTile == 0 ? 1 : 2) * all_bytes);
  return Scratch::exactly(all_bytes + std::max(c * channel_bytes, 2 * round_up(n, kTile) * ncdhw[2] * area));
}

uint64_t cut_mask_bytes(const Problem& p, bool rows_are_longer) {
  return rows_are_longer && !p.reuses_source ? blocks(p.bytes()) : 0;
}

Scratch select_scratch(const Problem& p, bool rows_are_longer) {
  constexpr uint64_t kFewestHalves = 256;
  const uint64_t halves = std::max(blocks(p.elements()), kFewestHalves);
  const uint64_t fixed_bytes = kSelectBitsBytes + cut_mask_bytes(p, rows_are_longer);
  return {fixed_bytes + 2 * std::min(halves, kSelectPassElements), fixed_bytes + 2 * halves};
}

Scratch antiquantize_scratch(const Problem& p, bool to_bfloat16, bool is_transposed) {
  if (!to_bfloat16) return {};
  return Scratch::exactly(p.rows * kRepeatBytes +
                          (is_transposed ? 2 * kBlockBytes * p.rows : 2 * sizeof(float) * p.columns));
}

Factor dequantize_factor(const Problem& p) { return {1, p.columns + (kRepeatBytes + kBlockBytes) / sizeof(float)}; }

Scratch dequantize_scratch(const Problem& p) {
  const uint64_t fixed_bytes = sizeof(float) * dequantize_factor(p).extra_bytes;
  return {fixed_bytes + sizeof(float) * p.columns, fixed_bytes + sizeof(float) * p.elements()};
}

}  // namespace belay::library
