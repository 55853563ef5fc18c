#include "check/pipe_races.h"

#include "base/arithmetic.h"

namespace belay::check {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using isa::Pipe;
using isa::Space;

bool is_local(const Operand& operand) { return operand.space == Space::kUnified || isa::is_cube_memory(operand.space); }

// What lies outside its buffer has its finding already, and would race with every neighbour.
bool is_tracked(const Operand& operand, Range hull) {
  return !hull.empty() && hull.begin >= operand.buffer.begin && hull.end <= operand.buffer.begin + operand.buffer.bytes;
}

bool is_short_product(const Instruction& instruction) {
  const isa::Product& product = *instruction.product;
  return divide_up(product.m, isa::kFractalRows) * divide_up(product.n, isa::kResultColumns) <
         arch::kSelfOrderingFractals;
}

}  // namespace

void PipeRaces::read(const Instruction& instruction) {
  // A dump orders nothing either, or it would hide the race that its author is looking for.
  if (instruction.pipe == Pipe::kScalar && instruction.mode == isa::kPrintedAccess) return;
  const auto for_each_operand = [&](auto visit) {
    const auto visit_inside = [&](const Operand& operand, bool writes) {
      if (context_.overruns.empty() || operand.space != Space::kUnified || !leaves_buffer(operand))
        return visit(operand, writes);
      for_each_span(operand, [&](Range span) {
        const Range inside = span.within(extent_of(operand.buffer));
        if (!inside.empty()) visit(operand_at(operand.space, inside, operand.buffer), writes);
      });
    };
    for (const Operand& src : instruction.inputs) visit_inside(src, false);
    if (instruction.is_for_other_core) return;
    for (const Operand& dst : instruction.outputs) visit_inside(dst, true);
  };
  if (!stray_breaches_.empty()) {
    for_each_operand([&](const Operand& operand, bool writes) {
      if (writes && operand.space == Space::kUnified) check_stray_writes(instruction, operand);
    });
  }
  const auto sync = [&](const Operand& operand, bool writes) { sync_scalar(operand, writes); };
  const bool is_synced_scalar = instruction.pipe == Pipe::kScalar && context_.auto_sync;
  if (is_synced_scalar && trusts_compiler()) return for_each_operand(sync);

  // One instruction of the high-level API stands for many, with barriers among them.
  const bool has_barriers = isa::is_function(instruction.opcode) && !is_vector_in_order();
  if (has_barriers) context_.clocks.order(Pipe::kVector, Pipe::kVector);
  const PipeClock& ended = context_.clocks.known_to(instruction.pipe);
  for_each_operand([&](const Operand& operand, bool writes) { check(instruction, operand, writes, ended); });
  if (is_synced_scalar) for_each_operand(sync);
  for_each_operand([&](const Operand& operand, bool writes) { record(instruction, operand, writes); });
  if (has_barriers) context_.clocks.order(Pipe::kVector, Pipe::kVector);
}

void PipeRaces::take_in(const Instruction& write, const PipeClock& ended) {
  is_other_cores_[index_of(write.pipe)] = true;
  check(write, write.outputs[0], true, ended);
  record(write, write.outputs[0], true);
}

void PipeRaces::note_stray_write(Range bytes, Pipe pipe, const BreachPtr& breach) {
  const PipeClock& ended = context_.clocks.known_to(pipe);
  for (const Pipe other : kPipes) {
    const AccessLog* reads = unified_[index_of(other)][0].get();
    if (other == pipe || other == Pipe::kScalar || reads == nullptr) continue;
    if (const auto found = reads->find(operand_at(Space::kUnified, bytes, {}), ended[other])) {
      const Site& site = sites_[found->stamp.site];
      context_.reporter.raise(*breach, site.where, [&] {
        return fmt::format("{} on pipe {} may still be reading those bytes", site.api, name_of(other));
      });
    }
  }
  if (pipe == Pipe::kScalar) return;  // it issues whatever comes later
  std::unique_ptr<AccessLog>& log = stray_writes_[index_of(pipe)];
  if (log == nullptr) {
    log = std::make_unique<AccessLog>(isa::capacity_bytes(Space::kUnified, context_.soc.core()));
    if (pipe != Pipe::kVector || !(context_.auto_sync || vector_keeps_order_))
      vector_rivals_[1].emplace_back(log.get(), index_of(pipe));
  }
  const size_t number = std::ranges::find(stray_breaches_, breach) - stray_breaches_.begin();
  if (number == stray_breaches_.size()) stray_breaches_.push_back(breach);
  log->add(bytes, {context_.clocks.now(), static_cast<uint32_t>(number)});
}

