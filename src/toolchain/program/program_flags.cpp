#include "toolchain/program/program_flags.h"

#include <algorithm>

#include "base/file.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {

bool has_option(const Command& flags, std::string_view start) {
  return std::ranges::any_of(flags, [&](const std::string& word) { return word.starts_with(start); });
}

Command compiler_command(const CompilerArguments& arguments) {
  // -g1 gives the lines of crashes and hangs.
  return concatenated(
      {arguments.compiler, language_flags(), {"-fwrapv", "-Wno-unknown-pragmas", "-g1"}, arguments.flags});
}

Command preprocessor_flags(const CompilerArguments& arguments, Side side) {
  const bool is_host = side == Side::kHost && !has_option(arguments.preprocessor_flags, "-D__CCE_KT_TEST__");
  Command flags = concatenated(
      {arguments.preprocessor_flags, include_flags(),
       is_host ? arch::header_macros(*arguments.soc) : arch::kernel_macros(*arguments.soc, side == Side::kCube)});
  // Only when asked for, so that a library built for no SoC leaves its program's choice alone.
  if (arguments.is_soc_chosen) flags.push_back(fmt::format("-DBELAY_SOC=\"{}\"", arguments.soc->name));
  return flags;
}

Command dependency_flags(const CompilerArguments& arguments, const std::string& product) {
  Command flags = arguments.dependency_flags;
  if (!has_option(flags, "-MD") && !has_option(flags, "-MMD")) return {};
  const std::string target = arguments.output.empty() ? product : arguments.output;
  if (!has_option(flags, "-MT") && !has_option(flags, "-MQ")) append(flags, {"-MQ", target});
  if (!has_option(flags, "-MF")) append(flags, {"-MF", fs::path(target).replace_extension(".d").string()});
  return flags;
}

}  // namespace belay::toolchain
