// WaitPreBlock and GroupBarrier
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;

TEST(BlockOrder, EachBlockWaitsForTheOneBefore) {
  for (const bool notifies : {true, false}) {
    Device device;
    device.launch.block_dim = 3;
    const auto workspace = device.global(std::vector<int32_t>(3 * 8), isa::Role::kAllocation);
    const Rules rules = device.run([&] {
      Ub ub;
      const auto local = ub.filled<int32_t>(4 * 8);
      // The last block to arrive here would be the first to go on.
      InitDetermineComputeWorkspace(workspace, local);
      if (GetBlockIdx() == 0) IBWait(workspace, local, 2, 0);
      if (GetBlockIdx() == 2) IBSet(workspace, local, 2, 0);
      WaitPreBlock(workspace, local);
      AscendC::printf("%d", GetBlockIdx());
      if (notifies) NotifyNextBlock(workspace, local);
    });
    EXPECT_EQ(rules, notifies ? Rules{} : Rules{"cross-core-deadlock"});
    EXPECT_EQ(device.printed, notifies ? "012" : "0");
  }
}

TEST(BlockOrder, AGroupWaitsForEveryMemberOfAnother) {
  for (const uint32_t arrivers : {2, 3}) {
    Device device;
    device.launch.block_dim = 4;
    const auto workspace = device.global(std::vector<uint8_t>(3 * 512), isa::Role::kAllocation);
    const Rules rules = device.run([&] {
      const GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace.GetPhyAddr(0), arrivers, 2);
      if (GetBlockIdx() < 2) barrier.Wait(GetBlockIdx());
      AscendC::printf(GetBlockIdx() < 2 ? "w" : "a");
      if (GetBlockIdx() >= 2) barrier.Arrive(GetBlockIdx() - 2);
    });
    EXPECT_EQ(rules, arrivers == 2 ? Rules{} : Rules{"cross-core-deadlock"});
    EXPECT_EQ(device.printed, arrivers == 2 ? "aaww" : "aa");
  }
}

}  // namespace
}  // namespace belay::test
