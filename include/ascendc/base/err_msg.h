// Error reports for a framework to show. Here they go to the log, unless it has just had the same words.
#pragma once

#include <vector>

#include "base/alog_pub.h"

#pragma GCC visibility push(default)
namespace belay::host {

void report_error(const char* code, const char* format, ...);
// CANN has a sentence for each code, with a gap for each key. Operators log that sentence too, so this is only a
// warning.
void report_error(const char* code, const std::vector<const char*>& keys, const std::vector<const char*>& values);

}  // namespace belay::host
#pragma GCC visibility pop

#define REPORT_INNER_ERR_MSG(...) ::belay::host::report_error(__VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG REPORT_INNER_ERR_MSG
#define REG_FORMAT_ERROR_MSG(json, length) static_assert(true, "the sentences are not kept")
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
