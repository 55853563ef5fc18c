#include "timing/recorder.h"

#include <bit>

#include "timing/operation.h"

namespace belay::timing {
namespace {

using isa::Space;

// The scalar pipe's cache of global memory. Its size is documented; of 1 to 16 ways, 4 explain published times best.
constexpr uint64_t kCacheLines = 512;
constexpr uint64_t kCacheWays = 4;

// The price of issuing an instruction covers this many blocks of code before it, most of which are our headers'.
constexpr uint64_t kBlocksOfACall = 16;
constexpr uint64_t kUsualAccessesPerBlock = 2;

constexpr size_t kMaxScalarRuns = 32;
// A kernel that places its tensors by hand may have a new buffer for every tile.
constexpr size_t kMaxBuffers = 256;

Action action_of(isa::event::LibraryWork::Kind kind) {
  using Kind = isa::event::LibraryWork::Kind;
  switch (kind) {
    case Kind::kSetup: return Action::kMatmulSetup;
    case Kind::kNormStep: return Action::kNormStep;
    case Kind::kMdlStep: return Action::kMdlStep;
    case Kind::kCopy: return Action::kMatmulCopy;
    case Kind::kRequest: return Action::kRequest;
    case Kind::kReply: break;
  }
  return Action::kReply;
}

}  // namespace

template <typename Describe>
const Operation& Recorder::add_step(uint64_t fingerprint, Describe describe) {
  if (record_.trace.steps.size() == PackedTrace::kMaxPartSteps) pack();
  const auto [found, is_new] = indices_.try_emplace(fingerprint, record_.operations.size());
  if (is_new) {
    record_.operations.push_back(describe());
    record_.fingerprints.push_back(fingerprint);
  }
  record_.trace.steps.push_back(found->second);
  return record_.operations[found->second];
}

void Recorder::pack() {
  earlier_.append(record_.trace, record_.operations);
  record_.trace.steps.clear();
  record_.trace.accesses.clear();
  record_.trace.meetings.clear();
  const auto bytes = static_cast<int64_t>(earlier_.bytes() + record_.operations.capacity() * sizeof(Operation));
  if (recording_.count(PackedTrace::kMaxPartSteps, bytes - std::exchange(counted_bytes_, bytes))) return;
  earlier_ = {};
  record_ = {};
  indices_ = {};
}

void Recorder::add_simple_step(const Operation& operation) {
  const uint64_t details = static_cast<uint64_t>(operation.amount) << 24 |
                           uint64_t{operation.has_constant_tiling} << 16 | static_cast<uint64_t>(operation.pipe) << 8 |
                           static_cast<uint64_t>(operation.action);
  add_step(mixed_into(~fingerprint(operation.api, operation.where), details), [&] { return operation; });
}

isa::Course Recorder::read(const isa::Instruction& instruction) {
  if (recording_.notes_reaches) note_reaches(instruction);
  const bool is_needed = record(instruction);
  return recording_.lacks_values() ? isa::Course::kStop : is_needed ? isa::Course::kGoOn : isa::Course::kSkip;
}

void Recorder::note_reaches(const isa::Instruction& instruction) {
  for (const auto& operands : {instruction.outputs, instruction.inputs}) {
    for (const isa::Operand& operand : operands) {
      if (operand.space != Space::kGlobal || operand.buffer.name == nullptr) continue;
      const Furthest own{operand.buffer, operand.address + operand.reach_bytes() - operand.buffer.begin,
                         instruction.api, instruction.where};
      const auto known =
          std::ranges::find(furthest_, own.buffer.begin, [](const Furthest& each) { return each.buffer.begin; });
      if (known == furthest_.end()) {
        furthest_.push_back(own);
      } else if (own.end_bytes > known->end_bytes) {
        *known = own;
      }
    }
  }
}

bool Recorder::observe(const isa::Event& event) {
  std::visit([this](const auto& each) { on(each); }, event);
  const bool needs_values =
      std::holds_alternative<isa::event::LookedAt>(event) || std::holds_alternative<isa::event::Exposed>(event);
  return !(needs_values && recording_.lacks_values());
}

bool Recorder::record(const isa::Instruction& instruction) {
  if (isa::is_in_function(instruction)) {
    const bool stores = instruction.inputs[0].space == Space::kScalar;
    add_to_function(stores ? instruction.outputs[0] : instruction.inputs[0], stores, instruction.where);
    return true;
  }
  if (instruction.pipe == isa::Pipe::kScalar && !instruction.outputs.empty()) {
    read_scalar_access(instruction);
    return true;
  }
  end_scalar_runs(instruction.where);
  const Operation& operation = add_step(fingerprint(instruction), [&] {
    note_uses(instruction);
    return operation_of(instruction, recording_.layout().soc->core());
  });
  if (instruction.outputs.empty()) return true;
  if (is_transfer(operation.action)) record_.trace.accesses.push_back({global_side(instruction)->address});
  reading_[isa::index_of(operation.pipe)].add(operation.reads);
  writing_[isa::index_of(operation.pipe)].add(operation.writes);
  if (!recording_.skips_work()) return true;
  if (!operation.writes.meets(recording_.computed())) return false;
  recording_.look_at(operation.reads);
  return true;
}

bool Recorder::must_wait(isa::Pipe pipe, const Places& place, bool stores) const {
  return writing_[isa::index_of(pipe)].meets(place) || (stores && reading_[isa::index_of(pipe)].meets(place));
}

// Whether a line of global memory misses the cache depends on the order of all accesses.
isa::Need Recorder::need_of(const isa::Instruction& accesses) {
  const bool stores = accesses.inputs[0].space == Space::kScalar;
  const isa::Operand& memory = stores ? accesses.outputs[0] : accesses.inputs[0];
  const auto waits = [&](isa::Pipe pipe) { return must_wait(pipe, Places::of(memory), stores); };
  const bool is_plain = memory.space != Space::kGlobal && (stores || !recording_.skips_work());
  return is_plain && std::ranges::none_of(isa::kPipes, waits) ? isa::Need::kCount : isa::Need::kEach;
}

void Recorder::read_scalar_access(const isa::Instruction& instruction) {
  const bool stores = instruction.inputs[0].space == Space::kScalar;
  const isa::Operand& element = stores ? instruction.outputs[0] : instruction.inputs[0];
  const Places place = Places::of(element);
  if (!stores) recording_.look_at(place);

  for (const isa::Pipe pipe : isa::kPipes) {
    if (!must_wait(pipe, place, stores)) continue;
    reading_[isa::index_of(pipe)] = writing_[isa::index_of(pipe)] = {};
    if (!auto_sync_ && element.space != Space::kRegister) continue;
    end_scalar_runs(instruction.where);
    add_simple_step({.action = Action::kDrain, .pipe = pipe, .api = instruction.api, .where = instruction.where});
  }

  bool misses = false;
  if (element.space == Space::kGlobal) {
    cached_lines_.resize(kCacheLines);
    const uint64_t line = element.address / arch::kScalarCacheLineBytes;
    // By the offset, since the buffer's address differs from run to run.
    const uint64_t set =
        (element.address - element.buffer.begin) / arch::kScalarCacheLineBytes % (kCacheLines / kCacheWays);
    const auto ways = std::span(cached_lines_).subspan(set * kCacheWays, kCacheWays);
    const auto way = std::find(ways.begin(), ways.end() - 1, line);
    misses = *way != line;
    std::copy_backward(ways.begin(), way, way + 1);
    ways[0] = line;
  }
  for (ScalarRun& run : scalar_runs_) {
    if (run.where.line == instruction.where.line && run.where.file == instruction.where.file &&
        run.api == instruction.api && run.misses == misses) {
      run.count += instruction.accesses;
      return;
    }
  }
  if (scalar_runs_.size() == kMaxScalarRuns) end_scalar_runs(instruction.where);
  scalar_runs_.push_back({instruction.api, instruction.where, misses, instruction.accesses});
}

void Recorder::end_scalar_runs(SourceLocation next) {
  uint64_t blocks = std::exchange(code_blocks_, 0);
  if (blocks == 0) {  // a program is not built to count them
    for (const ScalarRun& run : scalar_runs_) blocks += run.count / kUsualAccessesPerBlock;
  }
  if (blocks > kBlocksOfACall) {
    const auto busiest = std::ranges::max_element(scalar_runs_, {}, &ScalarRun::count);
    add_simple_step({.action = Action::kScalarCode,
                     .api = "scalar arithmetic",
                     .where = scalar_runs_.empty() ? next : busiest->where,
                     .amount = static_cast<double>(blocks - kBlocksOfACall)});
  }
  for (const ScalarRun& run : scalar_runs_) {
    add_simple_step({.action = run.misses ? Action::kScalarMiss : Action::kScalarAccess,
                     .api = run.api,
                     .where = run.where,
                     .amount = static_cast<double>(run.count)});
  }
  scalar_runs_.clear();
}

void Recorder::on(const isa::event::Exposed& tensor) {
  recording_.look_at(Places::of(
      isa::Operand{.space = tensor.space, .address = tensor.address, .lanes = isa::Lanes::rows(1, tensor.bytes)}));
}

void Recorder::on(const isa::event::LibraryWork& work) {
  end_scalar_runs(work.where);
  add_simple_step({.action = action_of(work.kind),
                   .api = work.api,
                   .where = work.where,
                   .has_constant_tiling = work.has_constant_tiling});
}

void Recorder::on(const isa::event::Arrived& arrival) {
  std::optional<uint32_t>& meeting = arrival.signal.meeting;
  if (!meeting) meeting = recording_.new_meeting();
  end_scalar_runs(arrival.where);
  add_simple_step({.action = Action::kArrive, .pipe = arrival.pipe, .api = arrival.api, .where = arrival.where});
  record_.trace.meetings.push_back(*meeting);
}

void Recorder::on(const isa::event::Received& receipt) {
  if (!receipt.signal.meeting) return;
  end_scalar_runs(receipt.where);
  add_simple_step({.action = Action::kAwait, .api = receipt.api, .where = receipt.where});
  record_.trace.meetings.push_back(*receipt.signal.meeting);
}

LocalBuffer& Recorder::buffer_at(Space space, uint64_t address, uint64_t bytes, SourceLocation where) {
  const auto found = std::ranges::find_if(record_.buffers, [&](const LocalBuffer& buffer) {
    return buffer.space == space && buffer.address == address && buffer.bytes == bytes;
  });
  if (found != record_.buffers.end()) return *found;
  if (record_.buffers.size() == kMaxBuffers) record_.buffers.pop_back();

  return record_.buffers.emplace_back(LocalBuffer{space, address, bytes, 0, where});
}

void Recorder::note_uses(const isa::Instruction& instruction) {
  for (const auto operands : {instruction.outputs, instruction.inputs}) {
    for (const isa::Operand& operand : operands) note_use(operand, instruction.where);
  }
}

void Recorder::note_use(const isa::Operand& operand, SourceLocation where) {
  if (operand.space != Space::kUnified && !isa::is_cube_memory(operand.space)) return;
  LocalBuffer& buffer = buffer_at(operand.space, operand.buffer.begin, operand.buffer.bytes, where);
  const uint64_t reach_bytes = operand.address + operand.reach_bytes() - buffer.address;
  buffer.used_bytes = std::max(buffer.used_bytes, std::min(reach_bytes, buffer.bytes));
}

void Recorder::on(const isa::event::FunctionBegan& /*function*/) {
  function_ = {.action = Action::kFunction, .pipe = isa::Pipe::kVector, .is_guessed = true};
  code_blocks_before_function_ = code_blocks_;
}

isa::Course Recorder::read(isa::RegisterAccess& access) {
  add_to_function({.space = Space::kUnified,
                   .address = access.address,
                   .lanes = isa::Lanes::rows(1, access.bytes),
                   .buffer = access.buffer},
                  access.stores(), access.where);
  return recording_.lacks_values() ? isa::Course::kStop : isa::Course::kGoOn;
}

// A vector function always runs, and may make addresses of what it loads.
void Recorder::add_to_function(const isa::Operand& memory, bool stores, SourceLocation where) {
  const Places place = Places::of(memory);
  note_use(memory, where);
  (stores ? function_.writes : function_.reads).add(place);
  if (!stores) recording_.look_at(place);
}

void Recorder::on(const isa::event::FunctionEnded& function) {
  code_blocks_ = code_blocks_before_function_;  // its loops are not the scalar pipe's
  end_scalar_runs(function.where);
  std::tie(function_.api, function_.where, function_.amount) = std::tie(function.api, function.where, function.cycles);
  uint64_t hash = mixed_into(fingerprint(function.api, function.where), std::bit_cast<uint64_t>(function.cycles));
  for (const Places& places : {function_.reads, function_.writes})
    hash = mixed_into(mixed_into(hash, places.local), places.global);
  add_step(hash, [&] { return function_; });
  reading_[isa::index_of(isa::Pipe::kVector)].add(function_.reads);
  writing_[isa::index_of(isa::Pipe::kVector)].add(function_.writes);
}

void Recorder::on(const isa::event::Ended& /*event*/) {
  end_scalar_runs({});
  // The next block starts on an idle core.
  add_simple_step({.action = Action::kBarrier, .pipe = isa::Pipe::kAll});
  if (recording_.count(record_.trace.steps.size(), -counted_bytes_) && earlier_.bytes() != 0) {
    CoreTrace latest = std::exchange(record_.trace, earlier_.unpack(record_.operations));
    record_.trace.append(std::move(latest));
  }
  recording_.add(core_, std::move(record_));
  for (const auto& [buffer, end_bytes, api, where] : furthest_)
    recording_.add({buffer.name, buffer.bytes, end_bytes, api, where.file, where.line});
}

}  // namespace belay::timing
