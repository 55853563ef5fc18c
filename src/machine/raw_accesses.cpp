#include "machine/raw_accesses.h"

#include <cstring>

#include "machine/code_lines.h"
#include "machine/constants.h"
#include "machine/core.h"

namespace belay::machine {
namespace {

// The system never maps these addresses, so the access crashes, and that is reported.
constexpr uint64_t kNullBytes = 4096;

// A hook is not told the type. Integers may be signals between cores, and those are seldom floats of an everyday size.
DataType likely_type(const uint8_t* value, uint64_t bytes) {
  constexpr float kLargestEveryday = 1e9F;
  float number = 0;
  if (bytes == sizeof(number)) std::memcpy(&number, value, bytes);
  const bool is_everyday = std::abs(number) > 1 / kLargestEveryday && std::abs(number) < kLargestEveryday;
  return is_everyday ? DataType::kFloat32 : DataType::kOther;
}

}  // namespace

void RawAccesses::begin(const void* stack_top) {
  stack_top_ = reinterpret_cast<uint64_t>(stack_top);
  freeway = {
      .stack_low = stack_top_, .stack_bytes = 0, .looks_for_pattern = core_.chip.launch.checks != check::Level::kOff};
}

void RawAccesses::end() { freeway = {}; }

void RawAccesses::note_pointer(isa::Space space, check::Range buffer) {
  ++pointers_taken_;
  for (size_t i = pointed_.size(); i-- > 0;) {
    if (pointed_[i].space != space || !pointed_[i].buffer.meets(buffer)) continue;
    if (pointed_[i].buffer == buffer) return;
    break;
  }
  std::erase_if(pointed_,
                [&](const Pointed& old) { return old.space == space && old.buffer.within(buffer) == old.buffer; });
  if (!buffer.empty()) pointed_.push_back({space, buffer});
}

check::Range RawAccesses::buffer_of(isa::Space space, check::Range bytes) const {
  check::Range nearest;
  uint64_t least_bytes = UINT64_MAX;
  for (size_t i = pointed_.size(); i-- > 0;) {
    const check::Range buffer = pointed_[i].buffer;
    if (pointed_[i].space != space) continue;
    if (bytes.begin - buffer.begin < buffer.size() && bytes.end <= buffer.end) return buffer;
    const uint64_t away_bytes = std::min(bytes.end - buffer.end, buffer.begin - bytes.begin);
    if (away_bytes < std::exchange(least_bytes, std::min(least_bytes, away_bytes))) nearest = buffer;
  }
  return nearest.empty() ? check::Range{0, isa::capacity_bytes(space, core_.soc().core())} : nearest;
}

// What a kernel may use besides the chip's memories. Empty if the address lies in none of it.
check::Range RawAccesses::host_memory_at(uint64_t address) {
  for (const check::Range known : host_memory_) {
    if (address - known.begin < known.size()) return known;
  }
  const std::span<const uint8_t> statics = statics_at(address);
  const auto begin = reinterpret_cast<uint64_t>(statics.data());
  if (!statics.empty()) return host_memory_.emplace_back(begin, begin + statics.size());
  const bool is_let_be = address < kNullBytes || core_.chip.launch.shares_host_memory;
  return {address, address + (is_let_be ? 1 : core_.chip.constants_from(address).size())};
}

// A caller that can launch again finds out whether the value matters. Otherwise the read itself is reported, unless the
// value is so short that it may be the kernel's own.
void RawAccesses::meet_pattern(uint64_t return_address, uint64_t address, uint64_t bytes) {
  if (const auto& on_pattern_read = core_.chip.launch.on_pattern_read) {
    freeway.looks_for_pattern = false;
    return core_.turn.defer(on_pattern_read);
  }
  constexpr uint64_t kWordBytes = 4;
  if (bytes < kWordBytes || !holds_unset_pattern(address, kWordBytes) ||
      !holds_unset_pattern(address + bytes - kWordBytes, kWordBytes))
    return;
  core_.explain(line_of_caller(return_address).where, rule::kUninitializedUse, Severity::kWarning,
                [](Finding& finding) {
                  finding.message = "the kernel reads a variable that nothing has set";
                  finding.hint = "give it a value on every path; on the chip it holds whatever the stack held";
                });
}

void RawAccesses::touch(uint64_t return_address, uint64_t site, uint64_t address, uint64_t bytes, bool stores) {
  const auto stack_low = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  if (bytes == 0) return;
  if (address >= stack_low && address < stack_top_ && bytes <= stack_top_ - address) {
    freeway.stack_low = stack_low;
    freeway.stack_bytes = stack_top_ - stack_low;
    if (!stores && freeway.looks_for_pattern && holds_unset_pattern(address, bytes))
      meet_pattern(return_address, address, bytes);
    return;
  }
  if (core_.threads != nullptr && core_.threads->touch(return_address, address, bytes, stores)) return;
  isa::Operand element{.space = core_.space_near(address),
                       .address = address,
                       .repeat_stride_bytes = bytes,
                       .lanes = isa::Lanes::rows(1, bytes)};
  const Binding* binding = core_.chip.buffer_near(address);
  if (element.space != isa::Space::kGlobal) {
    element.address -= reinterpret_cast<uint64_t>(core_.expose(element.space));
    const check::Range buffer = buffer_of(element.space, check::hull_of(element));
    element.buffer = {buffer.begin, buffer.size()};
    // CANN compiles the vector side's work out of the cube side.
    const uint64_t ub_bytes = core_.soc().core().physical_ub_bytes();
    const bool is_in_ub =
        element.space == isa::Space::kUnified && bytes <= ub_bytes && element.address <= ub_bytes - bytes;
    if (is_in_ub && core_.kind == CoreKind::kCube) return;
  } else if (const check::Range host = binding == nullptr ? host_memory_at(address) : check::Range{}; !host.empty()) {
    // A core that starts again would make the store twice.
    if (stores && core_.chip.may_restart_cores) core_.turn.take();
    if (bytes <= host.size()) core_.scalar.wave_through(return_address, site, host.begin, host.size() - bytes + 1);
    return;
  } else {
    element.buffer = core_.chip.region_near(address);
  }
  const uint64_t offset_bytes = address - element.buffer.begin;
  if (!stores && binding != nullptr && offset_bytes < element.buffer.bytes && bytes <= sizeof(float))
    element.type = likely_type(core_.turn.reach(*binding, offset_bytes, bytes, false), bytes);

  const CallersLine line = line_of_caller(return_address);
  core_.scalar.let_pass({return_address, line.is_fixed ? site : 0, 0, address, element, stores, "raw pointer",
                         line.where, element.space == isa::Space::kGlobal ? 0 : pointers_taken_});
}

}  // namespace belay::machine
