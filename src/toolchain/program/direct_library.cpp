#include "toolchain/program/direct_library.h"

#include "base/installation.h"
#include "base/option.h"
#include "base/text.h"
#include "cache/build_watch.h"
#include "cache/cache_store.h"
#include "project/tokens.h"
#include "toolchain/code_map.h"
#include "toolchain/hooks.h"
#include "toolchain/program/cached_object.h"
#include "toolchain/program/compiler_arguments.h"
#include "toolchain/recipes.h"

namespace belay::toolchain {
namespace {

std::string instance_name(const project::DirectKernel& kernel, const std::vector<DataType>& deduced) {
  const auto types = mapped(deduced, [](DataType type) { return row_of(type).kernel_name; });
  return fmt::format("::{}{}{}", kernel.scope, kernel.name,
                     deduced.empty() ? kernel.template_arguments : fmt::format("<{}>", fmt::join(types, ", ")));
}

// As an inline function that nothing calls, `main` leaves no code.
std::string launching_unit(const project::Project& project, const project::DirectKernel& kernel,
                           const DirectVariant& variant) {
  std::string members;
  std::vector<std::string> arguments;
  for (const project::DirectKernel::Parameter& parameter : kernel.parameters) {
    members += fmt::format("  ::belay::program::Slot<BelayDescribed, {}> {};\n", arguments.size(), parameter.name);
    arguments.push_back(
        fmt::format("::belay::program::argument_from<::belay::program::ParameterOf<BelayCalled, "
                    "{0}>>(belay_pointers[{0}], belay_values->{1})",
                    arguments.size(), parameter.name));
  }
  const std::string called = instance_name(kernel, variant.deduced);
  const std::string call =
      variant.deduced.size() != kernel.deduced_types.size()
          ? "static_cast<void>(belay_values);"
          : fmt::format("using BelayCalled = decltype(::belay::program::as_kernel(&{0}));\n  {0}({1});", called,
                        fmt::join(arguments, ", "));
  return fmt::format(R"(#define main(...) inline belay_main(__VA_ARGS__)
#include {}
#include "belay/abi/program/direct_kernel.h"
namespace belay_direct {{
{}using BelayDescribed = decltype(::belay::program::as_kernel(&{}));
struct {} {{
{}}};
extern "C" [[gnu::visibility("default"), gnu::used]] void {}(uint8_t* const* belay_pointers, const {}* belay_values) {{
  {}
}}
}}
)",
                     fmt::format("\"{}\"", project.kernel_files[0].path.string()), kernel.declarations,
                     instance_name(kernel, std::vector(kernel.deduced_types.size(), DataType::kFloat32)), kDirectValues,
                     members, kDirectCall, kDirectValues, call);
}

Command direct_flags(const project::Project& project, const DirectVariant& variant) {
  const bool is_optimised = !variant.for_debugger && variant.unset != UnsetVariables::kFilled;
  Command flags = concatenated({project.flags,
                                {"--soc", project.family, is_optimised ? "-O1" : "-O0", "-g", "-w", "-fPIC", "-fwrapv",
                                 "-fvisibility=hidden", "-ffunction-sections"}});
  // So the rest of the host's code goes too, with all that it needs from other files.
  if (!is_clang(compiler())) flags.emplace_back("-fwhole-program");
  if (project.direct->launches_threads) flags.emplace_back(kSimtMacro);
  if (variant.unset != UnsetVariables::kLoud)
    return concatenated({flags, first_accepted(compiler(), variable_flags(variant.unset))});
  return concatenated({flags, variant.is_covered ? coverage_flags() : Command{"-fsanitize-coverage=trace-pc"}});
}

}  // namespace

Result<DirectLibrary> build_direct_library(const project::Project& project, const project::DirectKernel& kernel,
                                           const DirectVariant& variant) {
  const std::string text = launching_unit(project, kernel, variant);
  const fs::path unit = cache::cached_path(cache_directory(), {text}, "asc");
  if (cache::changed_at_ns(unit) == 0) {
    BELAY_TRY(cache::in_cache(make_directory(unit.parent_path())));
    BELAY_TRY(cache::in_cache(write_file(unit, {text})));
  }
  const Result<fs::path> object = [&] {
    const cache::WatchedBuild watched("the kernel");
    return cached_object(unit, direct_flags(project, variant), variant.unset == UnsetVariables::kLoud);
  }();
  if (!object) {
    Error failure = object.failure();
    failure.message = replaced(failure.message, "cannot build " + unit.string(), "cannot build the kernel");
    if (!kernel.template_arguments.empty() && project.direct->kernel.find('<') == std::string::npos)
      failure.message +=
          fmt::format("\nnote: the template's arguments, {}, are those of its launch; {} gives others",
                      kernel.template_arguments, Option{"op", "", fmt::format("'{}<...>'", kernel.name)});
    return failure;
  }
  Recipe recipe{.directory = project.root,
                .flags = concatenated({include_flags(), {"-fPIC"}}),
                .link_flags = {"-Wl,--gc-sections"},
                .objects = {*object}};
  if (variant.is_covered) append(recipe.link_flags, coverage_link_flags(recipe.link_flags));
  if (variant.unset == UnsetVariables::kFilled) {
    append(recipe.link_flags, filling_link_flags());
    recipe.units.push_back({.text = filling_unit()});
  }
  const fs::path library = BELAY_TRY(build(recipe, "the kernel", project, {}));
  return DirectLibrary{library, notes_in(*object).value_or(CodeNotes()).refusals};
}

}  // namespace belay::toolchain
