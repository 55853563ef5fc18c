#include "host/platform_entries.h"

#include "base/text.h"

namespace belay::host {
namespace {

struct Size {
  const char* key;
  uint32_t arch::Core::*bytes;
};

constexpr Size kSizes[] = {{"ub_size", &arch::Core::ub_bytes},      {"l1_size", &arch::Core::l1_bytes},
                           {"l0_a_size", &arch::Core::l0a_bytes},   {"l0_b_size", &arch::Core::l0b_bytes},
                           {"l0_c_size", &arch::Core::l0c_bytes},   {"bt_size", &arch::Core::bias_table_bytes},
                           {"fb0_size", &arch::Core::fixpipe_bytes}};

constexpr std::string_view kSeparateCores = "CubeCore,VectorCore";

// Tiling functions tell the architectures apart by these.
PlatformSection intrinsics_of(const arch::Soc& soc) {
  const arch::Core& core = soc.core();
  const bool has_wide_table = core.vector_register_bytes != 0;
  PlatformSection intrinsics{{"Intrinsic_mmad", "f162f32,s8"}};
  if (core.fixpipe_bytes != 0) {
    intrinsics["Intrinsic_fix_pipe_l0c2out"] = intrinsics["Intrinsic_data_move_out2l1_nd2nz"] = "f16,f32,s8,s32";
    intrinsics["Intrinsic_data_move_l12bt"] = has_wide_table ? "f16,f32,s32,bf16" : "f16,f32,s32";
  }
  if (!core.separate_vector_cores)
    intrinsics["Intrinsic_data_move_l12ub"] = intrinsics["Intrinsic_data_move_l0c2ub"] = "f16,f32,s32";
  return intrinsics;
}

}  // namespace

PlatformSections sections_of(const arch::Soc& soc) {
  using std::to_string;
  const arch::Core& core = soc.core();
  const bool is_split = core.separate_vector_cores;
  PlatformSections sections{
      {"version",
       {{"SoC_version", std::string(soc.name)},
        {"Short_SoC_version", "Ascend" + upper_case(soc.family.name.substr(std::string_view("ascend").size()))},
        {"NpuArch", to_string(static_cast<int>(core.arch))}}},
      {"SoCInfo",
       {{"ai_core_cnt", to_string(soc.cube_cores)},
        {"cube_core_cnt", to_string(soc.cube_cores)},
        {"vector_core_cnt", to_string(is_split ? soc.vector_cores() : soc.extra_vector_cores)},
        {"core_type_list", std::string(is_split ? kSeparateCores : "AiCore")},
        {"cube_vector_combine", is_split ? "split" : "fuse"},
        {"l2_size", to_string(soc.l2_bytes)},
        {"memory_size", to_string(soc.hbm_bytes)}}},
      {"AICoreSpec", {{"cube_freq", to_string(soc.cube_mhz)}}},
      {"AICoreMemoryRates",
       {{"ddr_rate", to_string(soc.hbm_bytes_per_cycle)}, {"l2_rate", to_string(core.l2_bytes_per_cycle)}}},
      {"AICoreintrinsicDtypeMap", intrinsics_of(soc)}};
  for (const auto& [key, bytes] : kSizes) sections["AICoreSpec"][key] = to_string(core.*bytes);
  return sections;
}

std::string GivenPlatform::text(const std::string& label, const std::string& key) const {
  const auto section = sections.find(label);
  return section != sections.end() && section->second.contains(key) ? section->second.at(key) : "";
}

uint64_t GivenPlatform::number(const std::string& label, const std::string& key) const {
  return parse_number<uint64_t>(text(label, key)).value_or(0);
}

bool GivenPlatform::has_separate_cores() const { return text("SoCInfo", "core_type_list") == kSeparateCores; }

const arch::Soc* GivenPlatform::named_soc() const {
  const std::string name = text("version", "Short_SoC_version");
  const auto named = arch::find_soc(lower_case(name));
  // CANN matches the letter case.
  return named && name.starts_with("Ascend") ? *named : nullptr;
}

const arch::Soc& GivenPlatform::soc() {
  const arch::Soc* named = named_soc();
  const arch::Soc& like = named != nullptr ? *named : **arch::find_soc("ascend910b");
  arch::Core& core = core_.emplace(like.core());
  for (const auto& [key, bytes] : kSizes) {
    if (!text("AICoreSpec", key).empty()) core.*bytes = number("AICoreSpec", key);
  }
  if (named == nullptr) core.reserved_bytes = 0;
  const uint64_t cores = number("SoCInfo", has_separate_cores() ? "cube_core_cnt" : "ai_core_cnt");
  const uint64_t l2_bytes = number("SoCInfo", "l2_size");
  return soc_.emplace(
      arch::Soc{like.name,
                family_.emplace(arch::Family{like.family.name, like.family.default_soc, like.family.soc_version, core}),
                cores != 0 ? static_cast<uint32_t>(cores) : like.cube_cores, like.extra_vector_cores, like.cube_mhz,
                like.hbm_bytes_per_cycle, l2_bytes != 0 ? l2_bytes : like.l2_bytes, like.hbm_bytes});
}

}  // namespace belay::host
