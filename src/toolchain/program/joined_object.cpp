#include "toolchain/program/joined_object.h"

#include <algorithm>

#include "base/text.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

Result<std::string> run_tool(const Command& command) {
  process::Finished finished = BELAY_TRY(process::run_program(command));
  if (finished.status != 0)
    return Error{fmt::format("{} has failed: {}", command[0], trim(finished.output)), Error::Cause::kOwn};
  return std::move(finished.output);
}

bool is_named(std::string_view symbol, const std::string& function) {
  return symbol == function || symbol.find(fmt::format("{}{}", function.size(), function)) != std::string_view::npos;
}

}  // namespace

Status set_side_apart(const fs::path& object, std::string_view suffix, const std::set<std::string>& device_functions) {
  const fs::path renames_file = object.string() + ".renames";
  Command rename{"objcopy", "--remove-section=.init_array", "--remove-section=.fini_array",
                 "--redefine-syms=" + renames_file.string(), object.string()};
  std::set<std::string_view> renamed;
  // Lines are "NAME TYPE ...". Local symbols count too, since some of them name groups of sections.
  const std::string symbols = BELAY_TRY(run_tool({"nm", "--portability", object.string()}));
  for (const std::string_view line : split(trim(symbols), '\n')) {
    const std::string_view symbol = line.substr(0, line.find(' '));
    const char type = line.at(symbol.size() + 1);
    if (type == 'B' || type == 'D') {
      rename.push_back(fmt::format("--weaken-symbol={}", symbol));
    } else if ((type != 'U' && type != 'w' && type != 'v') ||
               std::ranges::any_of(device_functions, [&](const std::string& name) { return is_named(symbol, name); })) {
      renamed.insert(symbol);
    }
  }
  std::string renames;
  for (const std::string_view symbol : renamed) renames += fmt::format("{0} {0}.{1}\n", symbol, suffix);
  BELAY_TRY(write_file(renames_file, {renames}));
  BELAY_TRY(run_tool(rename));
  return {};
}

Status join_sides(const Command& compiler, const Command& objects, const fs::path& joined) {
  BELAY_TRY(run_tool(concatenated({compiler, {"-r", "-nostdlib", "-o", joined}, objects})));
  return {};
}

}  // namespace belay::toolchain
