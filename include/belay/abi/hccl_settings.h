// What Mc2CcTilingConfig puts into the bytes that CANN reserves in its two structs, for the Hccl object to read.
#pragma once

#include <cstdint>

namespace belay {

// Each struct starts with its mark, so that the kernel can tell it from other bytes.
struct HcclGroupSettings {
  static constexpr uint64_t kMark = 0x3154'494E'4932'434D;
  uint64_t mark = kMark;
  uint16_t queues = 0;
  uint16_t sending_blocks = 0;
  uint8_t debug_mode = 0;
  uint8_t unused[3] = {};
};

struct HcclTaskSettings {
  static constexpr uint64_t kMark = 0x314B'5341'5432'434D;
  static constexpr unsigned kMaxTextBytes = 128;
  uint64_t mark = kMark;
  uint32_t command = 0;  // a HcclCMDType
  uint32_t reduction = 0;
  uint8_t result_type = 0;
  uint8_t source_type = 0;
  uint8_t engine = 0;
  uint8_t step_size = 0;
  uint8_t skips_own_part = 0;
  uint8_t input_place = 0;
  uint8_t unused[2] = {};
  char group[kMaxTextBytes] = {};
  char algorithm[kMaxTextBytes] = {};
};

}  // namespace belay
