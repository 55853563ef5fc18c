#include "check/bounds.h"

#include <algorithm>

#include "isa/memory.h"

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Operand;
using isa::Role;
using isa::Space;

// A read that ends this near its tensor is unlikely to meet an unmapped page.
constexpr uint64_t kNearOverrunBytes = 512;

const char* verb(bool writes) { return writes ? "writes" : "reads"; }

}  // namespace

void Bounds::fence(Space space, Range buffer, uint64_t limit_address, BreachPtr breach) {
  fences_[{space, buffer.begin, buffer.end}] = {limit_address, std::move(breach)};
  if (space == Space::kUnified) plain_ub_bytes_ = std::min(plain_ub_bytes_, limit_address);
}

void Bounds::lift_fences(const BreachPtr& breach) {
  std::erase_if(fences_, [&](const auto& entry) { return entry.second.breach == breach; });
}

bool Bounds::read(const Instruction& instruction) {
  return std::ranges::all_of(instruction.inputs,
                             [&](const Operand& src) { return check_operand(instruction, src, false); }) &&
         std::ranges::all_of(instruction.outputs,
                             [&](const Operand& dst) { return check_operand(instruction, dst, true); });
}

bool Bounds::check_operand(const Instruction& instruction, const Operand& operand, bool writes) {
  switch (operand.space) {
    case Space::kUnified: return check_local(instruction, operand, writes);
    case Space::kGlobal: return check_global(instruction, operand, writes);
    case Space::kNone:
      context_.reporter.report(
          instruction.where, rule::kQueueMisuse, Severity::kError,
          "{} {} a LocalTensor that has no buffer; take it from AllocTensor, DeQue or TBuf::Get after InitBuffer",
          instruction.api, verb(writes));
      return false;
    default:
      if (!isa::is_cube_memory(operand.space)) return true;
      if (isa::is_copy(instruction.opcode) || isa::is_cube(instruction.opcode))
        return check_local(instruction, operand, writes);
      context_.reporter.report(instruction.where, rule::kParamRange, Severity::kError,
                               "{} {} a tensor in {}; the vector unit works only in UB", instruction.api, verb(writes),
                               isa::name_of(operand.space));
      return false;
  }
}

bool Bounds::crosses_fence(const Instruction& instruction, const Operand& operand, bool writes) {
  const auto fence = fences_.find({operand.space, operand.buffer.begin, extent_of(operand.buffer).end});
  if (fence == fences_.end() || hull_of(operand).end <= fence->second.limit_address) return false;
  context_.reporter.raise(*fence->second.breach, instruction.where, [&] {
    return fmt::format("{} {} {}", instruction.api, verb(writes), context_.buffers.of(operand).name(hull_of(operand)));
  });
  return true;
}

// One wrong length shows on each line that uses the buffer, and in each buffer of such a line.
std::string Bounds::fault_of(KnownOverrun overrun) {
  const auto same = std::ranges::find_if(known_overruns_, [&](const KnownOverrun& known) {
    return is_same_line(known.where, overrun.where) ||
           (overrun.made_at.line != 0 && is_same_line(known.made_at, overrun.made_at) &&
            known.end_bytes == overrun.end_bytes);
  });
  overrun.fault = same != known_overruns_.end() ? same->fault : fault_at(rule::kUbOutOfBounds, overrun.where);
  return known_overruns_.emplace_back(std::move(overrun)).fault;
}

