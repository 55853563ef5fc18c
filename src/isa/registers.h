// What the readers see of a vector function: its loads and stores. The work between them stays in the kernel's own
// variables, and carries a *mark* beside each byte that says why the byte is undefined.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/registers.h"
#include "belay/abi/source_location.h"
#include "isa/footprint.h"

namespace belay::isa {

// 0 for a defined byte. The high bits are its gravity, so of two marks the larger one counts. The checker gives the
// low bits their meaning, for as long as the function lasts.
using Mark = uint8_t;

enum Gravity : Mark {
  kRepeatedElement = 0,  // padding that is harmless to a maximum or a minimum
  kDoubtful = 0x40,
  kUndefined = 0x80,
  kSpoilt = 0xC0,  // by a breach
};

constexpr Mark kMarkNumberBits = 0x3F;

constexpr Gravity gravity_of(Mark mark) { return static_cast<Gravity>(mark & ~kMarkNumberBits); }

// Why a call leaves lanes undefined. `cause` follows the call's name.
struct Story {
  const char* cause;
  const char* hint;
};

// In the order of CANN's MemType.
enum class AccessKind : uint8_t { kVectorStore, kVectorLoad, kScalarStore, kScalarLoad };

// An unbroken stretch of UB. The kernel's side moves the bytes itself, once the readers have let it.
struct RegisterAccess {
  bool stores() const { return kind == AccessKind::kVectorStore || kind == AccessKind::kScalarStore; }

  const char* api;
  SourceLocation where;
  AccessKind kind;
  bool may_have_spare_lanes;  // a load with no mask, whose end may never be used
  bool is_constant;           // a store of a filler
  uint16_t alignment_bytes;
  uint64_t address;
  uint64_t bytes;
  Region buffer;
  Mark* marks;  // of a store, or null if it has none; of a load, the room for them

  // In: what the access has waited for. Out: what a loaded value has.
  kernel::reg::Awaited awaited;
  uint32_t number = 0;     // out
  bool has_marks = false;  // out, of a load
};

}  // namespace belay::isa
