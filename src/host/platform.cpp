// PlatformAscendC and what lies beneath it, answering from the table in arch/soc.h.
#include "host/platform.h"

#include <atomic>
#include <mutex>
#include <optional>

#include "base/arithmetic.h"
#include "base/text.h"
#include "host/trace.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::host {
namespace {

std::atomic<const arch::Soc*> default_soc = nullptr;

}  // namespace

bool set_default_soc(const char* name) {
  const auto soc = arch::find_soc(name);
  if (soc) default_soc = *soc;
  return static_cast<bool>(soc);
}

Result<const arch::Soc*> soc_or_default(const char* name) {
  if (name == nullptr && default_soc != nullptr) return default_soc.load();
  return arch::find_soc(name == nullptr ? "ascend910b" : name);
}

}  // namespace belay::host

namespace fe {

uint32_t PlatFormInfos::GetCoreNum() const { return soc_->vector_cores(); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& core_type) const {
  if (core_type != "VectorCore") return soc_->cube_cores;
  return soc_->core().separate_vector_cores ? soc_->vector_cores() : soc_->extra_vector_cores;
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const {
  const belay::arch::Core& core = soc_->core();
  const uint64_t sizes[] = {core.l0a_bytes, core.l0b_bytes, core.l0c_bytes, core.l1_bytes,
                            soc_->l2_bytes, core.ub_bytes,  soc_->hbm_bytes};
  const auto index = static_cast<size_t>(mem_type);
  size = index < std::size(sizes) ? sizes[index] : 0;
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
  const belay::arch::Core& core = soc_->core();
  const std::string family = "Ascend" + belay::upper_case(soc_->family.name.substr(std::string_view("ascend").size()));
  const std::pair<std::string_view, std::string> entries[] = {
      {"version.SoC_version", std::string(soc_->name)},
      {"version.Short_SoC_version", family},
      {"version.NpuArch", std::to_string(static_cast<int>(core.arch))},
      {"SoCInfo.ai_core_cnt", std::to_string(soc_->cube_cores)},
      {"SoCInfo.cube_core_cnt", std::to_string(soc_->cube_cores)},
      {"SoCInfo.vector_core_cnt", std::to_string(GetCoreNumByType("VectorCore"))},
      {"SoCInfo.l2_size", std::to_string(soc_->l2_bytes)},
      {"AICoreSpec.cube_freq", std::to_string(soc_->cube_mhz)},
      {"AICoreSpec.ub_size", std::to_string(core.ub_bytes)},
      {"AICoreSpec.l1_size", std::to_string(core.l1_bytes)},
  };
  for (const auto& [name, text] : entries) {
    if (name != fmt::format("{}.{}", label, key)) continue;
    value = text;
    return true;
  }
  return false;
}

}  // namespace fe

namespace platform_ascendc {

const belay::arch::Soc& PlatformAscendC::belay_soc() const { return info_->soc(); }
uint32_t PlatformAscendC::GetCoreNum() const { return info_->GetCoreNum(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return info_->soc().cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return info_->soc().vector_cores(); }
uint32_t PlatformAscendC::GetCoreNumVector() const { return info_->soc().extra_vector_cores; }
uint32_t PlatformAscendC::GetVecRegLen() const { return info_->soc().core().vector_register_bytes; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return info_->soc().core().system_workspace_bytes; }
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const { return info_->soc().core().group_workspace_bytes; }
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return info_->soc().core().group_workspace_bytes; }
SocVersion PlatformAscendC::GetSocVersion() const { return static_cast<SocVersion>(info_->soc().family.soc_version); }
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(info_->soc().arch()); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
  if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) return sliceNum;
  return static_cast<uint32_t>(belay::divide_up(sliceNum, aivCoreNum / aicCoreNum));
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
  const belay::arch::Soc& soc = info_->soc();
  switch (memType) {
    case CoreMemType::UB: size = soc.usable_ub_bytes() - reserved_ub_bytes_; return;
    case CoreMemType::L1: size = soc.usable_l1_bytes(); return;
    case CoreMemType::FB: size = soc.core().fixpipe_bytes; return;
    case CoreMemType::BT: size = soc.core().bias_table_bytes; return;
    default: return info_->GetLocalMemSize(static_cast<fe::LocalMemType>(memType), size);
  }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
  const belay::arch::Soc& soc = info_->soc();
  bwSize = memType == CoreMemType::L2    ? soc.core().l2_bytes_per_cycle
           : memType == CoreMemType::HBM ? soc.hbm_bytes_per_cycle
                                         : 0;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
  reserved_ub_bytes_ = 8192U << static_cast<uint32_t>(size);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
  static std::mutex mutex;
  static std::optional<fe::PlatFormInfos> info;
  static std::optional<PlatformAscendC> instance;
  const std::lock_guard lock(mutex);
  if (!instance) {
    const auto soc = belay::host::soc_or_default(customSocVersion);
    if (!soc) {
      belay::host::report(
          belay::Finding::at({}, belay::rule::kUnsupportedApi, belay::Severity::kError, soc.failure().message));
      return nullptr;
    }
    instance.emplace(&info.emplace(**soc));
  }
  return &*instance;
}

}  // namespace platform_ascendc
