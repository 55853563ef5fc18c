#include "toolchain/test_programs.h"

#include <algorithm>

#include "base/installation.h"
#include "base/text.h"
#include "cache/build_watch.h"
#include "cache/cache_store.h"
#include "project/kernel_build.h"
#include "project/staging.h"
#include "project/tokens.h"
#include "toolchain/compile_errors.h"
#include "toolchain/compiler.h"
#include "toolchain/kernel_unit.h"
#include "toolchain/program/cached_object.h"
#include "toolchain/recipes.h"

namespace belay::toolchain {
namespace {

// As CANN's own libraries do, these give a field that is never set the value 0.
Command test_flags() { return concatenated({host_language_flags(), {"-O0", "-ffunction-sections"}}); }

// They call the private functions of what they test.
void add_test_sources(const std::vector<project::SourceGroup>& groups, Recipe& recipe) {
  const size_t first = recipe.parts.size();
  add_shared_sources(groups, test_flags(), recipe);
  for (Recipe& part : std::span(recipe.parts).subspan(first)) {
    for (Command* flags : {&part.flags, &part.prelude.flags}) flags->emplace_back("-fno-access-control");
    part.prelude.text +=
        "#include <gtest/gtest.h>\n#if __has_include(<nlohmann/json.hpp>)\n#include <nlohmann/json.hpp>\n#endif\n";
  }
}

// All but the tests themselves.
Recipe program_recipe(const project::Project& project, const project::TestTarget& target, bool with_host_side) {
  Recipe recipe = recipe_for(project, project.host_directory, project.host_flags(), test_flags(), true);
  recipe.is_program = true;
  recipe.prelude.text = library_prelude();
  for (const project::SourceFile& file : project.host_files) {
    if (with_host_side && !file.is_header()) recipe.units.push_back({.file = file.path, .has_prelude = true});
  }
  add_test_sources({{{installation_prefix() / "share/belay/test_listener.cpp"},
                     {fmt::format("-DBELAY_TESTS_SOC=\"{}\"", project.family)}}},
                   recipe);
  add_test_sources(target.harness, recipe);
  if (with_host_side) add_shared_sources(project.settings.library->shared, test_flags(), recipe);
  append(recipe.link_flags, {"-Wl,--wrap=system", "-lgtest_main", "-lgtest", "-ldl"});
  return recipe;
}

bool mentions(const std::vector<std::string>& files, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    const auto text = read_file(file);
    return text && has_any(*text, words);
  });
}

// The library's build would have CANN write this header from the registered structs.
Result<fs::path> write_tiling_header(const project::Project& project, const host::LibraryDescription& library,
                                     const project::KernelChoice& kernel) {
  const KernelVariant variant{.op_type = library.operators.at(0).type, .structs = library.structs};
  const std::string text = BELAY_TRY(tiling_header(project, kernel, variant));
  const fs::path folder = cache::cached_path(cache_directory(), {text}, "generated");
  BELAY_TRY(project::place_generated_files(folder, {{"tiling_data.h", text}}));
  return folder / "tiling_data.h";
}

// The target names the copy that the build would make.
fs::path real_kernel_file(const project::Project& project, const std::string& listed) {
  constexpr std::string_view kStaged = "/ascendc/";
  const size_t at = listed.rfind(kStaged);
  if (cache::changed_at_ns(listed) != 0) return listed;
  return at == std::string::npos
             ? ""
             : project::staged_file(listed.substr(at + kStaged.size()), project.root, project.settings);
}

}  // namespace

Result<fs::path> build_host_tests(const project::Project& project, const project::TestTarget& target,
                                  const std::vector<std::string>& sources) {
  Recipe recipe = program_recipe(project, target, true);
  add_test_sources({{sources, concatenated({target.cases.flags, project.flags})}}, recipe);
  if (mentions(sources, {"gmock/"})) recipe.link_flags.insert(recipe.link_flags.begin(), "-lgmock");
  return build(recipe, "the tests", project, project.settings.assumptions);
}

