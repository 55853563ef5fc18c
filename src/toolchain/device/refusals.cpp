#include "toolchain/device/refusals.h"

#include "base/text.h"
#include "toolchain/compiler.h"
#include "toolchain/device/device_code.h"
#include "toolchain/hooks.h"

namespace belay::toolchain::device {

Finding unchecked_warning() {
  return {.rule = rule::kDeviceCompiler,
          .severity = Severity::kWarning,
          .message =
              "Belay has not looked for what the device compiler refuses, because g++ is missing or cannot "
              "compile this source",
          .hint = "install g++; if only Clang accepts the source, accept this warning with --ignore device-compiler"};
}

process::Command Compilation::flags() const {
  // Clang does not know the attribute that marks device code, and GCC objects to it on a type or a variable.
  return is_clang(compiler) ? Command{"-Wno-attributes"} : Command{"-Wno-attributes", listing_flag(listing_file)};
}

std::vector<Finding> Compilation::refusals(std::vector<std::string> files,
                                           const process::Command& portable_arguments) const {
  if (is_clang(compiler)) {
    const Command gcc{"env", "-C", directory, "g++", "-w", "-S", "-o", "/dev/null", listing_flag(listing_file)};
    const auto finished = process::run_build_tool(concatenated({gcc, language_flags(), portable_arguments}));
    if (!finished || finished->status != 0) return {unchecked_warning()};
  }
  // GCC writes no file for a source without functions.
  const Result<std::string> text = read_file(listing_file);
  if (!text) return {};
  Listing listing(*text);
  for (const Function* function : listing.marked_functions()) add_once(files, std::string(function->start.file));
  AuthorsText written(directory, std::move(files), preprocessed);
  DeviceCode code(listing, written, soc, is_simt);
  check_calls(code);
  check_numbers(code);
  check_halves(code);
  check_variables(code);
  check_address_spaces(code);
  check_kernel_headings(code);
  return std::move(code).findings();
}

}  // namespace belay::toolchain::device
