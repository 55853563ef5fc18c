// The logging and checking macros of the open operator repositories. An operator is named by text or by a context.
#pragma once

#include <string>

#include "base/err_msg.h"
#include "exe_graph/runtime/extended_kernel_context.h"

namespace belay::host {

inline std::string log_name(const std::string& name) { return name; }
inline std::string log_name(const char* name) { return name == nullptr ? "" : name; }
inline std::string log_name(const gert::ExtendedKernelContext* context) {
  return context == nullptr ? "" : context->GetNodeName();
}

}  // namespace belay::host

#define BELAY_OP_LOG(level, op, format, ...)                                           \
  do {                                                                                 \
    if (AlogCheckDebugLevel(OP, level) == 1)                                           \
      AlogRecord(OP, DLOG_TYPE_DEBUG, level, "%s:%d: %s: " format, __FILE__, __LINE__, \
                 ::belay::host::log_name(op).c_str(), ##__VA_ARGS__);                  \
  } while (false)

#define OP_LOGD(...) BELAY_OP_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) BELAY_OP_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) BELAY_OP_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(...) BELAY_OP_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define CUBE_INNER_ERR_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, leave) \
  do {                                     \
    if (condition) {                       \
      log;                                 \
      leave;                               \
    }                                      \
  } while (false)

#define OP_TILING_CHECK OP_CHECK_IF
#define OP_LOGE_IF(condition, result, ...) OP_CHECK_IF(condition, OP_LOGE(__VA_ARGS__), return result)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_LOGE_IF((pointer) == nullptr, ge::GRAPH_FAILED, context, "%s is null", #pointer)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT
