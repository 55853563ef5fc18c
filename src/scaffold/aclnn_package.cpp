#include "scaffold/aclnn_package.h"

#include <set>

#include "base/installation.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "cache/entry.h"
#include "engine/host_library.h"
#include "engine/selection.h"
#include "project/tokens.h"
#include "toolchain/cache.h"
#include "toolchain/libraries.h"
#include "toolchain/program/aclnn_source.h"

namespace belay::scaffold {
namespace {

using toolchain::AclnnOperator, toolchain::AclnnSource;

// An operator's host side takes seconds to build, and a library has hundreds.
constexpr size_t kMostBuiltAtOnce = 8;

// A template's instance depends on a tiling, so it waits for its first call. So do the other keys and dtypes.
Status build_kernels(const project::Project& project, const host::LibraryDescription& library,
                     const std::vector<std::string>& families) {
  for (const host::OperatorDescription& op : library.operators) {
    for (const host::Signature& signature : op.by_soc) {
      const auto soc = arch::find_soc(lower_case(signature.soc));
      if (!soc || !(*soc)->has(arch::kTilingData) || (!families.empty() && !find_name(families, (*soc)->family.name)))
        continue;
      const auto [kernel, variant, build] = BELAY_TRY(engine::first_variant(project, library, op, signature, **soc));
      if (!kernel.entry.is_template) BELAY_TRY(toolchain::build_kernel_library(project, kernel, variant, **soc, false));
      if (families.empty()) break;
    }
  }
  return {};
}

Result<std::vector<host::OperatorDescription>> describe(const fs::path& directory, const AclnnRequest& request) {
  engine::Workbench workbench(BELAY_TRY(project::open_project(directory, {{}, request.soc, request.third_party})));
  engine::Session session({}, workbench);
  const host::LibraryDescription* library = BELAY_TRY(engine::describe(session));
  if (library == nullptr) {
    session.log.account_for_early_end();
    return Error{to_string(session.log.findings.at(0))};
  }
  if (library->operators.empty()) return error("{} registers no operator with OP_ADD", directory.string());
  if (request.built_families) BELAY_TRY(build_kernels(workbench.project, *library, *request.built_families));
  return library->operators;
}

// The project of each operator among these, from the text alone. An experimental one gives way to its namesake.
std::map<std::string, fs::path> operators_in(const std::vector<fs::path>& candidates) {
  std::map<std::string, fs::path> projects;
  for (const fs::path& project : candidates) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(project / "op_host", absent)) {
      const Result<std::string> text = file.extension() == ".cpp" ? read_file(file) : std::string();
      if (!text || !has_any(*text, {"OP_ADD"})) continue;
      for (const std::string& arguments : project::SourceFile{file, *text}.calls_of("OP_ADD")) {
        const std::string type(trim(std::string_view(arguments).substr(0, arguments.find(','))));
        if (project::is_identifier(type) &&
            (!projects.contains(type) || has_any(projects[type].native(), {"/experimental/"})))
          projects[type] = project;
      }
    }
  }
  return projects;
}

class Sources {
 public:
  explicit Sources(const AclnnRequest& request) : request_(request) {}

  Status add(const fs::path& folder) {
    const std::vector<fs::path> projects = project::projects_in(folder);
    if (projects == std::vector{folder} || !fs::is_directory(folder)) return add_project(folder);
    const std::map<std::string, fs::path> operators = operators_in(projects);
    if (operators.empty()) return error("{} holds no operator: no op_host in it has an OP_ADD", folder.string());
    std::set<fs::path> added;
    for (const auto& [type, project] : operators) {
      if (operators.size() > kMostBuiltAtOnce) {
        all.push_back(toolchain::on_demand_source(BELAY_TRY(claim(type, project))));
      } else if (added.insert(project).second) {
        BELAY_TRY(add_project(project));
      }
    }
    return {};
  }

  std::vector<AclnnSource> all;

 private:
  Result<AclnnOperator> claim(const std::string& type, const fs::path& project) {
    if (!types_.insert(type).second) return error("two of the projects have an operator {}", type);
    return AclnnOperator{type, fs::absolute(project), request_.soc, request_.third_party};
  }

  Status add_project(const fs::path& project) {
    for (const host::OperatorDescription& op : BELAY_TRY(describe(project, request_))) {
      const AclnnOperator claimed = BELAY_TRY(claim(op.type, project));
      all.push_back(BELAY_TRY(toolchain::aclnn_source(op, claimed)));
    }
    return {};
  }

  const AclnnRequest& request_;
  std::set<std::string> types_;
};

Result<std::vector<fs::path>> write_package(const AclnnRequest& request, const CannHome& home, bool is_in_cache) {
  if (!project::is_identifier(request.vendor))
    return error("the vendor's name '{}' must be letters, digits and _", request.vendor);
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  Sources sources(request);
  for (const fs::path& project : request.projects) BELAY_TRY(sources.add(project));

  const fs::path library = home.package() / "lib/libcust_opapi.so";
  std::map<fs::path, std::string> files;
  std::vector<fs::path> headers;
  std::string definitions;
  for (const AclnnSource& source : sources.all) {
    definitions += source.definitions;
    if (!source.header.empty())
      files[headers.emplace_back(home.package() / "include" / source.header_name)] = source.header;
  }
  if (!definitions.empty()) {
    const toolchain::Recipe recipe{.directory = installation_prefix(),
                                   .flags = toolchain::concatenated({toolchain::compile_flags(), {"-fPIC"}}),
                                   .link_flags = {"-lbelay_aclnn"},
                                   .units = {{.text = definitions}}};
    files[library] = BELAY_TRY(read_file(BELAY_TRY(toolchain::build_library(recipe))));
  }
  if (!is_in_cache) BELAY_TRY(home.check_replacing(mapped(files, [](const auto& file) { return file.first; })));
  BELAY_TRY(is_in_cache ? cache::in_cache(home.lay_out()) : home.lay_out());
  for (const auto& [path, contents] : files) {
    // A new date would have make compile every program again.
    if (const auto old = read_file(path); !old || *old != contents) BELAY_TRY(write_file(path, {contents}));
  }
  return headers;
}

}  // namespace

Result<std::vector<fs::path>> write_aclnn_package(const AclnnRequest& request) {
  return write_package(request, {fs::absolute(request.home), request.vendor}, false);
}

Result<CannHome> cached_home(const AclnnRequest& request) {
  std::string key = fmt::format("{}\n{}\n{}", installation_prefix().string(), request.third_party.string(),
                                request.projects.empty() ? "" : request.soc);
  for (const fs::path& project : request.projects) key += "\n" + real_path(project).string();
  const CannHome home{fs::absolute(cache_directory()) / "homes" / cache::digest_of(key), request.vendor};
  BELAY_TRY(write_package(request, home, true));
  return home;
}

}  // namespace belay::scaffold
