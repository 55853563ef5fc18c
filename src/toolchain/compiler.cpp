#include "toolchain/compiler.h"

#include "base/environment.h"
#include "base/installation.h"
#include "base/text.h"

namespace belay::toolchain {

Command concatenated(std::initializer_list<Command> parts) {
  Command command;
  for (const Command& part : parts) append(command, part);
  return command;
}

Command compiler() {
  const std::string chosen = environment("CXX");
  // A build that names Belay as its compiler would have it call itself for ever.
  if (has_any(fs::path(chosen).filename().native(), {"bisheng", "ccec", "belay c++"})) return {"c++"};
  if (std::error_code ignored; fs::is_regular_file(chosen, ignored)) return {fs::absolute(chosen)};
  Command command;
  for (const std::string_view word : split(chosen, ' ')) {
    // It runs in the project's folder.
    const bool is_path = word.find('/') != std::string_view::npos && !word.starts_with('-');
    if (!word.empty()) command.push_back(is_path ? fs::absolute(word) : word);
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

Command compile_flags() { return concatenated({language_flags(), include_flags()}); }

Command linker_choice() {
  const bool has_gold = environment("CXX").empty() && process::program_stamp("ld.gold") != "ld.gold";
  return has_gold ? Command{"-fuse-ld=gold"} : Command{};
}

Command link_flags() {
  const fs::path lib = installation_prefix() / "lib";
  return {"-L" + lib.string(), "-lbelay", "-pthread", "-Xlinker", "-rpath", "-Xlinker", lib.string()};
}

}  // namespace belay::toolchain
