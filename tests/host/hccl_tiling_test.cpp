#include "tiling/hccl/hccl_tiling.h"

#include <gtest/gtest.h>

#include <cstring>

namespace belay::test {
namespace {

constexpr auto kAllReduce = static_cast<uint32_t>(AscendC::HcclCMDType::HCCL_CMD_ALLREDUCE);

TEST(HcclTiling, ARefusedValueLeavesTheOneBefore) {
  AscendC::Mc2CcTilingConfig config("group", kAllReduce, "AllReduce=level0:fullmesh", AscendC::HCCL_REDUCE_MAX);
  EXPECT_NE(config.SetOpType(0), 0U);
  EXPECT_NE(config.SetReduceType(AscendC::HCCL_REDUCE_RESERVED), 0U);
  EXPECT_NE(config.SetGroupName(std::string(129, 'g')), 0U);
  EXPECT_NE(config.SetSkipLocalRankCopy(2), 0U);
  Mc2CcTiling tiling;
  ASSERT_EQ(config.GetTiling(tiling), 0U);
  HcclTaskSettings task;
  std::memcpy(static_cast<void*>(&task), &tiling, sizeof(task));
  EXPECT_EQ(task.command, kAllReduce);
  EXPECT_EQ(task.reduction, AscendC::HCCL_REDUCE_MAX);
  EXPECT_STREQ(task.group, "group");
}

TEST(HcclTiling, WhatTheConstructorRefusedFailsTheTiling) {
  Mc2CcTiling task;
  EXPECT_NE(AscendC::Mc2CcTilingConfig("group", 0, "").GetTiling(task), 0U);
  EXPECT_NE(AscendC::Mc2CcTilingConfig("group", kAllReduce, "", 99).GetTiling(task), 0U);
  EXPECT_NE(AscendC::Mc2CcTilingConfig(std::string(129, 'g'), kAllReduce, "").GetTiling(task), 0U);

  AscendC::Mc2CcTilingConfig config("group", kAllReduce, "");
  Mc2InitTiling group;
  config.SetQueueNum(5);
  config.SetCommBlockNum(8);
  EXPECT_EQ(config.GetTiling(group), 0U);
  config.SetCommBlockNum(9);
  EXPECT_NE(config.GetTiling(group), 0U);
}

}  // namespace
}  // namespace belay::test
