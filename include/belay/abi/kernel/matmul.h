// What the Matmul headers call. Like device.h, it is not for authors, and may change.
//
// An object's settings are plain values that its setters write. The library reads them whenever it computes.
#pragma once

#include "belay/abi/host/plain_tilings.h"
#include "belay/abi/kernel/cube.h"

struct MatmulConfig;

#pragma GCC visibility push(default)
namespace belay::kernel {

// In the order of CANN's CubeFormat and LayoutMode.
enum class MatrixFormat : uint8_t { kNd, kNz, kZn, kZz, kNn, kNdAligned, kScalar, kVector, kColumnMajor };
enum class BatchLayout : uint8_t { kNone, kBsngd, kSbngd, kBngs1s2, kNormal };

struct MatrixType {
  DataType type;
  Space space;
  MatrixFormat format;
  BatchLayout layout;
  bool may_transpose;
  bool is_shared;  // by the two vector cores of a group
  MatrixFormat scale_format = MatrixFormat::kNd;
};

// Who drives the cube: vector cores through messages, the cube core itself, or it with the vector cores in step.
enum class Driver : uint8_t { kClient, kDirect, kDualMaster };
// What a policy changes. The last two give each vector core half of a block of C.
enum class PolicyKind : uint8_t { kPlain, kUpper, kLower, kFreeSteps, kMicroscaled, kSplitsRows, kSplitsColumns };

// One block's way out of L0C, as CANN's DataCopyOutParams.
struct BlockOut {
  uint16_t cBurstNum;
  uint16_t burstLen;
  uint16_t srcStride;
  uint32_t dstStride;
  uint16_t oriNSize;
  bool enUnitFlag;
  uint64_t quantScalar;
  uint64_t cbufWorkspaceAddr;
  int32_t curM;
  int32_t curN;
};

struct CallbackData {
  uint64_t tiling = 0;
  uint64_t data = 0;
};

// The hooks take the library's heap for the host's memory, so the arguments lie on the stack.
using LoadCallback = void (*)(const View& l1, uint64_t global, int row, int column, int rows, int columns,
                              CallbackData data);
using StoreCallback = void (*)(uint64_t global, const View& l0c, const BlockOut& block, CallbackData data);

// What the template arguments fix.
struct MatmulKind {
  MatrixType a;
  MatrixType b;
  MatrixType c;
  MatrixType bias;
  Driver driver;
  PolicyKind policy;
  bool loads_steps;      // MDL, where Norm loads one base block at a time
  bool steps_are_free;   // the templates that lift MDL's rules for steps
  bool takes_long_rows;  // intrinsicsCheck
  bool takes_bias;
  bool has_bias_for_each_batch;
  bool batch_fits_l1;
  bool outputs_partial_sums;
  bool splits_channels;
  bool separates_banks;
  bool relu;
  bool has_constant_tiling;
  bool staggers_loads;          // enableKdimReorderLoad
  bool loads_own_way;           // the policy has modules of the author's
  const char* missing_feature;  // what Belay cannot run; null if nothing
  LoadCallback load_a;
  LoadCallback load_b;
  StoreCallback store;
  const MatmulConfig* config;  // for the checks alone; null stands for the default of the template
};

struct MatmulOperand {
  View view;  // an immediate one stands for a row, or a column, of that value
  bool transposed = false;
};

struct MatmulSettings {
  const MatmulKind* kind = nullptr;
  AscendC::tiling::TCubeTiling tiling;
  bool has_tiling = false;
  bool overrides_base_blocks = false;  // the template has replaced other values of the tiling
  bool has_local_workspace = false;
  // -1 leaves the tiling's value.
  int64_t whole_m = -1, whole_n = -1, whole_ka = -1, whole_kb = -1, whole_c_columns = 0;
  int64_t single_m = -1, single_n = -1, single_k = -1;
  MatmulOperand a;
  MatmulOperand b;
  MatmulOperand a_scales;
  MatmulOperand b_scales;
  View bias;
  View scales;  // immediate, or one for each column
  View workspace;
  CallbackData callback_data;
  int32_t batch_a = 0, batch_b = 0;
  uint32_t sub_block = 0;        // whose UB gets C, if the cube core drives
  uint32_t order = 0;            // among the objects of one REGIST_MATMUL_OBJ
  bool restarts = true;          // a setter has been called since the last product
  bool has_new_operand = false;  // SetTensorA or SetTensorB has
  bool has_late_setter = false;  // and after that, one that belongs before them
  Handle engine = 0;
};

struct MatmulOutput {
  View view;
  uint8_t atomic = 0;
  bool is_sequential = false;
  bool waits = true;
};

struct Batches {
  uint32_t a;
  uint32_t b;
  uint32_t a_pitch;  // in elements; 0 leaves it to the layout
  uint32_t b_pitch;
  uint32_t rounds = 1;
  bool has_rounds = false;  // the call is IterateNBatch
};

// Whether the core has nothing more to do in the kernel, because it now serves the vector cores.
bool register_matmuls(const Call& call, Driver driver, uint32_t count);
// A parameter of the MatmulConfig has compiled the call out. A client then loses its message, which is an error.
void report_removed(const Call& call, Driver driver, const char* parameter);
void report_unanswered(const Call& call, const char* parameter);
// `into` is the author's own part of L0C, or has no memory.
bool matmul_iterate(const Call& call, MatmulSettings& matmul, bool accumulates, bool waits, const View& into);
void matmul_fetch(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, const View& copy);
// The address of the next block that an asynchronous Iterate has left in the workspace.
uint64_t matmul_fetch_in_place(const Call& call, MatmulSettings& matmul);
void matmul_all(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, bool is_fake);
void matmul_batches(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, const Batches& batches);
// The next round of IterateNBatch, copied to `dst` if that has memory.
uint64_t matmul_fetch_round(const Call& call, MatmulSettings& matmul, const View& dst);
// For the results in global memory, or for a copy of them on its way to UB.
void matmul_wait(const Call& call, MatmulSettings& matmul, bool for_copy);
void matmul_end(const MatmulSettings& matmul);

}  // namespace belay::kernel
#pragma GCC visibility pop
