// The loads and stores of vector functions.
//
// A load has no mask, so the last one of a loop nearly always takes bytes that it has no use for. What is wrong with
// such bytes is a *silent* breach: nothing is reported unless the lanes turn out to matter.
#include "check/checker.h"
#include "isa/memory.h"

namespace belay::check {
namespace {

using isa::AccessKind;
using isa::Course;
using isa::Operand;
using isa::Pipe;
using isa::RegisterAccess;
using isa::Space;

constexpr const char* kKindNames[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};

Range bytes_of(const RegisterAccess& access) { return {access.address, access.address + access.bytes}; }

// Gives use(the instruction that moves these bytes of the access).
auto as_instruction(const RegisterAccess& access, Range bytes, auto use) {
  Operand memory = operand_at(Space::kUnified, bytes, access.buffer);
  if (bytes.begin == access.address) memory.alignment_bytes = access.alignment_bytes;
  const Operand variable{.space = Space::kScalar, .lanes = memory.lanes};
  const bool stores = access.stores();
  return use(isa::Instruction{isa::Opcode::kCopy,
                              Pipe::kVector,
                              access.api,
                              access.where,
                              {stores ? &memory : &variable, 1},
                              {stores ? &variable : &memory, 1},
                              isa::kInFunction});
}

void describe_overtaking(const RegisterAccess& access, const std::string& place, AccessKind kind, const Site& earlier,
                         Finding& finding) {
  const bool stored = kind == AccessKind::kVectorStore || kind == AccessKind::kScalarStore;
  finding.message =
      fmt::format("{} {} {}, while an earlier {} of the same vector function may still be {} them", access.api,
                  access.stores() ? "writes" : "reads", place, earlier.api, stored ? "writing" : "reading");
  finding.notes.push_back(Note::at(earlier.where, fmt::format("the earlier {} is here", earlier.api)));
  finding.hint = fmt::format("put LocalMemBar<MemType::{}, MemType::{}>() between the two",
                             kKindNames[static_cast<size_t>(kind)], kKindNames[static_cast<size_t>(access.kind)]);
}

}  // namespace

// Gives the bytes that the line surely needs: the first of this load, and the rest of the last if the line goes on.
[[gnu::always_inline]] inline Range Checker::follow_line(RegisterAccess& access, uint32_t site) {
  if (walks_.size() <= site) walks_.resize(site + 1);
  Walk& walk = walks_[site];
  const uint64_t step = access.address - walk.bytes.begin;
  const bool is_same_function = walk.function == function_count_;
  // A loop that runs on into the next buffer is still meant for the first.
  if (is_same_function && step == walk.step && walk.is_steady) access.buffer = walk.buffer;
  const bool is_same_buffer = is_same_function && extent_of(access.buffer) == extent_of(walk.buffer);
  Range needed = bytes_of(access);
  if (access.may_have_spare_lanes) {
    needed.end = std::min(needed.end, (needed.begin | (arch::kBlockBytes - 1)) + 1);
    if (is_same_buffer && step <= walk.bytes.size()) needed.begin = std::min(needed.begin, walk.needed_end);
  }
  walk = {function_count_, is_same_buffer && step != 0, bytes_of(access), needed.end, step, access.buffer};
  return needed;
}

Course Checker::read(RegisterAccess& access) {
  const Range bytes = bytes_of(access);
  if (!is_on() && bytes.end <= bounds_.plain_ub_bytes() && !bytes.empty()) return Course::kGoOn;
  if (!races_.trusts_compiler()) context_.clocks.order(Pipe::kVector, Pipe::kVector);
  const Stamp stamp = races_.stamp_of(access.api, access.where);
  const Range needed = follow_line(access, stamp.site);
  const bool stores = access.stores();
  const Range buffer = extent_of(access.buffer);
  bool is_plain = context_.fast_path && bytes.begin >= buffer.begin && !bytes.empty() &&
                  bytes.end <= std::min(buffer.end, bounds_.plain_ub_bytes()) &&
                  (bytes.begin & (access.alignment_bytes - 1)) == 0 &&
                  std::ranges::count(freed_, buffer.begin, &isa::event::Freed::address) == 0 &&
                  races_.is_clear_for_vector({needed.begin, bytes.end}, stores) &&
                  (stores ? access.marks == nullptr : definedness_.has_values(bytes));
  if (is_plain) function_order().for_each_rival(access, bytes, [&](auto&&...) { is_plain = false; });
  if (is_plain) {
    races_.log_of(Space::kUnified, Pipe::kVector, stores).add(needed, stamp);
    if (stores) definedness_.note_computed(bytes, access.is_constant);
  } else if (!(stores ? store_in_full(access) : load_in_full(access, needed))) {
    return Course::kStop;
  }
  function_order().add(access, needed.within(buffer), stamp.site);
  return Course::kGoOn;
}

FunctionOrder& Checker::function_order() {
  if (function_order_ == nullptr)
    function_order_ = std::make_unique<FunctionOrder>(context_.soc.core().physical_ub_bytes());
  return *function_order_;
}

[[gnu::noinline]] bool Checker::load_in_full(RegisterAccess& access, Range needed) {
  const Range bytes = bytes_of(access);
  const Range buffer = extent_of(access.buffer);
  const bool is_in_ub = !bytes.empty() && bytes.end <= context_.soc.core().physical_ub_bytes();
  const Range inside = is_in_ub ? bytes.within(buffer) : bytes;
  const Range checked = is_in_ub ? Range{bytes.begin, needed.end}.within(buffer) : bytes;
  if (!checked.empty() && !as_instruction(access, checked, [&](const auto& part) { return bounds_.read(part); }))
    return false;
  if (!is_on()) return true;

  std::fill_n(access.marks, access.bytes, 0);
  const auto mark = [&](Range part, OriginId origin) {
    const isa::Mark added = marks_.mark_of(origin);
    for (uint64_t at = part.begin; at < part.end; ++at)
      access.marks[at - bytes.begin] = std::max(access.marks[at - bytes.begin], added);
    access.has_marks = true;
  };
  const auto spoil = [&](Range part, Rule rule, int variant, auto describe) {
    mark(part,
         definedness_.origins.add(Origin::of(context_.reporter.silent_breach(access.where, rule, describe, variant))));
  };
  const LocalBuffer local = context_.buffers.of(operand_at(Space::kUnified, bytes, access.buffer));
  split_by(buffer, bytes, [&](Range part, bool is_inside) {
    if (is_inside) return;
    spoil(part, rule::kUbOutOfBounds, 2 * local.made_at.line, [&](Finding& finding) {
      finding.message = fmt::format("{} reads {}", access.api, local.name(bytes));
      local.add_note(finding);
      finding.hint = "leave the lanes past the buffer's end out by a mask, or check the address and the loop's count";
    });
  });
  if (inside.empty()) return true;

  as_instruction(access, needed.within(buffer), [&](const isa::Instruction& part) {
    races_.read(part);
    check_not_freed(part, part.inputs[0]);
  });
  as_instruction(access, inside, [&](const isa::Instruction& part) {
    for (const Taint& taint : definedness_.taints_of(part))
      mark({inside.begin + taint.bits.begin / 8, inside.begin + divide_up(taint.bits.end, 8)}, taint.origin);
  });
  races_.for_each_store_in_flight({needed.end, inside.end}, [&](Range part, Pipe pipe, const Site& earlier) {
    spoil(part, rule::kPipeRace, 0, [&](Finding& finding) {
      finding.message = fmt::format("{} reads {} on pipe V, while {} on pipe {} may still be writing them", access.api,
                                    local.name(part), earlier.api, name_of(pipe));
      finding.notes.push_back(Note::at(earlier.where, fmt::format("the earlier {} is here", earlier.api)));
      finding.hint = how_to_order(pipe, Pipe::kVector);
    });
  });
  function_order().for_each_rival(access, inside, [&](AccessKind kind, const AccessLog& log, Tick ended) {
    log.for_each(inside, ended, [&](Range part, Stamp stamp) {
      spoil(part, rule::kMemoryBarrier, 0, [&](Finding& finding) {
        describe_overtaking(access, local.name(inside), kind, races_.site(stamp.site), finding);
      });
    });
  });
  return true;
}

[[gnu::noinline]] bool Checker::store_in_full(const RegisterAccess& access) {
  const Range bytes = bytes_of(access);
  if (as_instruction(access, bytes, [&](const auto& all) { return read_in_full(all); }) == Course::kStop) return false;
  const Range inside = bytes.within(extent_of(access.buffer));
  if (!is_on() || inside.empty()) return true;

  definedness_.note_computed(inside, access.is_constant);
  for (uint64_t at = inside.begin, end = 0; access.marks != nullptr && at < inside.end; at = end) {
    const isa::Mark mark = access.marks[at - bytes.begin];
    for (end = at + 1; end < inside.end && access.marks[end - bytes.begin] == mark;) ++end;
    if (const OriginId origin = marks_.origin_of(mark)) definedness_.note_undefined({at, end}, origin);
  }
  // The earlier access has started first, and so nearly always ends first.
  function_order().for_each_rival(access, inside, [&](AccessKind kind, const AccessLog& log, Tick ended) {
    context_.reporter.explain(access.where, rule::kMemoryBarrier, Severity::kWarning, [&](Finding& finding) {
      const Operand operand = operand_at(Space::kUnified, inside, access.buffer);
      const AccessLog::Found found = log.find(operand, ended).value();
      describe_overtaking(access, context_.buffers.of(operand).name(found.bytes), kind, races_.site(found.stamp.site),
                          finding);
    });
  });
  return true;
}

void Checker::on(const isa::event::FunctionBegan& /*function*/) {
  ++function_count_;
  marks_.clear();
  if (function_order_ != nullptr) function_order_->order(UINT8_MAX, UINT8_MAX);
}

void Checker::on(const isa::event::FunctionEnded& /*function*/) { context_.clocks.order(Pipe::kVector, Pipe::kVector); }

void Checker::on(const isa::event::AccessesOrdered& barrier) {
  function_order().order(barrier.earlier_kinds, barrier.later_kinds);
}

void Checker::on(const isa::event::LanesUndefined& lanes) {
  Origin origin{.kind = Origin::Kind::kRegister, .api = lanes.api, .where = lanes.where, .story = lanes.story};
  if (lanes.domain != nullptr)
    origin = {.kind = Origin::Kind::kOutOfRange,
              .is_doubtful = true,
              .api = lanes.api,
              .where = lanes.where,
              .domain = lanes.domain,
              .value = lanes.value};
  lanes.mark = marks_.mark_of(definedness_.origins.add(origin));
}

void Checker::on(const isa::event::StoreLost& store) {
  const BreachPtr breach =
      context_.reporter.breach(store.where, rule::kUnalignedStoreLost, Severity::kWarning, [&](Finding& finding) {
        finding.message = fmt::format("{} holds back its last {} bytes, from UB offset {} on, and {}", store.api,
                                      store.bytes, store.address, store.reason);
        finding.hint = "end each unbroken run of stores with StoreUnAlignPost, at the address where the run ends";
      });
  definedness_.note_spoilt({store.address, store.address + store.bytes}, breach);
}

void Checker::on(const isa::event::LanesSteer& lanes) {
  const OriginId origin = marks_.origin_of(lanes.mark);
  if (origin == 0 || isa::gravity_of(lanes.mark) == isa::kRepeatedElement) return;
  report_use(context_.reporter, definedness_.origins[origin], lanes.where, Severity::kError,
             [&] { return fmt::format("{} {}", lanes.api, lanes.use); });
}

}  // namespace belay::check
