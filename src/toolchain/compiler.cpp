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

}  // namespace belay::toolchain