Result<fs::path> build_kernel_tests(const project::Project& project, const project::TestTarget& target,
                                    const host::LibraryDescription& library) {
  const arch::Soc& soc = *BELAY_TRY(arch::find_soc(lower_case(target.kernel_soc)));
  if (library.operators.empty()) return error("{} registers no operator", project.root.string());
  const host::OperatorDescription& op = library.operators[0];
  const project::KernelBuild settings = BELAY_TRY(project::kernel_build(project, op.type, soc));
  const auto config = std::ranges::find_if(op.by_soc, [&](const host::Signature& signature) {
    const auto named = arch::find_soc(lower_case(signature.soc));
    return named && &(*named)->family == &soc.family;
  });
  const project::KernelChoice kernel = BELAY_TRY(project::find_kernel(
      project, op.type, settings.source, config == op.by_soc.end() ? "" : config->kernel_file, ""));

  std::vector<fs::path> sources(target.cases.sources.begin(), target.cases.sources.end());
  for (const std::string& listed : target.kernel_files) {
    // CANN's own tools would have told the build which file the OpDef names.
    const fs::path file = real_kernel_file(project, listed);
    add_once(sources, file.empty() || target.kernel_files.size() == 1 ? kernel.file->path : file);
  }
  Command flags{"-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1", "-DBELAY_KERNEL_TEST"};
  // CANN's headers bring these in, in that mode.
  for (const char* header : {"cmath", "cstring", "securec.h"}) append(flags, {"-include", header});
  if (!mentions(target.cases.sources, {"MIX_MODE", "AIC_MODE", "MIX_AIC"})) flags.emplace_back("-DBELAY_KEEPS_MODE");
  std::vector<fs::path> roots = sources;
  for (const std::string& flag : target.cases.flags) {
    if (!flag.starts_with("-include")) flags.push_back(flag);
    if (!flag.starts_with("-include")) continue;
    fs::path header = flag.substr(std::string_view("-include").size());
    if (cache::changed_at_ns(header) == 0) header = BELAY_TRY(write_tiling_header(project, library, kernel));
    append(flags, {"-include", roots.emplace_back(header)});
  }
  append(flags, concatenated({{"-I" + project.kernel_directory.string()}, settings.flags}));
  append(flags, BELAY_TRY(project::place_in_cache(project::stage(roots, flags, project.root, project.settings))));
  append(flags, {"--npu-soc=" + std::string(soc.name), "-w", "-fno-access-control", "-ffunction-sections", "-fPIC",
                 settings.auto_sync ? "--cce-auto-sync=on" : "--cce-auto-sync=off"});

  Recipe recipe = program_recipe(project, target, mentions(target.cases.sources, {"Tiling(", "GetOpImpl", "op_host/"}));
  // First, since a test and the host side may each have a struct of one name.
  const cache::WatchedBuild watched("the kernel's tests");
  for (const fs::path& source : sources) recipe.objects.push_back(BELAY_TRY(cached_object(source, flags)));
  return build(recipe, "the tests", project, project.settings.assumptions);
}

Status build_example(const fs::path& source, const fs::path& op_api, const std::string& soc, const fs::path& program) {
  const fs::path lib = op_api / "lib";
  const auto built = run_compiler(
      "/", concatenated({compile_flags(),
                         {"-w", "-g1", fmt::format("-DBELAY_SOC=\"{}\"", soc), "-I" + (op_api / "include").string(),
                          "-include", "tiling/platform/platform_ascendc.h", source, "-o", program, "-L" + lib.string(),
                          "-lcust_opapi", "-lbelay_aclnn", "-Xlinker", "-rpath", "-Xlinker", lib},
                         link_flags()}));
  return built ? Status()
               : error("cannot build {}:\n{}", source.string(), explain_compile_errors(built.failure().message));
}

}  // namespace belay::toolchain
