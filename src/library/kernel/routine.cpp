#include "library/kernel/routine.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/arithmetic.h"
#include "library/accuracy.h"

namespace belay::library {
namespace {

using isa::Opcode;
using isa::Space;

constexpr uint8_t kLaneSteps = 2;
constexpr uint8_t kRowSteps = 10;
constexpr size_t kMaxOperands = 6;

bool is_left_out(const Operand& operand) { return operand.space == Space::kNone && operand.type == DataType::kOther; }
bool is_in_memory(const Operand& operand) { return operand.space != Space::kImmediate && !is_left_out(operand); }

// The results or the sources of one instruction.
class Side {
 public:
  explicit Side(Operands operands) : operands_(operands.begin(), operands.size()) {
    for (const Operand& operand : operands) {
      if (is_in_memory(operand)) in_memory_.at(in_memory_count_++) = operand;
    }
  }

  std::span<const Operand> in_memory() const { return {in_memory_.data(), in_memory_count_}; }

  // Up to `lanes` of one row of each operand. `packed` has the bytes of those in memory.
  template <typename Byte>
  Arrays piece(std::span<Byte* const> packed, uint64_t row, uint64_t first_lane, uint64_t lanes) {
    auto next = packed.begin();
    for (size_t i = 0; i < operands_.size(); ++i) {
      const Operand& operand = operands_[i];
      if (is_left_out(operand)) continue;
      const bool is_scalar = operand.space == Space::kImmediate;
      const uint64_t row_bytes = divide_up(operand.lanes.per_repeat * operand.lane_bits, 8);
      const uint8_t* bytes = is_scalar ? reinterpret_cast<const uint8_t*>(&operand.address)
                                       : *next++ + row * row_bytes + first_lane * operand.lane_bits / 8;
      arrays_[i] = {operand.type, const_cast<uint8_t*>(bytes),
                    is_scalar ? 1 : std::min(lanes, operand.lanes.per_repeat - first_lane)};
    }
    return {arrays_.data(), operands_.size()};
  }

