// How far the pages of the high-level API vouch for each call's results.
#pragma once

#include "belay/abi/kernel/library_calls.h"
#include "isa/accuracy.h"

namespace belay::library {

isa::Accuracy accuracy_of(Api api);

// For those of the call's instructions that have this opcode; null if its page sets no limit on this chip.
const isa::Domain* domain_of(Api api, isa::Opcode opcode, arch::Arch arch);

}  // namespace belay::library
