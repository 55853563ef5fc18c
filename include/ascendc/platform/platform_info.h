// The SoC that operators are compiled for, as InferShape functions ask for it, since their context has none.
#pragma once

#include "platform/platform_infos_def.h"

#pragma GCC visibility push(default)
namespace fe {

struct StrInfo {
  std::string short_soc_version;
};

struct SoCInfo {
  uint32_t ai_core_cnt = 0;
  uint32_t vector_core_cnt = 0;
  uint64_t memory_size = 0;
  uint64_t l2_size = 0;
};

struct AiCoreSpec {
  double cube_freq = 0;
  uint64_t l0_a_size = 0;
  uint64_t l0_b_size = 0;
  uint64_t l0_c_size = 0;
  uint64_t l1_size = 0;
  uint64_t ub_size = 0;
};

struct PlatformInfo {
  StrInfo str_info;
  SoCInfo soc_info;
  AiCoreSpec ai_core_spec;
  std::map<std::string, std::vector<std::string>> ai_core_intrinsic_dtype_map;
};

struct OptionalInfo {
  std::string soc_version;
  std::string core_type;
  uint32_t ai_core_num = 0;
};

// Its answers are 0 for success. Until a test chooses a SoC, they are for the one that `belay` was given.
class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance();
  static PlatformInfoManager& GeInstance();

  static uint32_t InitializePlatformInfo() { return 0; }
  void SetOptionalCompilationInfo(const OptionalInfo& opti_compilation_info) { chosen_ = opti_compilation_info; }
  void SetOptionalCompilationInfo(const OptionalInfos& opti_compilation_info);
  uint32_t GetPlatformInfo(const std::string& soc_version, PlatformInfo& platform_info,
                           OptionalInfo& opti_compilation_info) const;
  uint32_t GetPlatformInfos(const std::string& soc_version, PlatFormInfos& platform_info,
                            OptionalInfos& opti_compilation_info) const;
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform_info, OptionalInfo& opti_compilation_info) const {
    return GetPlatformInfo(chosen_.soc_version, platform_info, opti_compilation_info);
  }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& platform_info, OptionalInfos& opti_compilation_info) const {
    return GetPlatformInfos(chosen_.soc_version, platform_info, opti_compilation_info);
  }

  // Tests add SoCs of their own here.
  std::map<std::string, PlatformInfo> platform_info_map_;

 private:
  OptionalInfo chosen_;
};

}  // namespace fe
#pragma GCC visibility pop
