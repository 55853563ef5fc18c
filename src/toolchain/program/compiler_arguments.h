// The arguments of `belay c++`: the system compiler's, the vendor compiler's, and Belay's own.
#pragma once

#include <string>
#include <vector>

#include "arch/soc.h"
#include "process/process.h"

namespace belay::toolchain {

using process::append, process::Command;

// What --enable-simt becomes.
constexpr std::string_view kSimtMacro = "-DBELAY_SIMT";

// Where the work ends.
enum class Stage : uint8_t { kPreprocess, kSyntax, kAssembly, kObject, kArchive, kLink };

struct CompilerArguments {
  // A file, or an option whose place among the files matters to the linker.
  struct Input {
    enum class Kind : uint8_t { kAscendC, kCpp, kOther } kind;
    std::string path;
    std::string language;  // from -x; empty if the file's name decides
  };

  Command compiler;
  const arch::Soc* soc = nullptr;
  bool is_soc_chosen = false;
  Stage stage = Stage::kLink;
  bool links_device_code = false;  // -dc
  bool auto_sync = true;
  std::string output;
  std::string launch_header_directory;
  Command preprocessor_flags;
  Command dependency_flags;
  Command flags;
  Command linker_flags;
  std::vector<Input> inputs;
};

Result<CompilerArguments> parse_compiler_arguments(const Command& words);

}  // namespace belay::toolchain
