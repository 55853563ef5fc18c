// Fill, InitGlobalMemory and InitOutput, which stage their value in the part of UB that no buffer has taken yet.
//
// Their page leaves it to the author to keep later writes to UB behind the copies. So nothing here waits for those.
#include "base/arithmetic.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

// The page gives no size. This is the most that one Duplicate writes.
constexpr uint64_t kMaxStagedBytes = arch::kMaxRepeats * arch::kRepeatBytes;

uint64_t repeated(uint64_t value, uint32_t bits) {
  for (; bits < 64; bits *= 2) value |= value << bits;
  return value;
}

// Duplicate has no 8-bit or 64-bit form, so it writes 32-bit words.
void stage(Core& core, const Call& call, const View& spare, uint64_t bytes, uint64_t pattern) {
  const auto duplicate = [&](const Lanes& lanes, uint64_t per_repeat, uint32_t word) {
    issue_vector(core, call, Opcode::kFill, {strided(core, {advanced(spare, 0, DataType::kInt32)}, lanes, per_repeat)},
                 {core.operand(immediate(DataType::kInt32, word), lanes)});
  };
  const auto low = static_cast<uint32_t>(pattern);
  const auto high = static_cast<uint32_t>(pattern >> 32);
  constexpr uint64_t kRepeatWords = arch::kRepeatBytes / sizeof(low);
  constexpr uint64_t kBlockWords = arch::kBlockBytes / sizeof(low);
  if (low == high) return duplicate(Lanes::count(bytes / sizeof(low), kRepeatWords), kRepeatWords, low);
  duplicate(Lanes::masked(bytes / arch::kBlockBytes, 0b01010101, 0), kBlockWords, low);
  duplicate(Lanes::masked(bytes / arch::kBlockBytes, 0b10101010, 0), kBlockWords, high);
}

void order(Core& core, const Call& call, Pipe first, Pipe second) {
  core.issue_order(call, Opcode::kQueueSignal, first, second, isa::kFirstLibrarySlot);
  core.issue_order(call, Opcode::kQueueWait, second, first, isa::kFirstLibrarySlot);
}

}  // namespace

void fill_global(const Call& call, const View& dst, uint64_t value, uint64_t count) {
  Core& core = Core::current();
  if (count == 0 || core.skips_vector_work()) return;
  const View spare = advanced(remaining_buffer(call), 0, dst.type);
  const uint64_t total_bytes = size_bytes(dst.type, count);
  const uint64_t staged_bytes =
      std::min({uint64_t{spare.bytes}, round_up(total_bytes, arch::kBlockBytes), kMaxStagedBytes});
  if (staged_bytes == 0)
    core.fail(call, rule::kUbCapacity, "{} needs free UB, and the buffers take all of it", call.api);

  // The same value again changes nothing under the earlier copies.
  const uint64_t pattern = repeated(value, size_bits(dst.type));
  if (std::exchange(core.buffers.staged_pattern, pattern) == pattern) order(core, call, Pipe::kMte3, Pipe::kVector);
  barrier(call, Pipe::kVector);
  stage(core, call, spare, staged_bytes, pattern);
  order(core, call, Pipe::kVector, Pipe::kMte3);
  barrier(call, Pipe::kMte3);
  for (uint64_t done = 0; done < total_bytes; done += staged_bytes)
    copy_pitched(call, advanced(dst, done, dst.type), spare, 1, std::min(staged_bytes, total_bytes - done), 0, 0);
  barrier(call, Pipe::kMte3);
  barrier(call, Pipe::kVector);
}

}  // namespace belay::kernel
