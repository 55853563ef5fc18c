// Calls that extensions link, and that mean little here. Those that would change a result fail by name.
#include "acl/acl_prof.h"
#include "acl/acl_rt.h"
#include "acl/runtime.h"

using belay::acl::ApiCall;

namespace {

thread_local uint64_t open_ranges = 0;

aclError lacks_virtual_memory(const char* function) {
  return ApiCall(function).fail(ACL_ERROR_API_NOT_SUPPORT, belay::rule::kUnsupportedApi, belay::Severity::kError,
                                "fails: Belay does not support virtual memory; allocate with aclrtMalloc");
}

}  // namespace

uint64_t aclprofStr2Id(const char* message) {
  return message == nullptr ? UINT64_MAX : std::hash<std::string_view>()(message);
}

aclError aclprofRangePushEx(aclprofEventAttributes* attr) {
  if (attr == nullptr) return ApiCall(__func__).refuse_null();
  ++open_ranges;
  return ACL_SUCCESS;
}

aclError aclprofRangePop() {
  if (open_ranges == 0) return ApiCall(__func__).refuse(ACL_ERROR_INVALID_PARAM, "has no range to end");
  --open_ranges;
  return ACL_SUCCESS;
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp*, aclrtMemGranularityOptions, size_t*) {
  return lacks_virtual_memory(__func__);
}
aclError aclrtReserveMemAddress(void**, size_t, size_t, void*, uint64_t) { return lacks_virtual_memory(__func__); }
aclError aclrtReleaseMemAddress(void*) { return lacks_virtual_memory(__func__); }
aclError aclrtMallocPhysical(aclrtDrvMemHandle*, size_t, const aclrtPhysicalMemProp*, uint64_t) {
  return lacks_virtual_memory(__func__);
}
aclError aclrtFreePhysical(aclrtDrvMemHandle) { return lacks_virtual_memory(__func__); }
aclError aclrtMapMem(void*, size_t, size_t, aclrtDrvMemHandle, uint64_t) { return lacks_virtual_memory(__func__); }
aclError aclrtUnmapMem(void*) { return lacks_virtual_memory(__func__); }
