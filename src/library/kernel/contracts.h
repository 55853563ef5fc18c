// What the pages of the high-level API demand beyond a call's row in the catalog: which operands may share memory, what
// a basic block is, which options and mixtures of dtypes each chip has.
#pragma once

#include "library/kernel/routine.h"

namespace belay::library {

// What comes of a result that shares memory with a source.
enum class Sharing : uint8_t {
  kAllowed,
  kRisky,    // the page forbids it, but each element is read before its place is written: a warning
  kHarmful,  // values are overwritten that the call still needs: an error
};

// A shape for which a call may be told isBasicBlock. It has a multiple of 8 rows and of 64 columns.
struct BasicBlock {
  uint32_t least_row_bytes = 0;
  uint32_t most_columns = UINT32_MAX;
};

struct Contract {
  Api api;
  Sharing data = Sharing::kAllowed;    // the first result with the first source
  Sharing others = Sharing::kAllowed;  // any other pair
  BasicBlock basic_block{};
  bool reuses_floats_alone = false;  // isReuseSource is not for halves
  bool has_extended_algo = false;    // its other algorithm is for the 950 alone
  bool has_equal_sources = false;    // without a count, they have one size
};

const Contract& contract_of(Api api);

// An option that not every chip has.
struct Variant {
  const char* name;
  arch::Feature is_documented;
  Severity severity;
};

// The columns are the 910A, the 310P, the 910B and A3, the 310B, and the 950 and 350.
namespace variant {
// clang-format off
constexpr Variant kAlgo            {"another algo than the default", {0, 0, 0, 0, 1}, Severity::kError};
constexpr Variant kNz              {"isDataFormatNZ",                {1, 1, 1, 0, 1}, Severity::kError};
constexpr Variant kOwnMaximum      {"outReduceMax",                  {0, 0, 1, 0, 1}, Severity::kError};
constexpr Variant kPackedFlash     {"SOFTMAX_OUTPUT_WITHOUT_BRC",    {0, 0, 1, 0, 1}, Severity::kError};
constexpr Variant kPackedStatistics{"SOFTMAX_OUTPUT_WITHOUT_BRC",    {0, 0, 0, 0, 0}, Severity::kWarning};
constexpr Variant kVarianceOutput  {"isOutputRstd = false",          {0, 0, 0, 0, 1}, Severity::kError};
constexpr Variant kCorrection      {"isCorrection",                  {0, 0, 0, 0, 1}, Severity::kError};
constexpr Variant kEmptyTail       {"a tailCountLength but a tailCount of 0", {0, 0, 0, 0, 1}, Severity::kError};
constexpr Variant kUnpaddedRows    {"srcInnerPad = false",           {0, 0, 0, 0, 1}, Severity::kWarning};
constexpr Variant kTopKConfig      {"a TopKConfig",                  {0, 0, 0, 0, 1}, Severity::kError};
constexpr Variant kLongHalfTopK    {"over 2048 halves in a row and no isInitIndex", {1, 0, 1, 1, 1}, Severity::kError};
constexpr Variant kUnalignedColumn {"axis 1 and a srcShape[0] that is no multiple of 32 bytes", {1, 0, 1, 1, 1}, Severity::kError};
constexpr Variant kShortByteRows   {"axis 0 and rows of bytes that are no multiple of 32", {0, 0, 0, 0, 1}, Severity::kWarning};
// clang-format on
}  // namespace variant

// Reports it if `is_used` on a chip whose page lacks it.
void check_variant(const Routine& routine, const Variant& variant, bool is_used);

// By the call's contract. Operands that it was not given pass.
void check_sharing(const Routine& routine, Operands results, Operands sources);
void check_sharing(const Routine& routine, const Operand& result, const Operand& source, Sharing sharing);

// A warning, if the call is told that its shape is a basic block and it is none.
void expect_basic_block(const Routine& routine, const Matrix& shape, DataType type);

// Ends the run unless the call's page lists these dtypes together.
void require_quantized_types(const Routine& routine, DataType src, const kernel::Factors& factors, DataType dst);

}  // namespace belay::library
