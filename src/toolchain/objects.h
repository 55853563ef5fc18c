// Compiles the sources of a library, and keeps each object in the cache.
//
// The compiler runs in the recipe's directory and is given relative paths. So an object holds no trace of where the
// checkout lies, and serves every copy of it.
#pragma once

#include "arch/soc.h"
#include "cache/entry.h"
#include "findings/finding.h"
#include "process/process.h"
#include "toolchain/compiler.h"
#include "toolchain/variable_checks.h"

namespace belay::toolchain {

using process::append, process::Command;

// What the compiler is told that its directory is called. Debug information has this name.
constexpr std::string_view kCompilersDirectory = "/proc/self/cwd";

struct Unit {
  fs::path file;
  std::string text;  // if it has no file
  bool has_prelude = false;
};

// The headers that units begin with. They come first whether or not they are precompiled, so both give the same code.
struct Prelude {
  std::string text;
  size_t plain_builds = 0;  // how often they are parsed, before precompiling them is likely to repay its time
  // If there are any, it is precompiled with these and not with the recipe's, and so serves other recipes too.
  Command flags;
};

struct Recipe {
  fs::path directory;
  Command flags;
  Command link_flags;
  std::vector<Unit> units;
  Prelude prelude;
  std::vector<FlagChoices> flag_choices;
  bool is_kernel = false;             // so it gets the hooks, and Clang may stand in for g++
  bool lists_doubts = false;          // for CodeNotes
  const arch::Soc* device = nullptr;  // if the unit with the prelude is to keep this SoC's limits for device code
  bool has_dialect = false;           // for certain, so that no try without rewriting is wasted
  bool may_have_assertions = false;   // for Fallbacks
  std::vector<Recipe> parts;          // more objects for the same library
  std::vector<fs::path> objects;      // in the cache already; they come first
  bool is_optional = false;           // its units that do not compile are left out
  bool is_program = false;            // and no library
};

// What decides every object of the recipe, apart from its directory and the files that it reads.
std::vector<std::string> key_of(const Recipe& recipe);

// What the compiler's listings have shown of an object or a library. It follows the code in the file, so that the cache
// keeps it too.
struct CodeNotes {
  std::optional<std::string> doubts;  // its variables_in_doubt; nothing if the compiler cannot tell
  std::vector<Finding> refusals;      // what the device compiler would refuse
  bool names_the_cube = false;        // in any file that it has read
};

std::optional<CodeNotes> notes_in(const fs::path& product);
std::string with_notes(std::string_view code, const CodeNotes& notes);

// Gives what it printed. The error is the compiler's own text, with whole paths.
Result<std::string> run_compiler(const fs::path& directory, const Command& arguments,
                                 const Command& program = compiler());

struct Objects {
  std::vector<cache::Product> built;  // for the recipe's units, and then for those of its parts
  std::vector<Error> left_out;
};

// Those that the cache lacks are compiled side by side. `scratch` is the start of the paths of the
// files that this needs meanwhile, and `started_ns` is as for Entry::keep.
Result<Objects> build_objects(const Recipe& recipe, const std::string& scratch, int64_t started_ns);

// Does so at once, unless the cache has it. A failure shows when a unit is compiled.
void precompile_prelude(const Recipe& recipe, const std::string& scratch, int64_t started_ns);

// The prerequisites in a dependency file that a compiler wrote for make.
std::vector<std::string> parse_dependencies(std::string_view rule);

}  // namespace belay::toolchain
