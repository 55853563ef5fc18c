#include "arch/soc.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "base/text.h"
#include "belay/abi/build_switches.h"

namespace belay::arch {
namespace {

constexpr uint32_t kKiB = 1024;
constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;

// clang-format off
//                    arch         version split  UB          L1          held L0A        L0B        L0C         bias  fix   reg  L2   workspace  groups        above UB
constexpr Core k1001{Arch::k1001, "C100",  false, 256 * kKiB, 1024 * kKiB, 0,   64 * kKiB, 64 * kKiB, 256 * kKiB, 0,    0,    0,   110, 2 * kMiB,  kUnsupported};
constexpr Core k2002{Arch::k2002, "M200",  false, 256 * kKiB, 1024 * kKiB, 0,   64 * kKiB, 64 * kKiB, 256 * kKiB, 0,    0,    0,   114, 2 * kMiB,  kUnsupported};
constexpr Core k2201{Arch::k2201, "C220",  true,  192 * kKiB, 512 * kKiB,  256, 64 * kKiB, 64 * kKiB, 128 * kKiB, 1024, 2048, 0,   110, 16 * kMiB, kMiB};
constexpr Core k3002{Arch::k3002, "M300",  false, 248 * kKiB, 1024 * kKiB, 0,   64 * kKiB, 64 * kKiB, 128 * kKiB, 1024, 2048, 0,   256, 2 * kMiB,  kUnsupported};
constexpr Core k3510{Arch::k3510, "C310",  true,  248 * kKiB, 512 * kKiB,  0,   64 * kKiB, 64 * kKiB, 256 * kKiB, 4096, 4096, 256, 100, 16 * kMiB, kUnsupported, 8 * kKiB, 2 * kKiB};
// clang-format on

constexpr Family k910{"ascend910", "Ascend910A", 0, k1001};
constexpr Family k910B{"ascend910b", "Ascend910B1", 1, k2201};
constexpr Family k910_93{"ascend910_93", "Ascend910_9391", 1, k2201};
constexpr Family k310P{"ascend310p", "Ascend310P3", 2, k2002};
constexpr Family k310B{"ascend310b", "Ascend310B1", 3, k3002};
constexpr Family k950{"ascend950", "Ascend950PR_9599", 4, k3510};
constexpr Family k350{"ascend350", "Ascend350_355e", 22, k3510};

// Name, family, cube cores, extra vector cores, MHz, HBM bytes per cycle, L2, HBM.
constexpr Soc kSocs[] = {
    {"Ascend310B1", k310B, 1, 0, 1224, 17, 4 * kMiB, 32 * kGiB},
    {"Ascend310B2", k310B, 1, 0, 1224, 17, 4 * kMiB, 0},
    {"Ascend310B3", k310B, 1, 0, 1224, 17, 4 * kMiB, 0},
    {"Ascend310B4", k310B, 1, 0, 500, 8, 4 * kMiB, 0},
    {"Ascend310P1", k310P, 10, 8, 1060, 17, 16 * kMiB, 24000000000},
    {"Ascend310P3", k310P, 8, 7, 1060, 17, 16 * kMiB, 24000000000},
    {"Ascend310P5", k310P, 8, 7, 800, 17, 16 * kMiB, 24000000000},
    {"Ascend310P7", k310P, 8, 7, 550, 17, 16 * kMiB, 24000000000},
    {"Ascend350_354f", k350, 14, 0, 1650, 27, 56 * kMiB, 56 * kGiB},
    {"Ascend350_355e", k350, 16, 0, 1650, 31, 64 * kMiB, 64 * kGiB},
    {"Ascend910A", k910, 32, 0, 1000, 32, 32 * kMiB, 0},
    {"Ascend910B", k910, 30, 0, 900, 32, 32 * kMiB, 0},
    {"Ascend910B1", k910B, 24, 0, 1850, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910B2", k910B, 24, 0, 1800, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910B2C", k910B, 24, 0, 1800, 32, 192 * kMiB, 0},
    {"Ascend910B3", k910B, 20, 0, 1800, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910B4-1", k910B, 20, 0, 1500, 32, 168 * kMiB, 32 * kGiB},
    {"Ascend910B4", k910B, 20, 0, 1500, 32, 96 * kMiB, 32 * kGiB},
    {"Ascend910PremiumA", k910, 32, 0, 1220, 32, 32 * kMiB, 0},
    {"Ascend910ProA", k910, 32, 0, 1100, 32, 32 * kMiB, 0},
    {"Ascend910ProB", k910, 30, 0, 1150, 32, 32 * kMiB, 0},
    {"Ascend910_9362", k910_93, 20, 0, 1500, 32, 168 * kMiB, 64 * kGiB},
    {"Ascend910_9363", k910_93, 20, 0, 1500, 32, 168 * kMiB, 32 * kGiB},
    {"Ascend910_9372", k910_93, 20, 0, 1800, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9381", k910_93, 24, 0, 1800, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9382", k910_93, 24, 0, 1800, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9391", k910_93, 24, 0, 1850, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9392", k910_93, 24, 0, 1850, 32, 192 * kMiB, 64 * kGiB},
    {"Ascend950DT_950x", k950, 8, 0, 1650, 19, 32 * kMiB, 24 * kGiB},
    {"Ascend950DT_950y", k950, 8, 0, 1650, 14, 32 * kMiB, 16 * kGiB},
    {"Ascend950DT_9571", k950, 28, 0, 1650, 80, 128 * kMiB, 144 * kGiB},
    {"Ascend950DT_9572", k950, 28, 0, 1650, 80, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9573", k950, 28, 0, 1650, 70, 112 * kMiB, 135291569824},
    {"Ascend950DT_9574", k950, 28, 0, 1650, 70, 112 * kMiB, 84 * kGiB},
    {"Ascend950DT_9575", k950, 28, 0, 1650, 61, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9576", k950, 28, 0, 1650, 61, 128 * kMiB, 64 * kGiB},
    {"Ascend950DT_9577", k950, 28, 0, 1650, 54, 112 * kMiB, 84 * kGiB},
    {"Ascend950DT_9578", k950, 28, 0, 1650, 54, 112 * kMiB, 56 * kGiB},
    {"Ascend950DT_9581", k950, 32, 0, 1650, 80, 128 * kMiB, 144 * kGiB},
    {"Ascend950DT_9581x", k950, 32, 0, 1650, 80, 128 * kMiB, 144 * kGiB},
    {"Ascend950DT_9582", k950, 32, 0, 1650, 80, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9582x", k950, 32, 0, 1650, 80, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9583", k950, 32, 0, 1650, 70, 112 * kMiB, 126 * kGiB},
    {"Ascend950DT_9584", k950, 32, 0, 1650, 70, 112 * kMiB, 84 * kGiB},
    {"Ascend950DT_9585", k950, 32, 0, 1650, 61, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9586", k950, 32, 0, 1650, 61, 128 * kMiB, 64 * kGiB},
    {"Ascend950DT_9587", k950, 32, 0, 1650, 54, 112 * kMiB, 84 * kGiB},
    {"Ascend950DT_9588", k950, 32, 0, 1650, 54, 112 * kMiB, 56 * kGiB},
    {"Ascend950DT_9591", k950, 36, 0, 1800, 80, 128 * kMiB, 144 * kGiB},
    {"Ascend950DT_9592", k950, 36, 0, 1800, 80, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9595", k950, 36, 0, 1800, 61, 128 * kMiB, 96 * kGiB},
    {"Ascend950DT_9596", k950, 36, 0, 1800, 61, 128 * kMiB, 64 * kGiB},
    {"Ascend950DT_95A1", k950, 36, 0, 1800, 80, 128 * kMiB, 144 * kGiB},
    {"Ascend950DT_95A2", k950, 36, 0, 1800, 80, 128 * kMiB, 96 * kGiB},
    {"Ascend950PR_950z", k950, 4, 0, 1650, 4, 16 * kMiB, 24 * kGiB},
    {"Ascend950PR_9579", k950, 28, 0, 1650, 31, 128 * kMiB, 128 * kGiB},
    {"Ascend950PR_957b", k950, 28, 0, 1650, 27, 112 * kMiB, 112 * kGiB},
    {"Ascend950PR_957bx", k950, 28, 0, 1650, 27, 112 * kMiB, 112 * kGiB},
    {"Ascend950PR_957c", k950, 28, 0, 1650, 27, 112 * kMiB, 84 * kGiB},
    {"Ascend950PR_957d", k950, 28, 0, 1650, 23, 96 * kMiB, 96 * kGiB},
    {"Ascend950PR_9589", k950, 32, 0, 1650, 31, 128 * kMiB, 128 * kGiB},
    {"Ascend950PR_958b", k950, 32, 0, 1650, 27, 112 * kMiB, 112 * kGiB},
    {"Ascend950PR_9599", k950, 36, 0, 1800, 31, 128 * kMiB, 128 * kGiB},
};

// So no architecture lacks its column of features, and none lacks a part.
static_assert(std::ranges::all_of(kSocs, [](const Soc& soc) { return is_known(soc.family.core.arch); }));
static_assert(std::ranges::all_of(kArchs, [](Arch arch) {
  return std::ranges::any_of(kSocs, [=](const Soc& soc) { return soc.family.core.arch == arch; });
}));

}  // namespace

std::span<const Soc> all_socs() { return kSocs; }

Result<const Soc*> find_soc(std::string_view name) {
  if (const auto* exact = std::ranges::find(kSocs, name, &Soc::name); exact != std::end(kSocs)) return exact;
  std::string wanted = lower_case(trim(name));
  if (wanted == "ascend910_95") wanted = k950.name;  // its name before release, which projects still use
  for (const Soc& soc : kSocs) {
    if (soc.family.name == wanted && soc.name == soc.family.default_soc) return &soc;
  }
  std::vector<std::string_view> choices;
  for (const Soc& soc : kSocs) {
    if (lower_case(soc.name) == wanted) return &soc;
    choices.push_back(soc.name);
  }
  return error("unknown SoC '{}'; choose a family such as ascend910b, or one of {}", name, fmt::join(choices, ", "));
}

const Soc* with_reserved_ub_freed(const Soc* soc, uint8_t switches) {
  const Core& usual = soc->core();
  const uint32_t freed_bytes = ((switches & kNoUbForCalls) != 0 ? usual.calls_ub_bytes : 0) +
                               ((switches & kNoUbForStack) != 0 ? usual.compiler_ub_bytes - usual.calls_ub_bytes : 0);
  if (freed_bytes == 0) return soc;
  struct Variant {
    Variant(const Soc& of, uint32_t bytes)
        : core(of.core()),
          family{of.family.name, of.family.default_soc, of.family.soc_version, core},
          part{of.name,     family,      of.cube_cores, of.extra_vector_cores, of.cube_mhz, of.hbm_bytes_per_cycle,
               of.l2_bytes, of.hbm_bytes} {
      core.ub_bytes += bytes;
      core.compiler_ub_bytes -= bytes;
    }
    Core core;
    Family family;
    Soc part;
  };
  // A recording may outlive its launch, and refers to the SoC.
  static std::mutex mutex;
  static std::map<std::pair<const Soc*, uint32_t>, Variant> variants;
  const std::scoped_lock lock(mutex);
  return &variants.try_emplace({soc, freed_bytes}, *soc, freed_bytes).first->second.part;
}

std::string_view macro_for_ub_option(std::string_view option) {
  return option == "--cce-disable-asc-reserved-ubuf"        ? "-DBELAY_NO_UB_FOR_CALLS"
         : option == "--cce-disable-vf-stack-reserved-ubuf" ? "-DBELAY_NO_UB_FOR_STACK"
                                                            : "";
}

std::vector<std::string> header_macros(const Soc& soc) {
  const Core& core = soc.core();
  const std::pair<std::string_view, uint32_t> figures[] = {
      {"BELAY_UB_BYTES", core.ub_bytes},
      {"BELAY_L1_BYTES", core.l1_bytes},
      {"BELAY_L0A_BYTES", core.l0a_bytes},
      {"BELAY_L0B_BYTES", core.l0b_bytes},
      {"BELAY_L0C_BYTES", core.l0c_bytes},
      {"BELAY_BIAS_TABLE_BYTES", core.bias_table_bytes},
      {"BELAY_SELECT_SCRATCH_BYTES", kSelectScratchBytes[core.arch]},
      {"BELAY_HAS_FIXPIPE", core.fixpipe_bytes != 0},
      {"BELAY_HAS_WIDE_COPY_FIELDS", soc.has(kWideCopyFields)},
      {"BELAY_HAS_EXTENDED_CALLS", soc.has(kExtendedCalls)}};
  return mapped(figures, [](const auto& figure) { return fmt::format("-D{}={}", figure.first, figure.second); });
}

std::vector<std::string> kernel_macros(const Soc& soc, bool cube_side) {
  const Core& core = soc.core();
  std::vector<std::string> flags = header_macros(soc);
  flags.insert(flags.end(),
               {fmt::format("-D__NPU_ARCH__={}", static_cast<uint32_t>(core.arch)),
                fmt::format("-D__CCE_AICORE__={}", core.version.substr(1)), fmt::format("-D__DAV_{}__", core.version)});
  if (!core.separate_vector_cores) return flags;
  const char* side = cube_side ? "CUBE" : "VEC";
  flags.insert(flags.end(), {fmt::format("-D__DAV_{}_{}__", core.version, side), fmt::format("-D__DAV_{}__", side)});
  return flags;
}

}  // namespace belay::arch
