// What Matmul and the convolution share: buffers that two pipes hand back and forth, and the steps from L0 onwards.
#pragma once

#include <functional>
#include <memory>

#include "belay/tiling/result.h"
#include "kernel/cube/unit.h"

namespace belay::library {

using kernel::Core;
using kernel::CoreKind;
using kernel::CubeUnit;
using kernel::Fractals;

// Buffers of one size that a producer fills in rotation and a consumer reads.
class Ring {
 public:
  struct Place {
    isa::Space space = isa::Space::kNone;
    uint64_t address = 0;
    uint64_t bytes = 0;  // of each
    uint32_t count = 1;
    uint64_t pitch_bytes = bytes;
  };

  Ring() = default;
  Ring(const Place& place, isa::Pipe producer, isa::Pipe consumer, uint32_t first_slot)
      : place_(place), producer_(producer), consumer_(consumer), first_slot_(first_slot) {}

  uint32_t count() const { return place_.count; }
  kernel::View view(uint32_t index, DataType type) const {
    return kernel::buffer_at(place_.space, place_.address + index * place_.pitch_bytes, place_.bytes, type);
  }

  // The producer waits until the next buffer has been read, and gets its index.
  uint32_t take(const CubeUnit& unit);
  void take(const CubeUnit& unit, uint32_t index) const;
  void hand_over(const CubeUnit& unit, uint32_t index) const;
  void give_back(const CubeUnit& unit, uint32_t index) const;

 private:
  Place place_;
  isa::Pipe producer_ = isa::Pipe::kAll;
  isa::Pipe consumer_ = isa::Pipe::kAll;
  uint32_t first_slot_ = 0;
  uint32_t next_ = 0;
};

// Where each ring's slots start.
enum Slots : uint32_t {
  kL0ASlots = 1,
  kL0BSlots = 3,
  kL0CSlots = 5,
  kBiasTableSlot = 7,
  kBiasSlot,
  kScaleSlot,
  kL1ASlots,
  kL1BSlots = kL1ASlots + 2048,
  kScalesOfASlots = kL1BSlots + 2048,
  kScalesOfBSlots = kScalesOfASlots + 2048
};

struct L0Rings {
  L0Rings() = default;
  // Two buffers each have half of their memory.
  L0Rings(const arch::Core& sizes, int64_t a_count, int64_t b_count, int64_t c_count);

  // Takes a buffer for each operand, has `load_left` and `load_right` fill them, multiplies, and gives them back.
  void multiply(const CubeUnit& unit, const kernel::View& result, const kernel::View& bias, isa::Product product,
                DataType a_type, DataType b_type, auto load_left, auto load_right) {
    const uint32_t a_index = a.take(unit);
    const Fractals left = Fractals::in_l0a(unit.core, a.view(a_index, a_type), product.m, product.k);
    load_left(left);
    const uint32_t b_index = b.take(unit);
    const Fractals right = Fractals::by_columns(b.view(b_index, b_type), product.n);
    load_right(right);
    product.is_librarys = true;
    a.hand_over(unit, a_index);
    b.hand_over(unit, b_index);
    unit.multiply(result, left, right, bias, product);
    if (product.m / isa::kFractalRows * (product.n / isa::kResultColumns) < arch::kSelfOrderingFractals)
      kernel::barrier(unit.call, isa::Pipe::kCube);
    a.give_back(unit, a_index);
    b.give_back(unit, b_index);
  }

  Ring a;
  Ring b;
  Ring c;
};

// The address of `bytes` of L1 beside the author's own buffers. All of a core's objects share them, as in CANN.
uint64_t reserve_l1(const CubeUnit& unit, uint64_t bytes);

// False if `engine` was the last to use L1 and L0. Otherwise waits until the cube is idle, and makes it the last.
bool take_over_cube(const CubeUnit& unit, const void* engine);
void wait_until_idle(const CubeUnit& unit);

// Ends the run with cube-tiling-invalid if a violation is one that `matters`.
void refuse_violations(const CubeUnit& unit, const char* tiling_name, const tiling::Violations& violations,
                       const std::function<bool(std::string_view constraint)>& matters);

// Gives `handle` an entry among the core's engines.
void add_engine(Core& core, kernel::Handle& handle, std::shared_ptr<void> state);

template <typename Engine>
Engine& engine_for(Core& core, kernel::Handle& handle) {
  if (handle == 0 || handle > core.cube.engines.size()) add_engine(core, handle, std::make_shared<Engine>());
  return *static_cast<Engine*>(core.cube.engines[handle - 1].state.get());
}

}  // namespace belay::library
