// The tiling of HCCL tasks. Every function gives 0 if it succeeds.
#pragma once

#include <string>

#include "belay/abi/hccl_settings.h"
#include "belay/abi/host/plain_tilings.h"
#include "lib/hccl/hccl_common.h"

using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;

namespace AscendC {

class Mc2CcTilingConfig {
 public:
  Mc2CcTilingConfig(const std::string& groupName, uint32_t opType, const std::string& algConfig,
                    uint32_t reduceType = 0, uint8_t dstDataType = 0, uint8_t srcDataType = 0, uint8_t commEngine = 0) {
    // What a setter refuses leaves the value unset, and GetTiling then fails.
    has_group_ = SetGroupName(groupName) == 0;
    has_algorithm_ = SetAlgConfig(algConfig) == 0;
    task_.reduction = HCCL_REDUCE_RESERVED;
    SetOpType(opType);
    SetReduceType(reduceType, dstDataType, srcDataType);
    SetCommEngine(commEngine);
  }

  uint32_t SetGroupName(const std::string& groupName) { return set_text(task_.group, has_group_, groupName); }
  uint32_t SetAlgConfig(const std::string& algConfig) { return set_text(task_.algorithm, has_algorithm_, algConfig); }

  uint32_t SetOpType(uint32_t opType) {
    return set(task_.command, opType, opType != 0 && opType < static_cast<uint32_t>(HcclCMDType::HCCL_CMD_ALL));
  }

  uint32_t SetReduceType(uint32_t reduceType, uint8_t dstDataType = 0, uint8_t srcDataType = 0) {
    const bool is_valid = reduceType < HCCL_REDUCE_RESERVED && dstDataType < HCCL_DATA_TYPE_RESERVED &&
                          srcDataType < HCCL_DATA_TYPE_RESERVED;
    set(task_.result_type, dstDataType, is_valid);
    set(task_.source_type, srcDataType, is_valid);
    return set(task_.reduction, reduceType, is_valid);
  }

  uint32_t SetCommEngine(uint8_t commEngine) { return set(task_.engine, commEngine, true); }
  uint32_t SetStepSize(uint8_t stepSize) { return set(task_.step_size, stepSize, true); }
  uint32_t SetSkipLocalRankCopy(uint8_t skip) { return set(task_.skips_own_part, skip, skip <= 1); }
  uint32_t SetSkipBufferWindowCopy(uint8_t skip) { return set(task_.input_place, skip, skip <= 2); }
  uint32_t SetDebugMode(uint8_t debugMode) { return set(group_.debug_mode, debugMode, debugMode <= 4); }
  uint32_t SetCommBlockNum(uint16_t num) { return set(group_.sending_blocks, num, true); }
  uint32_t SetQueueNum(uint16_t num) { return set(group_.queues, num, num <= kMaxQueues); }

  uint32_t GetTiling(::Mc2InitTiling& tiling) {
    return fill(tiling, group_, uint32_t{group_.queues} * group_.sending_blocks <= kMaxQueues);
  }

  uint32_t GetTiling(::Mc2CcTiling& tiling) {
    const bool reduces = task_.command == static_cast<uint32_t>(HcclCMDType::HCCL_CMD_ALLREDUCE) ||
                         task_.command == static_cast<uint32_t>(HcclCMDType::HCCL_CMD_REDUCE_SCATTER);
    return fill(
        tiling, task_,
        has_group_ && has_algorithm_ && task_.command != 0 && (!reduces || task_.reduction != HCCL_REDUCE_RESERVED));
  }

 private:
  static constexpr uint32_t kMaxQueues = 40;
  static constexpr unsigned kMaxTextBytes = belay::HcclTaskSettings::kMaxTextBytes;

  template <typename T>
  static uint32_t set(T& field, T value, bool is_valid) {
    if (is_valid) field = value;
    return is_valid ? 0 : 1;
  }

  static uint32_t set_text(char (&field)[kMaxTextBytes], bool& is_set, const std::string& text) {
    if (text.size() > kMaxTextBytes) return 1;
    __builtin_memset(field, 0, sizeof(field));
    text.copy(field, sizeof(field));
    is_set = true;
    return 0;
  }

  template <typename Tiling, typename Settings>
  static uint32_t fill(Tiling& tiling, const Settings& settings, bool is_valid) {
    static_assert(sizeof(settings) <= sizeof(tiling));
    if (!is_valid) return 1;
    __builtin_memset(static_cast<void*>(&tiling), 0, sizeof(tiling));
    __builtin_memcpy(static_cast<void*>(&tiling), &settings, sizeof(settings));
    return 0;
  }

  belay::HcclGroupSettings group_;
  belay::HcclTaskSettings task_;
  bool has_group_ = false;
  bool has_algorithm_ = false;
};

}  // namespace AscendC