void PipeRaces::check_stray_writes(const Instruction& instruction, const Operand& dst) {
  const PipeClock& ended = context_.clocks.known_to(instruction.pipe);
  for (const Pipe pipe : kPipes) {
    const AccessLog* log = stray_writes_[index_of(pipe)].get();
    const bool keeps_own_order =
        pipe == Pipe::kVector && (context_.auto_sync || vector_keeps_order_ || isa::is_function(instruction.opcode));
    if (log == nullptr || dst.lanes.empty() || (pipe == instruction.pipe && keeps_own_order)) continue;
    if (const auto found = log->find(dst, ended[pipe])) {
      context_.reporter.raise(*stray_breaches_[found->stamp.site], instruction.where, [&] {
        return fmt::format("{} on pipe {} puts data into those bytes, and may do so first", instruction.api,
                           name_of(instruction.pipe));
      });
    }
  }
}

// The compiler cannot know offsets, so the scalar pipe waits for whatever is still at work on the same buffer. What
// follows a scalar access always waits for it, so that needs no record.
void PipeRaces::sync_scalar(const Operand& operand, bool writes) {
  PipeClocks& clocks = context_.clocks;
  const PipeClock& ended = clocks.known_to(Pipe::kScalar);
  if (operand.space == Space::kGlobal) {
    for (const GlobalUse& use : global_uses_) {
      if (use.buffer == operand.buffer.begin && (writes || use.writes) && use.tick > ended[use.pipe] &&
          !clocks.is_remote(use.pipe))
        clocks.order(use.pipe, Pipe::kScalar);
    }
  }
  if (!is_local(operand)) return;
  const Range buffer = extent_of(operand.buffer).within({0, isa::capacity_bytes(operand.space, context_.soc.core())});
  if (buffer.empty()) return;
  const Logs& logs = logs_of(operand.space);
  for (const Pipe pipe : kPipes) {
    for (size_t wrote = writes ? 0 : 1; wrote < 2; ++wrote) {
      const AccessLog* log = logs[index_of(pipe)][wrote].get();
      if (log != nullptr && log->latest() > ended[pipe] && log->has(buffer, ended[pipe]))
        clocks.order(pipe, Pipe::kScalar);
    }
  }
}

bool PipeRaces::would_race(const Operand& operand, bool writes) {
  const PipeClock& ended = context_.clocks.known_to(Pipe::kScalar);
  const auto meets = [&](Pipe pipe, bool wrote) {
    const AccessLog* log = logs_of(operand.space)[index_of(pipe)][wrote ? 1 : 0].get();
    return log != nullptr && log->latest() > ended[pipe] && log->find(operand, ended[pipe]);
  };
  return std::ranges::any_of(kPipes, [&](Pipe pipe) {
    return pipe != Pipe::kScalar && (meets(pipe, true) || (writes && meets(pipe, false)));
  });
}

void PipeRaces::for_each_store_in_flight(Range bytes,
                                         const std::function<void(Range, Pipe, const Site&)>& visit) const {
  for (const Pipe pipe : kPipes) {
    const AccessLog* log = unified_[index_of(pipe)][1].get();
    if (log == nullptr || pipe == Pipe::kVector || pipe == Pipe::kScalar) continue;
    log->for_each(bytes, context_.clocks.known_to(Pipe::kVector)[pipe],
                  [&](Range part, Stamp stamp) { visit(part, pipe, sites_[stamp.site]); });
  }
}

