#include "toolchain/libraries.h"

#include <algorithm>
#include <csignal>

#include "base/termination.h"
#include "cache/build_watch.h"
#include "project/kernel_build.h"
#include "project/plain_assignments.h"
#include "project/tokens.h"
#include "toolchain/cache.h"
#include "toolchain/compile_errors.h"
#include "toolchain/compiler.h"
#include "toolchain/hooks.h"

namespace belay::toolchain {
namespace {

// Precompiling takes as long as two plain builds of a kernel, and four of a host source. Each later one takes half.
constexpr size_t kPlainKernelBuilds = 1;
constexpr size_t kPlainHostBuilds = 4;
constexpr std::string_view kHostHeader = "register/op_def_registry.h";

// A debugger must find the sources from wherever it runs.
std::string spelt(const project::Project& project, const fs::path& path, bool for_debugger) {
  return for_debugger ? path : project.movable_path(path);
}

// `first_directory` is where "x.h" is looked for first.
// The author's folders come before ours, as they do before CANN's.
Recipe recipe_for(const project::Project& project, const fs::path& first_directory, const Command& authors_flags,
                  bool for_debugger) {
  Recipe recipe{.directory = project.root};
  for (const std::string& flag : authors_flags) {
    const size_t path_at = flag.starts_with("-I/") || flag.starts_with("-include/") ? flag.find('/') : flag.size();
    recipe.flags.push_back(flag.substr(0, path_at) + spelt(project, flag.substr(path_at), for_debugger));
  }
  append(recipe.flags, compile_flags());
  append(recipe.flags, {"-fPIC", "-fvisibility=hidden", "-w", "-pipe", "-fmax-errors=8", "-iquote",
                        spelt(project, first_directory, for_debugger)});
  for (const fs::path& directory : {project.host_directory, project.kernel_directory, project.root}) {
    if (!directory.empty()) recipe.flags.push_back("-I" + spelt(project, directory, for_debugger));
  }
  return recipe;
}

// The compiler calls these where signed arithmetic overflows, or an index is outside its array. They are private to the
// library, so that a program's own sanitizer keeps its handlers.
constexpr std::string_view kOverflowHandlers = R"(
using Value = __UINTPTR_TYPE__;
namespace belay { namespace host {
__attribute__((visibility("default"))) void note_overflow(const void* site, char operation, Value left, Value right);
__attribute__((visibility("default"))) void note_overrun(const void* site, Value index);
} }
extern "C" void belay_on_overrun(void* site, Value index) __asm__("__ubsan_handle_out_of_bounds");
extern "C" void belay_on_overrun(void* site, Value index) { belay::host::note_overrun(site, index); }
#define HANDLER(name, operation, left, right, ...) \
  extern "C" void belay_on_##name(void* site, __VA_ARGS__) __asm__("__ubsan_handle_" #name "_overflow"); \
  extern "C" void belay_on_##name(void* site, __VA_ARGS__) { belay::host::note_overflow(site, operation, left, right); }
HANDLER(add, '+', a, b, Value a, Value b)
HANDLER(sub, '-', a, b, Value a, Value b)
HANDLER(mul, '*', a, b, Value a, Value b)
#ifdef __x86_64__
HANDLER(divrem, '/', a, b, Value a, Value b)
#endif
HANDLER(negate, '-', 0, a, Value a)
)";

// Only x86 traps a division by zero. Elsewhere the tiling or the kernel would go on with a quotient of 0.
void trap_divisions([[maybe_unused]] Recipe& recipe) {
#ifndef __x86_64__
  recipe.flags.emplace_back("-fsanitize=integer-divide-by-zero");
  recipe.units.push_back({.text = fmt::format(R"(#line 1 "/belay/division"
#include "belay/abi/kernel/hooks.h"
extern "C" int belay_raise(int) __asm__("raise");
extern "C" void belay_on_division(void*, __UINTPTR_TYPE__, __UINTPTR_TYPE__) __asm__("__ubsan_handle_divrem_overflow");
extern "C" void belay_on_division(void*, __UINTPTR_TYPE__, __UINTPTR_TYPE__) {{ belay_raise({}); }}
)",
                                              SIGFPE)});
#endif
}

