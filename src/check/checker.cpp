#include "check/checker.h"

#include "base/arithmetic.h"
#include "check/global_memory.h"
#include "check/overlap.h"
#include "isa/support.h"

namespace belay::check {
namespace {

using isa::Course;
using isa::Instruction;
using isa::Operand;
using isa::Pipe;
using isa::Space;

// A signal through memory is a cache line at most, and a poll may read one for each core.
constexpr uint64_t kMaxSignalBytes = arch::kScalarCacheLineBytes;
constexpr uint64_t kMaxPollBytes = 8192;

Range bytes_of(const isa::event::Extent& extent) { return {extent.address, extent.address + extent.bytes}; }

}  // namespace

Checker::Checker(const Setting& setting, Reporter& reporter)
    : context_{setting.soc, setting.level, setting.auto_sync, setting.fast_path, reporter, setting.not_inline_function},
      core_(setting.core),
      deterministic_(setting.deterministic),
      is_server_(setting.is_server),
      global_(setting.global),
      turn_(setting.turn),
      definedness_(context_, setting.values) {
  if (!setting.has_hooks) context_.breach_severity = Severity::kError;
}

Course Checker::read(const Instruction& instruction) {
  if (instruction.outputs.empty()) {
    if (is_on()) flags_.read(instruction);
    return Course::kGoOn;
  }
  if (instruction.domain != nullptr) return read_with_domain(instruction);
  if (context_.fast_path && instruction.pipe == Pipe::kVector && read_quickly(instruction)) return Course::kGoOn;
  return read_in_full(instruction);
}

[[gnu::noinline]] Course Checker::read_with_domain(const Instruction& instruction) {
  const Course course = context_.fast_path && read_quickly(instruction) ? Course::kGoOn : read_in_full(instruction);
  if (course == Course::kGoOn && is_on()) definedness_.mark_out_of_range(instruction);
  return course;
}

[[gnu::noinline]] Course Checker::read_in_full(const Instruction& instruction) {
  if (const auto reason = isa::why_unsupported(instruction, context_.soc.arch())) {
    context_.reporter.report(instruction.where, rule::kUnsupportedDtype, Severity::kError, "{} has no {} {}",
                             context_.soc.name, instruction.api, *reason);
    return Course::kStop;
  }
  if (!bounds_.read(instruction)) return Course::kStop;
  if (!is_on()) return Course::kGoOn;

  const bool is_in_function = isa::is_in_function(instruction);
  // The order inside a vector function has rules of its own.
  if (is_in_function) context_.clocks.order(Pipe::kVector, Pipe::kVector);
  const BreachPtr overlap =
      instruction.pipe == Pipe::kVector && !is_in_function ? check_overlap(context_, instruction) : nullptr;
  races_.read(instruction);
  taints_.clear();
  for (const Operand& src : instruction.inputs) {
    check_not_freed(instruction, src);
    if (src.space == Space::kGlobal) load(instruction, src);
    // A thread looks at what it reads, as the scalar unit does.
    if (is_in_function ? src.space == Space::kGlobal
                       : src.space == Space::kUnified && instruction.pipe == Pipe::kScalar)
      ++scalar_looks_;
  }
  definedness_.read(instruction, taints_);
  if (overlap != nullptr) definedness_.note_spoilt(instruction, overlap);
  for (const Operand& dst : instruction.outputs) {
    check_not_freed(instruction, dst);
    if (dst.space == Space::kGlobal) store(instruction, dst);
    const BreachPtr overrun = context_.overrun_of(dst, true);
    if (overrun == nullptr) continue;
    for_each_span(dst, [&](Range span) {
      split_by(extent_of(dst.buffer), span, [&](Range part, bool is_inside) {
        if (!is_inside) overwrite(part, instruction.pipe, overrun);
      });
    });
  }
  context_.overruns.clear();
  return Course::kGoOn;
}

void Checker::overwrite(Range bytes, Pipe pipe, const BreachPtr& breach) {
  definedness_.note_spoilt(bytes, breach);
  races_.note_stray_write(bytes, pipe, breach);
}

// The line has had its findings about the buffer as a whole, and its wait for other pipes under auto-sync.
isa::Need Checker::need_of(const Instruction& accesses) {
  using enum isa::Need;
  const bool writes = accesses.inputs[0].space == Space::kScalar;
  const Operand& memory = writes ? accesses.outputs[0] : accesses.inputs[0];
  if (!is_on()) return kCount;
  if (isa::is_in_function(accesses)) return has_values(memory) ? kAddresses : kEach;
  if (memory.space == Space::kGlobal) {
    if (!is_written_by_design(memory.buffer.role)) return kCount;
    const bool is_quiet =
        global_.is_quiet(core_, access_of(accesses, memory, writes), standpoint_of(Pipe::kScalar), memory);
    return is_quiet ? kAddresses : kEach;
  }
  if (memory.space != Space::kUnified || hull_of(memory).end > bounds_.plain_ub_bytes() ||
      (!writes && !definedness_.is_defined(memory)))
    return kEach;
  if (races_.trusts_compiler()) return writes ? kAddresses : kCount;
  return races_.would_race(memory, writes) ? kEach : kAddresses;
}

bool Checker::has_values(const Operand& memory) {
  if (memory.space != Space::kGlobal) return definedness_.has_values(hull_of(memory));
  if (!is_written_by_design(memory.buffer.role) || turn_.reads_ahead(hull_of(memory))) return true;
  turn_.take();
  const uint64_t first = memory.address - memory.buffer.begin;
  return global_.has_values(memory.buffer.begin, {first, first + memory.reach_bytes()});
}

void Checker::check_not_freed(const Instruction& instruction, const Operand& operand) {
  for (const isa::event::Freed& freed : freed_) {
    if (freed.address != operand.buffer.begin || freed.bytes != operand.buffer.bytes || freed.space != operand.space)
      continue;
    context_.reporter.explain(instruction.where, rule::kQueueMisuse, Severity::kWarning, [&](Finding& finding) {
      const LocalBuffer buffer = context_.buffers.of(operand);
      finding.message = fmt::format("{} uses {} after it has gone back to its queue", instruction.api, buffer.name());
      finding.notes.push_back(Note::at(freed.where, "FreeTensor is here"));
      buffer.add_note(finding);
      finding.hint = "free the tensor after its last use; the queue lets its next producer start from that point";
    });
  }
}

GlobalAccess Checker::access_of(const Instruction& instruction, const Operand& operand, bool writes) const {
  using Kind = GlobalAccess::Kind;
  const bool is_scalar = instruction.pipe == Pipe::kScalar;
  const bool is_remote = context_.clocks.is_serving() && isa::touches_cube_memory(instruction);
  const bool is_by_threads = isa::is_in_function(instruction);
  const bool is_small = is_by_threads && writes
                            ? instruction.mode == isa::kSignalOfThreads
                            : operand.lanes.total_span() <= (writes ? kMaxSignalBytes : kMaxPollBytes);
  const bool adds = writes && instruction.reduction == isa::Reduction::kSum;
  return {
      .kind = !writes                                          ? Kind::kRead
              : instruction.reduction == isa::Reduction::kNone ? Kind::kWrite
                                                               : Kind::kAtomic,
      // The cube core's loads count as its next pipe's, since this core has an MTE2 too.
      .pipe = is_remote && instruction.pipe == Pipe::kMte2 ? Pipe::kMte1 : instruction.pipe,
      .type = operand.type,
      .is_cached = is_scalar && instruction.mode != isa::kBypassesCache,
      .is_rounded = !is_scalar && !is_by_threads && !is_server_ && operand.lanes.per_repeat % arch::kBlockBytes == 0,
      .is_small = is_scalar || (!is_server_ && is_small),
      .is_auto_synced = is_scalar && context_.auto_sync,
      .is_remote = is_remote,
      .is_collective = is_server_,
      .needs_order = adds && deterministic_ && is_floating(instruction.atomic_type),
      .addend_bytes = static_cast<uint8_t>(adds ? size_bytes(instruction.atomic_type) : 0),
      .tick = context_.clocks.now(),
      .api = instruction.api,
      .where = instruction.where};
}

void Checker::acquire(std::shared_ptr<const Knowledge> knowledge) {
  if (knowledge != nullptr)
    turn_.defer([this, knowledge = std::move(knowledge)] { global_.acquire(core_, *knowledge); });
}

Standpoint Checker::standpoint_of(Pipe pipe) {
  if (may_look_unseen_) ++scalar_looks_;
  const PipeClock& ended = context_.clocks.known_to(pipe);
  if (pipe_waits_.empty()) return {ended, scalar_looks_};
  acquire(pipe_waits_.take_ended(context_.clocks.known_to(Pipe::kScalar)));
  return {ended, scalar_looks_, pipe_waits_.heard_by(pipe, ended), !pipe_waits_.empty()};
}

void Checker::load(const Instruction& instruction, const Operand& src) {
  const isa::Region& buffer = src.buffer;
  if (is_written_by_design(buffer.role) && !isa::is_unseen(instruction.mode)) {
    const GlobalAccess access = access_of(instruction, src, false);
    const Standpoint standpoint = standpoint_of(instruction.pipe);
    if (turn_.reads_ahead(hull_of(src))) {
      turn_.defer([=, this] {
        Taints none;
        global_.read(core_, access, standpoint, src, definedness_.origins, none);
      });
    } else {
      turn_.take();
      global_.read(core_, access, standpoint, src, definedness_.origins, taints_);
    }
  }
  if (const BreachPtr overrun = context_.overrun_of(src, false)) {
    const OriginId origin = definedness_.origins.add(Origin::of(overrun));
    for_each_piece(src, packed_bits_of(src), [&](Range piece, uint64_t offset_bits) {
      const uint64_t first = src.address + offset_bits / 8;
      split_by(extent_of(buffer), {first, first + piece.size() / 8}, [&](Range part, bool is_inside) {
        if (!is_inside)
          append(taints_, {{piece.begin + 8 * (part.begin - first), piece.begin + 8 * (part.end - first)}, origin});
      });
    });
  }
  const Range hull = hull_of(src);
  const Range slack{buffer.begin + buffer.bytes, buffer.begin + allocated_bytes(buffer.bytes)};
  if (hull.end <= slack.begin || hull.end > slack.end) return;
  const OriginId origin = definedness_.origins.add({.kind = Origin::Kind::kPastTheEnd,
                                                    .api = instruction.api,
                                                    .where = instruction.where,
                                                    .addresses = {buffer.bytes, hull.end - buffer.begin},
                                                    .global_name = buffer.name});
  for_each_piece(src, packed_bits_of(src), [&](Range piece, uint64_t offset_bits) {
    const uint64_t first = src.address + offset_bits / 8;
    append(taints_, {{piece.begin + 8 * (std::max(first, slack.begin) - first), piece.end}, origin});
  });
}

void Checker::store(const Instruction& instruction, const Operand& dst) {
  if (!is_written_by_design(dst.buffer.role)) {
    // Nothing follows an input any further, and an operator without outputs leaves its results there.
    for (const Taint& taint : taints_) {
      const Origin& origin = definedness_.origins[taint.origin];
      if (origin.breach == nullptr || origin.is_doubtful) continue;
      context_.reporter.raise(*origin.breach, instruction.where, [&] {
        return fmt::format("{} stores such values in {}", instruction.api, dst.buffer.name);
      });
    }
    return;
  }
  std::vector<UndefinedBytes> undefined;
  for (const Taint& taint : taints_) {
    // The last byte of a compare mask may have spare bits.
    const Range whole_bytes{round_up(taint.bits.begin, 8), round_down(taint.bits.end, 8)};
    for_each_stretch(dst, whole_bytes, [&](Range bytes) {
      undefined.push_back(
          {{bytes.begin - dst.buffer.begin, bytes.end - dst.buffer.begin}, definedness_.origins[taint.origin]});
    });
  }
  constexpr size_t kMaxHeldStretches = 16;  // for each store that waits for the core's turn
  if (undefined.size() > kMaxHeldStretches) turn_.take();
  turn_.defer([this, access = access_of(instruction, dst, true), standpoint = standpoint_of(instruction.pipe),
               undefined = std::move(undefined)]() mutable {
    global_.begin_store(core_, access, standpoint, std::move(undefined));
  });
}

bool Checker::observe(const isa::Event& event) {
  // Bounds are kept with checks off too, and their findings name the buffers.
  if (is_on() || std::holds_alternative<isa::event::BufferMade>(event) ||
      std::holds_alternative<isa::event::Overflows>(event))
    std::visit([this](const auto& each) { on(each); }, event);
  return true;
}

void Checker::on(const isa::event::BufferMade& buffer) {
  bounds_.lift_fence(buffer.space, bytes_of(buffer));
  context_.buffers.add({buffer.space, bytes_of(buffer), buffer.where});
}

void Checker::on(const isa::event::Overflows& buffer) {
  bounds_.fence(buffer.space, bytes_of(buffer), buffer.limit_address, buffer.breach);
}

void Checker::on(const isa::event::HandedOver& memory) {
  definedness_.note_spoilt(bytes_of(memory), memory.breach);
  if (memory.is_handed_back) return bounds_.lift_fences(memory.breach);
  for (const Range buffer : context_.buffers.meeting(memory.space, bytes_of(memory)))
    bounds_.fence(memory.space, buffer, 0, memory.breach);
}

void Checker::on(const isa::event::UsedAsScratch& memory) { overwrite(bytes_of(memory), Pipe::kVector, memory.breach); }

void Checker::on(const isa::event::LookedAt& look) {
  definedness_.require_unspoilt(look.values, {}, "such values steer a later call");
}

void Checker::on(const isa::event::Allocated& tensor) {
  std::erase_if(freed_, [&](const isa::event::Freed& freed) {
    return freed.space == tensor.space && bytes_of(freed) == bytes_of(tensor);
  });
  definedness_.note_allocated(tensor.space, bytes_of(tensor));
}

void Checker::on(const isa::event::Exposed& tensor) {
  may_look_unseen_ = true;
  definedness_.note_exposed(tensor.space, bytes_of(tensor));
}

void Checker::on(const isa::event::BuffersReset& reset) {
  freed_.clear();
  if (reset.waits_for_all) context_.clocks.order_all();
}

void Checker::on(const isa::event::TailLost& tail) {
  const Operand& lost = tail.bytes;
  if (lost.space != Space::kGlobal) return definedness_.note_lost_tail(lost, tail.api, tail.where);
  const uint64_t first = lost.address - lost.buffer.begin;
  const Origin origin{.kind = Origin::Kind::kLostTail,
                      .api = tail.api,
                      .where = tail.where,
                      .addresses = {first, first + lost.reach_bytes()},
                      .global_name = lost.buffer.name};
  turn_.defer([this, origin, buffer = lost.buffer.begin] {
    global_.note_lost_tail(core_, {.kind = GlobalAccess::Kind::kWrite, .api = origin.api, .where = origin.where},
                           buffer, origin);
  });
}

void Checker::on(const isa::event::WrittenBack& lines) {
  turn_.defer([this, lines, tick = context_.clocks.advance()] { global_.flush(core_, lines.address, tick); });
}

void Checker::on(const isa::event::Arrived& arrival) {
  PipeClock ended = context_.clocks.authors_signal(arrival.pipe);
  // The scalar pipe has issued this after its own accesses.
  ended[Pipe::kScalar] = context_.clocks.now() - 1;
  std::shared_ptr<void>& knowledge = arrival.signal.knowledge;
  if (knowledge == nullptr) knowledge = std::make_shared<Knowledge>();
  Knowledge& signal = *static_cast<Knowledge*>(knowledge.get());
  global_.release(core_, ended, signal);
  if (const auto heard = pipe_waits_.heard_by(arrival.pipe, ended)) join(signal, *heard);
}

void Checker::on(const isa::event::Received& receipt) {
  auto knowledge = std::static_pointer_cast<const Knowledge>(receipt.signal.knowledge);
  if (knowledge == nullptr) knowledge = std::make_shared<Knowledge>();  // of a mailbox that nobody has used
  // The signal may have waited for this core's own pipes, as when the core is one of its senders.
  if (core_ < knowledge->size()) context_.clocks.wait(receipt.pipe, (*knowledge)[core_]);
  confirm_parcels(*knowledge, receipt.pipe);
  const bool stops_all = receipt.pipe == Pipe::kAll || receipt.pipe == Pipe::kScalar;
  acquire(stops_all ? knowledge : pipe_waits_.add(receipt.pipe, context_.clocks.advance(), knowledge));
}

void Checker::on(const isa::event::MeetsIn& area) {
  const Range offsets{area.offset_bytes, area.offset_bytes + area.bytes};
  global_.note_meeting_place(area.buffer.begin, offsets);
  const bool is_defined = global_.has_values(area.buffer.begin, offsets);
  if (!area.needs_zeros || (is_defined && area.holds_zeros)) return;
  context_.reporter.explain(area.where, rule::kSyncAllBlocks, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format("{} meets in bytes {} to {} of {}, which {}", area.api, offsets.begin, offsets.end,
                                  area.buffer.name, is_defined ? "are not all zero" : "nothing has cleared");
    finding.hint = "have every core clear the whole area first, or clear it on the host";
  });
}

void Checker::on(const isa::event::LibraryWork& work) {
  if (work.kind == isa::event::LibraryWork::Kind::kRequest) context_.clocks.begin_request();
  if (work.kind == isa::event::LibraryWork::Kind::kReply) context_.clocks.end_request();
}

void Checker::on(const isa::event::Returned& /*event*/) {
  flags_.finish();
  turn_.defer([this, looks = standpoint_of(Pipe::kScalar).scalar_looks] { global_.finish_core(core_, looks); });
}

}  // namespace belay::check
