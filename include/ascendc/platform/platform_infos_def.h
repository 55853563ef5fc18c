// The description of a SoC that a tiling context hands out. PlatformAscendC is the usual way to read it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

// Operators take these for granted once they include this header.
// NOLINTBEGIN(misc-unused-using-decls)
using std::map;
using std::string;
using std::vector;
// NOLINTEND(misc-unused-using-decls)

namespace belay::arch {
struct Soc;
}

namespace belay::host {
struct GivenPlatform;
}

#pragma GCC visibility push(default)
namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// Either one of Belay's SoCs, or what a test has set, section by section, as in CANN's description files.
class PlatFormInfos {
 public:
  PlatFormInfos() = default;
  explicit PlatFormInfos(const belay::arch::Soc& soc) : soc_(&soc) {}

  // Makes it empty.
  bool Init();
  void SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& res);
  void SetPlatformResWithLock(const std::string& label, const std::map<std::string, std::string>& res) {
    SetPlatformRes(label, res);
  }
  // These choose what GetCoreNum answers.
  void SetCoreNumByCoreType(const std::string& core_type);
  void SetCoreNum(uint32_t core_num);

  uint32_t GetCoreNum() const;
  // "AiCore" or "VectorCore".
  uint32_t GetCoreNumByType(const std::string& core_type) const;
  // The whole size, of which PlatformAscendC may hold some back.
  void GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const;
  // False for any entry that is not there.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformRes(const std::string& label, std::map<std::string, std::string>& res) const;
  template <typename... Arguments>
  bool GetPlatformResWithLock(const std::string& label, Arguments&&... arguments) const {
    return GetPlatformRes(label, arguments...);
  }
  std::map<std::string, std::vector<std::string>> GetAICoreIntrinsicDtype() const;

  const belay::arch::Soc& soc() const;
  // Null for one of Belay's SoCs.
  const belay::host::GivenPlatform* given() const;

 private:
  belay::host::GivenPlatform& to_change();

  const belay::arch::Soc* soc_ = nullptr;
  std::shared_ptr<belay::host::GivenPlatform> given_;
};

class OptionalInfos {
 public:
  static bool Init() { return true; }
  std::string GetSocVersion() const { return soc_version_; }
  std::string GetCoreType() const { return core_type_; }
  uint32_t GetAICoreNum() const { return core_count_; }
  void SetSocVersion(const std::string& soc_version) { soc_version_ = soc_version; }
  void SetCoreType(const std::string& core_type) { core_type_ = core_type; }
  void SetAICoreNum(uint32_t ai_core_num) { core_count_ = ai_core_num; }

 private:
  std::string soc_version_;
  std::string core_type_;
  uint32_t core_count_ = 0;
};

}  // namespace fe
#pragma GCC visibility pop
