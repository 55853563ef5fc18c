#include "toolchain/libraries.h"

#include <algorithm>
#include <csignal>

#include "base/termination.h"
#include "project/kernel_build.h"
#include "project/plain_assignments.h"
#include "project/tokens.h"
#include "toolchain/cache.h"
#include "toolchain/code_map.h"
#include "toolchain/compiler.h"
#include "toolchain/hooks.h"
#include "toolchain/recipes.h"

namespace belay::toolchain {
namespace {

// Precompiling takes as long as two plain builds of a kernel, and four of a host source. Each later one takes half.
constexpr size_t kPlainKernelBuilds = 1;
constexpr size_t kPlainHostBuilds = 4;
constexpr std::string_view kHostHeader = "register/op_def_registry.h";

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
Command division_flags() {
#ifdef __x86_64__
  return {};
#else
  return {"-fsanitize=integer-divide-by-zero"};
#endif
}

void trap_divisions([[maybe_unused]] Recipe& recipe) {
#ifndef __x86_64__
  recipe.units.push_back({.text = fmt::format(R"(#line 1 "/belay/division"
#include "belay/abi/kernel/hooks.h"
extern "C" int belay_raise(int) __asm__("raise");
extern "C" void belay_on_division(void*, __UINTPTR_TYPE__, __UINTPTR_TYPE__) __asm__("__ubsan_handle_divrem_overflow");
extern "C" void belay_on_division(void*, __UINTPTR_TYPE__, __UINTPTR_TYPE__) {{ belay_raise({}); }}
)",
                                              SIGFPE)});
#endif
}

// The debug information gives the local variables, and the fields of a plain tiling struct.
Command checked_host_flags(const Command& more) {
  return concatenated({host_language_flags(),
                       {"-O0", "-g", "-DBELAY_CHECK_SETTERS", "-fsanitize=signed-integer-overflow"},
                       division_flags(),
                       more});
}

Recipe host_recipe(const project::Project& project, const Command& own_flags, bool for_debugger) {
  Recipe recipe = recipe_for(project, project.host_directory, project.host_flags(), own_flags, for_debugger);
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
    unit.has_prelude =
        project.settings.library || std::ranges::count(project::included_names(file.text, true), kHostHeader) != 0;
    if (checked.empty()) {
      unit.file = path;
      continue;
    }
    unit.text = fmt::format("#include \"belay/abi/host/plain_assignment.h\"\n#line 1 {}\n{}\n",
                            project::string_literal(path), checked);
    recipe.flags.insert(recipe.flags.begin(), {"-iquote", spelt(project, file.path.parent_path(), for_debugger)});
  }
}

Recipe operators_recipe(const project::Project& project, Command own_flags, bool for_debugger) {
  // Arrays sized for fewer cores than the SoC has are common; unprotected, they corrupt the tiling without a word.
  own_flags.emplace_back("-fstack-protector-strong");
  const std::optional<project::LibraryBuild>& library = project.settings.library;
  if (library) append(own_flags, {"-ffunction-sections", "-DBELAY_IN_LIBRARY"});
  Recipe recipe = host_recipe(project, checked_host_flags(own_flags), for_debugger);
  recipe.prelude.text = library ? library_prelude() : fmt::format("#include \"{}\"\n", kHostHeader);
  recipe.prelude.plain_builds = kPlainHostBuilds;
  add_host_sources(project, for_debugger, recipe);
  if (library) add_shared_sources(library->shared, checked_host_flags(own_flags), recipe);
  // CANN builds listed sources into several libraries, so each may define what a shared header does.
  if (project.settings.splits_host_sources) recipe.link_flags.emplace_back("-Wl,--allow-multiple-definition");
  return recipe;
}

Recipe kernel_recipe(const project::Project& project, const fs::path& folder, const Command& authors_flags,
                     const Command& variant_flags, bool for_debugger, UnsetVariables unset = UnsetVariables::kLoud) {
  // Signed overflow wraps on the chip; without -fwrapv the optimiser would make something else of it.
  const bool is_optimised = !for_debugger && unset != UnsetVariables::kFilled;
  const Command own_flags =
      concatenated({language_flags(),
                    {is_optimised ? "-O1" : "-O0", is_optimised ? "-g1" : "-g", "-fwrapv", "-fstack-protector-strong"},
                    variant_flags,
                    {"-D__CCE__=1"},
                    hook_macros(),
                    division_flags()});
  Recipe recipe = recipe_for(project, folder, authors_flags, own_flags, for_debugger);
  recipe.flag_choices = {variable_flags(unset), array_flags(true)};
  recipe.is_kernel = true;
  recipe.lists_doubts = is_optimised && unset == UnsetVariables::kLoud;
  if (unset == UnsetVariables::kFilled) {
    recipe.link_flags = filling_link_flags();
    recipe.units.push_back({.text = "#include \"belay/abi/kernel/hooks.h\"\n" + filling_unit()});
  }
  trap_divisions(recipe);
  return recipe;
}

