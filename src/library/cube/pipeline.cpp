#include "library/cube/pipeline.h"

#include <fmt/format.h>

#include "base/arithmetic.h"

namespace belay::library {

using isa::Pipe;
using isa::Space;

uint32_t Ring::take(const CubeUnit& unit) {
  const uint32_t index = std::exchange(next_, (next_ + 1) % place_.count);
  take(unit, index);
  return index;
}

void Ring::take(const CubeUnit& unit, uint32_t index) const {
  unit.wait(consumer_, producer_, first_slot_ + index, place_.count == 1 ? isa::kOnlyBuffer : 0);
}

void Ring::hand_over(const CubeUnit& unit, uint32_t index) const {
  unit.signal(producer_, consumer_, first_slot_ + index);
  unit.wait(producer_, consumer_, first_slot_ + index);
}

void Ring::give_back(const CubeUnit& unit, uint32_t index) const {
  unit.signal(consumer_, producer_, first_slot_ + index);
}

L0Rings::L0Rings(const arch::Core& sizes, int64_t a_count, int64_t b_count, int64_t c_count) {
  const auto halves = [&](Space space, int64_t count) {
    const uint32_t buffers = count == 2 ? 2 : 1;
    return Ring::Place{space, 0, isa::capacity_bytes(space, sizes) / buffers, buffers};
  };
  a = {halves(Space::kL0A, a_count), Pipe::kMte1, Pipe::kCube, kL0ASlots};
  b = {halves(Space::kL0B, b_count), Pipe::kMte1, Pipe::kCube, kL0BSlots};
  c = {halves(Space::kL0C, c_count), Pipe::kCube, Pipe::kFixpipe, kL0CSlots};
}

uint64_t reserve_l1(const CubeUnit& unit, uint64_t bytes) {
  const uint64_t l1_bytes = unit.core.soc().core().l1_bytes;
  kernel::Arena alone{.end = l1_bytes};
  kernel::Arena none;
  kernel::Pool* pipe = unit.core.buffers.newest_pipe();
  kernel::Arena& l1 = pipe != nullptr ? pipe->arena(Space::kL1) : alone;
  kernel::Arena& shared = pipe != nullptr ? pipe->library_l1 : none;
  if (bytes <= shared.end - shared.begin) return shared.begin;
  if (shared.end != l1.next) shared.begin = l1.next;
  shared.end = l1.next = shared.begin + round_up(bytes, arch::kBlockBytes);
  if (shared.end > l1_bytes) {
    unit.fail(rule::kCubeTilingInvalid,
              "the tiling needs {} bytes of L1, the kernel's own buffers take {}, and there are {}", bytes,
              shared.begin, l1_bytes);
  }
  return shared.begin;
}

void wait_until_idle(const CubeUnit& unit) {
  unit.order(Pipe::kMte2, Pipe::kMte1);
  unit.order(Pipe::kMte1, Pipe::kCube);
  unit.order(Pipe::kCube, Pipe::kFixpipe);
  unit.order(Pipe::kFixpipe, Pipe::kCube);
  unit.order(Pipe::kCube, Pipe::kMte1);
  unit.order(Pipe::kMte1, Pipe::kMte2);
}

bool take_over_cube(const CubeUnit& unit, const void* engine) {
  const void* last = std::exchange(unit.core.cube.last_engine, engine);
  if (last != engine && last != nullptr) wait_until_idle(unit);
  return last != engine;
}

void add_engine(Core& core, kernel::Handle& handle, std::shared_ptr<void> state) {
  // A loop may make objects for ever. One whose place a new object has taken is dead.
  constexpr size_t kMaxKeptAfterDeath = 64;
  auto& engines = core.cube.engines;
  auto entry = std::ranges::find(engines, &handle, &kernel::CubeState::Engine::owner);
  if (entry == engines.end() || engines.size() < kMaxKeptAfterDeath) {
    entry = engines.emplace(engines.end());
  } else if (core.cube.last_engine == entry->state.get()) {
    core.cube.last_engine = &core;  // a later engine may get the dead one's address
  }
  *entry = {std::move(state), &handle};
  handle = static_cast<kernel::Handle>(entry - engines.begin() + 1);
}

void refuse_violations(const CubeUnit& unit, const char* tiling_name, const tiling::Violations& violations,
                       const std::function<bool(std::string_view constraint)>& matters) {
  std::vector<std::string_view> reasons;
  for (const auto& violation : violations) {
    if (matters(violation.constraint)) reasons.emplace_back(violation.reason.text);
  }
  if (reasons.empty()) return;
  unit.fail(rule::kCubeTilingInvalid, "{} cannot run with this {}: {}", unit.call.api, tiling_name,
            fmt::join(reasons, "; "));
}

}  // namespace belay::library
