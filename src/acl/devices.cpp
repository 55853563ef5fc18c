// Initialisation, devices, contexts and data types.
#include <utility>

#include "acl/acl_rt.h"
#include "acl/runtime.h"
#include "base/data_type.h"
#include "base/text.h"
#include "belay/abi/float16.h"

using namespace belay;
using acl::ApiCall;
using acl::Context;

namespace {

// As in a full server, so that a program's fixed id is found. They are all one device.
constexpr uint32_t kDeviceCount = 8;

// Not a std::weak_ptr, since static objects may call the API after the thread's own have been destroyed.
thread_local aclrtContext current_handle = nullptr;

aclError check_device(const ApiCall& call, uint32_t device) {
  if (device < kDeviceCount) return ACL_SUCCESS;
  return call.refuse(ACL_ERROR_RT_INVALID_DEVICEID, "is given device {}; ids run from 0 to {}",
                     static_cast<int32_t>(device), kDeviceCount - 1);
}

void* add_context(const ApiCall& call, Context context) {
  return call->contexts.add(call->contexts_ever_made.emplace_back(std::make_shared<Context>(context)));
}

std::shared_ptr<Context> default_context(const ApiCall& call, int32_t device) {
  const auto& all = call->contexts.all();
  const auto found =
      std::ranges::find_if(all, [&](const auto& context) { return context->is_default && context->device == device; });
  return found == all.end() ? nullptr : *found;
}

aclError set_device(const ApiCall& call, int32_t device) {
  if (const aclError code = check_device(call, device)) return code;
  if (default_context(call, device) == nullptr) add_context(call, {device, true});
  const auto context = default_context(call, device);
  ++context->set_count;
  current_handle = context.get();
  return ACL_SUCCESS;
}

aclError reset_device(const ApiCall& call, int32_t device, bool forces) {
  if (const aclError code = check_device(call, device)) return code;
  const auto context = default_context(call, device);
  const bool is_set_otherwise =
      call->is_cpu_mode || call->default_device || !std::ranges::all_of(call->contexts_ever_made, &Context::is_default);
  if (context == nullptr && !is_set_otherwise)
    return call.refuse(ACL_ERROR_RT_CONTEXT_NULL, "is given device {}, which is not set, or has been reset", device);
  if (context != nullptr && (forces || --context->set_count == 0)) call->contexts.remove(context.get());
  return call->wait_for_all();
}

// Null if this thread has none.
std::shared_ptr<Context> current_context(const ApiCall& call) {
  if (call->contexts.find(current_handle) != nullptr) return call->contexts.find(current_handle);
  current_handle = nullptr;
  if (call->default_device) set_device(call, *call->default_device);
  return call->contexts.find(current_handle);
}

// From {"defaultDevice": {"default_device": "0"}}.
std::optional<int32_t> default_device_in(const char* config_path) {
  constexpr std::string_view kKey = "\"default_device\"";
  const Result<std::string> text = config_path == nullptr ? std::string() : read_file(config_path);
  const size_t key = text ? text->find(kKey) : std::string::npos;
  if (key == std::string::npos) return std::nullopt;
  const size_t value = std::min(text->find_first_not_of(" \t\r\n:\"", key + kKey.size()), text->size());
  return parse_number<int32_t>(text->substr(value, text->find_first_of("\",}", value) - value));
}

aclError set_option(const ApiCall& call, aclSysParamOpt option, int64_t value, auto& deterministic) {
  if (option != ACL_OPT_DETERMINISTIC || (value != 0 && value != 1))
    return call.refuse(ACL_ERROR_INVALID_PARAM, "fails: Belay supports only ACL_OPT_DETERMINISTIC, with 0 or 1");
  deterministic = value == 1;
  return ACL_SUCCESS;
}

}  // namespace

bool ApiCall::is_deterministic() const {
  const auto context = current_context(*this);
  return context != nullptr && context->deterministic ? *context->deterministic : runtime_.deterministic;
}

aclError ApiCall::require_context(Severity severity) const {
  if (current_context(*this) != nullptr || runtime_.is_cpu_mode) return ACL_SUCCESS;
  return fail(ACL_ERROR_RT_CONTEXT_NULL, rule::kRuntimeMisuse, severity,
              "fails, since this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext first");
}

size_t aclDataTypeSize(aclDataType dataType) {
  return dataType == ACL_DT_UNDEFINED || dataType == ACL_STRING ? 0 : size_bytes(static_cast<DataType>(dataType));
}

float aclFloat16ToFloat(aclFloat16 value) { return fp::Half::from_bits(value); }
aclFloat16 aclFloatToFloat16(float value) { return fp::Half(value).bits(); }
const char* aclrtGetSocName() { return ApiCall(__func__)->soc().name.data(); }

// No package of CANN is installed.
aclError aclsysGetVersionNum(char* /*pkgName*/, int32_t* /*versionNum*/) { return ACL_ERROR_INVALID_PARAM; }

// Kernels hand this to SetSyncBaseAddr. Belay's cores meet without any memory.
aclError aclrtGetHardwareSyncAddr(void** addr) { return ApiCall(__func__).give<void*>(addr, nullptr); }

// No other call asks for this one: many of the vendor's own samples leave it out.
aclError aclInit(const char* configPath) {
  const ApiCall call(__func__);
  if (std::exchange(call->is_initialised, true)) return ACL_ERROR_REPEAT_INITIALIZE;
  call->default_device = default_device_in(configPath);
  return ACL_SUCCESS;
}

aclError aclFinalize() {
  const ApiCall call(__func__);
  call->is_initialised = false;
  call->default_device.reset();
  return call->wait_for_all();
}

aclError aclrtSetDevice(int32_t deviceId) { return set_device(ApiCall(__func__), deviceId); }

// Programs ask this to learn whether they have a device, so the code comes without a warning.
aclError aclrtGetDevice(int32_t* deviceId) {
  const ApiCall call(__func__);
  const auto context = current_context(call);
  return context == nullptr ? ApiCall::remember(ACL_ERROR_RT_CONTEXT_NULL) : call.give(deviceId, context->device);
}

aclError aclrtResetDevice(int32_t deviceId) { return reset_device(ApiCall(__func__), deviceId, false); }
aclError aclrtResetDeviceForce(int32_t deviceId) { return reset_device(ApiCall(__func__), deviceId, true); }
aclError aclrtGetDeviceCount(uint32_t* count) { return ApiCall(__func__).give(count, kDeviceCount); }
aclError aclrtGetRunMode(aclrtRunMode* runMode) { return ApiCall(__func__).give(runMode, ACL_HOST); }

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  const ApiCall call(__func__);
  return set_option(call, opt, value, call->deterministic);
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto context = current_context(call);
  return context == nullptr ? set_option(call, opt, value, call->deterministic)
                            : set_option(call, opt, value, context->deterministic);
}

aclError aclrtSynchronizeDevice() {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  return call->wait_for_all();
}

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
  if (const aclError code = check_device(call, deviceId)) return code;
  current_handle = add_context(call, {deviceId, false});
  return call.give(context, current_handle);
}

aclError aclrtDestroyContext(aclrtContext context) {
  const ApiCall call(__func__);
  return call->contexts.remove(context) ? call->wait_for_all() : call.refuse_handle("a context");
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const ApiCall call(__func__);
  if (call->contexts.find(context) == nullptr) return call.refuse_handle("a context");
  current_handle = context;
  return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  const ApiCall call(__func__);
  const auto current = current_context(call);
  if (const aclError code = call.give(context, current.get())) return code;
  return ApiCall::remember(current == nullptr ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS);
}
