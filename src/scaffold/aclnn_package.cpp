#include "scaffold/aclnn_package.h"

#include <sys/utsname.h>

#include <set>

#include "base/installation.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "engine/host_library.h"
#include "project/tokens.h"
#include "toolchain/compiler.h"
#include "toolchain/program/aclnn_source.h"

namespace belay::scaffold {
namespace {

Result<std::vector<host::OperatorDescription>> describe(const fs::path& directory, const AclnnRequest& request) {
  engine::Workbench workbench(BELAY_TRY(project::open_project(directory, {{}, request.soc, request.third_party})));
  engine::Session session({}, workbench);
  const host::LibraryDescription* library = BELAY_TRY(engine::describe(session));
  if (library == nullptr) {
    session.log.account_for_early_end();
    return Error{to_string(session.log.findings.at(0))};
  }
  if (library->operators.empty()) return error("{} registers no operator with OP_ADD", directory.string());
  return library->operators;
}

// The project's own interface may broadcast or cast first. A call that skips this can look like a fault of the kernel.
std::string notice_of_own_interface(const fs::path& project) {
  for (const char* folder : {"op_host", "op_host/op_api", "op_api"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(project / folder, absent)) {
      const fs::path& file = entry.path();
      if (!file.filename().string().starts_with("aclnn_") || file.extension() != ".cpp") continue;
      return fmt::format("#pragma message({})\n",
                         project::string_literal(fmt::format(
                             "Belay does not build the hand-written {}/{}; these functions pass their arguments "
                             "straight to the operator",
                             folder, file.filename().string())));
    }
  }
  return "";
}

constexpr std::string_view kHomeMark = "# Written by `belay aclnn`.";

struct HomeLink {
  fs::path name;
  fs::path target;
};

// The places where test programs' scripts look for CANN.
std::vector<HomeLink> links_of(const fs::path& home, const fs::path& package) {
  const fs::path cann = installation_prefix() / "lib/belay/cann";
  utsname machine{};
  uname(&machine);
  // Programs written for the built-in operators include aclnnop/aclnn_OP.h.
  std::vector<HomeLink> links{{home / "bin/setenv.bash", "../set_env.sh"}, {package / "include/aclnnop", "."}};
  for (const fs::path& folder : {home, home / "runtime", home / fmt::format("{}-linux", machine.machine)}) {
    for (const char* name : {"include", "lib64"}) links.push_back({folder / name, cann / name});
  }
  return links;
}

// Only what an earlier `belay aclnn` has left may be replaced, so that a project or a real installation comes to no
// harm.
Status check_home(const fs::path& home, const std::vector<HomeLink>& links, const std::vector<fs::path>& files) {
  const auto script = read_file(home / "set_env.sh");
  const bool is_ours = script && script->starts_with(kHomeMark);
  std::vector<fs::path> paths = is_ours ? std::vector<fs::path>() : files;
  std::error_code ignored;
  for (const HomeLink& link : links) {
    if (!is_ours || !fs::is_symlink(link.name, ignored)) paths.push_back(link.name);
  }
  for (const fs::path& path : paths) {
    if (fs::exists(fs::symlink_status(path, ignored)))
      return error("-o would replace {}, which Belay did not write; choose an empty folder", path.string());
  }
  return {};
}

Status lay_out_home(const fs::path& home, const fs::path& package, const std::vector<HomeLink>& links) {
  BELAY_TRY(make_directory(package / "lib"));
  const fs::path cann = installation_prefix() / "lib/belay/cann";
  BELAY_TRY(write_file(home / "set_env.sh",
                       {kHomeMark, fmt::format(R"(
. {0}
export ASCEND_HOME_PATH={1} ASCEND_TOOLKIT_HOME={1} ASCEND_HOME_DIR={1} ASCEND_INSTALL_PATH={1}
export DDK_PATH={1} NPU_HOST_LIB={1}/lib64
export LD_LIBRARY_PATH={2}:"$LD_LIBRARY_PATH"
)",
                                               shell_quote((cann / "set_env.sh").string()), shell_quote(home.string()),
                                               shell_quote((package / "lib").string()))}));
  for (const auto& [name, target] : links) {
    BELAY_TRY(make_directory(name.parent_path()));
    std::error_code failure;
    fs::remove(name, failure);
    fs::create_symlink(target, name, failure);
    if (failure) return error("cannot make the link {}: {}", name.string(), failure.message());
  }
  return {};
}

Status compile(const std::string& source, const fs::path& library) {
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const fs::path file = scratch.path() / "aclnn.cpp";
  BELAY_TRY(write_file(file, {source}));
  const PartialFile partial(library);
  process::Command command = toolchain::compiler();
  process::append(command, toolchain::compile_flags());
  process::append(command, {"-shared", "-fPIC", file.string(), "-o", partial.path().string(), "-lbelay_aclnn"});
  process::append(command, toolchain::link_flags());
  const process::Finished finished = BELAY_TRY(process::run_program(command));
  if (finished.status != 0) return error("cannot build {}:\n{}", library.string(), finished.output);
  return partial.commit();
}

}  // namespace

Result<std::vector<fs::path>> write_aclnn_package(const AclnnRequest& request) {
  if (!project::is_identifier(request.vendor))
    return error("the vendor's name '{}' must be letters, digits and _", request.vendor);
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  std::vector<toolchain::AclnnSource> sources;
  std::set<std::string> types;
  for (const fs::path& project : request.projects) {
    for (const host::OperatorDescription& op : BELAY_TRY(describe(project, request))) {
      if (!types.insert(op.type).second) return error("two of the projects have an operator {}", op.type);
      sources.push_back(
          BELAY_TRY(toolchain::aclnn_source(op, fs::absolute(project), request.soc, request.third_party)));
      sources.back().header += notice_of_own_interface(project);
    }
  }

  const fs::path home = fs::absolute(request.home);
  const fs::path package = home / "opp/vendors" / request.vendor / "op_api";
  const fs::path library = package / "lib/libcust_opapi.so";
  auto headers = mapped(sources, [&](const auto& source) { return package / "include" / source.header_name; });
  std::vector<fs::path> files{home / "set_env.sh", library};
  files.insert(files.end(), headers.begin(), headers.end());
  const std::vector<HomeLink> links = links_of(home, package);
  BELAY_TRY(check_home(home, links, files));
  BELAY_TRY(lay_out_home(home, package, links));
  std::string definitions;
  for (size_t i = 0; i < sources.size(); ++i) {
    BELAY_TRY(write_file(headers[i], {sources[i].header}));
    definitions += sources[i].definitions;
  }
  BELAY_TRY(compile(definitions, library));
  return headers;
}

}  // namespace belay::scaffold
