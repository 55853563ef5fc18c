// A core as the API's calls see it: what they remember between them, and the checks of their arguments.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "belay/abi/kernel/device.h"
#include "kernel/arrays.h"
#include "kernel/buffers.h"
#include "kernel/cube/state.h"
#include "kernel/cut_values.h"
#include "kernel/decoded_calls.h"
#include "kernel/reg/state.h"
#include "kernel/simt/block.h"
#include "machine/core.h"

namespace belay::kernel {

using machine::CoreKind;

enum class MaskSource : uint8_t { kLastKernel, kCall, kSetVectorMask };

// How the kernel has set one bit of saturation.
struct SaturationSetting {
  std::optional<bool> first;
  bool is_left_changed = false;
  SourceLocation where;
};

// What earlier calls leave for later ones.
struct ControlState {
  // As every count form does.
  void reset_mask() {
    mask = {UINT64_MAX, UINT64_MAX};
    mask_counts = false;
    knows_mask_mode = true;
    mask_source = MaskSource::kCall;
  }

  std::array<uint64_t, 2> mask{~uint64_t{0}, ~uint64_t{0}};
  bool mask_counts = false;
  bool knows_mask_mode = false;
  MaskSource mask_source = MaskSource::kLastKernel;
  isa::Saturation saturation;
  std::optional<float> dequant_scale;
  View dequant_factors;
  uint16_t scalar_atomic_type = 0;  // of SetStoreAtomicConfig
  std::optional<uint64_t> pad_value;
  struct Loops {
    bool is_on() const { return inner.count != 1 || outer.count != 1; }

    CopyLoop inner;
    CopyLoop outer;
    SourceLocation set_at;
  };
  Loops load_loops;
  Loops store_loops;
  isa::Reduction atomic = isa::Reduction::kNone;
  DataType atomic_type = DataType::kFloat32;
  SourceLocation atomic_set_at;
  SourceLocation mask_counts_set_at;
  SourceLocation mask_set_at;
  std::array<SaturationSetting, 5> saturation_settings;  // in the order of isa::Saturation
};

// What the vector unit's result registers are documented to hold.
struct ResultRegisters {
  enum class Value : uint8_t { kNone, kSum, kExtreme };
  Value value = Value::kNone;
  DataType type = DataType::kOther;
  bool has_index = false;
  bool has_merge_counts = false;
  uint64_t kept_count = 0;  // by GatherMask
};

constexpr uint32_t kCrossCoreIds = 16;

struct Mutex {
  std::optional<isa::Pipe> pipe;  // that has locked it last
  bool is_locked = false;
  SourceLocation locked_at;
};

// Who holds which event ids: the kernel by AllocEventID, or a queue for one of its tensors.
struct EventIds {
  // One bit for each id.
  struct Ids {
    uint8_t reserved = 0;
    uint8_t queued = 0;
    uint8_t orphaned = 0;  // still reserved when the last TPipe ended: free again, but the kernel may yet release it
  };

  Ids& of(isa::Pipe from, isa::Pipe to) { return ids[isa::index_of(from)][isa::index_of(to)]; }

  std::array<std::array<Ids, isa::kPipes.size()>, isa::kPipes.size()> ids{};

  std::array<Mutex, 32> mutexes;
  uint32_t reserved_mutexes = 0;
  bool has_c_calls = false;

  // The hardware SyncAll has cross-core flags of its own.
  bool has_synced_all = false;
  bool has_block_order = false;  // from InitDetermineComputeWorkspace
  std::optional<SourceLocation> sync_all_flag_used_at;

  // The cross-core flags that this core has set in a mode that reaches itself.
  struct OwnSets {
    uint8_t mode = 0;
    int unawaited = 0;
  };
  std::array<OwnSets, kCrossCoreIds> own_sets{};
  std::array<bool, 2> has_marked_task{};  // by TaskMark
};

class Core : public machine::Core {
 public:
  explicit Core(const machine::Seat& seat);

  // Throws MisplacedCall on a thread that is no core.
  static Core& current() {
    if (current_or_null() == nullptr) refuse_call();
    return *current_or_null();
  }
  static Core* current_or_null() { return static_cast<Core*>(machine::Core::current_or_null()); }

  bool run();

