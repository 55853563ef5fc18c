// The one table of hardware figures. Every value is CANN's own description of the part; none was measured here.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/features.h"
#include "base/result.h"

namespace belay::arch {

constexpr uint32_t kBlockBytes = 32;  // the unit of UB addresses, strides and DataCopy lengths
constexpr uint32_t kBlocksPerRepeat = 8;
constexpr uint32_t kRepeatBytes = kBlockBytes * kBlocksPerRepeat;
constexpr uint32_t kMaxRepeats = 255;
constexpr uint32_t kMaxBlockDim = 65535;
constexpr uint32_t kMaxBuffers = 64;
constexpr uint32_t kEventIds = 8;
constexpr uint32_t kScalarCacheLineBytes = 64;
constexpr uint32_t kMaxWindowStride = 63;       // of the filter that LoadData slides over an image
constexpr uint32_t kSelfOrderingFractals = 10;  // products of so many results keep their order without a barrier
constexpr uint32_t kUnsupported = UINT32_MAX;

// What all parts of one architecture share.
struct Core {
  Arch arch;
  std::string_view version;    // as in __DAV_C220__; its number is __CCE_AICORE__
  bool separate_vector_cores;  // two vector cores beside each cube core, rather than one core that does both
  uint32_t ub_bytes;
  uint32_t l1_bytes;
  uint32_t reserved_bytes;  // of UB and of L1, which PlatformAscendC leaves out of its answer
  uint32_t l0a_bytes;
  uint32_t l0b_bytes;
  uint32_t l0c_bytes;
  uint32_t bias_table_bytes;
  uint32_t fixpipe_bytes;
  uint32_t vector_register_bytes;
  uint32_t l2_bytes_per_cycle;
  uint32_t system_workspace_bytes;
  uint32_t group_workspace_bytes;  // for cube groups and group barriers, or kUnsupported
  uint32_t compiler_ub_bytes = 0;  // above ub_bytes, for the compiler's own use unless a flag gives them up
  uint32_t calls_ub_bytes = 0;     // the part of those that the API's calls use; the rest is the vector unit's stack

  constexpr uint32_t physical_ub_bytes() const { return ub_bytes + compiler_ub_bytes; }
};

struct Family {
  std::string_view name;  // as OpAICoreDef::AddConfig spells it
  std::string_view default_soc;
  uint32_t soc_version;  // the value of platform_ascendc::SocVersion
  const Core& core;
};

struct Soc {
  std::string_view name;
  const Family& family;
  uint32_t cube_cores;
  uint32_t extra_vector_cores;  // the 310P's Vector Cores
  uint32_t cube_mhz;
  uint32_t hbm_bytes_per_cycle;
  uint64_t l2_bytes;
  uint64_t hbm_bytes;  // 0 where CANN gives none

  const Core& core() const { return family.core; }
  Arch arch() const { return core().arch; }
  bool has(const Feature& feature) const { return feature[arch()]; }
  uint32_t vector_cores() const { return core().separate_vector_cores ? 2 * cube_cores : cube_cores; }
  uint32_t usable_ub_bytes() const { return core().ub_bytes - core().reserved_bytes; }
  uint32_t usable_l1_bytes() const { return core().l1_bytes - core().reserved_bytes; }
};

std::span<const Soc> all_socs();

// A part's name, or a family's for its default part, in any letter case. "Ascend910B" spelt exactly so is the
// first-generation part of that name; in any other case it is the family of the 910B1.
Result<const Soc*> find_soc(std::string_view name);

// The same part for a kernel whose build gives up reserved UB. `switches` are of BuildSwitch.
const Soc* with_reserved_ub_freed(const Soc* soc, uint8_t switches);

// The macro by which a kernel learns of such an option of the vendor's compiler, as a -D flag; empty for any other.
std::string_view macro_for_ub_option(std::string_view option);

// The -D flags that give the kernel headers what they need of this table.
std::vector<std::string> header_macros(const Soc& soc);
// Those, and the macros that the vendor's compiler defines for one side of a kernel. Host code does not see these.
std::vector<std::string> kernel_macros(const Soc& soc, bool cube_side);

}  // namespace belay::arch
