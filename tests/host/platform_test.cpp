#include "arch/soc.h"
#include "support/reference.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::test {
namespace {

using namespace platform_ascendc;

TEST(Platform, AnswersAsTheVendorsDoesOnEverySoc) {
  BELAY_ROWS_OR_SKIP(rows, "socs.csv");
  EXPECT_EQ(rows.size(), arch::all_socs().size());
  for (const Row& row : rows) {
    const arch::Soc& soc = **arch::find_soc(row.at("soc"));
    ASSERT_EQ(soc.name, row.at("soc"));
    fe::PlatFormInfos info(soc);
    const PlatformAscendC platform(&info);
    const auto ask = [&](auto question, CoreMemType memory) {
      uint64_t answer = 1;
      (platform.*question)(memory, answer);
      return answer;
    };
    const auto size = [&](CoreMemType memory) { return ask(&PlatformAscendC::GetCoreMemSize, memory); };
    const std::map<std::string, uint64_t> answers{
        {"soc_version_enum", static_cast<uint64_t>(platform.GetSocVersion())},
        {"npu_arch", static_cast<uint64_t>(platform.GetCurNpuArch())},
        {"core_num", platform.GetCoreNum()},
        {"aic", platform.GetCoreNumAic()},
        {"aiv", platform.GetCoreNumAiv()},
        {"vector", platform.GetCoreNumVector()},
        {"ub", size(CoreMemType::UB)},
        {"l1", size(CoreMemType::L1)},
        {"l0a", size(CoreMemType::L0_A)},
        {"l0b", size(CoreMemType::L0_B)},
        {"l0c", size(CoreMemType::L0_C)},
        {"bt", size(CoreMemType::BT)},
        {"fb", size(CoreMemType::FB)},
        {"l2", size(CoreMemType::L2)},
        {"hbm", size(CoreMemType::HBM)},
        {"l2_bw", ask(&PlatformAscendC::GetCoreMemBw, CoreMemType::L2)},
        {"hbm_bw", ask(&PlatformAscendC::GetCoreMemBw, CoreMemType::HBM)},
        {"vec_reg_len", platform.GetVecRegLen()},
        {"sys_workspace", platform.GetLibApiWorkSpaceSize()},
        {"cube_group_workspace", platform.GetResCubeGroupWorkSpaceSize()},
        {"group_barrier_workspace", platform.GetResGroupBarrierWorkSpaceSize()}};
    for (const auto& [column, answer] : answers)
      EXPECT_EQ(std::to_string(answer), row.at("api_" + column)) << soc.name << " " << column;
    std::string family;
    EXPECT_TRUE(info.GetPlatformRes("version", "Short_SoC_version", family));
    EXPECT_EQ(family, row.at("ini_short_soc_version"));
  }
}

TEST(Platform, ReservesUbAndPairsVectorCores) {
  fe::PlatFormInfos info(**arch::find_soc("Ascend910B3"));
  PlatformAscendC platform(&info);
  uint64_t ub_bytes = 0;
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_32K);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_8K);
  platform.GetCoreMemSize(CoreMemType::UB, ub_bytes);
  EXPECT_EQ(ub_bytes, 196352U - 8192);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 20, 40), 20U);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 0, 40), 39U);
}

TEST(Platform, NamesAreFoundInAnyCaseAndByFamily) {
  EXPECT_EQ((*arch::find_soc("ascend910b3"))->name, "Ascend910B3");
  EXPECT_EQ((*arch::find_soc("ascend910b"))->name, "Ascend910B1");
  EXPECT_EQ((*arch::find_soc("Ascend910B"))->arch(), arch::Arch::k1001);
  for (const arch::Soc& soc : arch::all_socs()) EXPECT_EQ(&(*arch::find_soc(soc.family.name))->family, &soc.family);
  EXPECT_FALSE(arch::find_soc("Ascend9"));
}

}  // namespace
}  // namespace belay::test
