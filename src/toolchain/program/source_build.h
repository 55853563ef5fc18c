// One source of a program, from its file to its object.
#pragma once

#include <functional>
#include <string_view>

#include "base/file.h"
#include "findings/finding.h"
#include "toolchain/program/compiler_arguments.h"

namespace belay::toolchain {

struct BuildListener {
  // What the compiler says.
  std::function<void(std::string_view)> on_messages;
  // One source followed by the author's headers, and what the device compiler would refuse there. False ends the build.
  std::function<Result<bool>(const std::vector<std::string>& files, const std::vector<Finding>& refusals)> on_source;
  bool wants_refusals = true;
};

// kPlain: the source is standard C++, and nothing has been built.
enum class SourceOutcome : uint8_t { kBuilt, kRefused, kPlain };

// `scratch` is what the names of its scratch files begin with.
Result<SourceOutcome> build_ascend_source(const CompilerArguments& arguments, const CompilerArguments::Input& input,
                                          const fs::path& scratch, const std::string& product,
                                          const BuildListener& listener);

}  // namespace belay::toolchain
