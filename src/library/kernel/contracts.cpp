#include "library/kernel/contracts.h"

#include <algorithm>
#include <array>

namespace belay::library {
namespace {

using enum Api;
using enum DataType;
using enum Sharing;
using isa::kBrain, isa::kFloats, isa::set_of, isa::TypeSet;
using Policy = kernel::Factors::Policy;

constexpr BasicBlock kSoftmaxBlock{arch::kRepeatBytes, 2047};
constexpr BasicBlock kNormBlock{0, 2047};

// A call with no row demands none of this. The element-wise calls say in the catalog whether they work in place.
constexpr Contract kContracts[] = {
    {.api = kAtan, .has_extended_algo = true},
    {.api = kErf, .has_extended_algo = true},
    {.api = kFmod, .has_extended_algo = true, .has_equal_sources = true},
    {.api = kHypot, .has_equal_sources = true},
    {.api = kPower, .has_extended_algo = true},
    {.api = kTanh, .has_extended_algo = true},
    {.api = kXor, .has_equal_sources = true},
    {kSinCos, kRisky, kRisky},

    {kLogSoftMax, kRisky},
    {.api = kSimpleSoftMax, .basic_block = kSoftmaxBlock},
    {.api = kSoftMax, .basic_block = kSoftmaxBlock},
    {.api = kSoftmaxFlash, .basic_block = kSoftmaxBlock},
    {.api = kSoftmaxFlashV2, .basic_block = kSoftmaxBlock},
    {.api = kSoftmaxGradFront, .basic_block = kSoftmaxBlock},

    {.api = kBatchNorm, .basic_block = kNormBlock},
    {.api = kDeepNorm, .data = kRisky, .basic_block = kNormBlock, .reuses_floats_alone = true},
    {.api = kGroupNorm, .reuses_floats_alone = true},
    {.api = kLayerNorm, .others = kHarmful, .reuses_floats_alone = true},
    {.api = kLayerNormGrad, .reuses_floats_alone = true},
    {.api = kLayerNormGradBeta, .reuses_floats_alone = true},
    {kNormalize, kRisky, kRisky},
    {kRmsNorm, kAllowed, kHarmful, kNormBlock},
    {kWelfordFinalize, kRisky, kRisky},
    {kWelfordUpdate, kRisky, kRisky},

    {kMean, kRisky},
    {kReduceAll, kRisky},
    {kReduceAny, kRisky},
    {kReduceMax, kRisky},
    {kReduceMean, kRisky},
    {kReduceMin, kRisky},
    {kReduceProd, kRisky},
    {kReduceSum, kRisky},
    {kReduceXorSum, kRisky, kRisky},
    {kSum, kRisky},

    {kSort, kHarmful, kHarmful},  // with a SortConfig
    {kTopK, kHarmful, kHarmful},
    {kTransData, kHarmful},

    {kAntiQuantize, kHarmful, kHarmful},
    {kAscendAntiQuant, kHarmful, kHarmful},
    {kAscendDequant, kRisky, kHarmful},
    {kDequantize, kRisky, kHarmful},
    {kQuantize, kRisky, kHarmful},
};

constexpr auto kByApi = [] {
  std::array<Contract, UINT8_MAX + 1> contracts{};
  for (const Contract& contract : kContracts) contracts[static_cast<size_t>(contract.api)] = contract;
  return contracts;
}();

struct QuantizedTypes {
  Api api;
  uint64_t policies;
  TypeSet src;
  TypeSet scale;
  TypeSet dst;
  arch::Feature chips{1, 1, 1, 1, 1};
};

constexpr TypeSet kHalf = set_of(kFloat16);
constexpr TypeSet kFloat = set_of(kFloat32);
constexpr TypeSet kByte = set_of(kInt8);
constexpr TypeSet kSums = set_of(kInt32);
constexpr uint64_t kWhole = set_of(Policy::kTensor, Policy::kChannel);
constexpr uint64_t kParts = set_of(Policy::kToken, Policy::kGroup);
constexpr arch::Feature kBfloat16Chips{0, 0, 1, 1, 1};

// clang-format off
constexpr QuantizedTypes kQuantizedTypes[] = {
    // call            policies                  source            scale             result
    {kAscendAntiQuant, kWhole,                   kByte,            kHalf,            kHalf},
    {kAscendAntiQuant, kWhole,                   kByte,            kBrain,           kBrain, kBfloat16Chips},
    {kAscendAntiQuant, kWhole,                   set_of(kInt4),    kHalf | kBrain,   kHalf | kBrain, {0, 0, 1, 1, 0}},
    {kAscendDequant,   set_of(Policy::kChannel), kSums,            set_of(kUint64),  kHalf},
    {kAscendDequant,   kWhole,                   kSums,            kFloat,           kFloat},
    {kAscendDequant,   kWhole,                   kSums,            kFloat | kBrain,  kFloat | kBrain, kBfloat16Chips},
    {kAntiQuantize,    kWhole | kParts,          kByte,            kHalf,            kHalf},
    {kAntiQuantize,    kWhole | kParts,          kByte,            kBrain,           kBrain},
    {kAntiQuantize,    kParts,                   kByte,            kFloat,           kFloats | kBrain},
    {kDequantize,      set_of(Policy::kChannel), kSums,            set_of(kUint64),  kHalf},
    {kDequantize,      kWhole,                   kSums,            kFloat | kBrain,  kFloat | kBrain},
    {kDequantize,      kParts,                   kSums | kFloat,   kHalf,            kHalf},
    {kDequantize,      kParts,                   kSums | kFloat,   kBrain,           kBrain},
    {kDequantize,      kParts,                   kSums | kFloat,   kFloat,           kFloats | kBrain},
    {kAscendQuant,     kWhole,                   kFloats | kBrain, kFloats | kBrain, kByte},
    {kQuantize,        kWhole | kParts,          kHalf,            kHalf,            kByte},
    {kQuantize,        kWhole | kParts,          kBrain,           kBrain,           kByte},
    {kQuantize,        kWhole | kParts,          kFloats | kBrain, kFloat,           kByte},
};
// clang-format on

// By Policy.
constexpr const char* kPolicyNames[] = {"tensor", "channel", "token", "group"};

}  // namespace

const Contract& contract_of(Api api) { return kByApi[static_cast<size_t>(api)]; }

void check_variant(const Routine& routine, const Variant& variant, bool is_used) {
  kernel::Core& core = routine.core;
  if (!is_used || core.has(variant.is_documented)) return;
  core.report(routine.call, variant.severity == Severity::kError ? rule::kUnsupportedApi : rule::kBeyondCann,
              variant.severity, "on {}, CANN has no {} with {}", core.soc().name, routine.call.api, variant.name);
}

void check_sharing(const Routine& routine, const Operand& result, const Operand& source, Sharing sharing) {
  if (sharing == kAllowed || !overlap(result, source)) return;
  routine.core.report(
      routine.call, rule::kVectorOverlap, sharing == kHarmful ? Severity::kError : Severity::kWarning,
      "the destination of {} overlaps its source, which its page does not allow; they meet at UB offset {}",
      routine.call.api, std::max(result.address, source.address));
}

void check_sharing(const Routine& routine, Operands results, Operands sources) {
  const Contract& contract = contract_of(routine.call.id);
  for (const Operand& result : results) {
    for (const Operand& source : sources) {
      const bool is_data = &result == results.begin() && &source == sources.begin();
      check_sharing(routine, result, source, is_data ? contract.data : contract.others);
    }
  }
}

void expect_basic_block(const Routine& routine, const Matrix& shape, DataType type) {
  if (!routine.call.is_basic_block || !routine.core.has(arch::kSoftmaxBasicBlocks)) return;
  const BasicBlock& block = contract_of(routine.call.id).basic_block;
  const uint64_t least_columns = std::max<uint64_t>(block.least_row_bytes / size_bytes(type), 64);
  routine.expect(
      shape.rows % 8 == 0 && shape.pitch % 64 == 0 && shape.pitch >= least_columns && shape.pitch <= block.most_columns,
      "is told that {} x {} is a basic block, which has multiples of 8 rows and 64 columns, and {} to {} columns of {}",
      shape.rows, shape.pitch, least_columns, block.most_columns, name_of(type));
}

void require_quantized_types(const Routine& routine, DataType src, const kernel::Factors& factors, DataType dst) {
  const auto lists = [&](const QuantizedTypes& row) {
    return row.api == routine.call.id && (row.policies & set_of(factors.policy)) != 0 && (row.src & set_of(src)) != 0 &&
           (row.scale & set_of(factors.scale.type)) != 0 && (row.dst & set_of(dst)) != 0 && routine.core.has(row.chips);
  };
  if (std::ranges::any_of(kQuantizedTypes, lists)) return;
  routine.core.fail(routine.call, rule::kUnsupportedDtype, "{} has no {} from {} to {} with a scale of {} for each {}",
                    routine.core.soc().name, routine.call.api, name_of(src), name_of(dst), name_of(factors.scale.type),
                    kPolicyNames[static_cast<size_t>(factors.policy)]);
}

}  // namespace belay::library
