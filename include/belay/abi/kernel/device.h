// What the kernel headers call. Each function acts on the core that the calling thread stands for, and turns its
// plain arguments into instructions. Nothing here is for authors to call, and all of it may change.
//
// Counts are wide on purpose: the library sees a value before the chip's narrower field cuts it.
#pragma once

#include <cstdint>

#include "belay/abi/data_type.h"
#include "belay/abi/kernel/features.h"
#include "belay/abi/opcode.h"
#include "belay/abi/page.h"
#include "belay/abi/source_location.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

using isa::Opcode;
using isa::Page;
using isa::Pipe;
using isa::Space;

struct Call {
  const char* api;  // as the author spelt it
  SourceLocation where;
};

// A tensor from its first element on.
struct View {
  uint64_t address = 0;  // a pointer in global memory, an offset in a local one
  uint32_t bytes = 0;    // what a local tensor takes its size to be
  uint32_t buffer_begin = 0;
  uint32_t buffer_bytes = 0;
  uint32_t slot = 0;  // which buffer of a queue; 0 for any other tensor
  Space space = Space::kNone;
  DataType type = DataType::kOther;
  uint8_t caching = 0;  // of isa::Caching
};

constexpr int64_t kPacked = -1;        // a repeat stride that leaves no gap
constexpr int64_t kFirstElement = -1;  // a block stride with which that element stands in every lane

struct Strided {
  View view;
  int64_t block_stride = 1;  // in 32-byte blocks
  int64_t repeat_stride = kPacked;
};

// Which lanes a vector call covers.
struct Extent {
  // kCountOrRegister is the count form with isSetMask = false, which not every chip heeds.
  enum class Form : uint8_t { kCount, kPrefix, kBits, kRegister, kCountOrRegister };
  Form form = Form::kRegister;
  uint64_t low = 0;
  const uint64_t* bits = nullptr;  // kBits: one word, or two for 16-bit lanes
  int64_t repeats = 1;
};

// The commonest calls take their arguments by value, in whole words. Nothing then has to lie in the kernel's memory,
// where every load and store is watched.
#define BELAY_INLINE __attribute__((always_inline)) inline

// What a vector call needs to know of a local tensor or a scalar.
struct Brief {
  uint64_t place;  // a scalar's bits; or the address, with buffer_begin above it
  uint64_t kind;   // buffer_bytes, with the space and the type above it
};

BELAY_INLINE constexpr Brief brief_of(const View& view) {
  return {view.address | uint64_t{view.buffer_begin} << 32,
          view.buffer_bytes | static_cast<uint64_t>(view.space) << 32 | static_cast<uint64_t>(view.type) << 40};
}

constexpr Brief kNoSource = brief_of({});

constexpr View view_of(Brief brief) {
  const auto space = static_cast<Space>(brief.kind >> 32);
  const auto type = static_cast<DataType>(brief.kind >> 40);
  const bool is_scalar = space == Space::kImmediate;
  return {is_scalar ? brief.place : static_cast<uint32_t>(brief.place),
          0,
          is_scalar ? 0 : static_cast<uint32_t>(brief.place >> 32),
          static_cast<uint32_t>(brief.kind),
          0,
          space,
          type};
}

struct Work {
  Opcode opcode;
  uint8_t mode;
  Extent::Form form;
  uint8_t reserved;  // repeatStrideMode, strideSizeMode and halfBlock, from the lowest bit up
};

// 16 bits for the destination, and above those for each of the two sources.
struct Strides {
  uint64_t blocks;
  uint64_t repeats;
};

constexpr Strided with_strides(const View& view, Strides strides, int place) {
  return {view, static_cast<uint16_t>(strides.blocks >> 16 * place),
          static_cast<uint16_t>(strides.repeats >> 16 * place)};
}

// ---- Masks and other vector state
void set_mask_counts(bool counter_mode, SourceLocation where = {});
void set_mask(uint64_t high, uint64_t low, SourceLocation where);
uint64_t mask_count();  // 0 unless the mask is in the counter mode
void set_mask_prefix(const Call& call, DataType type, int64_t lanes);
void set_dequant_scale(const Call& call, float scale);
// The register gets the parameters of CastDequant, or their address, and no longer holds a scale for the other calls.
void set_dequant_factors(const Call& call, const View& factors);
// What InitSocState does, and a TPipe.
void initialize_state();

// ---- Vector computation
void lanewise(const Call& call, Opcode opcode, uint8_t mode, const Extent& extent, const Strided& dst,
              const Strided& src0, const Strided& src1);
void lanewise_by_count(const char* api, SourceLocation where, Work work, int64_t count, Brief dst, Brief src0,
                       Brief src1);
