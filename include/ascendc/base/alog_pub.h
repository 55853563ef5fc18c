// CANN's log. Errors go to standard error; ASCEND_GLOBAL_LOG_LEVEL, from 0 for debug, lets more through.
#pragma once

#include <cstdint>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { OP = 63 };

#pragma GCC visibility push(default)
extern "C" {
int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level);
int32_t AlogRecord(uint32_t moduleId, uint32_t logType, int32_t level, const char* format, ...);
}
#pragma GCC visibility pop
