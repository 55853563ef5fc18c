#include "toolchain/program/cached_object.h"

#include "base/installation.h"
#include "cache/entry.h"
#include "toolchain/compiler.h"
#include "toolchain/objects.h"
#include "toolchain/program/source_build.h"

namespace belay::toolchain {

Result<fs::path> cached_object(const fs::path& source, const Command& flags, bool notes_refusals) {
  // Belay rewrites the source, so the object depends on Belay too.
  const Command key{source, process::program_stamp(installation_prefix() / "bin/belay"), notes_refusals ? "notes" : ""};
  const cache::Entry entry(concatenated({key_of({.flags = flags}), key}), "o");
  if (const auto found = entry.find()) return found->path;

  const ScratchDirectory scratch = BELAY_TRY(cache::in_cache(ScratchDirectory::create(cache_directory())));
  const int64_t started_ns = cache::changed_at_ns(scratch.path());
  const fs::path object = scratch.path() / "object.o";
  const fs::path rule = scratch.path() / "object.d";
  const CompilerArguments arguments = BELAY_TRY(
      parse_compiler_arguments(concatenated({flags, {"-MD", "-MF", rule, "-c", "-x", "asc", source, "-o", object}})));
  std::string messages;
  CodeNotes notes;
  const auto keep = [&](const auto& /*files*/, const std::vector<Finding>& refusals) {
    return notes.refusals = refusals, true;
  };
  const BuildListener listener{[&](std::string_view text) { messages += text; }, keep, notes_refusals};
  if (BELAY_TRY(build_ascend_source(arguments, arguments.inputs.at(0), scratch.path() / "side", object, listener)) !=
      SourceOutcome::kBuilt)
    return error("cannot build {}:\n{}", source.string(), messages);
  cache::Observations inputs;
  for (const std::string& file : parse_dependencies(BELAY_TRY(read_file(rule)))) {
    if (!file.ends_with(':')) inputs.add_file(file);
  }
  const std::string code = BELAY_TRY(read_file(object));
  return BELAY_TRY(entry.keep(notes_refusals ? with_notes(code, notes) : code, inputs, started_ns)).path;
}

}  // namespace belay::toolchain
