#include "toolchain/compile_errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/installation.h"
#include "base/text.h"
#include "project/kernel_source.h"
#include "project/tokens.h"

namespace belay::toolchain {
namespace {

struct MissingFamily {
  std::string_view description;
  std::string_view names;  // each between spaces
};

constexpr MissingFamily kMissing[] = {
    {"part of the basic API",
     " AllocMutexID AtomicAdd AtomicCas AtomicExch AtomicMax AtomicMin BilinearInterpolation CastDeq CastDequant "
     " CheckLocalMemoryIA ClearSpr GetArchVersion GetBaseAddr GetProgramCounter GetSpr GetStoreAtomicConfig "
     " InitSpmBuffer LoopModeParams Mull MulsCast MultiCopyParams Mutex NdDmaConfig NdDmaDci NdDmaParams "
     " PaddingMode ReadSpmBuffer ReleaseMutexID ResetCtrlSpr ResetLoopModePara SetLoopModePara SetStoreAtomicConfig "
     " TBuffAddr TensorTrait VectorPadding WriteSpmBuffer "},
    {"part of the cube path",
     " BroadCastVecToMM Conv2D Conv3D Conv3DBackpropFilter FixpipeParams Gemm LoadDataUnzip LoadImageToLocal "
     " MmadMx SetAippFunctions "},
    {"part of the host API",
     " AICPU HostCPU HostInputs OpCheckContext OpTilingContextBuilder PlatformInfoManager SetDynUBufSize "
     " SetParamGeneralize "},
    {"the register-level and SIMT APIs",
     " MicroAPI Reg Simt __VEC_SCOPE__ __simd_callee__ __simd_vf__ __simt_callee__ __simt_vf__ asc_vf_call "},
    {"HCCL", " GetHcclContext Hccl MC2 Mc2CcTilingConfig "},
    {"kernels for the AI CPU", " __aicpu__ "},
};

constexpr std::string_view kCannHeaderFolders[] = {"acl/",       "aclnn",     "adv_api/", "ascendc/", "basic_api/",
                                                   "exe_graph/", "graph/",    "kernel_",  "lib/",     "opdev/",
                                                   "platform/",  "register/", "tiling/"};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The notes that one error calls for.
void find_missing(std::string_view message, std::set<std::string>& notes) {
  if (const size_t end = message.find(": No such file"); end != std::string_view::npos) {
    const std::string_view header = message.substr(0, end);
    if (std::ranges::any_of(kCannHeaderFolders, [&](std::string_view folder) { return header.starts_with(folder); })) {
      notes.insert(fmt::format("Belay does not support the header {}", header));
    }
    return;
  }
  const std::vector<std::string_view> pieces = split(message.substr(0, message.find("; did you mean")), '\'');
  for (size_t quoted = 1; quoted < pieces.size(); quoted += 2) {
    const std::string_view name = pieces[quoted].substr(pieces[quoted].rfind(':') + 1);
    if (project::is_identifier(name) &&
        (name.ends_with("TmpSize") || (name.ends_with("TilingFunc") && contains(message, "'AscendC'")))) {
      notes.insert(fmt::format("Belay does not support {} (the high-level API)", name));
    }
    for (const MissingFamily& family : kMissing) {
      if (project::is_identifier(name) && contains(family.names, fmt::format(" {} ", name))) {
        notes.insert(fmt::format("Belay does not support {} ({})", name, family.description));
      }
    }
  }
}

}  // namespace

std::string explain_compile_errors(std::string_view output) {
  constexpr std::string_view kError = "error: ";
  const std::string our_headers = (installation_prefix() / "include").string();
  std::string text;
  std::set<std::string> notes;
  bool keeps = true;
  for (const std::string_view line : split(trim(output), '\n')) {
    const size_t error_at = line.find(kError);
    // An indented line shows source, or goes on with an include chain, and shares the fate of the line above.
    if (!line.starts_with(' ')) {
      keeps =
          !line.starts_with("In file included from") && !(line.starts_with(our_headers) && contains(line, " note: "));
      if (error_at != std::string_view::npos) find_missing(line.substr(error_at + kError.size()), notes);
    }
    if (keeps) text.append(line).push_back('\n');
  }
  for (size_t at = 0; (at = text.find(project::kEntryPrefix, at)) != std::string::npos;)
    text.erase(at, project::kEntryPrefix.size());
  for (const std::string& note : notes) text += fmt::format("note: {}\n", note);
  return std::string(trim(text));
}

}  // namespace belay::toolchain
