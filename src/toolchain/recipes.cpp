#include "toolchain/recipes.h"

#include "base/termination.h"
#include "base/text.h"
#include "cache/build_watch.h"
#include "toolchain/cache.h"
#include "toolchain/compile_errors.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

constexpr std::string_view kStandardHeaders =
    "algorithm array atomic cassert cinttypes climits cmath cstdlib fstream functional iomanip iostream list "
    "map memory mutex numeric queue set shared_mutex sstream string tuple unordered_map unordered_set vector";
constexpr std::string_view kHostHeaders = "register/op_def_registry.h tiling/tiling_api.h tiling/kernel_names.h";

// What the libraries' builds would download, and a system has packages of.
constexpr std::pair<std::string_view, std::string_view> kPackages[] = {
    {"nlohmann/json.hpp", "nlohmann-json3-dev"}, {"gtest/gtest.h", "libgtest-dev"}, {"gmock/gmock.h", "libgmock-dev"}};

// Only for a header that is not found.
std::string notes_on_downloads(std::string_view errors, const project::Project& project) {
  const size_t at = errors.find("fatal error: ");
  if (at == std::string_view::npos || !project.settings.library) return "";
  const std::string_view line = split(errors.substr(at), '\n')[0];
  for (const auto& [header, package] : kPackages) {
    if (line.find(header) != std::string_view::npos)
      return fmt::format("\nnote: install it, such as with `sudo apt install {}`", package);
  }
  std::string notes;
  for (const auto& [name, folder, command] : project.settings.library->missing)
    notes += fmt::format("\nnote: it may be in {}, which is not in {}; get that with `{}`", name, folder, command);
  return notes;
}

Command belays_flags(const Command& own_flags) {
  return concatenated({include_flags(), {"-fPIC", "-fvisibility=hidden", "-w", "-pipe", "-fmax-errors=8"}, own_flags});
}

}  // namespace

std::string spelt(const project::Project& project, const fs::path& path, bool for_debugger) {
  return for_debugger ? path : project.movable_path(path);
}

// The author's folders come before ours, as they do before CANN's.
Recipe recipe_for(const project::Project& project, const fs::path& first_directory, const Command& authors_flags,
                  const Command& own_flags, bool for_debugger) {
  Recipe recipe{.directory = project.root};
  for (const std::string& flag : authors_flags) {
    const size_t path_at = flag.starts_with("-I/") || flag.starts_with("-include/") ? flag.find('/') : flag.size();
    recipe.flags.push_back(flag.substr(0, path_at) + spelt(project, flag.substr(path_at), for_debugger));
  }
  append(recipe.flags, belays_flags(own_flags));
  append(recipe.flags, {"-iquote", spelt(project, first_directory, for_debugger)});
  for (const fs::path& directory : {project.host_directory, project.kernel_directory, project.root}) {
    if (!directory.empty()) recipe.flags.push_back("-I" + spelt(project, directory, for_debugger));
  }
  if (project.settings.library) recipe.prelude.flags = belays_flags(own_flags);
  return recipe;
}

Command host_language_flags() {
  Command flags = language_flags();
  std::erase(flags, "-fpermissive");
  return flags;
}

std::string library_prelude() {
  std::string text;
  for (const std::string_view headers : {kStandardHeaders, kHostHeaders}) {
    for (const std::string_view header : split(headers, ' ')) text += fmt::format("#include <{}>\n", header);
  }
  return text;
}

void add_shared_sources(const std::vector<project::SourceGroup>& groups, const Command& own_flags, Recipe& recipe) {
  for (const auto& [sources, flags, is_optional] : groups) {
    Recipe part{.directory = "/",
                .flags = concatenated({flags, belays_flags(own_flags)}),
                .prelude = recipe.prelude,
                .flag_choices = recipe.flag_choices,
                .is_optional = is_optional};
    for (const std::string& source : sources) part.units.push_back({.file = source, .has_prelude = true});
    recipe.parts.push_back(std::move(part));
  }
  // So code that nothing calls may need what Belay lacks. CANN builds the sources into several libraries.
  append(recipe.link_flags, {"-Wl,--gc-sections", "-Wl,--allow-multiple-definition"});
}

// A flag that Belay has not learnt may be why it fails.
Result<fs::path> build(const Recipe& recipe, std::string_view what, const project::Project& project,
                       const std::vector<project::Assumption>& assumptions, const std::optional<Recipe>& next) {
  const cache::WatchedBuild watched(what);
  auto library = build_library(recipe, next);
  if (library || was_interrupted() || library.failure().cause == Error::Cause::kOwn) return library;
  const std::string& errors = library.failure().message;
  Error failure =
      error("cannot build {}:\n{}{}", what, explain_compile_errors(errors), notes_on_downloads(errors, project));
  if (!assumptions.empty()) {
    const auto& [place, reason] = assumptions[0];
    failure.message +=
        fmt::format("\nnote: flags may be missing, because the project cannot be configured in full: {}{}",
                    place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line), reason);
  }
  return failure;
}

}  // namespace belay::toolchain
