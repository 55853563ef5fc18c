// CANN's log and its error reports, both on standard error.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "base/environment.h"
#include "base/err_msg.h"
#include "base/text.h"

namespace {

constexpr const char* kLevelVariable = "ASCEND_GLOBAL_LOG_LEVEL";

thread_local std::string last_line;

std::string printed(const char* format, std::va_list arguments) {
  char* text = nullptr;
  std::string result = vasprintf(&text, format, arguments) < 0 ? "" : text;
  std::free(text);
  return result;
}

void record(int32_t level, std::string_view line) {
  if (CheckLogLevel(OP, level) == 0) return;
  last_line = belay::trim(line);
  fmt::print(stderr, "{}\n", last_line);
}

}  // namespace

int32_t CheckLogLevel(int32_t /*moduleId*/, int32_t logLevel) {
  const int32_t lowest = belay::parse_number<int32_t>(belay::environment(kLevelVariable)).value_or(DLOG_ERROR);
  return (logLevel == DLOG_EVENT ? DLOG_INFO : logLevel) >= lowest ? 1 : 0;
}

int32_t dlog_setlevel(int32_t /*moduleId*/, int32_t level, int32_t /*enableEvent*/) {
  return setenv(kLevelVariable, std::to_string(level).c_str(), 1);
}

int32_t AlogCheckDebugLevel(uint32_t /*moduleId*/, int32_t level) { return CheckLogLevel(OP, level); }

int32_t AlogRecord(uint32_t /*moduleId*/, uint32_t /*logType*/, int32_t level, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  record(level, printed(format, arguments));
  va_end(arguments);
  return 0;
}

void DlogRecord(int32_t /*moduleId*/, int32_t level, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  record(level, printed(format, arguments));
  va_end(arguments);
}

void DlogFlush() { std::fflush(stderr); }

namespace belay::host {

void report_error(const char* code, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = printed(format, arguments);
  va_end(arguments);
  if (!last_line.ends_with(trim(message))) record(DLOG_ERROR, fmt::format("{}: {}", code, message));
}

void report_error(const char* code, const std::vector<const char*>& keys, const std::vector<const char*>& values) {
  std::string line = fmt::format("{}:", code);
  for (size_t i = 0; i < std::min(keys.size(), values.size()); ++i) line += fmt::format(" {}={}", keys[i], values[i]);
  record(DLOG_WARN, line);
}

}  // namespace belay::host
