#include "runner/aclnn_package.h"

#include <sys/utsname.h>

#include <set>

#include "base/partial_file.h"
#include "base/text.h"
#include "runner/host_library.h"
#include "toolchain/aclnn_source.h"
#include "toolchain/installation.h"
#include "toolchain/tokens.h"

namespace belay::runner {
namespace {

Result<std::vector<host::OperatorDescription>> describe(const fs::path& directory) {
  Workbench workbench(BELAY_TRY(toolchain::open_project(directory)));
  Session session({.project = directory}, workbench);
  const auto library = BELAY_TRY(HostLibrary::open(session));
  if (!library) return Error{to_string(session.findings.at(0))};
  if (library->description().operators.empty())
    return error("{} registers no operator with OP_ADD", directory.string());
  return library->description().operators;
}

// The project's own interface may broadcast or cast first. A call that skips this can look like a fault of the kernel.
std::string notice_of_own_interface(const fs::path& project) {
  for (const char* folder : {"op_host", "op_host/op_api", "op_api"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(project / folder, absent)) {
      const fs::path& file = entry.path();
      if (!file.filename().string().starts_with("aclnn_") || file.extension() != ".cpp") continue;
      return fmt::format("#pragma message({})\n",
                         toolchain::string_literal(fmt::format(
                             "Belay does not build the hand-written {}/{}; these functions pass their arguments "
                             "straight to the operator",
                             folder, file.filename().string())));
    }
  }
  return "";
}

// Replaces only a link, so that a real installation in that place comes to no harm.
Status link(const fs::path& target, const fs::path& name) {
  BELAY_TRY(make_directory(name.parent_path()));
  std::error_code failure;
  if (fs::is_symlink(name, failure)) fs::remove(name, failure);
  fs::create_symlink(target, name, failure);
  if (failure) return error("cannot make the link {}: {}; choose an empty folder", name.string(), failure.message());
  return {};
}

// The places where test programs' scripts look for CANN.
Status lay_out_home(const fs::path& home, const fs::path& package) {
  const fs::path cann = toolchain::installation_prefix() / "lib/belay/cann";
  utsname machine{};
  uname(&machine);
  for (const fs::path& folder : {home, home / "runtime", home / fmt::format("{}-linux", machine.machine)}) {
    BELAY_TRY(link(cann / "include", folder / "include"));
    BELAY_TRY(link(cann / "lib64", folder / "lib64"));
  }
  BELAY_TRY(link("../set_env.sh", home / "bin/setenv.bash"));
  return write_file(home / "set_env.sh",
                    {fmt::format(R"(# Written by `belay aclnn`.
. {0}
export ASCEND_HOME_PATH={1} ASCEND_TOOLKIT_HOME={1} ASCEND_HOME_DIR={1} ASCEND_INSTALL_PATH={1}
export DDK_PATH={1} NPU_HOST_LIB={1}/lib64
export LD_LIBRARY_PATH={2}:"$LD_LIBRARY_PATH"
)",
                                 shell_quote((cann / "set_env.sh").string()), shell_quote(home.string()),
                                 shell_quote((package / "lib").string()))});
}

Status compile(const std::string& source, const fs::path& library) {
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const fs::path file = scratch.path() / "aclnn.cpp";
  BELAY_TRY(write_file(file, {source}));
  const PartialFile partial(library);
  toolchain::Command command = toolchain::compiler();
  toolchain::append(command, toolchain::compile_flags());
  toolchain::append(command, {"-shared", "-fPIC", file.string(), "-o", partial.path().string(), "-lbelay_aclnn"});
  toolchain::append(command, toolchain::link_flags());
  const toolchain::Finished finished = BELAY_TRY(toolchain::run_program(command));
  if (finished.status != 0) return error("cannot build {}:\n{}", library.string(), finished.output);
  return partial.commit();
}

}  // namespace

Result<std::vector<fs::path>> write_aclnn_package(const AclnnRequest& request) {
  if (!toolchain::is_identifier(request.vendor))
    return error("the vendor's name '{}' must be letters, digits and _", request.vendor);
  if (!request.soc.empty()) BELAY_TRY(arch::find_soc(request.soc));
  std::vector<toolchain::AclnnSource> sources;
  std::set<std::string> types;
  for (const fs::path& project : request.projects) {
    for (const host::OperatorDescription& op : BELAY_TRY(describe(project))) {
      if (!types.insert(op.type).second) return error("two of the projects have an operator {}", op.type);
      sources.push_back(BELAY_TRY(toolchain::aclnn_source(op, fs::absolute(project), request.soc)));
      sources.back().header += notice_of_own_interface(project);
    }
  }

  const fs::path home = fs::absolute(request.home);
  const fs::path package = home / "opp/vendors" / request.vendor / "op_api";
  BELAY_TRY(lay_out_home(home, package));
  BELAY_TRY(make_directory(package / "include"));
  // Programs written for the built-in operators include aclnnop/aclnn_OP.h.
  BELAY_TRY(link(".", package / "include/aclnnop"));
  BELAY_TRY(make_directory(package / "lib"));
  std::vector<fs::path> headers;
  std::string definitions;
  for (const toolchain::AclnnSource& source : sources) {
    BELAY_TRY(write_file(headers.emplace_back(package / "include" / source.header_name), {source.header}));
    definitions += source.definitions;
  }
  BELAY_TRY(compile(definitions, package / "lib/libcust_opapi.so"));
  return headers;
}

}  // namespace belay::runner
