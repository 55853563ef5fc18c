// How much scratch each call of the high-level API needs. The host's size functions and the kernel both ask here, and
// nothing here needs a machine. The formulas are fitted to CANN's answers on the 910B, whose routines
// compute in scratch, and on the 950, whose routines compute in registers.
#pragma once

#include <cstdint>

#include "arch/soc.h"
#include "belay/abi/kernel/library_calls.h"
#include "belay/abi/kernel/library_types.h"

namespace belay::library {

using arch::Arch;

// More than the maximum is never used. CANN answers a few problems with a maximum below the minimum.
struct Scratch {
  uint64_t min_bytes = 0;
  uint64_t max_bytes = 0;

  static Scratch exactly(uint64_t bytes) { return {bytes, bytes}; }
  bool operator==(const Scratch&) const = default;
};

// Scratch of `copies` times the source, and `extra_bytes`.
struct Factor {
  uint64_t copies = 0;
  uint64_t extra_bytes = 0;
};

// Of a call that has a choice. kDirect is Exp with no series, and the 950's polynomial Sin and Cos.
enum class Method : uint8_t { kUsual, kDirect, kRadianReduction };

// A matrix of elements of `type_bytes`.
struct Problem {
  Arch arch;
  uint64_t rows = 1;
  uint64_t columns = 0;
  uint64_t type_bytes = 4;
  bool reuses_source = false;
  bool is_integer = false;
  bool has_scalar = false;  // as one of its two sources
  Method method = Method::kUsual;

  uint64_t elements() const { return rows * columns; }
  uint64_t bytes() const { return elements() * type_bytes; }
  bool is_half() const { return type_bytes == 2; }
  bool uses_registers() const { return arch::kRegisterRoutines[arch]; }
  uint64_t block_elements() const { return arch::kBlockBytes / type_bytes; }
};

// A column of the catalog. It has no default, so that no row can leave it out.
struct ScratchRule {
  using Bytes = Scratch (*)(const Problem&);
  using Factors = Factor (*)(const Problem&);

  // Only some calls have a function for the factor.
  constexpr ScratchRule(Bytes bytes_of, Factors factor_of = nullptr) : bytes(bytes_of), factor(factor_of) {}

  Bytes bytes;
  Factors factor;
};

// ---- The SoftMax family
struct FlashOptions {
  uint64_t statistic_bytes = 4;
  bool updates = false;
  bool is_basic_block = false;
  bool packs_statistics = false;
};

Scratch softmax_scratch(const Problem& problem);
Scratch flash_scratch(const Problem& problem, bool updates);
Scratch flash_v2_scratch(const Problem& problem, const FlashOptions& options);
Scratch flash_v3_scratch(const Problem& problem, bool updates);
Scratch softmax_gradient_scratch(const Problem& problem, bool sums_only);

// ---- Normalisations. A row is what is normalised together, except that BatchNorm's rows are its batches.
Scratch layer_norm_scratch(const Problem& problem);
Scratch separate_layer_norm_scratch(const Problem& problem);
// `type_bytes` is that of gamma.
Scratch normalize_scratch(const Problem& problem);
Scratch rms_norm_scratch(const Problem& problem);
Scratch batch_norm_scratch(const Problem& problem, bool is_basic_block);
Scratch layer_norm_gradient_scratch(const Problem& problem);
Scratch weight_gradient_scratch(const Problem& problem);
Scratch welford_update_scratch(const Problem& problem);
Scratch welford_finalize_scratch(const Problem& problem);

// ---- Reductions
Scratch reduce_scratch(const Problem& problem, Fold fold, AscendC::ReducePattern pattern);
Scratch sum_scratch(const Problem& problem);
Scratch mean_scratch(const Problem& problem, uint64_t accumulator_bytes);
Scratch cumulative_sum_scratch(const Problem& problem, bool along_rows);

// ---- Sorting
struct TopKOptions {
  bool has_indices = false;
  bool is_small = false;
  bool largest = true;
};

uint64_t sort_pairs_bytes(const Problem& problem);
Scratch sort_scratch(const Problem& problem, uint64_t index_bytes, const AscendC::SortConfig& config);
Scratch top_k_scratch(const Problem& problem, const TopKOptions& options);
Scratch radix_select_scratch(const Problem& problem, const TopKOptions& options, uint64_t k, bool sorts);

// ---- Changes of shape. A broadcast's problem is its result.
Scratch broadcast_scratch(const Problem& problem, uint64_t src_rows, uint64_t src_columns);
// `rows` is the length of the S axis.
Scratch transpose_scratch(const Problem& problem, uint32_t scene);
Scratch change_format_scratch(const AscendC::TransDataConfig& config, const uint64_t* ncdhw);

// ---- Select. Its scratch holds the compare bits of one pass, then the mask cut to the source's rows, then the mask as
// halves: for one pass at least, and for all elements at most. The problem is the mask, cut.
constexpr uint64_t kSelectPassElements = 4096;
constexpr uint64_t kSelectBitsBytes = kSelectPassElements / 8;

uint64_t cut_mask_bytes(const Problem& problem, bool rows_are_longer);
Scratch select_scratch(const Problem& problem, bool rows_are_longer);

// ---- Quantisation
Scratch antiquantize_scratch(const Problem& problem, bool to_bfloat16, bool is_transposed);
Scratch dequantize_scratch(const Problem& problem);
Factor dequantize_factor(const Problem& problem);

}  // namespace belay::library
