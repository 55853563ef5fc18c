// The SoC's figures, as a tiling function asks for them.
#pragma once

#include <cstdint>

#include "platform/platform_infos_def.h"
#include "platform/soc_spec.h"

#pragma GCC visibility push(default)
namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion {
  ASCEND910 = 0,
  ASCEND910B = 1,
  ASCEND310P = 2,
  ASCEND310B = 3,
  ASCEND950 = 4,
  ASCEND910_95 = ASCEND950,
  ASCEND910_55 = 5,
  ASCEND310 = 8,
  ASCEND910_93 = 11,  // never answered: A3 parts say ASCEND910B
  KIRINX90 = 19,
  KIRIN9030 = 20,
  ASCEND350 = 22,
  RESERVED_VERSION = 99999,
};

class PlatformAscendC {
 public:
  PlatformAscendC() = delete;
  explicit PlatformAscendC(fe::PlatFormInfos* platformInfo) : info_(platformInfo) {}

  uint32_t GetCoreNum() const;
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNumVector() const;
  uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
  uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }
  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
  // Bytes per cycle, for L2 and HBM.
  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
  void ReserveLocalMemory(ReservedSize size);
  uint32_t GetVecRegLen() const;
  uint32_t GetLibApiWorkSpaceSize() const;
  uint32_t GetResCubeGroupWorkSpaceSize() const;
  uint32_t GetResGroupBarrierWorkSpaceSize() const;
  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;

  const belay::arch::Soc& belay_soc() const;

 private:
  fe::PlatFormInfos* info_;
  uint32_t reserved_ub_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  // The SoC that `belay` was given, which stands in for the one in the machine.
  static PlatformAscendC* GetInstance() { return GetInstance(nullptr); }
  // Only the first call's name counts. Null for an unknown SoC.
  static PlatformAscendC* GetInstance(const char* customSocVersion);
};

}  // namespace platform_ascendc

namespace belay::host {

// Sets the SoC that stands in for the machine's own. False for an unknown name.
bool set_default_soc(const char* name);

#ifdef BELAY_SOC
static const bool kDefaultSocIsSet = set_default_soc(BELAY_SOC);
#endif

}  // namespace belay::host
#pragma GCC visibility pop