void lanewise_by_repeats(const char* api, SourceLocation where, Work work, uint64_t low, const uint64_t* bits,
                         int64_t repeats, Strides strides, Brief dst, Brief src0, Brief src1);
// `dst = left OPERATOR right`, on whole tensors.
void combine_tensors(const Call& call, Opcode opcode, isa::Comparison comparison, const View& dst, const View& left,
                     const View& right);
// Ends the run, for the fields of a Work's `reserved` that are set.
[[noreturn]] void refuse_reserved(const Call& call, uint8_t reserved);
// A null `dst` is the compare register.
void compare(const Call& call, isa::Comparison comparison, const Extent& extent, const View* dst, const Strided& src0,
             const Strided& src1);
// Whichever of `selector` and `src1` is null comes from the compare register.
void select(const Call& call, bool same_bits_each_repeat, const Extent& extent, const Strided& dst,
            const View* selector, const Strided& src0, const Strided* src1);
void move_compare_mask(const Call& call, const View& tensor, bool to_register);
void select_by_bytes(const Call& call, const View& dst, const View& src0, const View& src1, const View& mask,
                     const View& scratch, uint32_t rows, uint32_t row_elements, uint32_t mask_row_elements,
                     bool may_overwrite_mask);

struct Reducing {
  Opcode opcode;
  isa::Reduction reduction;
  isa::ReduceResult result;
  Extent::Form form;
};
void reduce(const char* api, SourceLocation where, Reducing work, uint64_t low, const uint64_t* bits, int64_t repeats,
            int64_t dst_repeat_stride, int64_t src_block_stride, int64_t src_repeat_stride, Brief dst, Brief src,
            Brief scratch);
// `dst.repeat_stride` counts results of one repeat.
BELAY_INLINE void reduce(const Call& call, Opcode opcode, isa::Reduction reduction, isa::ReduceResult result,
                         const Extent& extent, const Strided& dst, const Strided& src, const View& work) {
  reduce(call.api, call.where, {opcode, reduction, result, extent.form}, extent.low, extent.bits, extent.repeats,
         dst.repeat_stride, src.block_stride, src.repeat_stride, brief_of(dst.view), brief_of(src.view),
         brief_of(work));
}
// The value, or the index, that the latest reduction left in its register.
void read_reduce_register(const Call& call, Page page, bool index, DataType type, void* value);

void broadcast_blocks(Call call, Strided dst, View src, int64_t repeats);
// `indexed` is the side that `offsets` point into: the source of a gather, the destination of a scatter.
void move_indexed(const Call& call, Opcode opcode, const Extent& extent, const Strided& packed, const View& indexed,
                  const View& offsets, uint64_t base_bytes);
// An immediate `pattern` names a built-in one. Returns how many elements were kept.
uint64_t gather_mask(const Call& call, const View& dst, const Strided& src, const Strided& pattern, bool counts,
                     uint64_t lanes, int64_t repeats);
uint64_t kept_count();  // the same again
void transpose_square(const Call& call, const View& dst, const View& src);
void transpose_channels(const Call& call, const View& dst, const View& src, const View& scratch, uint64_t batches,
                        uint64_t channels, uint64_t positions, bool channels_become_last);
// Each list holds sixteen results of GetPhyAddr; the strides are in blocks.
void transpose_blocks(const Call& call, DataType type, const uint64_t* dst_list, const uint64_t* src_list,
                      bool dst_high_half, bool src_high_half, int64_t repeats, int64_t dst_stride, int64_t src_stride);
void sort32(const Call& call, const View& dst, const View& scores, const View& indices, int64_t repeats);
void merge_sort(const Call& call, const View& dst, const View* lists, const uint16_t* lengths, uint32_t valid_bits,
                bool stop_when_exhausted, int64_t repeats);
void read_merge_counts(const Call& call, uint16_t* counts);

// ---- Copies
struct Rows {
  int64_t count;
  int64_t length;
  int64_t src_gap;
  int64_t dst_gap;
};

struct Padding {
  bool has_value = false;
  int64_t left_elements = 0;
  int64_t right_elements = 0;
  uint64_t value = 0;
};

void copy_elements(Call call, View dst, View src, int64_t count);
// Lengths and gaps in blocks.
void copy_blocks(Call call, View dst, View src, Rows rows);
// Lengths and the global side's gap in bytes; the local side's gap in blocks.
void copy_padded(Call call, View dst, View src, Rows rows, Padding padding);
// Rows at any pitch, for the copies that CANN builds from simpler ones. A local row is filled up with zeros.
void copy_pitched(const Call& call, const View& dst, const View& src, uint64_t rows, uint64_t row_bytes,
                  uint64_t dst_pitch_bytes, uint64_t src_pitch_bytes);
