// Atomics on single values, of threads and of the scalar unit.
#include <cstring>

#include "isa/type_set.h"
#include "kernel/core.h"
#include "kernel/simt/block.h"
#include "kernel/simt/numbers.h"

namespace belay::kernel::simt {
namespace {

struct Update {
  uint64_t apply(uint64_t old) const {
    if (bytes == size_bytes(type) || operation >= Atomic::kExchange)
      return combine(operation, type, old, operand, expected);
    const uint32_t bits = size_bits(type);
    return combine(operation, type, old, operand) | combine(operation, type, old >> bits, operand >> bits) << bits;
  }

  Atomic operation;
  DataType type;
  uint32_t bytes;
  uint64_t operand;
  uint64_t expected;
};

bool takes(const Update& update) {
  const DataType type = update.type;
  const bool is_unsigned = type == DataType::kUint32 || type == DataType::kUint64;
  const bool is_integer = is_unsigned || type == DataType::kInt32 || type == DataType::kInt64;
  const bool is_real = type == DataType::kFloat32 || type == DataType::kFloat16 || type == DataType::kBfloat16;
  switch (update.operation) {
    case Atomic::kAdd:
    case Atomic::kMax:
    case Atomic::kMin: return is_integer || is_real;
    case Atomic::kAnd:
    case Atomic::kOr:
    case Atomic::kXor: return is_integer;
    case Atomic::kIncrement:
    case Atomic::kDecrement: return is_unsigned;
    default: return is_integer || (is_real && update.bytes == sizeof(uint32_t));
  }
}

uint64_t update_by_thread(Core& core, const Call& call, const Update& update, uint64_t address) {
  if (update.bytes == sizeof(uint64_t) && core.space_near(address) == Space::kUnified)
    core.fail(call, rule::kUnsupportedDtype, "{} takes {} only in global memory", call.api, name_of(update.type));
  machine::ThreadAccesses& accesses = *core.threads;
  uint8_t* memory =
      accesses.reach_atomically(call.api, call.where, address, update.bytes, update.operation >= Atomic::kExchange);
  uint64_t old = 0;
  if (memory == nullptr) return old;
  std::memcpy(&old, memory, update.bytes);
  const uint64_t result = update.apply(old);
  if (std::memcmp(memory, &result, update.bytes) == 0) {
    accesses.count_idle_look();
  } else {
    std::memcpy(memory, &result, update.bytes);
    ++accesses.store_count;
  }
  return old;
}

// It goes past the scalar cache. The history takes it for an atomic copy that leaves the bytes as they then are.
uint64_t update_by_scalar_unit(Core& core, const Call& call, const Update& update, uint64_t address) {
  if (!core.has(arch::kThreads)) unsupported(call, "only the 950 has atomics on single values");
  const isa::Operand memory = core.rows({.address = address, .space = Space::kGlobal}, 1, update.bytes, update.bytes);
  core.scalar.settle();
  core.turn.count_look();
  core.turn.take();
  uint64_t old = 0;
  core.turn.read(address, reinterpret_cast<uint8_t*>(&old), update.bytes);
  const uint64_t result = update.apply(old);
  const machine::Binding* binding = core.chip.buffer_near(address);
  if (binding != nullptr && check::hull_of(memory).within(check::extent_of(memory.buffer)) == check::hull_of(memory))
    std::memcpy(core.turn.reach(*binding, address - memory.buffer.begin, update.bytes, true), &result, update.bytes);
  isa::Signal& fences = core.signals().fences;
  if (fences.knowledge != nullptr) core.announce(isa::event::HeardOfFences{{fences, call.api, call.where}});
  const isa::Operand value{.space = Space::kScalar,
                           .address = reinterpret_cast<uint64_t>(&result),
                           .repeat_stride_bytes = update.bytes,
                           .lanes = memory.lanes};
  isa::Instruction instruction{Opcode::kCopy, Pipe::kScalar, call.api,           call.where,
                               {&memory, 1},  {&value, 1},   isa::kBypassesCache};
  instruction.reduction = isa::Reduction::kMax;
  instruction.atomic_type = DataType::kInt8;
  core.issue(instruction);
  core.announce(isa::event::Fenced{{fences, Pipe::kScalar, call.api, call.where}});
  return old;
}

}  // namespace

uint64_t update(Call call, Atomic operation, DataType type, uint32_t bytes, const volatile void* address,
                uint64_t operand, uint64_t expected) {
  Core& core = Core::current();
  const Update update{operation, type, bytes, operand, expected};
  const auto at = reinterpret_cast<uint64_t>(address);
  core.require_type(call, type, takes(update));
  if (at % bytes != 0)
    core.report(call, rule::kParamRange, Severity::kError, "the address of {} is no multiple of {}", call.api, bytes);
  return core.threads != nullptr ? update_by_thread(core, call, update, at)
                                 : update_by_scalar_unit(core, call, update, at);
}

}  // namespace belay::kernel::simt
