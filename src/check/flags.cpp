#include "check/flags.h"

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Pipe;

uint64_t slot_key(int64_t slot, Pipe from, Pipe to) {
  return (slot * kPipes.size() + index_of(from)) * kPipes.size() + index_of(isa::addressee_of(slot, from, to));
}

std::string name_of(const std::tuple<Pipe, Pipe, int64_t>& flag) {
  return fmt::format("{} with id {}", event_name(std::get<0>(flag), std::get<1>(flag)), std::get<2>(flag));
}

}  // namespace

void Flags::read(const Instruction& instruction) {
  PipeClocks& clocks = context_.clocks;
  const Pipe pipe = instruction.pipe;
  if (set_twice_count_ != 0) check_not_blocked(instruction);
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

void Flags::check_not_blocked(const Instruction& instruction) {
  const Pipe pipe = instruction.pipe;
  const bool is_barrier = instruction.opcode == Opcode::kBarrier;
  const bool is_wait = instruction.opcode == Opcode::kWaitFlag || instruction.opcode == Opcode::kQueueWait;
  for (const auto& [key, flag] : flags_) {
    if (flag.second_set == nullptr) continue;
    if (instruction.opcode == Opcode::kWaitFlag && key == Key{instruction.other_pipe, pipe, instruction.event})
      continue;
    if (is_barrier ? pipe != Pipe::kAll && pipe != std::get<0>(key) : !is_wait || pipe != Pipe::kScalar) continue;
    context_.reporter.raise(*flag.second_set, instruction.where,
                            [&] { return fmt::format("{} comes before the first WaitFlag", instruction.api); });
  }
}

std::string Flags::unawaited(Pipe from, Pipe to, Tick tick) const {
  for (const auto& [key, flag] : flags_) {
    if (std::get<0>(key) == from && std::get<1>(key) == to && flag.sets_minus_waits > 0 && flag.clock[from] >= tick)
      return name_of(key);
  }
  return "";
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
    const Severity severity = flag.sets_minus_waits == 1 ? Severity::kWarning : Severity::kError;
    const auto describe = [&](Finding& finding) {
      finding.fault = name_of(key);
      finding.message = fmt::format("SetFlag of {} finds that flag still set, which can hang the core", name_of(key));
      finding.notes.push_back(Note::at(flag.set_at, "it was set here, and no WaitFlag has come since"));
      finding.hint =
          "wait for it first, or take another id from AllocEventID; FetchEventID gives the same id each time";
    };
    const BreachPtr breach = context_.reporter.breach(instruction.where, rule::kFlagUnpaired, severity, describe);
    if (flag.sets_minus_waits == 1) {
      flag.second_set = breach;
      flag.first_clock = flag.clock;
      ++set_twice_count_;
    }
  } else if (flag.sets_minus_waits < 0 && follows_wait) {
    context_.reporter.explain(flag.wait_at, rule::kFlagUnpaired, Severity::kError, [&](Finding& finding) {
      finding.message =
          fmt::format("WaitFlag of {} comes before any SetFlag that can meet it, so the core would hang", name_of(key));
      finding.notes.push_back(Note::at(instruction.where, "this SetFlag cannot run until that wait has ended"));
      finding.hint =
          "if the flag frees a buffer for the next round, set it once before the loop and wait for it once more after "
          "the loop; otherwise put the set before the wait";
      finding.fault = name_of(key);
    });
  }
  flag.clock = context_.clocks.authors_signal(instruction.pipe);
  flag.set_at = instruction.where;
  if (flag.sets_minus_waits++ < 0) context_.clocks.wait(waiter, flag.clock);
}

void Flags::wait(const Instruction& instruction) {
  Flag& flag = flag_of(instruction, {instruction.other_pipe, instruction.pipe, instruction.event});
  if (flag.sets_minus_waits == 2) {
    const BreachPtr breach = std::exchange(flag.second_set, nullptr);
    --set_twice_count_;
    --flag.sets_minus_waits;
    if (context_.clocks.known_to(instruction.pipe)[instruction.other_pipe] >= flag.clock[instruction.other_pipe] &&
        instruction.pipe != instruction.other_pipe) {
      context_.reporter.raise(*breach, instruction.where,
                              [] { return "the first WaitFlag cannot start until that set has ended"; });
    }
    return context_.clocks.wait(instruction.pipe, flag.first_clock);
  }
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
  // A set and a wait that differ only in their direction, or only in their id, were meant for each other.
  const auto partner_of = [&](const Key& wait) {
    const auto set = std::ranges::find_if(flags_, [&](const auto& entry) {
      const auto& [from, to, id] = entry.first;
      return entry.second.sets_minus_waits > 0 &&
             (std::pair(from, to) == std::pair(std::get<0>(wait), std::get<1>(wait)) || Key{to, from, id} == wait);
    });
    return set != flags_.end() ? set->first : wait;
  };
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
          finding.fault = name_of(hangs ? partner_of(entry.first) : entry.first);
        });
  }
}

}  // namespace belay::check
