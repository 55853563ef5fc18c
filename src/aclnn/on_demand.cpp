// The functions of an operator that is built only when something calls it.
#include <dlfcn.h>

#include "aclnn/values.h"
#include "base/text.h"
#include "process/process.h"

namespace belay::aclnn {
namespace {

Result<void*> load_package(const Operator& op) {
  const ScratchDirectory home = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  process::Command command{op.program, "aclnn", op.project, "-o", home.path()};
  if (*op.soc != '\0') process::append(command, {"--soc", op.soc});
  if (*op.third_party != '\0') process::append(command, {"--third-party", op.third_party});
  const process::Finished finished = BELAY_TRY(process::run_program(command));
  if (finished.status != 0) return error("cannot build {}: {}", op.project, trim(finished.output));
  void* library = dlopen((home.path() / "opp/vendors/customize/op_api/lib/libcust_opapi.so").c_str(), RTLD_NOW);
  return library != nullptr ? Result<void*>(library) : own_failure("{}", dlerror());
}

Result<void*> find_function(const Operator& op, const char* function) {
  const acl::ApiCall call(function);
  static auto* packages = new std::map<std::string, Result<void*>>;
  if (!packages->contains(op.project)) packages->emplace(op.project, load_package(op));
  void* address = dlsym(BELAY_TRY(packages->at(op.project)), function);
  return address != nullptr ? Result<void*>(address) : error("the OpDef of {} gives no such function", op.type);
}

}  // namespace

void* build_on_demand(const Operator& op, const char* function) {
  const Result<void*> found = find_function(op, function);
  if (!found) refuse(function, found.failure().message.c_str());
  return found ? *found : nullptr;
}

}  // namespace belay::aclnn
