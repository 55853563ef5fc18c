// CANN's log. Errors go to standard error; ASCEND_GLOBAL_LOG_LEVEL, from 0 for debug, lets more through.
#pragma once

#include <cstdint>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define RUN_LOG_MASK 0x01000000
#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { OP = 63 };

#pragma GCC visibility push(default)
extern "C" {
int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level);
int32_t AlogRecord(uint32_t moduleId, uint32_t logType, int32_t level, const char* format, ...);
int32_t CheckLogLevel(int32_t moduleId, int32_t logLevel);
int32_t dlog_setlevel(int32_t moduleId, int32_t level, int32_t enableEvent);
void DlogRecord(int32_t moduleId, int32_t level, const char* format, ...);
void DlogFlush();
}
#pragma GCC visibility pop

#define DlogSub(moduleId, submodule, level, format, ...) \
  DlogRecord(moduleId, level, "[%s:%d][%s]" format, __FILE__, __LINE__, submodule, ##__VA_ARGS__)
#define BELAY_DLOG(moduleId, level, format, ...) \
  DlogRecord(moduleId, level, "[%s:%d]" format, __FILE__, __LINE__, ##__VA_ARGS__)
#define dlog_debug(moduleId, ...) BELAY_DLOG(moduleId, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(moduleId, ...) BELAY_DLOG(moduleId, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(moduleId, ...) BELAY_DLOG(moduleId, DLOG_WARN, __VA_ARGS__)
#define dlog_error(moduleId, ...) BELAY_DLOG(moduleId, DLOG_ERROR, __VA_ARGS__)
