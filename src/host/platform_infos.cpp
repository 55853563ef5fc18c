// What lies beneath PlatformAscendC: the description of a SoC, and the manager that hands one out.
#include "base/text.h"
#include "host/platform.h"
#include "host/platform_entries.h"
#include "platform/platform_info.h"

namespace fe {
namespace {

using belay::host::GivenPlatform;

constexpr uint32_t kNoSuchSoc = 0xFFFFFFFF;

// The names that tests give for "whichever" are no SoC's.
const belay::arch::Soc* soc_named(const std::string& name) {
  const auto soc = belay::host::soc_or_default(name.empty() ? nullptr : name.c_str());
  return soc ? *soc : nullptr;
}

}  // namespace

bool PlatFormInfos::Init() {
  soc_ = nullptr;
  given_ = std::make_shared<GivenPlatform>();
  return true;
}

GivenPlatform& PlatFormInfos::to_change() {
  if (given_ != nullptr) return *given_;
  auto copy = std::make_shared<GivenPlatform>();
  if (soc_ != nullptr) copy->sections = belay::host::sections_of(*soc_);
  copy->core_count = GetCoreNum();
  soc_ = nullptr;
  return *(given_ = copy);
}

const GivenPlatform* PlatFormInfos::given() const {
  static const GivenPlatform empty;
  return soc_ != nullptr ? nullptr : given_ != nullptr ? given_.get() : &empty;
}

const belay::arch::Soc& PlatFormInfos::soc() const {
  return soc_ != nullptr ? *soc_ : given_ != nullptr ? given_->soc() : *soc_named("");
}

void PlatFormInfos::SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& res) {
  to_change().sections[label] = res;
}

void PlatFormInfos::SetCoreNum(uint32_t core_num) { to_change().core_count = core_num; }
void PlatFormInfos::SetCoreNumByCoreType(const std::string& core_type) { SetCoreNum(GetCoreNumByType(core_type)); }
uint32_t PlatFormInfos::GetCoreNum() const { return soc_ != nullptr ? soc_->vector_cores() : given()->core_count; }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& core_type) const {
  const bool is_vector = core_type == "VectorCore";
  if (soc_ == nullptr) return given()->number("SoCInfo", is_vector ? "vector_core_cnt" : "ai_core_cnt");
  if (!is_vector) return soc_->cube_cores;
  return soc_->core().separate_vector_cores ? soc_->vector_cores() : soc_->extra_vector_cores;
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const {
  constexpr std::pair<const char*, const char*> kEntries[] = {
      {"AICoreSpec", "l0_a_size"}, {"AICoreSpec", "l0_b_size"}, {"AICoreSpec", "l0_c_size"}, {"AICoreSpec", "l1_size"},
      {"SoCInfo", "l2_size"},      {"AICoreSpec", "ub_size"},   {"SoCInfo", "memory_size"}};
  const auto index = static_cast<size_t>(mem_type);
  size = 0;
  if (index >= std::size(kEntries)) return;
  if (soc_ == nullptr) {
    size = given()->number(kEntries[index].first, kEntries[index].second);
    return;
  }
  const belay::arch::Core& core = soc_->core();
  const uint64_t sizes[] = {core.l0a_bytes, core.l0b_bytes, core.l0c_bytes, core.l1_bytes,
                            soc_->l2_bytes, core.ub_bytes,  soc_->hbm_bytes};
  size = sizes[index];
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, std::map<std::string, std::string>& res) const {
  const belay::host::PlatformSections sections = soc_ != nullptr ? belay::host::sections_of(*soc_) : given()->sections;
  if (sections.contains(label)) res = sections.at(label);
  return sections.contains(label);
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
  belay::host::PlatformSection section;
  if (GetPlatformRes(label, section) && section.contains(key)) value = section.at(key);
  return section.contains(key);
}

std::map<std::string, std::vector<std::string>> PlatFormInfos::GetAICoreIntrinsicDtype() const {
  belay::host::PlatformSection section;
  GetPlatformRes("AICoreintrinsicDtypeMap", section);
  std::map<std::string, std::vector<std::string>> dtypes;
  for (const auto& [intrinsic, list] : section) {
    for (const std::string_view dtype : belay::split(list, ',')) dtypes[intrinsic].emplace_back(dtype);
  }
  return dtypes;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

PlatformInfoManager& PlatformInfoManager::GeInstance() {
  static PlatformInfoManager manager;
  return manager;
}

void PlatformInfoManager::SetOptionalCompilationInfo(const OptionalInfos& opti_compilation_info) {
  chosen_ = {opti_compilation_info.GetSocVersion(), opti_compilation_info.GetCoreType(),
             opti_compilation_info.GetAICoreNum()};
}

uint32_t PlatformInfoManager::GetPlatformInfo(const std::string& soc_version, PlatformInfo& platform_info,
                                              OptionalInfo& opti_compilation_info) const {
  opti_compilation_info = chosen_;
  if (platform_info_map_.contains(soc_version)) {
    platform_info = platform_info_map_.at(soc_version);
    return 0;
  }
  const belay::arch::Soc* soc = soc_named(soc_version);
  if (soc == nullptr) return kNoSuchSoc;
  const PlatFormInfos infos(*soc);
  const belay::arch::Core& core = soc->core();
  opti_compilation_info.soc_version = soc->name;
  platform_info = {{},
                   {soc->cube_cores, infos.GetCoreNumByType("VectorCore"), soc->hbm_bytes, soc->l2_bytes},
                   {static_cast<double>(soc->cube_mhz), core.l0a_bytes, core.l0b_bytes, core.l0c_bytes, core.l1_bytes,
                    core.ub_bytes},
                   infos.GetAICoreIntrinsicDtype()};
  infos.GetPlatformRes("version", "Short_SoC_version", platform_info.str_info.short_soc_version);
  return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfos(const std::string& soc_version, PlatFormInfos& platform_info,
                                               OptionalInfos& opti_compilation_info) const {
  const belay::arch::Soc* soc = soc_named(soc_version);
  if (soc == nullptr) return kNoSuchSoc;
  platform_info = PlatFormInfos(*soc);
  opti_compilation_info.SetSocVersion(std::string(soc->name));
  return 0;
}

}  // namespace fe
