// Loads a binary of kernels, and launches them by their names.
#include "acl/binaries.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "acl/acl_rt.h"
#include "acl/runtime.h"

using belay::acl::ApiCall;
using belay::acl::kBinaryMark;

namespace {

// An ApiCall guards it. A library stays in memory when it is unloaded, since findings may yet point into it.
std::map<void*, std::set<void*>> functions_by_binary;

belay::Result<void*> load_binary(std::string_view bytes) {
  using namespace belay;
  if (bytes.find(kBinaryMark) == std::string_view::npos)
    return error("Belay loads only what its aclrtcGetBinData gives");
  // The file stays open, since findings take their lines from it.
  const int file = memfd_create("belay-kernels", MFD_CLOEXEC);
  if (write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    return error("cannot keep it: {}", std::strerror(errno));
  void* library = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? Result<void*>(library) : error("{}", dlerror());
}

}  // namespace

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* binHandle) {
  const ApiCall call(__func__);
  if (data == nullptr || binHandle == nullptr) return call.refuse_null();
  const auto binary = load_binary({static_cast<const char*>(data), length});
  if (!binary)
    return call.fail(ACL_ERROR_INVALID_PARAM, belay::rule::kUnsupportedApi, belay::Severity::kError,
                     "fails: " + binary.failure().message);
  functions_by_binary[*binary];
  return call.give(binHandle, *binary);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName, aclrtFuncHandle* funcHandle) {
  const ApiCall call(__func__);
  if (!functions_by_binary.contains(binHandle)) return call.refuse_handle("a binary");
  if (kernelName == nullptr) return call.refuse_null();
  void* launcher = dlsym(binHandle, fmt::format("{}{}", kBinaryMark, kernelName).c_str());
  if (launcher == nullptr || *kernelName == '\0')
    return call.refuse(
        ACL_ERROR_INVALID_PARAM,
        "finds no kernel {}; one that is a template, in a namespace or made by a macro needs aclrtcAddNameExpr",
        kernelName);
  functions_by_binary[binHandle].insert(launcher);
  return call.give(funcHandle, launcher);
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  const ApiCall call(__func__);
  return functions_by_binary.erase(binHandle) != 0 ? ACL_SUCCESS : call.refuse_handle("a binary");
}

aclError aclrtLaunchKernelWithArgsArray(void* func, uint32_t numBlocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* /*cfg*/, void** args) {
  {
    const ApiCall call(__func__);
    if (std::ranges::none_of(functions_by_binary, [&](const auto& binary) { return binary.second.contains(func); }))
      return call.refuse_handle("a function");
  }
  // A launch gives its result only as the thread's last error.
  const aclError earlier = aclrtGetLastError(ACL_RT_THREAD_LEVEL);
  if (!reinterpret_cast<belay::acl::Launcher>(func)(numBlocks, stream, args)) return ApiCall(__func__).refuse_null();
  const aclError result = aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL);
  if (result == ACL_SUCCESS) ApiCall::remember(earlier);
  return result;
}