void Bounds::report_local_overrun(const Instruction& instruction, const Operand& operand, bool writes, bool is_inside) {
  const LocalBuffer buffer = context_.buffers.of(operand);
  const auto describe = [&](Finding& finding) {
    finding.message =
        fmt::format("{} {} {}{}", instruction.api, verb(writes), buffer.name(hull_of(operand)),
                    is_inside ? "" : fmt::format(", which is outside {} altogether", isa::name_of(operand.space)));
    buffer.add_note(finding);
    finding.hint = instruction.opcode == isa::Opcode::kCopyPadded && operand.lanes.repeats > 1
                       ? "each row takes whole 32-byte blocks on the chip; size the buffer by the rounded rows"
                       : "InitBuffer takes bytes, and most calls take elements; compare the two";
    finding.fault = fault_of({instruction.where, buffer.made_at, hull_of(operand).end - buffer.bytes.begin});
  };
  // What the kernel does through a reference past the buffer cannot be told from a use of the next buffer.
  if (is_inside && operand.space == Space::kUnified && !isa::is_unseen(instruction.mode)) {
    context_.overruns.push_back(
        {operand.buffer.begin, writes,
         context_.reporter.breach(instruction.where, rule::kUbOutOfBounds, context_.breach_severity, describe,
                                  2 * buffer.made_at.line + (writes ? 1 : 0))});
    return;
  }
  // The size of a matrix placed by hand commonly leaves out the padding of its fractals.
  const bool is_nominal = is_inside && isa::is_cube_memory(operand.space) && buffer.made_at.line == 0;
  context_.reporter.explain(instruction.where, rule::kUbOutOfBounds, is_nominal ? Severity::kWarning : Severity::kError,
                            describe);
}

bool Bounds::check_local(const Instruction& instruction, const Operand& operand, bool writes) {
  const uint64_t reach = operand.reach_bytes();
  if (reach == 0) return true;
  const uint64_t capacity = isa::capacity_bytes(operand.space, context_.soc.core());
  const bool is_inside = operand.address <= capacity && reach <= capacity - operand.address;
  if (is_inside && context_.level == Level::kOff) return true;
  const bool is_fenced_off = !fences_.empty() && crosses_fence(instruction, operand, writes);
  if (is_fenced_off && !is_inside) return false;

  const auto first = static_cast<int64_t>(operand.address - operand.buffer.begin);
  if (!is_inside || first < 0 || first + reach > operand.buffer.bytes)
    report_local_overrun(instruction, operand, writes, is_inside);
  const uint64_t ub_bytes = context_.soc.core().ub_bytes;
  if (is_inside && operand.space == isa::Space::kUnified && operand.address + reach > ub_bytes && !is_fenced_off) {
    context_.reporter.explain(instruction.where, rule::kUbCapacity, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} {} UB up to byte {}, and the compiler keeps what lies above {} for itself",
                                    instruction.api, verb(writes), operand.address + reach, ub_bytes);
      finding.hint =
          "stay below that, or build with --cce-disable-asc-reserved-ubuf and --cce-disable-vf-stack-reserved-ubuf";
    });
  }
  if (is_inside && (operand.address & (operand.alignment_bytes - 1)) != 0) {
    context_.reporter.explain(instruction.where, rule::kUbMisaligned, Severity::kError, [&](Finding& finding) {
      finding.message =
          fmt::format("{} {} at byte {} of its buffer ({} offset {}), which is not a multiple of {}", instruction.api,
                      verb(writes), first, isa::name_of(operand.space), operand.address, operand.alignment_bytes);
      const LocalBuffer buffer = context_.buffers.of(operand);
      buffer.add_note(finding);
      finding.hint = fmt::format("lay the data out so that each row or part starts on a multiple of {} bytes",
                                 operand.alignment_bytes);
      finding.fault = fmt::format("{} {}", fault_at(finding.rule, buffer.made_at), operand.address);
    });
  }
  return is_inside;
}

bool Bounds::check_global(const Instruction& instruction, const Operand& operand, bool writes) {
  Reporter& reporter = context_.reporter;
  const isa::Region& buffer = operand.buffer;
  if (buffer.name == nullptr) {
    const bool is_null = operand.address < (uint64_t{1} << 20);
    reporter.report(instruction.where, rule::kGmOutOfBounds, Severity::kError, "{} {} global memory {}",
                    instruction.api, verb(writes),
                    is_null ? "through a null pointer: SetGlobalBuffer was not called, or an optional tensor is absent"
                            : "far from every tensor and the workspace; an offset may have wrapped around");
    return false;
  }
  if (buffer.role == Role::kHost) {
    reporter.explain(instruction.where, rule::kGmOutOfBounds, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("{} {} {}", instruction.api, verb(writes), buffer.name);
      finding.hint = kHostMemoryHint;
    });
    return false;
  }
  if (buffer.role == Role::kConstant && writes) {
    reporter.report(instruction.where, rule::kGmOutOfBounds, Severity::kError, "{} writes into {}", instruction.api,
                    buffer.name);
    return false;
  }
  const Range hull = hull_of(operand);
  const Range data = extent_of(buffer);
  if (hull.within(data) != hull) report_overrun(instruction, operand, writes);
  const bool is_read_only = buffer.role == Role::kInput || buffer.role == Role::kTiling;
  if (writes && is_read_only && hull.meets(data) && context_.level != Level::kOff) {
    reporter.explain(instruction.where, rule::kInputWritten, Severity::kError, [&](Finding& finding) {
      finding.message =
          fmt::format("{} writes bytes {} to {} of {}, which a kernel may only read", instruction.api,
                      hull.within(data).begin - data.begin, hull.within(data).end - data.begin, buffer.name);
      finding.hint = "keep intermediate values in the workspace; to work in place, give an output the input's name";
    });
  }
  return true;
}