 private:
  std::span<const Operand> operands_;
  std::array<Operand, kMaxOperands> in_memory_;
  size_t in_memory_count_ = 0;
  std::array<Array, kMaxOperands> arrays_;
};

}  // namespace

bool overlap(const Operand& a, const Operand& b) {
  return a.space == Space::kUnified && b.space == Space::kUnified && !a.lanes.empty() && !b.lanes.empty() &&
         a.address < b.address + b.reach_bytes() && b.address < a.address + a.reach_bytes();
}

namespace {

// The guide lists these, and adds that it may be true of only some forms of each.
constexpr Api kMayUseTopUb[] = {Api::kDigamma, Api::kDropOut, Api::kLayerNorm, Api::kLgamma, Api::kPower, Api::kSign};

void check_top_is_free(kernel::Core& core, const LibraryCall& call) {
  if (!core.has(arch::kRoutinesUseTopUb) || std::ranges::count(kMayUseTopUb, call.id) == 0) return;
  const uint32_t reserved_bytes = arch::kSelectScratchBytes[core.soc().arch()];
  const uint32_t free_bytes = kernel::remaining_buffer(call).bytes;
  if (free_bytes >= reserved_bytes || core.skips_vector_work()) return;
  core.report(call, rule::kUbCapacity, Severity::kWarning,
              "{} may overwrite the top {} bytes of UB, and the buffers leave only {} free", call.api, reserved_bytes,
              free_bytes);
}

}  // namespace

Routine::Routine(const LibraryCall& library_call, DataType type, std::initializer_list<View> alike)
    : core(kernel::Core::current()), call(library_call), row(row_of(call.id)) {
  if (!core.has(row.support.is_documented)) {
    if (row.support.is_extended)
      core.fail(call, rule::kUnsupportedApi, "{} has no {}; CANN has it for the 950 alone", core.soc().name, call.api);
    core.warn_undocumented(call);
  }
  if (const auto reason = isa::why_not_in(row.support.types[core.soc().arch()], type))
    core.fail(call, rule::kUnsupportedDtype, "{} has no {} {}", core.soc().name, call.api, *reason);
  if (call.refusal != nullptr) kernel::unsupported(call, call.refusal);
  check_top_is_free(core, call);
  // CANN's routines leave the mask as a count form does.
  core.control.reset_mask();
  require_type(type, alike);
}

Problem Routine::problem(uint64_t rows, uint64_t columns, DataType type) const {
  return {core.soc().arch(), rows, columns, size_bytes(type), call.reuses_source};
}

void Routine::require_type(DataType type, std::initializer_list<View> views) const {
  for (const View& view : views) {
    if (is_given(view)) core.require_same_type(call, {.type = type}, view);
  }
}

void Routine::require_type_in(isa::TypeSet types, const View& view, const char* role) const {
  if (const auto reason = is_given(view) ? isa::why_not_in(types, view.type) : std::nullopt)
    core.fail(call, rule::kUnsupportedDtype, "{} has no {} {} here", call.api, role, *reason);
}

void Routine::require_rows(const Matrix& shape, DataType type) const {
  require(shape.pitch != 0, "is given rows of no elements; fill in its shape, or its tiling on the host");
  require(size_bytes(type, shape.pitch) % arch::kBlockBytes == 0,
          "is given rows of {} elements, or {} bytes, which is not a multiple of 32; pad them", shape.pitch,
          size_bytes(type, shape.pitch));
  require(shape.columns != 0 && shape.columns <= shape.pitch, "is to use {} elements of rows that have {}",
          shape.columns, shape.pitch);
}

uint64_t Routine::count(int64_t elements) const { return core.within(call, "count", elements, UINT32_MAX); }

View Routine::take_scratch(const Scratch& need) {
  const uint64_t least = std::min(need.min_bytes, need.max_bytes);
  if (least == 0) return {};
  View scratch = call.scratch;
  if (call.has_scratch && is_spared() && scratch.bytes < least && scratch.space != Space::kNone) {
    core.report(call, rule::kLibraryContract, Severity::kWarning,
                "{} has {} bytes of scratch; it computes in registers on this chip, and needs {} on the others",
                call.api, scratch.bytes, least);
    return {};
  }
  if (call.has_scratch) {
    require(scratch.bytes >= least || scratch.space == Space::kNone,
            "has {} bytes of scratch, and needs at least {}; its size function on the host gives the minimum",
            scratch.bytes, least);
  } else {
    // Without a TPipe, nothing says which bytes are free.
    if (core.buffers.newest_pipe() == nullptr) return {};
    scratch = kernel::remaining_buffer(call);
    if (scratch.bytes < least && is_spared()) return {};
    if (scratch.bytes < least) {
      core.fail(call, rule::kUbCapacity,
                "{} without a scratch tensor needs {} bytes of free UB, and the buffers leave {}; reserve them in the "
                "tiling",
                call.api, least, scratch.bytes);
    }
  }
  scratch.bytes = std::clamp<uint64_t>(scratch.bytes, least, need.max_bytes);
  scratch.type = DataType::kUint8;
  spoil(scratch, scratch.bytes);
  scratch_ = flat(scratch, scratch.bytes);
  return scratch;
}

void Routine::spoil(const View& memory, uint64_t bytes) {
  const Operand dst = flat(kernel::advanced(memory, 0, DataType::kUint8), bytes);
  core.issue(kernel::instruction_for(call, Opcode::kSpoil, isa::Pipe::kVector, {&dst, 1}));
}

bool Routine::is_spared() const { return core.has(arch::kRegisterRoutines) && !is(Api::kSort) && !is(Api::kTopK); }

void Routine::spend(const Operand& src, Operands results) {
  if (is_spared() || src.space != Space::kUnified ||
      std::ranges::any_of(results, [&](const Operand& dst) { return overlap(src, dst); }))
    return;
  // All of it, the padding included.
  Operand whole = src;
  whole.block_lanes_log2 = Operand::kOneBlock;
  whole.lanes = isa::Lanes::rows(1, src.reach_bytes() / size_bytes(src.type));
  issue(Opcode::kSpoil, {&whole, 1}, {}, nullptr);
}

Operand Routine::rows(const View& view, const Matrix& shape) const {
  Operand operand = core.operand(view, isa::Lanes::rows(shape.rows, shape.columns));
  operand.repeat_stride_bytes = size_bytes(view.type, shape.pitch);
  return operand;
}

Operand Routine::each(const View& view, uint64_t row_count, uint64_t elements) const {
  const Operand operand = rows(view, {row_count, elements, elements});
  return size_bytes(view.type, elements) < arch::kBlockBytes ? unaligned(operand) : operand;
}

Operand Routine::columns(const View& view, const Matrix& shape) const {
  return stepped(view, {shape.columns, shape.rows, 1}, shape.pitch);
}

Operand Routine::stepped(const View& view, const Matrix& shape, uint64_t step) const {
  if (step == 1) return rows(view, shape);
  return kernel::spread(core, view, isa::Lanes::rows(shape.rows, shape.columns), size_bytes(view.type, step),
                        size_bytes(view.type, shape.pitch));
}

void Routine::issue(Opcode opcode, std::span<const Operand> outputs, std::span<const Operand> inputs,
                    const isa::Function* function, bool computes) {
  if (outputs.empty() || outputs[0].lanes.empty()) return;
  // One that has left its own buffer is the checker's to report.
  const auto is_in_scratch = [&](const Operand& operand) {
    return overlap(operand, scratch_) &&
           operand.address + operand.reach_bytes() <= operand.buffer.begin + operand.buffer.bytes;
  };
  if (std::ranges::any_of(outputs, is_in_scratch) || std::ranges::any_of(inputs, is_in_scratch)) {
    core.fail(call, rule::kLibraryContract, "{} overwrites {} bytes of {} at UB offset {}, and an operand lies there",
              call.api, scratch_.reach_bytes(), call.has_scratch ? "scratch" : "free UB", scratch_.address);
  }
  isa::Instruction instruction = kernel::instruction_for(call, opcode, isa::Pipe::kVector, outputs, inputs);
  instruction.function = function;
  if (computes) {
    const bool is_hasty = call.is_hasty && !call.is_precise && !core.has(arch::kRegisterRoutines);
    instruction.accuracy = is_hasty ? isa::Accuracy::kCoarse : accuracy_of(call.id);
    if (!takes_any_value) instruction.domain = domain_of(call.id, opcode, core.soc().arch());
  }
  instruction.mode = row.steps != 0 ? row.steps : opcode == Opcode::kMapRows ? kRowSteps : kLaneSteps;
  core.issue(instruction);
}

// What only picks or rounds values passes on infinities and NaN.
bool Routine::saturates() const { return core.control.saturation.of_halves && !is(Api::kWhere) && !is(Api::kTruncate); }

void Routine::step(Opcode opcode, Operands results, Operands sources, const Steps& steps, uint64_t piece_lanes) {
  const isa::Lanes& lanes = results.begin()->lanes;
  Side out(results);
  Side in(sources);
  const auto compute = [&](std::span<uint8_t* const> outputs, std::span<const uint8_t* const> inputs) {
    steps::set_saturation(saturates());
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      for (uint64_t lane = 0; lane < lanes.per_repeat; lane += piece_lanes)
        steps(out.piece(outputs, repeat, lane, piece_lanes), in.piece(inputs, repeat, lane, piece_lanes));
    }
  };
  const isa::Function function = std::cref(compute);
  issue(opcode, out.in_memory(), in.in_memory(), &function, true);
}

