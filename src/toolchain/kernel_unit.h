// The translation unit of a kernel library: what CANN's build would put around the author's source.
#pragma once

#include <string>
#include <vector>

#include "base/data_type.h"
#include "host/description.h"
#include "project/not_inline.h"
#include "project/project.h"
#include "toolchain/variable_checks.h"

namespace belay::toolchain {

struct KernelParameter {
  std::string name;
  ge::DataType dtype;
  ge::Format format;
};

struct KernelVariant {
  std::string op_type;
  std::vector<KernelParameter> parameters;
  uint64_t tiling_key = 0;
  std::vector<host::TilingStruct> structs;  // all that the host library registers
  bool for_debugger = false;
  host::TemplateSelection selection;
  bool is_timed = false;  // it counts the blocks of code that it runs
  UnsetVariables unset = UnsetVariables::kLoud;
  bool is_covered = false;  // it tells which of them, and what it compares
};

// Op, Op_<key>, and the Struct##Op under which a shared inner struct is registered.
bool belongs_to(const host::TilingStruct& tiling, const std::string& op_type);

// What GET_TILING_DATA declares; empty if nothing is registered.
std::string default_struct(const project::Project& project, const project::KernelChoice& kernel,
                           const KernelVariant& variant);

// What CANN generates for a kernel's tests: the tiling structs, and the macros that read them.
Result<std::string> tiling_header(const project::Project& project, const project::KernelChoice& kernel,
                                  const KernelVariant& variant);

// The start of the unit, which all kernels share.
std::string kernel_prelude(bool has_default_struct);

// What follows it, before the author's source: the macros and the tiling structs.
Result<std::string> kernel_preamble(const project::KernelChoice& kernel, const std::string& default_struct,
                                    const KernelVariant& variant);

// The rest, from that on. `path` is what findings are to call the kernel's file.
Result<std::string> kernel_unit(const project::KernelChoice& kernel, const std::string& path,
                                const std::string& default_struct, const KernelVariant& variant,
                                const std::vector<project::DeviceFunction>& not_inline);

}  // namespace belay::toolchain