  // A lane is as wide as the type unless `lane_bits` says otherwise.
  [[gnu::always_inline]] isa::Operand operand(const View& view, const isa::Lanes& lanes, uint32_t lane_bits = 0) const {
    if (lane_bits == 0) lane_bits = size_bits(view.type);
    return {.space = view.space,
            .type = view.type,
            .lane_bits = static_cast<uint8_t>(lane_bits),
            .alignment_bytes = isa::alignment_bytes(view.space),
            .address = view.address,
            .repeat_stride_bytes = lanes.per_repeat * lane_bits / 8,
            // By its members, since a copy of the whole would have to wait for the stores that made it.
            .lanes = {lanes.repeats, lanes.per_repeat, lanes.in_last, lanes.has_holes, {lanes.bits[0], lanes.bits[1]}},
            .buffer = view.space == Space::kGlobal ? chip.region_near(view.address)
                                                   : isa::Region{view.buffer_begin, view.buffer_bytes},
            .caching = view.caching};
  }
  // Rows of bytes, `pitch_bytes` apart.
  isa::Operand rows(const View& view, uint64_t count, uint64_t row_bytes, uint64_t pitch_bytes) const {
    isa::Operand result = operand(view, isa::Lanes::rows(count, row_bytes), 8);
    result.repeat_stride_bytes = pitch_bytes;
    return result;
  }

  // A signal of `pipe` to `other_pipe`, or its wait for one. `event` is a flag's id or a queue's slot.
  void issue_order(const Call& call, Opcode opcode, Pipe pipe, Pipe other_pipe, int64_t event, uint8_t mode = 0) {
    isa::Instruction instruction{opcode, pipe, call.api, call.where};
    instruction.other_pipe = other_pipe;
    instruction.event = event;
    instruction.mode = mode;
    issue(instruction);
  }

  // Reports a value that its field cannot hold, and returns what the chip would be left with.
  uint64_t within(const Call& call, const char* parameter, int64_t value, uint64_t highest) {
    return static_cast<uint64_t>(value) <= highest ? value : cut_to_field(call, parameter, value, highest);
  }

  // CANN would not compile a call whose tensors differ in type.
  void require_same_type(const Call& call, const View& first, const View& second) {
    if (first.type != second.type && second.space != Space::kNone) refuse_types(call, first.type, second.type);
  }

  // Ends the run unless the chip has this call for `type`.
  void require_type(const Call& call, DataType type, bool is_supported);

  // For a call that works on this SoC in practice, or may, although its page does not list the SoC.
  void warn_undocumented(const Call& call);

  // A finding that the run goes on after; only with checks on.
  template <typename... Args>
  void report(const Call& call, Rule rule, Severity severity, fmt::format_string<Args...> format, Args&&... args) {
    if (chip.launch.checks != check::Level::kOff)
      reporter.report(call.where, rule, severity, format, std::forward<Args>(args)...);
  }

  // An error after which going on is meaningless.
  template <typename... Args>
  [[noreturn]] void fail(const Call& call, Rule rule, fmt::format_string<Args...> format, Args&&... args) {
    fail(Finding::at(call.where, rule, Severity::kError, fmt::format(format, std::forward<Args>(args)...)));
  }
  using machine::Core::fail;

  // In a mixed launch both sides run one source, and CANN compiles the vector side's work out of the cube side.
  bool skips_vector_work() const { return kind == CoreKind::kCube; }
  // Likewise the cube side's out of the vector side, except what a Matmul has its cube core do.
  bool skips_cube_work() const {
    return kind == CoreKind::kVector && soc().core().separate_vector_cores && !cube.is_serving;
  }
  // The same for a call whose work would be lost. It is an error if no cube core is there to make it.
  bool leaves_to_cube(const Call& call);
  // Whether a copy between these two memories is the other side's.
  bool skips_copy(isa::Space dst, isa::Space src) const;

  Identity identity;
  ControlState control;
  ResultRegisters results;
  Buffers buffers;
  EventIds events;
  CubeState cube;
  std::vector<StaticArray> arrays;
  reg::FunctionState function;
  std::unique_ptr<simt::Block> block;  // made when first needed
  DecodedCalls decoded;
  CutValues cuts;
  // For each group: what SetHcclContext has set, and the tasks of the objects that Finalize has ended.
  std::array<uint8_t*, 2> hccl_contexts{};
  std::array<uint32_t, 2> hccl_tasks_ended{};

 private:
  [[noreturn]] static void refuse_call();
  [[noreturn]] void refuse_types(const Call& call, DataType first, DataType second);
  uint64_t cut_to_field(const Call& call, const char* parameter, int64_t value, uint64_t highest);
};

}  // namespace belay::kernel
