// What the pages of the cube's calls allow: the chips that have each form, its dtypes, and the ranges of its
// parameters. A range that its field enforces by dropping bits is checked by Core::within instead.
#pragma once

#include "isa/pages.h"
#include "isa/type_set.h"
#include "kernel/core.h"

namespace belay::kernel {

using isa::Standing;

// A call, or one way to use it. On a chip that lacks it the run ends, and on one that its page omits it is a warning.
struct Form {
  const char* name;
  arch::PerArch<Standing> chips;
};

// A move minds only the width of its elements. So a dtype that is left out is a warning if a listed one is as wide.
struct MovedTypes {
  const char* path;
  arch::PerArch<isa::TypeSet> listed;
};

struct Limit {
  const char* parameter;
  uint64_t least;
  uint64_t most;
  uint64_t unit;  // the value is a multiple of this
  Severity severity;
  const char* condition = "";  // ends the message
};

namespace limit {

using isa::kBrain, isa::kBytes, isa::kFloats, isa::kIntegers, isa::kWords, isa::set_of;
using enum Severity;

constexpr Standing kNo = Standing::kLacking;
constexpr Standing kMay = Standing::kOmitted;
constexpr Standing kYes = Standing::kListed;
constexpr uint64_t kAny = UINT64_MAX;
constexpr uint64_t kMaxSide = 4095;  // of a product

constexpr isa::TypeSet kHalf = set_of(DataType::kFloat16);
constexpr isa::TypeSet kNibbles = set_of(DataType::kInt4);
constexpr isa::TypeSet kOldest = kBytes | kWords | kHalf;
constexpr isa::TypeSet kWide = kIntegers | kFloats | kBrain;  // 16 and 32 bits
constexpr isa::TypeSet kUsual = kBytes | kWide;
constexpr isa::TypeSet kFactors = kUsual & ~kWords;
constexpr isa::TypeSet kNarrow = isa::kNarrowFloats;

// The columns are the 910A, the 310P, the 910B and A3, the 310B, and the 950 and 350.
// clang-format off
constexpr Form kSquareLoads      {"LoadDataWithTranspose",                      {kNo,  kNo,  kYes, kYes, kYes}};
constexpr Form kSquaresByFractals{"LoadData2dTransposeParamsV2",                {kNo,  kNo,  kNo,  kNo,  kYes}};
constexpr Form kSparse           {"sparse products",                            {kNo,  kNo,  kYes, kMay, kNo}};
constexpr Form kStridedUnfolding {"LoadDataWithStride",                         {kNo,  kNo,  kNo,  kNo,  kYes}};
constexpr Form kRepeatedUnfolding{"SetLoadDataRepeat",                          {kNo,  kNo,  kYes, kYes, kYes}};
constexpr Form kLoadBoundary     {"SetLoadDataBoundary",                        {kMay, kYes, kYes, kMay, kNo}};
constexpr Form kColumnsToFractals{"DataCopy with Dn2NzParams",                  {kNo,  kNo,  kNo,  kNo,  kYes}};
constexpr Form kUbToFractals     {"copy from ND in UB to NZ in L1",             {kMay, kMay, kYes, kMay, kYes}};
constexpr Form kPaddedIntoL1     {"DataCopyPad from GM to L1",                  {kMay, kMay, kMay, kMay, kYes}};
constexpr Form kL1ToGlobal       {"DataCopy from L1 to GM",                     {kNo,  kNo,  kYes, kMay, kNo}};
constexpr Form kBiasTable        {"bias table",                                 {kNo,  kNo,  kYes, kYes, kYes}};
constexpr Form kMicroscaled      {"products with scales",                       {kNo,  kNo,  kNo,  kNo,  kYes}};
constexpr Form kUnitFlags        {"unitFlag",                                   {kMay, kMay, kYes, kYes, kYes}};
constexpr Form kAlignedDepth     {"kDirectionAlign",                            {kMay, kMay, kYes, kMay, kMay}};
constexpr Form kDisabledGemv     {"disableGemv",                                {kMay, kMay, kMay, kMay, kYes}};
constexpr Form kResultByColumns  {"CO2Layout::COLUMN_MAJOR",                    {kNo,  kNo,  kNo,  kNo,  kYes}};
constexpr Form kPlainResultToL1  {"way from L0C to L1 with a quantPre of NoQuant", {kNo, kNo, kNo, kNo,  kYes}};

// The later chips accept fmOffset, enSsparse and the Winograd flags, and ignore them.
constexpr arch::Feature kHeedsOldMmadOptions{1, 1, 0, 0, 0};
// The copy from ND to NZ is done in software there, through this much free UB.
constexpr arch::Figure kFractalStagingBytes{8192, 8192, 0, 0, 0};

constexpr MovedTypes kFilled        {"",               {kWords | kHalf, kWords | kHalf, kWide, kWide, kWide}};
constexpr MovedTypes kLoadedFromGm  {" from GM",       {kOldest, kOldest, kUsual, kUsual, kUsual | kNarrow}};
// The 310B's page leaves out int4, which its Mmad takes.
constexpr MovedTypes kLoadedFromL1  {" from L1",       {kOldest, kOldest | kNibbles, kUsual | kNibbles, kUsual | kNibbles, kUsual | kNarrow}};
constexpr MovedTypes kLoadedAsGrid  {"",               {0, 0, 0, 0, kFactors | kNarrow}};
constexpr MovedTypes kTurned        {"",               {0, 0, kFactors | kNibbles, kFactors | kNibbles, kFactors | kNarrow}};
constexpr MovedTypes kUnfolded      {" with a filter", {kBytes | kHalf, kBytes | kHalf | kNibbles, kFactors | kNibbles, kFactors | kNibbles, kFactors | isa::kFloats8}};
constexpr MovedTypes kMadeFractals  {" from ND to NZ", {kIntegers | kFloats, kIntegers | kFloats, kUsual | kNibbles, kUsual | kNibbles, kUsual | set_of(DataType::kBool) | kNarrow}};
constexpr MovedTypes kScales        {" into the Fixpipe buffer", {0, 0, isa::kLongs, isa::kLongs, isa::kLongs}};

//                                 parameter            least most   unit
constexpr Limit kImageHeight      {"l1H",               0,    32767, 1,  kError};
constexpr Limit kImageWidth       {"l1W",               0,    32767, 1,  kError};
constexpr Limit kFirstWindow      {"mStartPt",          0,    32767, 1,  kError};
constexpr Limit kWindows          {"mExtension",        0,    kAny,  16, kWarning, ", unless it reaches the last fractal"};
constexpr Limit kBoundary         {"the boundary",      1024, kAny,  1,  kError,   ", or 0 for none; SetLoadDataBoundary sets it"};
constexpr Limit kUnfoldedPitch    {"dstStride",         1,    kAny,  1,  kWarning, "; SetLoadDataRepeat sets it"};
constexpr Limit kStridedPitch     {"dstStride",         1,    kAny,  1,  kError,   "; SetLoadDataRepeatWithStride sets it"};
constexpr Limit kSourcePitch      {"srcDValue",         1,    kAny,  1,  kWarning};
constexpr Limit kGroupPitch       {"dstNzC0Stride",     1,    kAny,  1,  kWarning};
constexpr Limit kRowPitch         {"dstNzNStride",      1,    kAny,  1,  kWarning};
constexpr Limit kMatrixPitch      {"dstNzMatrixStride", 0,    16384, 1,  kWarning};
constexpr Limit kWideRow          {"dValue",            0,    (1 << 21) - 1, 1, kError};
constexpr Limit kMatricesFromUb   {"ndNum",             1,    1,     1,  kError,   " for a source in UB"};
constexpr Limit kRowsFromUb       {"nValue",            1,    kAny,  1,  kWarning, " for a source in UB"};
constexpr Limit kColumnsFromUb    {"dValue",            1,    kAny,  1,  kWarning, " for a source in UB"};
constexpr Limit kBiasBlocks       {"blockLen",          0,    kAny,  2,  kError,   " for the bias table of this chip"};
constexpr Limit kFractalColumns   {"nSize",             0,    kAny,  16, kError,   " for a result in NZ"};
constexpr Limit kSplitColumns     {"nSize",             0,    kAny,  8,  kError,   " when channels are split"};
constexpr Limit kRowBytesInL1     {"the size in bytes of a row", 0, kAny, 32, kError, " for a result in L1"};
constexpr Limit kResultPitch      {"dstStride",         1,    kAny,  1,  kWarning};
constexpr Limit kResultMatrixPitch{"srcNdStride",       0,    512,   1,  kError};
constexpr Limit kResultRowStep    {"srcNzC0Stride",     1,    kAny,  1,  kError};
constexpr Limit kFlaggedRowStep   {"srcNzC0Stride",     1,    1,     1,  kError,   " with a unitFlag"};
constexpr Limit kDualMode         {"dualDstCtl",        0,    2,     1,  kError};
constexpr Limit kDualRows         {"mSize",             0,    kAny,  2,  kError,   " when two vector cores share the rows"};
constexpr Limit kDualColumns      {"nSize",             0,    kAny,  32, kError,   " when two vector cores share the columns"};
constexpr Limit kScaledDepth      {"k",                 0,    kAny,  64, kError,   " for a product with scales"};
constexpr Limit kSplitUnitFlag    {"unitFlag",          0,    0,     1,  kError,   " when channels are split"};
// clang-format on

}  // namespace limit

void require_in(Core& core, const Call& call, const char* operand, const View& view, isa::Space space);
void require_form(Core& core, const Call& call, const Form& form);
void require_moved_type(Core& core, const Call& call, const MovedTypes& types, DataType type);
void hold_to(Core& core, const Call& call, const Limit& limit, uint64_t value);
// For a parameter that is set, and that the chip ignores in this form of the call.
void warn_ignored(Core& core, const Call& call, const char* parameter, const char* condition);
// The chip writes such bytes in no fixed order. `cause` names the parameters.
void report_own_overlap(Core& core, const Call& call, Severity severity, std::string_view cause);

// The type of the sums of `a` times `b`: `wanted` if the chip can give that, and else its usual one. Ends the run if
// the chip has no such product.
DataType accumulator_of(Core& core, const Call& call, DataType a, DataType b, DataType wanted = DataType::kOther);
// Ends the run unless such factors go with scales, or without them, as they are given.
void require_scaling(Core& core, const Call& call, DataType factors, bool has_scales);

}  // namespace belay::kernel
