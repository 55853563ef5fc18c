// Which field each pin fixes.
#pragma once

#include "belay/tiling/conv3d_backprop_input.h"

namespace belay::tiling::conv {

struct PinnableField {
  const char* name;  // as the kernel spells it
  std::optional<int64_t> ConvPins::*pin;
  uint32_t ConvTiling::*field;
};

inline constexpr PinnableField kPinnableFields[] = {{"baseM", &ConvPins::base_m, &ConvTiling::base_m},
                                                    {"baseK", &ConvPins::base_k, &ConvTiling::base_k},
                                                    {"baseN", &ConvPins::base_n, &ConvTiling::base_n},
                                                    {"stepKa", &ConvPins::step_ka, &ConvTiling::step_ka},
                                                    {"stepKb", &ConvPins::step_kb, &ConvTiling::step_kb},
                                                    {"al0Pbuffer", &ConvPins::l0a_buffers, &ConvTiling::l0a_buffers},
                                                    {"bl0Pbuffer", &ConvPins::l0b_buffers, &ConvTiling::l0b_buffers},
                                                    {"cl0Pbuffer", &ConvPins::l0c_buffers, &ConvTiling::l0c_buffers},
                                                    {"al1Pbuffer", &ConvPins::l1a_buffers, &ConvTiling::l1a_buffers},
                                                    {"bl1Pbuffer", &ConvPins::l1b_buffers, &ConvTiling::l1b_buffers}};

}  // namespace belay::tiling::conv
