#include <cstdarg>
#include <cstdio>

#include "base/alog_pub.h"
#include "base/environment.h"
#include "base/text.h"

int32_t AlogCheckDebugLevel(uint32_t /*moduleId*/, int32_t level) {
  const int32_t lowest =
      belay::parse_number<int32_t>(belay::environment("ASCEND_GLOBAL_LOG_LEVEL")).value_or(DLOG_ERROR);
  return (level == DLOG_EVENT ? DLOG_INFO : level) >= lowest ? 1 : 0;
}

int32_t AlogRecord(uint32_t moduleId, uint32_t /*logType*/, int32_t level, const char* format, ...) {
  if (AlogCheckDebugLevel(moduleId, level) == 0) return 0;
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  return 0;
}
