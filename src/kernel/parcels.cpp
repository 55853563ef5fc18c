#include "kernel/parcels.h"

#include <cstring>

namespace belay::kernel {
namespace {

// Calls visit(offset in the memory, bytes) for each unbroken piece.
void for_each_piece(const isa::Operand& operand, auto visit) {
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    operand.for_each_run(repeat, [&](uint64_t /*first*/, uint64_t bytes, uint64_t offset_bits) {
      visit(operand.address + offset_bits / 8, bytes);
    });
  }
}

bool is_for_other_core(const Core& core, Space dst) {
  if (core.kind == CoreKind::kCube) return dst == Space::kUnified && core.soc().core().separate_vector_cores;
  return dst == Space::kL1 && core.skips_cube_work() && core.chip.mix.cube != 0 && !core.cube.has_server;
}

}  // namespace

void issue_move(Core& core, isa::Instruction& move) {
  const isa::Operand& dst = move.outputs[0];
  move.is_for_other_core = is_for_other_core(core, dst.space);
  if (!move.is_for_other_core) return core.issue(move);
  const Call call{move.api, move.where};
  const machine::CoreMix mix = core.chip.mix;
  const bool is_to_vector = core.kind == CoreKind::kCube;
  if (!core.has(arch::kDirectPaths)) {
    core.fail(call, rule::kUnsupportedApi,
              "{} has no direct path from a {} core into the {} of another core; pass the data through global memory, "
              "or to a registered Matmul",
              core.soc().name, is_to_vector ? "cube" : "vector", isa::name_of(dst.space));
  }
  if (is_to_vector && core.cube.partner >= mix.vector) {
    core.fail(call, rule::kUnsupportedApi,
              "{} writes into the UB of vector core {} of its group, and the kernel's type gives the group {}",
              call.api, core.cube.partner, mix.vector);
  }
  core.issue(move);
  core.turn.take();
  isa::Parcel parcel{dst, move.pipe, move.api, move.where, core.index};
  const uint8_t* memory = core.expose(dst.space);
  for_each_piece(dst, [&](uint64_t offset, uint64_t bytes) {
    parcel.values.insert(parcel.values.end(), memory + offset, memory + offset + bytes);
  });
  core.announce(isa::event::Posted{parcel});
  const size_t cube = core.identity.block * (mix.cube + mix.vector);
  core.signals().parcels[is_to_vector ? cube + mix.cube + core.cube.partner : cube].push_back(std::move(parcel));
}

void take_in_parcels(Core& core) {
  const auto parcels = core.signals().parcels.extract(core.place);
  if (parcels.empty()) return;
  for (const isa::Parcel& parcel : parcels.mapped()) {
    core.announce(isa::event::Delivered{parcel});
    uint8_t* memory = core.expose(parcel.place.space);
    const uint8_t* next = parcel.values.data();
    for_each_piece(parcel.place, [&](uint64_t offset, uint64_t bytes) {
      std::memcpy(memory + offset, std::exchange(next, next + bytes), bytes);
    });
  }
}

}  // namespace belay::kernel
