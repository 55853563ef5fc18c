#include "check/checker.h"

#include <algorithm>

#include "isa/memory.h"
#include "isa/support.h"

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Space;

constexpr const char* kReads = "reads";
constexpr const char* kWrites = "writes";

}  // namespace

bool Reporter::is_first(const Site& site) {
  if (std::ranges::find(seen_, site) != seen_.end()) return false;
  seen_.push_back(site);
  return true;
}

bool Checker::read(const Instruction& instruction) {
  if (const auto reason = isa::why_unsupported(instruction, soc_.arch())) {
    reporter_.report(instruction.where, rule::kUnsupportedDtype, Severity::kError, "{} has no {} {}", soc_.name,
                     instruction.api, *reason);
    return false;
  }
  if (level_ != Level::kOff && (instruction.opcode == Opcode::kSetFlag || instruction.opcode == Opcode::kWaitFlag))
    check_flag(instruction);
  return std::ranges::all_of(instruction.inputs,
                             [&](const Operand& src) { return check_operand(instruction, src, kReads); }) &&
         std::ranges::all_of(instruction.outputs,
                             [&](const Operand& dst) { return check_operand(instruction, dst, kWrites); });
}

bool Checker::check_operand(const Instruction& instruction, const Operand& operand, const char* verb) {
  switch (operand.space) {
    case Space::kUnified: return check_local(instruction, operand, verb);
    case Space::kGlobal: return check_global(instruction, operand, verb);
    case Space::kNone:
      reporter_.report(
          instruction.where, rule::kQueueMisuse, Severity::kError,
          "{} {} a LocalTensor that has no buffer; take it from AllocTensor, DeQue or TBuf::Get after InitBuffer",
          instruction.api, verb);
      return false;
    default:
      if (!isa::is_cube_memory(operand.space)) return true;
      if (instruction.opcode >= Opcode::kCopy) return check_local(instruction, operand, verb);
      reporter_.report(instruction.where, rule::kParamRange, Severity::kError,
                       "{} {} a tensor in {}; the vector unit works only in UB", instruction.api, verb,
                       isa::name_of(operand.space));
      return false;
  }
}

bool Checker::check_local(const Instruction& instruction, const Operand& operand, const char* verb) {
  const uint64_t reach = operand.reach_bytes();
  if (reach == 0) return true;
  const uint64_t capacity = isa::capacity_bytes(operand.space, soc_.core());
  const std::string_view memory = isa::name_of(operand.space);
  const bool is_inside = operand.address <= capacity && reach <= capacity - operand.address;
  if (is_inside ? level_ == Level::kOff : is_ub_overcommitted_) return is_inside;

  const auto first = static_cast<int64_t>(operand.address - operand.buffer.begin);
  if (!is_inside || first < 0 || first + reach > operand.buffer.bytes) {
    reporter_.report(instruction.where, rule::kUbOutOfBounds, Severity::kError,
                     "{} {} bytes {} to {} of the {}-byte buffer at {} offset {}{}", instruction.api, verb, first,
                     static_cast<int64_t>(first + reach), operand.buffer.bytes, memory, operand.buffer.begin,
                     is_inside ? "" : fmt::format(", which is outside {} altogether", memory));
  }
  if (is_inside && (operand.address & (operand.alignment_bytes - 1)) != 0) {
    reporter_.report(instruction.where, rule::kUbMisaligned, Severity::kError,
                     "{} {} at byte {} of its buffer ({} offset {}), which is not a multiple of {}", instruction.api,
                     verb, first, memory, operand.address, operand.alignment_bytes);
  }
  return is_inside;
}

bool Checker::check_global(const Instruction& instruction, const Operand& operand, const char* verb) {
  const isa::Region& buffer = operand.buffer;
  if (buffer.name == nullptr) {
    const bool is_null = operand.address < (uint64_t{1} << 20);
    reporter_.report(instruction.where, rule::kGmOutOfBounds, Severity::kError, "{} {} global memory {}",
                     instruction.api, verb,
                     is_null ? "through a null pointer: SetGlobalBuffer was not called, or an optional tensor is absent"
                             : "far from every tensor and the workspace; an offset may have wrapped around");
    return false;
  }
  if (buffer.role == isa::Role::kConstant && verb == kWrites) {
    reporter_.report(instruction.where, rule::kGmOutOfBounds, Severity::kError, "{} writes into {}", instruction.api,
                     buffer.name);
    return false;
  }
  const auto first = static_cast<int64_t>(operand.address - buffer.begin);
  const uint64_t end = first + operand.reach_bytes();
  if (first >= 0 && end <= buffer.bytes) return true;

  const bool in_slack = first >= 0 && end <= allocated_bytes(buffer.bytes);
  const bool reads = verb == kReads;
  if (in_slack && (level_ == Level::kOff || (reads && level_ != Level::kStrict))) return true;
  const Severity severity = in_slack || (reads && level_ == Level::kOff) ? Severity::kWarning : Severity::kError;
  const char* remark = in_slack ? "; that stays in the allocator's slack, which nothing guarantees" : "";
  if (buffer.role == isa::Role::kWorkspace) {
    reporter_.report(
        instruction.where, rule::kWorkspaceOutOfBounds, severity,
        "{} {} bytes {} to {} of the workspace, and the tiling function reserved {}; the first {} are the system's, so "
        "ask for GetLibApiWorkSpaceSize() plus the kernel's part{}",
        instruction.api, verb, first, static_cast<int64_t>(end), buffer.bytes, soc_.core().system_workspace_bytes,
        remark);
  } else {
    reporter_.report(instruction.where, rule::kGmOutOfBounds, severity, "{} {} bytes {} to {} of {}, which has {}{}",
                     instruction.api, verb, first, static_cast<int64_t>(end), buffer.name, buffer.bytes, remark);
  }
  return true;
}

void Checker::check_flag(const Instruction& instruction) {
  if (instruction.event < 0 || instruction.event >= arch::kEventIds) {
    reporter_.report(instruction.where, rule::kEventLimit, Severity::kError,
                     "{} uses event id {}; ids run from 0 to {}", instruction.api, instruction.event,
                     arch::kEventIds - 1);
  }
  if (instruction.opcode == Opcode::kSetFlag) {
    ++flags_[{instruction.pipe, instruction.other_pipe, instruction.event}].sets_minus_waits;
  } else {
    Flag& flag = flags_[{instruction.other_pipe, instruction.pipe, instruction.event}];
    if (--flag.sets_minus_waits == -1) flag.last_wait = instruction.where;
  }
}

void Checker::finish() {
  for (const auto& [key, flag] : flags_) {
    if (flag.sets_minus_waits >= 0) continue;
    reporter_.report(flag.last_wait, rule::kFlagUnpaired, Severity::kError,
                     "WaitFlag on event id {} has no SetFlag of the same type and id, so the core would hang",
                     std::get<2>(key));
  }
}

}  // namespace belay::check