// Only the author's own sources, and not what a library shares.
Recipe with_coverage(Recipe recipe, bool is_covered) {
  if (!is_covered) return recipe;
  append(recipe.flags, coverage_flags());
  append(recipe.link_flags, coverage_link_flags(recipe.link_flags));
  return recipe;
}

// What the first kernel will most likely be built with. Only the built host side can tell for sure.
std::optional<Recipe> likely_kernel_recipe(const project::Project& project) {
  const auto has_flags = [](const project::KernelOptions& options) { return !options.flags.empty(); };
  if (project.kernel_files.empty() || project.settings.library ||
      std::ranges::any_of(project.settings.kernel_options, has_flags))
    return {};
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

}  // namespace

Result<fs::path> build_host_library(const project::Project& project, bool for_debugger, bool is_covered) {
  std::optional<Recipe> next = for_debugger ? std::nullopt : likely_kernel_recipe(project);
  if (next) next = with_coverage(*next, is_covered);
  const auto build_with = [&](const Command& flags) {
    return build(with_coverage(operators_recipe(project, flags, for_debugger), is_covered), "the host side", project,
                 project.settings.assumptions, next);
  };
  // Noting the returns redefines a keyword. That must not break a build, nor show in the compiler's errors.
  auto library = build_with({"-DBELAY_NOTE_RETURNS"});
  const bool may_be_why =
      !library && (is_clang(compiler()) || library.failure().message.find("macro 'return'") != std::string::npos);
  return may_be_why && !was_interrupted() ? build_with({}) : library;
}

const project::SourceFile* find_device_tiling_source(const project::Project& project, const std::string& op_type) {
  const auto found = std::ranges::find_if(project.host_files, [&](const project::SourceFile& file) {
    return !file.is_header() && std::ranges::count(file.calls_of("DEVICE_IMPL_OP_OPTILING"), op_type) != 0;
  });
  return found == project.host_files.end() ? nullptr : &*found;
}

Result<fs::path> build_device_tiling_library(const project::Project& project, const project::SourceFile& source) {
  Recipe recipe = host_recipe(project, checked_host_flags({"-std=gnu++11", "-DDEVICE_OP_TILING_LIB"}), false);
  for (const project::SourceFile& file : project.host_files) {
    const bool is_helper =
        !file.is_header() && file.calls_of("OP_ADD").empty() && file.text.find("IMPL_OP") == std::string::npos;
    if (&file == &source || is_helper) recipe.units.push_back({project.movable_path(file.path)});
  }
  return build(recipe, "the sunk tiling function, which CANN compiles as C++11", project, project.settings.assumptions);
}

Result<fs::path> build_kernel_library(const project::Project& project, const project::KernelChoice& kernel,
                                      const KernelVariant& variant, const arch::Soc& soc, bool cube_side) {
  const project::KernelBuild settings = BELAY_TRY(project::kernel_build(project, variant.op_type, soc));
  Command variant_flags = arch::kernel_macros(soc, cube_side);
  if (variant.is_timed && !variant.is_covered) variant_flags.emplace_back("-fsanitize-coverage=trace-pc");
  Recipe recipe = kernel_recipe(project, kernel.file->path.parent_path(), settings.flags, variant_flags,
                                variant.for_debugger, variant.unset);
  const std::string path = spelt(project, kernel.file->path, variant.for_debugger);
  const std::string tiling_struct = default_struct(project, kernel, variant);
  std::string text =
      BELAY_TRY(kernel_unit(kernel, path, tiling_struct, variant, project::not_inline_functions(project)));
  recipe.may_have_assertions = std::ranges::any_of(project.kernel_files, [](const project::SourceFile& file) {
    return file.text.find("ASSERT") != std::string::npos;
  });
  recipe.has_dialect = soc.has(arch::kRegisters);
  // The other builds only repeat this one.
  if (variant.unset == UnsetVariables::kLoud) recipe.device = &soc;
  recipe.prelude.text = kernel_prelude(!tiling_struct.empty());
  recipe.prelude.plain_builds = kPlainKernelBuilds;
  recipe.units.push_back({.text = std::move(text), .has_prelude = true});
  return build(with_coverage(recipe, variant.is_covered), "the kernel", project, settings.assumptions);
}

}  // namespace belay::toolchain