template <typename Number>
void Routine::map(Opcode opcode, Operands results, Operands sources, const Arithmetic<Number>& arithmetic) {
  const auto steps = [&](Arrays out, Arrays in) {
    thread_local std::vector<std::vector<Number>> buffers(2 * kMaxOperands);
    std::array<std::span<Number>, 2 * kMaxOperands> numbers;
    const auto room = [&](size_t index, size_t count) {
      if (buffers[index].size() < count) buffers[index].resize(count);
      return numbers[index] = {buffers[index].data(), count};
    };
    for (size_t i = 0; i < out.size(); ++i) room(i, out[i].size());
    for (size_t i = 0; i < in.size(); ++i) {
      const bool is_scalar = sources.begin()[i].space == Space::kImmediate;
      const std::span<Number> given = room(out.size() + i, is_scalar ? out[0].size() : in[i].size());
      load_numbers(in[i].type(), in[i].bytes(), given.first(in[i].size()));
      if (is_scalar) std::ranges::fill(given.subspan(1), given[0]);
    }
    arithmetic({numbers.data(), out.size()}, {&numbers[out.size()], in.size()});
    for (size_t i = 0; i < out.size(); ++i) store_numbers<Number>(out[i].type(), out[i].bytes(), numbers[i]);
    if (row.formula) steps::saturate(out[0]);
  };
  step(opcode, results, sources, std::cref(steps), opcode == Opcode::kMapLanes ? kPieceLanes : kWholeRows);
}

template void Routine::map<double>(Opcode, Operands, Operands, const Arithmetic<double>&);
template void Routine::map<Whole>(Opcode, Operands, Operands, const Arithmetic<Whole>&);

void Routine::move(const Operand& dst, const Operand& src) {
  const isa::Function copy = [&](std::span<uint8_t* const> outputs, std::span<const uint8_t* const> inputs) {
    std::memcpy(outputs[0], inputs[0], size_bytes(dst.type, dst.lanes.total_span()));
  };
  issue(Opcode::kMapLanes, {&dst, 1}, {&src, 1}, &copy);
}

void Routine::fill(const Operand& dst, double value) {
  map_lanes({dst}, {}, [value](Numbers<double> out, Numbers<double> /*in*/) { std::ranges::fill(out[0], value); });
}

void Routine::carry_padding(const View& dst, const View& src, const Matrix& shape) {
  if (dst.address == src.address) return;
  const Matrix padding{shape.rows, shape.pitch - shape.columns, shape.pitch};
  move(unaligned(rows(from_element(dst, shape.columns), padding)),
       unaligned(rows(from_element(src, shape.columns), padding)));
}

}  // namespace belay::library
