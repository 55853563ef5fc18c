// Which field of a convolution's tiling each pin fixes.
#pragma once

#include "belay/tiling/conv_shapes.h"

namespace belay::tiling {

template <typename Tiling>
struct PinnableField {
  const char* name;  // as the kernels of the two gradients spell it
  std::optional<int64_t> ConvPins::*pin;
  decltype(Tiling::base_m) Tiling::*field;
};

template <typename Tiling>
inline constexpr PinnableField<Tiling> kPinnableFields[] = {
    {"baseM", &ConvPins::base_m, &Tiling::base_m},
    {"baseK", &ConvPins::base_k, &Tiling::base_k},
    {"baseN", &ConvPins::base_n, &Tiling::base_n},
    {"stepKa", &ConvPins::step_ka, &Tiling::step_ka},
    {"stepKb", &ConvPins::step_kb, &Tiling::step_kb},
    {"al0Pbuffer", &ConvPins::l0a_buffers, &Tiling::l0a_buffers},
    {"bl0Pbuffer", &ConvPins::l0b_buffers, &Tiling::l0b_buffers},
    {"cl0Pbuffer", &ConvPins::l0c_buffers, &Tiling::l0c_buffers},
    {"al1Pbuffer", &ConvPins::l1a_buffers, &Tiling::l1a_buffers},
    {"bl1Pbuffer", &ConvPins::l1b_buffers, &Tiling::l1b_buffers}};

inline bool has_pins(const ConvPins& pins) {
  return pins.base_m || pins.base_k || pins.base_n || pins.step_ka || pins.step_kb || pins.l0a_buffers ||
         pins.l0b_buffers || pins.l0c_buffers || pins.l1a_buffers || pins.l1b_buffers;
}

inline bool allows(const std::optional<int64_t>& pin, int64_t value) { return !pin || *pin == value; }

}  // namespace belay::tiling
