#include "scaffold/compile_commands.h"

#include "base/text.h"
#include "cache/cache_store.h"
#include "cases/json_input.h"
#include "engine/host_library.h"
#include "engine/selection.h"
#include "project/kernel_build.h"
#include "project/tokens.h"
#include "toolchain/kernel_unit.h"
#include "toolchain/program/aclnn_source.h"
#include "toolchain/recipes.h"

namespace belay::scaffold {
namespace {

using toolchain::Command, toolchain::concatenated;

// Clang takes <<<>>> only as CUDA.
Command launching_flags() {
  return {"-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-include", "basic_api/editor.h"};
}

void add_entry(CompileCommands& commands, const fs::path& folder, const fs::path& file, Command flags) {
  std::erase(flags, "-fpermissive");
  if (std::ranges::any_of(commands.entries, [&](const report::Json& entry) { return entry["file"] == file.string(); }))
    return;
  commands.entries.push_back({{"directory", folder.string()},
                              {"file", file.string()},
                              {"arguments", concatenated({{"c++"}, flags, {"-c", file}})}});
}

// For the first combination of dtypes, and the first key.
Status add_kernel(CompileCommands& commands, const engine::Session& session, const host::OperatorDescription& op,
                  const arch::Soc& soc, const fs::path& headers) {
  const project::Project& project = session.project;
  const host::Signature* registered = engine::find_signature(op, soc);
  const auto [kernel, variant, build] = BELAY_TRY(engine::first_variant(
      project, session.workbench.host->description, op, registered == nullptr ? op.general : *registered, soc));
  const std::string tiling_struct = toolchain::default_struct(project, kernel, variant);
  const fs::path header =
      headers / fmt::format("{}_{}_{}.h", op.type, soc.name, cache::digest_of(project.root.native()).substr(0, 8));
  BELAY_TRY(write_file(header, {toolchain::kernel_prelude(!tiling_struct.empty()),
                                BELAY_TRY(toolchain::kernel_preamble(kernel, tiling_struct, variant))}));
  const Command own = concatenated({toolchain::language_flags(),
                                    arch::kernel_macros(soc, false),
                                    {"-D__CCE__=1", "-DBELAY_EDITOR", "-include", header}});
  const Command flags = toolchain::recipe_for(project, kernel.file->path.parent_path(), build.flags, own, true).flags;
  add_entry(commands, project.root, kernel.file->path,
            has_any(kernel.file->text, {"<<<"}) ? concatenated({flags, launching_flags()})
                                                : concatenated({{"-x", "c++"}, flags}));
  return {};
}

Status add_project(CompileCommands& commands, const fs::path& root, const project::Choices& choices,
                   const fs::path& headers) {
  engine::Workbench workbench(BELAY_TRY(project::open_project(root, choices)));
  const project::Project& project = workbench.project;
  const Command flags = toolchain::recipe_for(project, project.host_directory, project.host_flags(),
                                              toolchain::host_language_flags(), true)
                            .flags;
  for (const project::SourceFile& file : project.host_files) {
    if (!file.is_header()) add_entry(commands, project.root, file.path, flags);
  }
  engine::Session session({.soc = choices.soc}, workbench);
  const host::LibraryDescription* library = BELAY_TRY(engine::describe(session));
  if (library == nullptr) return error("its host side crashes as it loads");
  BELAY_TRY(make_directory(headers));
  for (const host::OperatorDescription& op : library->operators) {
    if (const auto aclnn = toolchain::aclnn_source(op, {op.type, project.root}); aclnn && !aclnn->header.empty())
      BELAY_TRY(write_file(headers / aclnn->header_name, {aclnn->header}));
    if (project.kernel_files.empty()) continue;
    BELAY_TRY(add_kernel(commands, session, op, *BELAY_TRY(engine::select_soc(op, session)), headers));
    // Another chip may have a source of its own. One whose kernel is missing gets no entry.
    for (const host::Signature& signature : op.by_soc) {
      if (const auto soc = arch::find_soc(signature.soc); soc && choices.soc.empty())
        (void)add_kernel(commands, session, op, **soc, headers);
    }
  }
  return {};
}

// But for those of an operator's two sides. A test's own folders have the same names.
std::vector<fs::path> other_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator next(folder, ignored), end; next != end; next.increment(ignored)) {
    const std::string name = next->path().filename();
    const bool is_side = (name == "op_host" || name == "op_kernel") && next->path().parent_path().filename() != "ut";
    if (name.starts_with('.') || name == "CMakeFiles" || is_side) next.disable_recursion_pending();
    files.push_back(next->path());
  }
  std::ranges::sort(files);
  return files;
}

void add_programs(CompileCommands& commands, const fs::path& folder, const project::Choices& choices,
                  const fs::path& headers) {
  const std::vector<fs::path> files = other_files(folder);
  std::map<std::string, fs::path> header_folders;
  for (const fs::path& file : files) header_folders.emplace(file.filename(), file.parent_path());
  for (const fs::path& file : files) {
    const std::string extension = lower_case(file.extension().native());
    const Result<std::string> text =
        project::is_one_of(extension, {".asc", ".cpp", ".cc"}) ? read_file(file) : std::string();
    if (!text || (extension != ".asc" && !has_any(*text, {"kernel_operator.h", "acl/acl.h", "gtest/gtest.h"})))
      continue;
    Command flags{"-w", "-D__CCE__=1", "-I", headers};
    // No build says where a program's own headers are, so each is looked for by its name.
    for (const std::string_view piece : split(*text, '"')) {
      if (const auto found = header_folders.find(std::string(piece));
          found != header_folders.end() && piece.ends_with(".h"))
        process::append(flags, {"-iquote", found->second});
    }
    process::append(flags, has_any(*text, {"<<<"}) ? launching_flags() : Command{"-x", "c++"});
    const bool is_for_950 = has_any(*text, {"__simd_vf__", "__simt_vf__", "simt_api/"});
    const arch::Soc& soc = **arch::find_soc(!choices.soc.empty() ? choices.soc
                                            : is_for_950         ? "ascend950"
                                                                 : "ascend910b");
    add_entry(commands, file.parent_path(), file,
              concatenated({toolchain::compile_flags(), arch::kernel_macros(soc, false), flags}));
  }
}

}  // namespace

Result<CompileCommands> compile_commands(const fs::path& folder, const project::Choices& choices,
                                         const fs::path& earlier_file) {
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    return error("there is no folder {}", folder.string());
  if (!choices.soc.empty()) BELAY_TRY(arch::find_soc(choices.soc));
  const fs::path whole = real_path(folder);
  CompileCommands commands;
  for (const fs::path& root : project::projects_in(whole)) {
    if (const Status added = add_project(commands, root, choices, whole / ".cache/belay"); !added)
      commands.failures.push_back(added.failure().within(root.string() + ": "));
  }
  add_programs(commands, whole, choices, whole / ".cache/belay");
  if (commands.entries.empty())
    return commands.failures.empty() ? error("{} has no operator project and no .asc file", folder.string())
                                     : commands.failures[0];

  const Result<std::string> text = read_file(earlier_file);
  const report::Json earlier =
      text && !trim(*text).empty() ? BELAY_TRY(cases::parse_json(*text)) : report::Json::array();
  if (!earlier.is_array()) return error("{} is there already, and holds no compile commands", earlier_file.string());
  for (const report::Json& entry : earlier) {
    const auto has_same_file = [&](const report::Json& own) { return own["file"] == cases::member_of(entry, "file"); };
    if (std::ranges::none_of(commands.entries, has_same_file)) commands.entries.push_back(entry);
  }
  return commands;
}

}  // namespace belay::scaffold
