#include "timing/recording.h"

#include "timing/l2_cache.h"

namespace belay::timing {
namespace {

using isa::Pipe;

// A signal in this direction says that a buffer may be filled again.
bool frees_buffer(Pipe from, Pipe to) {
  return to == Pipe::kMte2 || (from == Pipe::kMte3 && to == Pipe::kVector) ||
         (from == Pipe::kCube && to == Pipe::kMte1) || (from == Pipe::kFixpipe && to == Pipe::kCube);
}

template <typename T>
void extend(std::vector<T>& whole, std::vector<T>& part) {
  if (whole.empty()) return whole.swap(part);
  whole.insert(whole.end(), part.begin(), part.end());
}

}  // namespace

void CoreTrace::append(CoreTrace later) {
  extend(steps, later.steps);
  extend(accesses, later.accesses);
  extend(meetings, later.meetings);
}

void Recording::look_at(const Places& places) {
  if (computed_.holds(places)) return;
  looked_at_local_ |= places.local;
  looked_at_global_ |= places.global;
  lacks_values_ = true;
}

bool Recording::count(uint64_t steps, int64_t bytes) {
  step_count_ += steps;
  held_bytes_ += bytes;
  if (step_count_ > kMaxSteps || held_bytes_ > kMaxHeldBytes) is_too_long_ = true;
  return !is_too_long_;
}

uint32_t Recording::index_of(uint64_t fingerprint, const Operation& operation) {
  const auto [found, is_new] = operation_indices_.try_emplace(fingerprint, trace_.operations.size());
  if (!is_new) return found->second;
  Operation& added = trace_.operations.emplace_back(operation);
  if (added.action == Action::kSignal || added.action == Action::kWait) {
    const auto [from, to] = added.action == Action::kSignal ? std::pair(added.pipe, added.other_pipe)
                                                            : std::pair(added.other_pipe, added.pipe);
    const isa::Pipe addressee = isa::addressee_of(added.event, from, to);
    added.slot = slots_.try_emplace({added.signalling, from, addressee, added.event}, slots_.size()).first->second;
  }
  return found->second;
}

void Recording::add(size_t core, CoreRecord record) {
  std::vector<uint32_t> indices(record.operations.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = index_of(record.fingerprints[i], record.operations[i]);
  for (uint32_t& step : record.trace.steps) {
    step = indices[step];
    ++trace_.operations[step].executions;
  }
  for (const LocalBuffer& buffer : record.buffers) {
    LocalBuffer& known = buffers_.try_emplace({buffer.space, buffer.address, buffer.bytes}, buffer).first->second;
    known.used_bytes = std::max(known.used_bytes, buffer.used_bytes);
  }
  cores_[core] = std::move(record.trace);
}

void Recording::add(const Reach& reach) {
  const auto known = std::ranges::find(reaches_, reach.buffer, &Reach::buffer);
  if (known == reaches_.end()) return reaches_.push_back(reach);
  if (reach.end_bytes > known->end_bytes) *known = reach;
}

Places Recording::wanted() const {
  Places places = computed_;
  places.add({looked_at_local_, looked_at_global_});
  for (Places before; before != places;) {
    before = places;
    for (const Operation& operation : trace_.operations) {
      if (operation.writes.meets(places)) places.add(operation.reads);
    }
  }
  return places;
}

// A queue knows how many buffers it has. Flags show it only by how many ids they use.
void Recording::find_lone_flags() {
  std::map<std::pair<Pipe, Pipe>, int> id_counts;
  for (const auto& [key, slot] : slots_) {
    const auto& [signalling, from, to, event] = key;
    if (signalling == Signalling::kFlag) ++id_counts[{from, to}];
  }
  for (Operation& wait : trace_.operations) {
    if (wait.action == Action::kWait && wait.signalling == Signalling::kFlag)
      wait.awaits_only_buffer =
          frees_buffer(wait.other_pipe, wait.pipe) && id_counts[{wait.other_pipe, wait.pipe}] == 1;
  }
}

Result<Trace> Recording::finish() && {
  if (step_count_ > kMaxSteps)
    return error("the kernel issues more than {} instructions, which is the most that can be timed", kMaxSteps);
  if (is_too_long_)
    return error("the kernel's instructions take more than {} MiB to record, which is the most that can be timed",
                 kMaxHeldBytes >> 20);
  trace_.places.resize(layout().place_count());
  trace_.meeting_arrivals.resize(meeting_count_);
  for (auto& [core, trace] : cores_) {
    auto meeting = trace.meetings.begin();
    for (size_t i = 0; meeting != trace.meetings.end(); ++i) {
      const Action action = trace_.operations[trace.steps[i]].action;
      if (has_meeting(action)) trace_.meeting_arrivals[*meeting++] += action == Action::kArrive ? 1 : 0;
    }
    trace_.places[core % trace_.places.size()].append(std::move(trace));
  }
  cores_.clear();
  trace_.slot_count = slots_.size();
  for (const auto& [key, buffer] : buffers_) trace_.buffers.push_back(buffer);
  find_lone_flags();
  follow_through_l2(trace_);
  return std::move(trace_);
}

}  // namespace belay::timing