// As copy_padded, with no gap between the rows in UB.
void copy_compact(Call call, View dst, View src, Rows rows, Padding padding);

// In elements. The first axis is the innermost.
struct CopyAxis {
  uint64_t src_stride;
  uint64_t dst_stride;
  uint64_t size;
  uint64_t left_padding;
  uint64_t right_padding;
};
void copy_axes(const Call& call, const View& dst, const View& src, const CopyAxis* axes, uint32_t count,
               bool pads_with_nearest, uint64_t constant);

// Every later copy between global memory and UB, in one direction, is repeated in two such loops.
struct CopyLoop {
  uint64_t count = 1;
  uint64_t src_step_bytes = 0;
  uint64_t dst_step_bytes = 0;
};
void set_copy_loops(const Call& call, bool of_loads, CopyLoop inner, CopyLoop outer);

void lock(const Call& call, Pipe pipe, int64_t id);
void unlock(const Call& call, Pipe pipe, int64_t id);
uint8_t reserve_mutex(const Call& call);
void release_mutex(const Call& call, int64_t id);

// What a raw pointer points at, with the variable that it lies in. On the chip a pointer is an offset, and kernels also
// make one from a number.
View view_at(Space space, const volatile void* pointer, DataType type);
uint64_t start_of(Space space);
uint32_t dynamic_ub_bytes();
// Comes before each call of the C API, which auto-sync does not cover.
void note_c_call();

// One axis of a SliceInfo, in elements but for the burst.
struct Slice {
  uint64_t first;
  uint64_t last;
  uint64_t gap;
  uint64_t burst_blocks;
  uint64_t length;
};
// Axis 0 is the innermost.
void copy_slices(const Call& call, const View& dst, const View& src, const Slice* to, const Slice* from, uint32_t axes);

// The fields of Nz2NdParamsFull.
struct FromFractals {
  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int64_t src_matrix_fractals;
  int64_t src_column_rows;
  int64_t dst_pitch;
  int64_t dst_matrix_pitch;
};
void copy_from_fractals(const Call& call, const View& dst, const View& src, const FromFractals& shape);
void fill_global(const Call& call, const View& dst, uint64_t value, uint64_t count);
void set_pad_value(uint64_t value);
void set_atomic(const Call& call, isa::Reduction reduction, DataType type);
void set_atomic_type(const Call& call, DataType type);

// ---- Scalar access, beside that in scalar_access.h
void load(const Call& call, const View& element, void* value, uint32_t bytes, bool bypasses_cache = false);
void store(const Call& call, const View& element, const void* value, uint32_t bytes, bool bypasses_cache = false);
// A load whose value the kernel does not depend on.
void peek(const Call& call, const View& element, void* value, uint32_t bytes);
void warn_size_unknown(const Call& call);
// Writes back the line of `line`, if that is in global memory, or the entire scalar cache.
void flush_cache(const Call& call, const View& line = {}, bool entire = false);
void await_scalar_accesses(const Call& call);
void cast_scalar(const Call& call, isa::CastMode mode, const View& value, DataType to, void* result);

// ---- Pipes, pools and queues. Handle 0 is one that was never initialised.
using Handle = uint32_t;

struct QueueKind {
  Space space;
  Pipe producer;
  Pipe consumer;
  int32_t depth;
  bool is_tscm_from_ub = false;
};

Handle open_pipe(const Call& call, void* pipe);
void close_pipe(void* pipe, bool waits_for_all);
void* current_pipe();
// A pool inside `parent`, or over the same bytes as `shared` if that is not 0. With `max_buffers` 0 it has no limit.
Handle open_pool(const Call& call, Handle parent, Handle shared, Space space, int64_t bytes, uint32_t max_buffers);
void reset_pool(const Call& call, Handle pool);
View reserve_buffer(const Call& call, Handle pool, Space space, int64_t bytes);
View place_buffer(const Call& call, Space space, uint64_t offset_bytes, uint64_t bytes);
View remaining_buffer(const Call& call, Space space = Space::kUnified);
// A LocalMemAllocator hands out this tensor.
void note_static_buffer(const Call& call, const View& buffer);
Handle open_queue(const Call& call, Handle pool, const QueueKind& kind, int64_t buffers, int64_t bytes);
Handle open_queue_at(const Call& call, Handle pool, const QueueKind& kind, const View* buffers, uint32_t count);
View allocate(Call call, Handle queue);
void enqueue(Call call, Handle queue, View tensor, Pipe producer, Pipe consumer);
// The oldest tensor, or `wanted` if that is not null.
View dequeue(Call call, Handle queue, const View* wanted);
void release(Call call, View tensor);
void await_consumers(const Call& call, Handle queue);
int32_t user_tag(const Call& call, const View& tensor, const int32_t* new_tag = nullptr);
View buffer_in_slot(const Call& call, uint32_t slot);
int32_t queued_count(const Call& call, Handle queue);
bool has_idle_buffer(const Call& call, Handle queue);