Recipe host_recipe(const project::Project& project, const Command& own_flags, bool for_debugger) {
  Recipe recipe = recipe_for(project, project.host_directory, project.host_flags(), for_debugger);
  // The debug information gives the local variables, and the fields of a plain tiling struct.
  append(recipe.flags, {"-O0", "-g", "-DBELAY_CHECK_SETTERS", "-fsanitize=signed-integer-overflow"});
  // CANN builds the host side with plain GCC. The author's own flag comes before ours.
  recipe.flags.erase(std::ranges::find(recipe.flags.rbegin(), recipe.flags.rend(), "-fpermissive").base() - 1);
  append(recipe.flags, own_flags);
  recipe.flag_choices = {variable_flags(UnsetVariables::kFilled), array_flags(false)};
  recipe.link_flags = filling_link_flags();
  recipe.units.push_back({.text = std::string(kOverflowHandlers) + filling_unit()});
  trap_divisions(recipe);
  return recipe;
}

// A source that fills a plain tiling struct is built from a checked copy.
void add_host_sources(const project::Project& project, bool for_debugger, Recipe& recipe) {
  const project::Names plain_variables = project::plain_tiling_variables(project);
  for (const project::SourceFile& file : project.host_files) {
    if (file.is_header()) continue;
    const std::string path = spelt(project, file.path, for_debugger);
    const std::string checked = project::with_checked_assignments(file.text, plain_variables);
    Unit& unit = recipe.units.emplace_back();
    // If nothing but other includes comes before the header, it may as well come first.
    unit.has_prelude = std::ranges::count(project::included_names(file.text, true), kHostHeader) != 0;
    if (checked.empty()) {
      unit.file = path;
      continue;
    }
    unit.text = fmt::format("#include \"belay/abi/host/plain_assignment.h\"\n#line 1 {}\n{}\n",
                            project::string_literal(path), checked);
    recipe.flags.insert(recipe.flags.begin(), {"-iquote", spelt(project, file.path.parent_path(), for_debugger)});
  }
}

Recipe kernel_recipe(const project::Project& project, const fs::path& folder, const Command& authors_flags,
                     const Command& soc_macros, bool for_debugger, UnsetVariables unset = UnsetVariables::kLoud) {
  Recipe recipe = recipe_for(project, folder, authors_flags, for_debugger);
  // Signed overflow wraps on the chip; without -fwrapv the optimiser would make something else of it.
  const bool is_optimised = !for_debugger && unset != UnsetVariables::kFilled;
  append(recipe.flags,
         {is_optimised ? "-O1" : "-O0", is_optimised ? "-g1" : "-g", "-fwrapv", "-fstack-protector-strong"});
  recipe.flag_choices = {variable_flags(unset), array_flags(true)};
  recipe.lists_doubts = is_optimised && unset == UnsetVariables::kLoud;
  if (unset == UnsetVariables::kFilled) {
    recipe.link_flags = filling_link_flags();
    recipe.units.push_back({.text = "#include \"belay/abi/kernel/hooks.h\"\n" + filling_unit()});
  }
  append(recipe.flags, concatenated({soc_macros, hook_macros(), hook_flags(compiler())}));
  trap_divisions(recipe);
  return recipe;
}

// What the first kernel will most likely be built with. Only the built host side can tell for sure.
std::optional<Recipe> likely_kernel_recipe(const project::Project& project) {
  const auto has_flags = [](const project::KernelOptions& options) { return !options.flags.empty(); };
  if (project.kernel_files.empty() || std::ranges::any_of(project.settings.kernel_options, has_flags)) return {};
  for (const project::SourceFile& file : project.host_files) {
    for (const std::string& arguments : file.calls_of("AddConfig")) {
      const auto soc = arch::find_soc(arguments.substr(1, arguments.find('"', 1) - 1));
      if (!soc || !(*soc)->has(arch::kTilingData)) continue;
      Recipe recipe =
          kernel_recipe(project, project.kernel_directory, project.flags, arch::kernel_macros(**soc, false), false);
      recipe.prelude.text = kernel_prelude(true);
      return recipe;
    }
  }
  return {};
}

