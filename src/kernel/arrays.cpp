#include "kernel/arrays.h"

#include "base/arithmetic.h"
#include "kernel/core.h"

namespace belay::kernel {
namespace {

// Where the arrays in UB begin, or where those in another memory end.
uint64_t edge_of_arrays(const Core& core, Space space) {
  uint64_t edge = space == Space::kUnified ? core.soc().core().ub_bytes : 0;
  for (const StaticArray& array : core.arrays) {
    if (array.space == space && !array.is_dynamic)
      edge = space == Space::kUnified ? array.bytes.begin : array.bytes.end;
  }
  return edge;
}

}  // namespace

void* place_array(Space space, const void* declaration, uint64_t bytes, uint64_t alignment_bytes,
                  SourceLocation where) {
  Core& core = Core::current();
  uint8_t* memory = core.expose(space);
  const auto known = std::ranges::find(core.arrays, declaration, &StaticArray::declaration);
  if (known != core.arrays.end()) return memory + known->bytes.begin;

  const bool is_in_ub = space == Space::kUnified;
  const uint64_t capacity = is_in_ub ? core.soc().core().ub_bytes : isa::capacity_bytes(space, core.soc().core());
  const uint64_t alignment = std::max<uint64_t>(alignment_bytes, isa::alignment_bytes(space));
  const uint64_t edge = edge_of_arrays(core, space);
  const uint64_t left_bytes = is_in_ub ? edge : capacity - round_up(edge, alignment);
  if (bytes > left_bytes) {
    core.fail({"", where}, rule::kUbCapacity, "this variable takes {} bytes of {}, and {} of its {} are left", bytes,
              isa::name_of(space), left_bytes, capacity);
  }
  const uint64_t begin = is_in_ub ? round_down(edge - bytes, alignment) : round_up(edge, alignment);
  const check::Range place = bytes != 0
                                 ? check::Range{begin, begin + bytes}
                                 : check::Range{0, std::min(core.chip.launch.dynamic_ub_bytes.value_or(edge), edge)};
  core.arrays.push_back({declaration, space, place, bytes == 0});
  core.raw.note_pointer(space, place);
  const isa::event::Extent extent{space, place.begin, place.size(), where};
  // The size of a matrix commonly leaves out the padding of its fractals, so it is no hard limit.
  if (is_in_ub) core.announce(isa::event::BufferMade{extent});
  if (!core.chip.launch.has_hooks) core.announce(isa::event::Exposed{extent});
  check_ub_suffices(core, where, 0);
  return memory + place.begin;
}

View view_at(Space space, const volatile void* pointer, DataType type) {
  Core& core = Core::current();
  View view{.address = reinterpret_cast<uint64_t>(pointer), .space = space, .type = type};
  // One call gives the addresses of all memories.
  const Space near = core.space_near(view.address);
  if (view.address > UINT32_MAX) view.address -= start_of(near != Space::kGlobal ? near : space);
  const auto array = std::ranges::find_if(core.arrays, [&](const StaticArray& each) {
    return each.space == space && !each.is_dynamic && view.address - each.bytes.begin < each.bytes.size();
  });
  view.buffer_begin = array != core.arrays.end() ? array->bytes.begin : 0;
  view.buffer_bytes = array != core.arrays.end() ? array->bytes.size() : isa::capacity_bytes(space, core.soc().core());
  view.bytes = view.buffer_begin + view.buffer_bytes - view.address;
  return view;
}

uint64_t start_of(Space space) { return reinterpret_cast<uint64_t>(Core::current().expose(space)); }

uint32_t dynamic_ub_bytes() {
  const Core& core = Core::current();
  const uint64_t asked_bytes = core.chip.launch.dynamic_ub_bytes.value_or(0);
  return asked_bytes != 0 ? asked_bytes : edge_of_arrays(core, Space::kUnified);
}

// Without those of a queue that has handed out none.
static uint64_t end_of_used_buffers(const Core& core) {
  uint64_t end = 0;
  for (const Slot& slot : core.buffers.slots) {
    const QueueKind& kind = core.buffers.queues[slot.queue].kind;
    const bool is_idle = kind.producer != kind.consumer && slot.allocated_at.line == 0;
    if (slot.view.space == Space::kUnified && !is_idle) end = std::max(end, slot.view.address + slot.view.bytes);
  }
  return end;
}

void check_ub_suffices(Core& core, SourceLocation where, uint64_t data_cache_bytes) {
  const uint64_t ub_bytes = core.soc().core().ub_bytes;
  const uint64_t static_bytes = ub_bytes - edge_of_arrays(core, Space::kUnified);
  if (static_bytes + data_cache_bytes == 0) return;
  const uint64_t asked_bytes = core.chip.launch.dynamic_ub_bytes.value_or(0);
  const Pool* pipe = core.buffers.newest_pipe();
  const uint64_t dynamic_bytes = std::max(asked_bytes, pipe != nullptr ? pipe->unified.next : 0);
  const auto fits = [&](uint64_t bytes) { return static_bytes + bytes + data_cache_bytes <= ub_bytes; };
  if (fits(dynamic_bytes)) return;
  const bool is_harmless = fits(asked_bytes) && fits(end_of_used_buffers(core));
  core.explain(where, rule::kUbCapacity, is_harmless ? Severity::kWarning : Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format(
        "the kernel takes {} bytes of UB for arrays and {} of dynamic memory{}; there are {}", static_bytes,
        dynamic_bytes,
        data_cache_bytes == 0 ? "" : fmt::format(", and its threads need {} as their data cache", data_cache_bytes),
        ub_bytes);
    finding.hint = "use smaller tiles; the tiling function of a kernel with threads leaves 32 KiB of UB free";
  });
}

}  // namespace belay::kernel
