#include "timing/places.h"

#include <string_view>

namespace belay::timing {
namespace {

// 62 pages cover the largest UB.
constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kLastPage = 61;
constexpr uint64_t kRegisters = uint64_t{1} << 62;
constexpr uint64_t kCubeMemories = uint64_t{1} << 63;

}  // namespace

Places Places::of(const isa::Region& global_buffer) {
  using enum isa::Role;
  const isa::Role role = global_buffer.role;
  if (role != kOutput && role != kWorkspace && role != kAllocation) return {};
  return {.global = uint64_t{1} << std::hash<std::string_view>{}(global_buffer.name) % 64};
}

Places Places::of(const isa::Operand& operand) {
  if (operand.space == isa::Space::kGlobal) return of(operand.buffer);
  if (operand.space == isa::Space::kRegister) return {kRegisters};
  if (isa::is_cube_memory(operand.space)) return {kCubeMemories};
  if (operand.space != isa::Space::kUnified || operand.lanes.empty()) return {};
  const uint64_t first = std::min(operand.address / kPageBytes, kLastPage);
  const uint64_t last = std::clamp((operand.address + operand.reach_bytes() - 1) / kPageBytes, first, kLastPage);
  return {(uint64_t{2} << last) - (uint64_t{1} << first)};
}

}  // namespace belay::timing
