// GetValue, SetValue, pointers into tensors, and the scalar cache.
#include <cstring>

#include "belay/abi/kernel/scalar_access.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

isa::Operand element_of(const Core& core, const View& element, uint32_t bytes) {
  isa::Operand memory = core.operand(element, isa::Lanes::rows(1, bytes), 8);
  memory.alignment_bytes = 1;
  return memory;
}

void move_scalar(const Call& call, const View& element, const void* value, uint32_t bytes, bool stores, uint8_t mode) {
  Core& core = Core::current();
  if (core.skips_copy(element.space, Space::kScalar)) return;
  if (mode == isa::kBypassesCache) follow(core, call, Page::kBypassCache, element.type);
  const isa::Operand memory = element_of(core, element, bytes);
  const isa::Operand variable{
      .space = Space::kScalar, .address = reinterpret_cast<uint64_t>(value), .lanes = memory.lanes};
  core.issue(instruction_for(call, Opcode::kCopy, Pipe::kScalar, {stores ? &memory : &variable, 1},
                             {stores ? &variable : &memory, 1}, mode));
}

View view_of(ElementPlace place, ElementUse use) {
  return {.address = place.address,
          .buffer_begin = static_cast<uint32_t>(place.buffer),
          .buffer_bytes = static_cast<uint32_t>(place.buffer >> 32),
          .space = use.space(),
          .type = use.type()};
}

uint64_t site_of(uint64_t return_address, ElementUse use) { return machine::site_of(return_address, use.packed); }

// Where the element lies, if a window takes the access.
void* through_window(uint64_t return_address, ElementPlace place, ElementUse use) {
  machine::Window& window = (*machine::freeway.windows)[machine::window_index(return_address)];
  if (window.buffer == place.buffer && window.takes(site_of(return_address, use), place.address)) [[likely]]
    return reinterpret_cast<void*>(place.address + window.host_offset);
  return nullptr;
}

template <typename Bits, bool kStores>
[[gnu::noinline]] Bits move_slowly(ElementPlace place, ElementUse use, uint64_t return_address, Bits value) {
  Core& core = Core::current();
  if (core.skips_copy(use.space(), Space::kScalar)) return value;
  core.scalar.move(
      {return_address, site_of(return_address, use), place.buffer, place.address,
       element_of(core, view_of(place, use), sizeof(Bits)), kStores, kStores ? "SetValue" : "GetValue", use.where()},
      &value);
  return value;
}

}  // namespace

template <typename Bits>
Bits get_value(ElementPlace place, ElementUse use) {
  const auto return_address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  const void* element = through_window(return_address, place, use);
  if (element == nullptr) return move_slowly<Bits, false>(place, use, return_address, 0);
  Bits value;
  std::memcpy(&value, element, sizeof(value));
  return value;
}

template <typename Bits>
void set_value(ElementPlace place, ElementUse use, Bits value) {
  const auto return_address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  void* element = through_window(return_address, place, use);
  if (element == nullptr) return static_cast<void>(move_slowly<Bits, true>(place, use, return_address, value));
  std::memcpy(element, &value, sizeof(value));
}

template uint8_t get_value(ElementPlace, ElementUse);
template uint16_t get_value(ElementPlace, ElementUse);
template uint32_t get_value(ElementPlace, ElementUse);
template uint64_t get_value(ElementPlace, ElementUse);
template void set_value(ElementPlace, ElementUse, uint8_t);
template void set_value(ElementPlace, ElementUse, uint16_t);
template void set_value(ElementPlace, ElementUse, uint32_t);
template void set_value(ElementPlace, ElementUse, uint64_t);

void load(const Call& call, const View& element, void* value, uint32_t bytes, bool bypasses_cache) {
  move_scalar(call, element, value, bytes, false, bypasses_cache ? isa::kBypassesCache : 0);
}

void store(const Call& call, const View& element, const void* value, uint32_t bytes, bool bypasses_cache) {
  move_scalar(call, element, value, bytes, true, bypasses_cache ? isa::kBypassesCache : 0);
}

void peek(const Call& call, const View& element, void* value, uint32_t bytes) {
  move_scalar(call, element, value, bytes, false, isa::kPrintedAccess);
}

uint64_t local_pointer(ElementPlace place, Space space, bool has_hooks) {
  Core& core = Core::current();
  const uint64_t begin = static_cast<uint32_t>(place.buffer);
  core.raw.note_pointer(space, {begin, begin + (place.buffer >> 32)});
  if (!has_hooks) core.announce(isa::event::Exposed{{space, begin, place.buffer >> 32}});
  return reinterpret_cast<uint64_t>(core.expose(space)) + place.address;
}

// Only here is it known which buffer the reference is meant for.
void* local_reference(ElementPlace place, ElementUse use, uint32_t bytes, bool has_hooks) {
  const View element = view_of(place, use);
  if (!has_hooks || element.address < element.buffer_begin ||
      element.address + bytes > uint64_t{element.buffer_begin} + element.buffer_bytes ||
      element.space == Space::kNone) {
    std::vector<uint8_t> unused(bytes);
    move_scalar({"operator()", use.where()}, element, unused.data(), bytes, false, isa::kUnseenAccess);
    place.buffer = uint64_t{bytes} << 32 | element.address;
  }
  return reinterpret_cast<void*>(local_pointer(place, element.space, has_hooks));
}

void set_scalar_atomic_type(uint16_t type) { Core::current().control.scalar_atomic_type = type; }
uint16_t scalar_atomic_type() { return Core::current().control.scalar_atomic_type; }

void watch_ub(const Call& call, uint32_t number, const UbWatch& watch) {
  Core& core = Core::current();
  core.watch_ub(core.within(call, "enableBit", number, machine::UbWatches::kCount - 1), watch, call.where);
}

void warn_size_unknown(const Call& call) {
  Core* core = Core::current_or_null();
  if (core == nullptr) return;
  core->report(
      call, rule::kUninitializedUse, Severity::kWarning,
      "{} of a GlobalTensor that SetGlobalBuffer was given no size for; it is 0 here, and may be anything on the chip",
      call.api);
}

void await_scalar_accesses(const Call& call) {
  flush_cache(call);
  for (const Opcode half : {Opcode::kQueueSignal, Opcode::kQueueWait})
    Core::current().issue_order(call, half, Pipe::kScalar, Pipe::kScalar, isa::kFirstLibrarySlot);
}

void flush_cache(const Call& call, const View& line, bool entire) {
  Core& core = Core::current();
  if (core.control.scalar_atomic_type != 0)
    unsupported(call, "no page says how the scalar cache adds its lines after SetStoreAtomicConfig");
  core.issue(instruction_for(call, Opcode::kCacheFlush, Pipe::kScalar));
  if (entire || line.space == Space::kGlobal)
    core.announce(isa::event::WrittenBack{entire ? std::nullopt : std::optional(line.address)});
  core.turn.count_look();  // a loop that polls may show itself only here
}

}  // namespace belay::kernel