void PipeRaces::check(const Instruction& instruction, const Operand& operand, bool writes, const PipeClock& ended) {
  if (!is_local(operand)) return;
  const Range hull = hull_of(operand);
  if (!is_tracked(operand, hull)) return;
  const bool keeps_own_order = instruction.pipe == Pipe::kScalar || is_other_cores_[index_of(instruction.pipe)] ||
                               (instruction.pipe == Pipe::kVector && is_vector_in_order()) ||
                               (instruction.opcode == Opcode::kMmad && !is_short_product(instruction));
  const Logs& logs = logs_of(operand.space);
  for (const Pipe pipe : kPipes) {
    if (pipe == instruction.pipe && keeps_own_order) continue;
    for (const bool wrote : {true, false}) {
      const AccessLog* log = logs[index_of(pipe)][wrote ? 1 : 0].get();
      if (log == nullptr || !(writes || wrote) || log->latest() <= ended[pipe]) continue;
      if (const auto earlier = log->find(operand, ended[pipe])) {
        judge(instruction, operand, writes, *earlier, pipe, wrote);
        break;
      }
    }
  }
}

SourceLocation PipeRaces::first_of_fault(MissingFlag lacking, Tick earlier) {
  const PipeClock& ended = context_.clocks.known_to(lacking.to);
  for (const MissingFlag& flag : missing_flags_) {
    const bool comes_after =
        flag.to == lacking.to || flag.to == Pipe::kScalar || ended[flag.to] > flag.signal[flag.from];
    if (comes_after && earlier <= flag.signal[lacking.from] && flag.severity >= lacking.severity) return flag.where;
  }
  std::erase_if(missing_flags_, [&](const MissingFlag& flag) {
    return is_same_line(flag.where, lacking.where) && flag.from == lacking.from && flag.to == lacking.to &&
           flag.severity == lacking.severity;
  });
  lacking.signal = context_.clocks.signal(lacking.from);
  return missing_flags_.emplace_back(lacking).where;
}

void PipeRaces::judge(const Instruction& instruction, const Operand& operand, bool writes,
                      const AccessLog::Found& found, Pipe earlier_pipe, bool earlier_writes) {
  const Site earlier = sites_[found.stamp.site];
  const bool is_one_pipe = earlier_pipe == instruction.pipe;
  const bool is_compilers = earlier_pipe == Pipe::kScalar || instruction.pipe == Pipe::kScalar ||
                            (is_one_pipe && earlier_pipe == Pipe::kVector);
  const auto is_in_c = [](std::string_view api) { return api.starts_with("asc_"); };
  const bool is_across_cores = is_other_cores_[index_of(earlier_pipe)] || is_other_cores_[index_of(instruction.pipe)];
  if (is_compilers && !is_across_cores && context_.auto_sync && !is_in_c(instruction.api) && !is_in_c(earlier.api))
    return judge_auto_sync(instruction, earlier, earlier_pipe);
  if (!is_one_pipe && operand.space == Space::kL0C && earlier.has_unit_flag && instruction.unit_flag != 0)
    return context_.clocks.order(earlier_pipe, instruction.pipe);
  const bool is_product = is_one_pipe && instruction.opcode == Opcode::kMmad;
  if (is_product && instruction.product->is_librarys) return;
  // One call on the cube path may be several instructions, which write the same padding.
  if (is_one_pipe && !is_product && isa::is_cube_memory(operand.space) &&
      is_same_line(earlier.where, instruction.where))
    return;

  // A pipe starts its instructions in order and the scalar pipe issues them all, so such a read has a long lead.
  const bool has_lead = !earlier_writes && (is_one_pipe || earlier_pipe == Pipe::kScalar);
  // The vendor's samples load the same fractals into L0 twice.
  const bool may_repeat = is_one_pipe && instruction.pipe == Pipe::kMte1;
  const Severity severity = has_lead || is_product || may_repeat ? Severity::kWarning : Severity::kError;
  const SourceLocation first =
      first_of_fault({instruction.where, earlier_pipe, instruction.pipe, severity}, found.stamp.tick);
  const bool is_repeat = std::ranges::none_of(missing_flags_, [&](const MissingFlag& flag) {
    return is_same_line(flag.where, instruction.where) && flag.severity == severity;
  });
  const auto describe = [&](Finding& finding) {
    finding.fault = fault_at(finding.rule, first);
    finding.follows = flags_.unawaited(earlier_pipe, instruction.pipe, found.stamp.tick);
    const LocalBuffer buffer = context_.buffers.of(operand);
    finding.message = fmt::format("{} {} {} on pipe {}, while {} on pipe {} may still be {} them", instruction.api,
                                  writes ? "writes" : "reads", buffer.name(found.bytes), name_of(instruction.pipe),
                                  earlier.api, name_of(earlier_pipe), earlier_writes ? "writing" : "reading");
    finding.notes.push_back(Note::at(earlier.where, fmt::format("the earlier {} is here", earlier.api)));
    buffer.add_note(finding);
    finding.hint = is_across_cores ? fmt::format(
                                         "the two run on different cores; put CrossCoreSetFlag on PIPE_{} after the "
                                         "first, and CrossCoreWaitFlag for PIPE_{} before the second",
                                         name_of(earlier_pipe), name_of(instruction.pipe))
                   : context_.clocks.is_remote(earlier_pipe) ? how_to_await(earlier.api)
                                                             : how_to_order(earlier_pipe, instruction.pipe);
  };
  context_.reporter.explain(instruction.where, rule::kPipeRace, severity, describe, is_repeat ? 1 : 0);
}

