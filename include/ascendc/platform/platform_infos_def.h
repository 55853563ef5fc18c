// The description of a SoC that a tiling context hands out. PlatformAscendC is the usual way to read it.
#pragma once

#include <cstdint>
#include <string>

namespace belay::arch {
struct Soc;
}

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class [[gnu::visibility("default")]] PlatFormInfos {
 public:
  explicit PlatFormInfos(const belay::arch::Soc& soc) : soc_(&soc) {}

  uint32_t GetCoreNum() const;
  // "AiCore" or "VectorCore".
  uint32_t GetCoreNumByType(const std::string& core_type) const;
  // The whole size, of which PlatformAscendC may hold some back.
  void GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const;
  // False for any entry of CANN's description files that Belay does not have.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
    return GetPlatformRes(label, key, value);
  }

  const belay::arch::Soc& soc() const { return *soc_; }

 private:
  const belay::arch::Soc* soc_;
};

}  // namespace fe
