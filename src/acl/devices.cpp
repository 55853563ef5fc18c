// Initialisation, devices, contexts and data types.
#include <utility>

#include "acl/acl_rt.h"
#include "acl/runtime.h"
#include "base/data_type.h"
#include "belay/detail/float16.h"

using namespace belay;
using acl::ApiCall;

namespace {

// As in a full server, so that a program's fixed id is found. They are all one device.
constexpr uint32_t kDeviceCount = 8;

thread_local aclrtContext current_context = nullptr;

aclError check_device(const ApiCall& call, uint32_t device) {
  if (device < kDeviceCount) return ACL_SUCCESS;
  return call.refuse(ACL_ERROR_RT_INVALID_DEVICEID, "is given device {}; ids run from 0 to {}",
                     static_cast<int32_t>(device), kDeviceCount - 1);
}

aclError open_context(const ApiCall& call, int32_t device) {
  if (const aclError code = check_device(call, device)) return code;
  current_context = call->contexts.add(std::make_shared<int32_t>(device));
  return ACL_SUCCESS;
}

}  // namespace

size_t aclDataTypeSize(aclDataType dataType) {
  return dataType == ACL_DT_UNDEFINED || dataType == ACL_STRING ? 0 : size_bytes(static_cast<DataType>(dataType));
}

float aclFloat16ToFloat(aclFloat16 value) { return fp::Half::from_bits(value); }
aclFloat16 aclFloatToFloat16(float value) { return fp::Half(value).bits(); }
const char* aclrtGetSocName() { return ApiCall(__func__)->soc().name.data(); }

aclError aclInit(const char* /*configPath*/) {
  return std::exchange(ApiCall(__func__)->is_initialised, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize() {
  const ApiCall call(__func__);
  call->is_initialised = false;
  return call->wait_for_all();
}

aclError aclrtSetDevice(int32_t deviceId) {
  const ApiCall call(__func__);
  const auto device = call->contexts.find(current_context);
  return device != nullptr && *device == deviceId ? ACL_SUCCESS : open_context(call, deviceId);
}

aclError aclrtGetDevice(int32_t* deviceId) {
  const ApiCall call(__func__);
  const auto device = call->contexts.find(current_context);
  return call.give(deviceId, device == nullptr ? 0 : *device);
}

aclError aclrtResetDevice(int32_t deviceId) {
  const ApiCall call(__func__);
  if (const aclError code = check_device(call, deviceId)) return code;
  return call->wait_for_all();
}

aclError aclrtResetDeviceForce(int32_t deviceId) { return aclrtResetDevice(deviceId); }
aclError aclrtGetDeviceCount(uint32_t* count) { return ApiCall(__func__).give(count, kDeviceCount); }
aclError aclrtGetRunMode(aclrtRunMode* runMode) { return ApiCall(__func__).give(runMode, ACL_HOST); }
aclError aclrtSynchronizeDevice() { return ApiCall(__func__)->wait_for_all(); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*timeout*/) { return aclrtSynchronizeDevice(); }

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  const ApiCall call(__func__);
  if (const aclError code = check_device(call, deviceId)) return code;
  const arch::Soc& soc = call->soc();
  switch (attr) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return call.give(value, soc.cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return call.give(value, soc.core().separate_vector_cores ? soc.vector_cores() : soc.extra_vector_cores);
    default:
      return call.refuse(ACL_ERROR_API_NOT_SUPPORT, "is asked for attribute {}, which Belay does not have", +attr);
  }
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  const ApiCall call(__func__);
  if (deviceInfo == ACL_DEVICE_INFO_L2_SIZE) return call.give(value, static_cast<int64_t>(call->soc().l2_bytes));
  const bool of_vector_cores = deviceInfo == ACL_DEVICE_INFO_VECTOR_CORE_NUM;
  return aclrtGetDeviceInfo(deviceId, of_vector_cores ? ACL_DEV_ATTR_VECTOR_CORE_NUM : ACL_DEV_ATTR_AICORE_CORE_NUM,
                            value);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  const ApiCall call(__func__);
  if (const aclError code = open_context(call, deviceId)) return code;
  return call.give(context, current_context);
}

aclError aclrtDestroyContext(aclrtContext context) {
  const ApiCall call(__func__);
  return call->contexts.remove(context) ? call->wait_for_all() : call.refuse_handle("a context");
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const ApiCall call(__func__);
  if (call->contexts.find(context) == nullptr) return call.refuse_handle("a context");
  current_context = context;
  return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) { return ApiCall(__func__).give(context, current_context); }