// A flag that Belay has not learnt may be why it fails.
Result<fs::path> build(const Recipe& recipe, std::string_view what, const std::vector<project::Assumption>& assumptions,
                       const std::optional<Recipe>& next = {}) {
  const cache::WatchedBuild watched(what);
  auto library = build_library(recipe, next);
  if (library || was_interrupted() || library.failure().cause == Error::Cause::kOwn) return library;
  Error failure = error("cannot build {}:\n{}", what, explain_compile_errors(library.failure().message));
  if (!assumptions.empty()) {
    const auto& [place, reason] = assumptions[0];
    failure.message +=
        fmt::format("\nnote: flags may be missing, because the project cannot be configured in full: {}{}",
                    place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line), reason);
  }
  return failure;
}

}  // namespace

Result<fs::path> build_host_library(const project::Project& project, bool for_debugger) {
  // Arrays sized for fewer cores than the SoC has are common; unprotected, they corrupt the tiling without a word.
  Recipe recipe = host_recipe(project, {"-fstack-protector-strong"}, for_debugger);
  recipe.prelude = {fmt::format("#include \"{}\"\n", kHostHeader), kPlainHostBuilds};
  add_host_sources(project, for_debugger, recipe);
  // CANN builds listed sources into several libraries, so each may define what a shared header does.
  if (project.settings.splits_host_sources) recipe.link_flags.emplace_back("-Wl,--allow-multiple-definition");
  const std::optional<Recipe> next = for_debugger ? std::nullopt : likely_kernel_recipe(project);
  // Noting the returns redefines a keyword. That must not break a build, nor show in the compiler's errors.
  Recipe noting = recipe;
  noting.flags.emplace_back("-DBELAY_NOTE_RETURNS");
  auto library = build(noting, "the host side", project.settings.assumptions, next);
  if (library || was_interrupted() || library.failure().cause == Error::Cause::kOwn) return library;
  return build(recipe, "the host side", project.settings.assumptions, next);
}

const project::SourceFile* find_device_tiling_source(const project::Project& project, const std::string& op_type) {
  const auto found = std::ranges::find_if(project.host_files, [&](const project::SourceFile& file) {
    return !file.is_header() && std::ranges::count(file.calls_of("DEVICE_IMPL_OP_OPTILING"), op_type) != 0;
  });
  return found == project.host_files.end() ? nullptr : &*found;
}

Result<fs::path> build_device_tiling_library(const project::Project& project, const project::SourceFile& source) {
  Recipe recipe = host_recipe(project, {"-std=gnu++11", "-DDEVICE_OP_TILING_LIB"}, false);
  for (const project::SourceFile& file : project.host_files) {
    const bool is_helper =
        !file.is_header() && file.calls_of("OP_ADD").empty() && file.text.find("IMPL_OP") == std::string::npos;
    if (&file == &source || is_helper) recipe.units.push_back({project.movable_path(file.path)});
  }
  return build(recipe, "the sunk tiling function, which CANN compiles as C++11", project.settings.assumptions);
}

Result<fs::path> build_kernel_library(const project::Project& project, const project::KernelChoice& kernel,
                                      const KernelVariant& variant, const arch::Soc& soc, bool cube_side) {
  const project::KernelBuild settings = BELAY_TRY(project::kernel_build(project, variant.op_type, soc));
  Recipe recipe = kernel_recipe(project, kernel.file->path.parent_path(), settings.flags,
                                arch::kernel_macros(soc, cube_side), variant.for_debugger, variant.unset);
  const std::string path = spelt(project, kernel.file->path, variant.for_debugger);
  const std::string tiling_struct = default_struct(project, kernel, variant);
  std::string text =
      BELAY_TRY(kernel_unit(kernel, path, tiling_struct, variant, project::not_inline_functions(project)));
  recipe.may_have_assertions = std::ranges::any_of(project.kernel_files, [](const project::SourceFile& file) {
    return file.text.find("ASSERT") != std::string::npos;
  });
  // The other builds only repeat this one.
  if (variant.unset == UnsetVariables::kLoud) recipe.device = &soc;
  recipe.prelude = {kernel_prelude(!tiling_struct.empty()), kPlainKernelBuilds};
  recipe.units.push_back({.text = std::move(text), .has_prelude = true});
  return build(recipe, "the kernel", settings.assumptions);
}

}  // namespace belay::toolchain
