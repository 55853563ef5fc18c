#include "toolchain/compiler.h"

#include "base/environment.h"
#include "base/installation.h"
#include "base/text.h"

namespace belay::toolchain {

Command compiler() {
  const std::string chosen = environment("CXX");
  if (std::error_code ignored; fs::is_regular_file(chosen, ignored)) return {chosen};
  Command command;
  for (const std::string_view word : split(chosen, ' ')) {
    if (!word.empty()) command.emplace_back(word);
  }
  return command.empty() ? Command{"c++"} : command;
}

Command language_flags() {
  return {"-std=gnu++17", "-fpermissive", "-Wno-narrowing", "-fno-strict-aliasing", "-ffp-contract=off"};
}

Command include_flags() {
  const fs::path include = installation_prefix() / "include";
  return {"-I" + (include / "ascendc").string(), "-I" + include.string()};
}

Command compile_flags() {
  Command flags = language_flags();
  append(flags, include_flags());
  return flags;
}

Command link_flags() {
  const fs::path lib = installation_prefix() / "lib";
  return {"-L" + lib.string(), "-lbelay", "-pthread", "-Xlinker", "-rpath", "-Xlinker", lib.string()};
}

Command architecture_flags(const arch::Soc& soc, bool cube_side) {
  const arch::Core& core = soc.core();
  Command flags{fmt::format("-D__CCE_AICORE__={}", core.aicore_version),
                fmt::format("-D__NPU_ARCH__={}", static_cast<int>(core.arch)),
                fmt::format("-DBELAY_UB_BYTES={}", core.ub_bytes),
                fmt::format("-DBELAY_L1_BYTES={}", core.l1_bytes),
                fmt::format("-DBELAY_L0A_BYTES={}", core.l0a_bytes),
                fmt::format("-DBELAY_L0B_BYTES={}", core.l0b_bytes),
                fmt::format("-DBELAY_L0C_BYTES={}", core.l0c_bytes),
                fmt::format("-DBELAY_BIAS_TABLE_BYTES={}", core.bias_table_bytes)};
  if (!core.separate_vector_cores) {
    flags.push_back(fmt::format("-D__DAV_{}{}__", core.arch == arch::Arch::k1001 ? 'C' : 'M', core.aicore_version));
    return flags;
  }
  const char* side = cube_side ? "CUBE" : "VEC";
  append(flags, {fmt::format("-D__DAV_C{}__", core.aicore_version),
                 fmt::format("-D__DAV_C{}_{}__", core.aicore_version, side), fmt::format("-D__DAV_{}__", side)});
  return flags;
}

}  // namespace belay::toolchain