// The compiler orders the two if it sees them in one function, and it may well have inlined one that is not inline.
void PipeRaces::judge_auto_sync(const Instruction& instruction, const Site& earlier, Pipe earlier_pipe) {
  context_.clocks.order(earlier_pipe, instruction.pipe);
  const SourceFunction* around = sites_[sites_.number_of(instruction)].not_inline;
  const SourceFunction* function = around != nullptr ? around : earlier.not_inline;
  if (function == nullptr) return;
  // One keyword fixes the whole function.
  context_.reporter.explain(function->begin, rule::kAutoSyncNotInline, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("{} is not inline, so auto-sync may not make {} on pipe {} wait for {} on pipe {}", function->name,
                    instruction.api, name_of(instruction.pipe), earlier.api, name_of(earlier_pipe));
    finding.notes.push_back(Note::at(earlier.where, fmt::format("the earlier {} is here", earlier.api)));
    finding.notes.push_back(Note::at(instruction.where, fmt::format("the later {} is here", instruction.api)));
    finding.hint = "declare the function inline, or " + how_to_order(earlier_pipe, instruction.pipe);
  });
}

void PipeRaces::record(const Instruction& instruction, const Operand& operand, bool writes) {
  const Tick now = context_.clocks.now();
  if (operand.space == Space::kGlobal && operand.buffer.role != isa::Role::kInput && context_.auto_sync &&
      instruction.pipe != Pipe::kScalar) {
    std::erase_if(global_uses_, [&](const GlobalUse& use) {
      return use.buffer == operand.buffer.begin && use.pipe == instruction.pipe && use.writes == writes;
    });
    global_uses_.push_back({operand.buffer.begin, instruction.pipe, writes, now});
  }
  if (!is_local(operand)) return;
  const Range hull = hull_of(operand);
  if (!is_tracked(operand, hull)) return;
  AccessLog& log = log_of(operand.space, instruction.pipe, writes);
  const Stamp stamp = stamp_of(instruction);
  operand.is_dense() ? log.add(hull, stamp) : log.add(operand, stamp);
}

void PipeRaces::doubt_compiler() {
  const bool has_left_out = trusts_compiler() && !vector_keeps_order_;
  has_c_calls_ = true;
  for (size_t writes = 0; has_left_out && writes < 2; ++writes) {
    AccessLog* log = unified_[index_of(Pipe::kVector)][writes].get();
    for (size_t rival = 1 - writes; log != nullptr && rival < 2; ++rival)
      vector_rivals_[rival].emplace_back(log, index_of(Pipe::kVector));
  }
}

AccessLog& PipeRaces::make_log(Space space, Pipe pipe, bool writes) {
  std::unique_ptr<AccessLog>& log = logs_of(space)[index_of(pipe)][writes ? 1 : 0];
  log = std::make_unique<AccessLog>(isa::capacity_bytes(space, context_.soc.core()));
  if (space == Space::kUnified && !(pipe == Pipe::kVector && is_vector_in_order())) {
    if (writes) vector_rivals_[0].emplace_back(log.get(), index_of(pipe));
    vector_rivals_[1].emplace_back(log.get(), index_of(pipe));
  }
  return *log;
}

}  // namespace belay::check
