// Waits between cores. Matmul signals with the same flags as authors, and the rules for their use are not its own.
#pragma once

#include "kernel/core.h"

namespace belay::kernel {

void send_flag(Core& core, const Call& call, uint8_t mode, uint32_t id, Pipe pipe = Pipe::kAll,
               bool is_authors = false);
void await_flag(Core& core, const Call& call, uint32_t id, uint8_t mode = 0);

}  // namespace belay::kernel
