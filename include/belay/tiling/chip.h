// A SoC as the cube tilers see it.
#pragma once

#include <cstdint>
#include <string_view>

#include "belay/tiling/result.h"

namespace belay::tiling {

// The buffers of one cube core.
struct BufferBytes {
  int64_t l1 = 0;
  int64_t l0a = 0;
  int64_t l0b = 0;
  int64_t l0c = 0;
  int64_t bias_table = 0;  // 0 on parts that have none
  int64_t ub = 0;
};

struct Chip {
  const char* name = "";
  int32_t architecture = 0;  // the value of __NPU_ARCH__
  int32_t cube_cores = 0;
  int32_t max_blocks = 0;  // twice the cube cores where two vector cores share each
  BufferBytes capacity;    // what the platform reports, which is less than the hardware has on some parts
  int32_t cube_mhz = 0;
  int32_t hbm_bytes_per_cycle = 0;  // each cube core's share
  int64_t l2_bytes = 0;
};

// Takes the names that `belay socs` lists, and families such as "ascend910b".
Answer<Chip> find_chip(std::string_view name);

}  // namespace belay::tiling