void Bounds::report_overrun(const Instruction& instruction, const Operand& operand, bool writes) {
  const isa::Region& buffer = operand.buffer;
  const Level level = context_.level;
  const auto first = static_cast<int64_t>(operand.address - buffer.begin);
  const uint64_t end = first + operand.reach_bytes();
  const bool in_slack = first >= 0 && end <= allocated_bytes(buffer.bytes);
  if (in_slack && (level == Level::kOff || (!writes && level != Level::kStrict))) return;
  // Only a copy hands on which of its bytes lay outside.
  const bool is_followed = !writes && instruction.pipe != isa::Pipe::kScalar &&
                           (isa::is_copy(instruction.opcode) || instruction.opcode == isa::Opcode::kCopyBlocks);
  const bool is_near = first >= 0 && end <= buffer.bytes + kNearOverrunBytes;
  const Severity severity = in_slack || (!writes && level == Level::kOff) ? Severity::kWarning
                            : is_followed && is_near                      ? context_.breach_severity
                                                                          : Severity::kError;
  const char* remark = in_slack ? "; that stays in the allocator's slack, which nothing guarantees" : "";
  const bool is_workspace = buffer.role == Role::kWorkspace;
  const auto describe = [&](Finding& finding) {
    // Tensors of one size are commonly moved by one wrong length.
    finding.fault = fmt::format("{} {} {} {}", verb(writes), first, end, buffer.bytes);
    if (writes && static_cast<uint64_t>(first) >= buffer.bytes)
      finding.damage = {{.tensor = buffer.name, .leaves_gaps = true}};
    // A window of HCCL has the same role, and a size that no tiling function sets.
    if (is_workspace && std::string_view(buffer.name).find("window") == std::string_view::npos) {
      finding.message = fmt::format(
          "{} {} bytes {} to {} of {}, and the tiling function reserved {}; the first {} are the system's, "
          "so ask for GetLibApiWorkSpaceSize() plus the kernel's part{}",
          instruction.api, verb(writes), first, static_cast<int64_t>(end), buffer.name, buffer.bytes,
          context_.soc.core().system_workspace_bytes, remark);
      if (!in_slack) finding.fault = "the workspace's size";
      if (writes && !in_slack) finding.damage = {Damage()};
      return;
    }
    finding.message = fmt::format("{} {} bytes {} to {} of {}, which has {}{}", instruction.api, verb(writes), first,
                                  static_cast<int64_t>(end), buffer.name, buffer.bytes, remark);
    finding.hint = in_slack ? "move the last piece with DataCopyPad, which takes any length"
                   : static_cast<uint64_t>(first) < buffer.bytes
                       ? "the last tile, or the last core's share, may be shorter than the others"
                       : "check the offset, and whether this core has any share at all";
  };
  const Rule rule = is_workspace ? rule::kWorkspaceOutOfBounds : rule::kGmOutOfBounds;
  if (!is_followed || in_slack || level == Level::kOff)
    return context_.reporter.explain(instruction.where, rule, severity, describe);
  // A helper's line may read several tensors.
  const auto variant = static_cast<int>(std::hash<std::string_view>()(buffer.name));
  context_.overruns.push_back(
      {buffer.begin, false, context_.reporter.breach(instruction.where, rule, severity, describe, variant)});
}

}  // namespace belay::check
