// PlatformAscendC, answering from the table in arch/soc.h, or from the entries that a test has given.
#include "host/platform.h"

#include <atomic>
#include <mutex>
#include <optional>

#include "base/arithmetic.h"
#include "base/environment.h"
#include "base/text.h"
#include "host/platform_entries.h"
#include "host/trace.h"
#include "tiling/platform/platform_ascendc.h"

namespace belay::host {
namespace {

std::atomic<const arch::Soc*> default_soc = nullptr;

}  // namespace

const Result<const arch::Soc*>& machine_soc() {
  static const auto* const soc = new auto([]() -> Result<const arch::Soc*> {
    const std::string name(trim(environment("BELAY_SOC")));
    const auto named = name.empty() ? nullptr : arch::find_soc(name);
    return named ? named : named.failure().within("BELAY_SOC: ");
  }());
  return *soc;
}

const arch::Soc* soc_to_run(const arch::Soc* built) {
  const arch::Soc* installed = machine_soc() ? *machine_soc() : nullptr;
  return installed != nullptr && installed->arch() == built->arch() ? installed : built;
}

void use_soc(const arch::Soc* soc) { default_soc = soc; }

bool set_default_soc(const char* name) {
  const auto soc = arch::find_soc(name);
  if (soc) use_soc(soc_to_run(*soc));
  return static_cast<bool>(soc);
}

Result<const arch::Soc*> soc_or_default(const char* name) {
  if (name == nullptr && default_soc != nullptr) return default_soc.load();
  if (name == nullptr && machine_soc() && *machine_soc() != nullptr) return machine_soc();
  return arch::find_soc(name == nullptr ? "ascend910b" : name);
}

}  // namespace belay::host

namespace platform_ascendc {

namespace {

// What a SoC that a test has not named answers.
constexpr uint32_t kUnknownFigure = UINT32_MAX;

const belay::arch::Soc* named_soc(const fe::PlatFormInfos& info) {
  return info.given() == nullptr ? &info.soc() : info.given()->named_soc();
}

uint32_t figure(const fe::PlatFormInfos& info, uint32_t belay::arch::Core::*which) {
  const belay::arch::Soc* soc = named_soc(info);
  return soc == nullptr ? kUnknownFigure : soc->core().*which;
}

uint32_t given_cores(const belay::host::GivenPlatform& given, const char* separate) {
  return given.number("SoCInfo", given.has_separate_cores() ? separate : "ai_core_cnt");
}

}  // namespace

const belay::arch::Soc& PlatformAscendC::belay_soc() const { return info_->soc(); }
uint32_t PlatformAscendC::GetCoreNum() const { return info_->GetCoreNum(); }

uint32_t PlatformAscendC::GetCoreNumAic() const {
  return info_->given() == nullptr ? info_->soc().cube_cores : given_cores(*info_->given(), "cube_core_cnt");
}

uint32_t PlatformAscendC::GetCoreNumAiv() const {
  return info_->given() == nullptr ? info_->soc().vector_cores() : given_cores(*info_->given(), "vector_core_cnt");
}

uint32_t PlatformAscendC::GetCoreNumVector() const {
  const belay::arch::Soc* soc = named_soc(*info_);
  return soc == nullptr || soc->extra_vector_cores == 0 ? 0 : info_->GetCoreNumByType("VectorCore");
}

uint32_t PlatformAscendC::GetVecRegLen() const { return info_->soc().core().vector_register_bytes; }

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return figure(*info_, &belay::arch::Core::system_workspace_bytes);
}

uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
  return figure(*info_, &belay::arch::Core::group_workspace_bytes);
}

uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

SocVersion PlatformAscendC::GetSocVersion() const {
  const belay::arch::Soc* soc = named_soc(*info_);
  return soc == nullptr ? SocVersion::RESERVED_VERSION : static_cast<SocVersion>(soc->family.soc_version);
}

NpuArch PlatformAscendC::GetCurNpuArch() const {
  if (info_->given() == nullptr) return static_cast<NpuArch>(info_->soc().arch());
  const uint64_t number = info_->given()->number("version", "NpuArch");
  return number == 0 ? NpuArch::DAV_RESV : static_cast<NpuArch>(number);
}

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