// ---- Synchronisation
void barrier(const char* api, SourceLocation where, Pipe pipe);
inline void barrier(const Call& call, Pipe pipe) { barrier(call.api, call.where, pipe); }
void flag(Call call, Opcode opcode, Pipe from, Pipe to, int64_t id);
int8_t free_event(Call call, Pipe from, Pipe to, bool reserve);
void release_event(const Call& call, Pipe from, Pipe to, int64_t id);
// The other cores wait for the work of `pipe`, and `waiter` waits for theirs.
void sync_all(const Call& call, bool vector_only, Pipe pipe = Pipe::kAll, Pipe waiter = Pipe::kAll);
// The soft form, which meets in memory. That must hold zeros, unless the call clears it. `cores` is 0 for all.
void sync_all_through(const Call& call, const View& global, const View& local, int64_t cores, bool clears = false);
void cross_core_set(const Call& call, uint8_t mode, uint32_t id, Pipe pipe);
void cross_core_wait(const Call& call, uint32_t id, uint8_t mode = 0, Pipe waiter = Pipe::kAll);
void mailbox(const Call& call, bool post, int64_t block, int64_t id);
// IBSet and IBWait, whose mailbox lies in `global`.
void signal_through(const Call& call, bool post, bool vector_only, const View& global, const View& local, int64_t block,
                    int64_t id);
// NotifyNextBlock and WaitPreBlock.
void keep_block_order(const Call& call, bool notifies);

// Once for each core, or never.
enum class TaskMark : uint8_t { kWaitsForLast, kStartsNext };
void mark_task(const Call& call, TaskMark mark);
// A GroupBarrier keeps its signals in the last bytes of UB, and a cube group one message more.
constexpr uint64_t kGroupUbBytes = 1600;
void use_end_of_ub(const Call& call, uint64_t bytes);

// ---- The launch
struct Identity {
  int64_t block = 0;  // shared by the cube core and the vector cores of one group
  int64_t block_count = 0;
  int64_t sub_block = 0;
  int64_t sub_block_count = 1;
};

Identity identity();
uint8_t* system_workspace();
uint8_t* user_workspace();
void load_tiling(const Call& call, void* into, const void* tiling, uint64_t offset_bytes, uint64_t bytes);

// Called while a kernel library loads, for what the vendor's build reads out of the source.
bool declare_kernel_type(bool for_this_key, isa::KernelType type);
bool declare_typed_key(uint64_t key);
bool declare_tiling_key(uint64_t key);

// What a kernel that declares no type gives away by the APIs that it names.
enum class Use : uint8_t { kVector, kCube, kMatmulClient };
bool declare_use(Use use);

// ---- Diagnostics
struct PrintArgument {
  enum class Kind : uint8_t { kSigned, kUnsigned, kReal, kPointer } kind;
  uint8_t bytes;
  uint64_t bits;
  double real;
};

// Returns the length of the text.
int print(const char* format, const PrintArgument* arguments, uint32_t count);
void dump_register(const Call& call, const uint8_t* bytes, DataType type, uint32_t label, uint64_t count);
// With a shape, exactly `shown` elements are printed.
void dump(const Call& call, const View& tensor, uint32_t label, uint64_t count, uint32_t row_elements = 0,
          uint64_t shown = 0);
// False in a kernel that was built with ASCENDC_DUMP as 0.
bool has_debug_calls();
[[noreturn]] void fail_assertion(const Call& call, const char* expression, const char* format,
                                 const PrintArgument* arguments, uint32_t count);
// For ASSERT, which the chip leaves out.
bool checks_assertions();
void warn_of_assertion(const char* api, SourceLocation where, const char* expression);
[[noreturn]] void unsupported(const Call& call, const char* reason);
[[noreturn]] void refuse_parameter(const Call& call, const char* parameter);

// Reports a SoC or a dtype that the page does not list.
void follow(const Call& call, Page page, DataType type = DataType::kOther);
// Warns of a use that the page forbids, and that Belay can run. `what` follows the call's name.
void warn_against_page(const Call& call, const char* what);

// For a parameter that is reserved, or that Belay does not model.
inline void require_default(const Call& call, const char* parameter, bool is_default) {
  if (!is_default) refuse_parameter(call, parameter);
}

}  // namespace belay::kernel
#pragma GCC visibility pop
