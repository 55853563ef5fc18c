// Loads and stores at any address. The chip moves whole blocks, so one call leaves a part of its last block to the
// next.
#include "kernel/reg/unaligned.h"

#include <numeric>

#include "base/arithmetic.h"
#include "kernel/reg/transfer.h"

namespace belay::kernel::reg {
namespace {

constexpr isa::Story kNotPrepared{
    "takes its first lanes from an unaligned register that holds another block of UB",
    "call LoadUnAlignPre with the same address before a load that does not follow on from "
    "the last"};

uint32_t block_of(uint64_t address) { return static_cast<uint32_t>(round_down(address, kBlockBytes)); }

void forget(Core& core, Leftover& leftover) {
  std::erase_if(core.function.held_back, [&](const HeldBack& held) { return held.leftover == &leftover; });
  leftover.address = Leftover::kNowhere;
}

// The bytes that are held back are lost, unless they end where the call begins.
void check_follows(Step& step, Leftover& leftover, uint64_t address) {
  const auto held = std::ranges::find(step.core.function.held_back, &leftover, &HeldBack::leftover);
  if (held == step.core.function.held_back.end() ||
      (leftover.address != Leftover::kNowhere && leftover.other_address == address))
    return;
  report_lost(step.core, *held, "the next use of its unaligned register does not start where they end");
  forget(step.core, leftover);
}

void store_bytes(Step& step, Transfer& transfer, uint64_t address, Value value, uint32_t bytes, Leftover* leftover) {
  if (leftover == nullptr) return bytes == 0 ? void() : transfer.store(address, bytes, 1, value);
  check_follows(step, *leftover, address);
  const uint64_t end = address + bytes;
  const uint64_t held_from = std::max<uint64_t>(block_of(end), address);
  if (block_of(end) > address) {
    if (leftover->address != Leftover::kNowhere) {
      transfer.store(leftover->address, address - leftover->address, 1, {leftover->bytes, leftover->marks},
                     leftover->address % kBlockBytes);
    }
    forget(step.core, *leftover);
    transfer.store(address, held_from - address, 1, value);
  }
  if (held_from == end) return;
  for (uint64_t at = held_from; at < end; ++at) {
    leftover->bytes[at % kBlockBytes] = value.bytes[at - address];
    leftover->marks[at % kBlockBytes] = value.mark_in(at - address, 1);
  }
  const auto first = static_cast<uint32_t>(std::min<uint64_t>(leftover->address, held_from));
  forget(step.core, *leftover);
  leftover->address = first;
  leftover->meant_for = transfer.pointer;
  leftover->other_address = end;
  leftover->awaited = {step.awaited.load, std::max(step.awaited.store, transfer.awaited_store())};
  step.core.function.held_back.push_back({leftover, step.call, first, leftover->other_address});
}

uint64_t& known_squeezed_bytes(Core& core, const Call& call) {
  std::optional<uint64_t>& bytes = core.function.squeezed_bytes;
  if (bytes) return *bytes;
  core.explain(call.where, rule::kStateUninitialized, Severity::kWarning, [&](Finding& finding) {
    finding.message = fmt::format("{} uses the register AR as the last kernel left it on this core", call.api);
    finding.hint = "call ClearSpr<SpecialPurposeReg::AR>() before the first Squeeze";
  });
  return bytes.emplace(0);
}

}  // namespace

void report_lost(Core& core, const HeldBack& held, const char* reason) {
  core.announce_quietly(
      isa::event::StoreLost{held.address, held.end - held.address, held.call.api, held.call.where, reason});
}

void prepare_unaligned_load(Call call, Leftover* leftover, const void* address) {
  const Step step(call, 0);
  ++step.core.function.load_cycles;
  leftover->address = leftover->other_address = block_of(offset_of(step.core, address));
}

void load_unaligned(Call call, Shape shape, Register* dst, Leftover* leftover, const void* address,
                    uint64_t step_bytes) {
  Step step(call, 0);
  Transfer transfer(step, address, dst->stored_by, shape.registers, false);
  const uint64_t first = transfer.address;
  Lanes result;
  transfer.load(first, bytes_of(shape), 1, true, result);
  if (leftover != nullptr) {
    const uint32_t block = block_of(first);
    if (block != first && block != leftover->address && block != leftover->other_address)
      result.mark(0, block + kBlockBytes - first, step.mark_for(kNotPrepared));
    leftover->address = block_of(first + step_bytes);
    leftover->other_address = block_of(first + bytes_of(shape));
  }
  step.write(dst, shape, result.value());
}

void store_unaligned(Call call, Shape shape, void* address, const Register* src, Leftover* leftover, uint64_t bytes) {
  Step step(call, 0);
  const Value value = step.read(src, shape);
  Transfer transfer(step, address, src->stored_by, shape.registers, true);
  if (bytes > bytes_of(shape)) {
    step.core.fail(call, rule::kParamRange, "{} is asked for {} elements, and the register holds {}", call.api,
                   bytes / shape.lane_bytes, lanes_of(shape));
  }
  store_bytes(step, transfer, transfer.address, value, bytes, leftover);
  note_stored(src, transfer);
}

void store_squeezed(Call call, Shape shape, void* base, const Register* src, Leftover* leftover, bool advances) {
  Step step(call, 0);
  std::vector<uint32_t>& squeezes = step.core.function.squeezes;
  if (squeezes.empty())
    step.core.fail(call, rule::kParamRange, "{} with no count needs a Squeeze with STORE_REG before it, each time",
                   call.api);
  const uint32_t bytes = std::min(squeezes[0], bytes_of(shape));
  squeezes.erase(squeezes.begin());
  const Value value = step.read(src, shape);
  Transfer transfer(step, base, src->stored_by, 1, true);
  uint64_t& stored_bytes = known_squeezed_bytes(step.core, call);
  store_bytes(step, transfer, transfer.address + stored_bytes, value, bytes, leftover);
  if (advances) stored_bytes += bytes;
  note_stored(src, transfer);
}

void store_mask_unaligned(Call call, uint32_t lane_bytes, void* address, const Predicate* src, Leftover* leftover) {
  Step step(call, 0);
  if (lane_bytes != 2 && lane_bytes != 4)
    step.core.fail(call, rule::kUnsupportedDtype, "{} of a mask takes a pointer to a type of 16 or 32 bits", call.api);
  const uint32_t bytes = kRegisterBytes / 8 / lane_bytes;
  Lanes packed;
  pack_bits(packed, step.read(src), lane_bytes);
  Transfer transfer(step, address, src->stored_by, 1, true);
  transfer.require_alignment(bytes);
  store_bytes(step, transfer, transfer.address, packed.value(), bytes, leftover);
}

void finish_unaligned_stores(Call call, Leftover* leftover, const void* end, bool follows_squeezed) {
  Step step(call, 0);
  step.awaited = leftover->awaited;
  const uint64_t address = offset_of(step.core, end) + (follows_squeezed ? known_squeezed_bytes(step.core, call) : 0);
  check_follows(step, *leftover, address);
  if (leftover->address == Leftover::kNowhere) return;
  Transfer(step, leftover->meant_for, 0, 1, true)
      .store(leftover->address, address - leftover->address, 1, {leftover->bytes, leftover->marks},
             leftover->address % kBlockBytes);
  forget(step.core, *leftover);
}

void clear_squeezed_bytes() {
  FunctionState& function = Core::current().function;
  function.squeezed_bytes = 0;
  function.squeezes.clear();
}

int64_t squeezed_bytes(Call call) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return 0;
  const std::vector<uint32_t>& unstored = core.function.squeezes;
  return static_cast<int64_t>(std::accumulate(unstored.begin(), unstored.end(), known_squeezed_bytes(core, call)));
}

}  // namespace belay::kernel::reg
