#include "check/flags.h"

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Pipe;

uint64_t slot_key(int64_t slot, Pipe from, Pipe to) {
  return (slot * kPipes.size() + index_of(from)) * kPipes.size() + index_of(to);
}

std::string name_of(const std::tuple<Pipe, Pipe, int64_t>& flag) {
  return fmt::format("{} with id {}", event_name(std::get<0>(flag), std::get<1>(flag)), std::get<2>(flag));
}

}  // namespace

void Flags::read(const Instruction& instruction) {
  PipeClocks& clocks = context_.clocks;
  const Pipe pipe = instruction.pipe;
  switch (instruction.opcode) {
    case Opcode::kBarrier: return pipe == Pipe::kAll ? clocks.order_all() : clocks.order(pipe, pipe);
    case Opcode::kSetFlag: return set(instruction);
    case Opcode::kWaitFlag: return wait(instruction);
    case Opcode::kQueueSignal:
      slot_signals_[slot_key(instruction.event, pipe, instruction.other_pipe)] = clocks.signal(pipe);
      return;
    case Opcode::kQueueWait: {
      const auto signal = slot_signals_.find(slot_key(instruction.event, instruction.other_pipe, pipe));
      if (signal != slot_signals_.end()) clocks.wait(pipe, signal->second);
      return;
    }
    default: return;
  }
}

Flags::Flag& Flags::flag_of(const Instruction& instruction, const Key& key) {
  if (instruction.event < 0 || instruction.event >= arch::kEventIds) {
    context_.reporter.report(instruction.where, rule::kEventLimit, Severity::kError,
                             "{} uses event id {}; ids run from 0 to {}", instruction.api, instruction.event,
                             arch::kEventIds - 1);
    // A loop may count such ids up for ever.
    constexpr size_t kMaxFlags = 1024;
    if (flags_.size() >= kMaxFlags && !flags_.contains(key))
      return flags_[{std::get<0>(key), std::get<1>(key), arch::kEventIds}];
  }
  return flags_[key];
}

void Flags::set(const Instruction& instruction) {
  const Pipe waiter = instruction.other_pipe;
  const Key key{instruction.pipe, waiter, instruction.event};
  Flag& flag = flag_of(instruction, key);
  const bool follows_wait = context_.clocks.known_to(instruction.pipe)[waiter] >= flag.wait_tick ||
                            waiter == Pipe::kScalar || waiter == instruction.pipe;
  if (flag.sets_minus_waits > 0) {
    context_.reporter.explain(instruction.where, rule::kFlagUnpaired, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("SetFlag of {} finds that flag still set, which can hang the core", name_of(key));
      finding.notes.push_back(Note::at(flag.set_at, "it was set here, and no WaitFlag has come since"));
      finding.hint =
          "wait for it first, or take another id from AllocEventID; FetchEventID gives the same id each time";
    });
  } else if (flag.sets_minus_waits < 0 && follows_wait) {
    context_.reporter.explain(flag.wait_at, rule::kFlagUnpaired, Severity::kError, [&](Finding& finding) {
      finding.message =
          fmt::format("WaitFlag of {} comes before any SetFlag that can meet it, so the core would hang", name_of(key));
      finding.notes.push_back(Note::at(instruction.where, "this SetFlag cannot run until that wait has ended"));
      finding.hint = "set the flag once before the loop, and wait for it once more after the loop";
    });
  }
  flag.clock = context_.clocks.authors_signal(instruction.pipe);
  flag.set_at = instruction.where;
  if (flag.sets_minus_waits++ < 0) context_.clocks.wait(waiter, flag.clock);
}

void Flags::wait(const Instruction& instruction) {
  Flag& flag = flag_of(instruction, {instruction.other_pipe, instruction.pipe, instruction.event});
  if (flag.sets_minus_waits-- > 0) return context_.clocks.wait(instruction.pipe, flag.clock);
  if (flag.sets_minus_waits == -1) {
    flag.wait_at = instruction.where;
    flag.wait_tick = context_.clocks.now();
  }
  // The pipe stands still, so nothing after this races with what the other has been given.
  PipeClock assumed;
  assumed[instruction.other_pipe] = context_.clocks.advance();
  context_.clocks.wait(instruction.pipe, assumed);
}

void Flags::check_not_set(const isa::event::FlagTaken& flag) {
  const auto found = flags_.find({flag.from, flag.to, flag.id});
  if (found == flags_.end() || found->second.sets_minus_waits <= 0) return;
  context_.reporter.explain(flag.where, rule::kEventLimit, Severity::kWarning, [&](Finding& finding) {
    finding.message = fmt::format("{} takes id {} of event type {}, which the kernel has set by hand", flag.api,
                                  flag.id, event_name(flag.from, flag.to));
    finding.notes.push_back(Note::at(found->second.set_at, "SetFlag is here"));
    finding.hint = "take that flag's id from AllocEventID";
  });
}

void Flags::finish() {
  for (const auto& entry : flags_) {
    const Flag& flag = entry.second;
    if (flag.sets_minus_waits == 0) continue;
    const bool hangs = flag.sets_minus_waits < 0;
    context_.reporter.explain(
        hangs ? flag.wait_at : flag.set_at, rule::kFlagUnpaired, Severity::kError, [&](Finding& finding) {
          finding.message =
              hangs ? fmt::format("WaitFlag of {} has no SetFlag of the same type and id, so the core would hang",
                                  name_of(entry.first))
                    : fmt::format("the flag of {} is still set when the kernel ends, which disturbs the next operator",
                                  name_of(entry.first));
          finding.hint = "every path through the kernel needs as many waits as sets, for each event type and id";
        });
  }
}

}  // namespace belay::check
