#include "machine/ub_watches.h"

#include <fmt/format.h>

#include "check/footprints.h"

namespace belay::machine {

std::optional<Finding> UbWatches::exception_for(const isa::Instruction& instruction) const {
  const size_t unit = instruction.pipe == isa::Pipe::kScalar ? 0 : instruction.pipe == isa::Pipe::kVector ? 1 : 2;
  for (const auto& [watch, set_at] : watches_) {
    const check::Range watched{(watch.first_block + uint64_t{1}) * arch::kBlockBytes,
                               (watch.last_block + uint64_t{1}) * arch::kBlockBytes};
    for (const bool writes : {false, true}) {
      if (!(writes ? watch.writes : watch.reads)[unit] || watch.last_block <= watch.first_block) continue;
      for (const isa::Operand& operand : writes ? instruction.outputs : instruction.inputs) {
        if (operand.space != isa::Space::kUnified || !check::hull_of(operand).meets(watched)) continue;
        Finding finding = Finding::at(instruction.where, rule::kKernelAssert, Severity::kError,
                                      fmt::format("{} {} bytes of UB that CheckLocalMemoryIA watches", instruction.api,
                                                  writes ? "writes" : "reads"));
        finding.notes.push_back(Note::at(set_at, fmt::format("it watches bytes {} to {}", watched.begin, watched.end)));
        return finding;
      }
    }
  }
  return std::nullopt;
}

}  // namespace belay::machine
