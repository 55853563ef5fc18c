// Error reports for a framework to show. Here they go to the log.
#pragma once

#include "base/alog_pub.h"

#define REPORT_INNER_ERR_MSG(code, format, ...) \
  AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "%s: " format, code, ##__VA_ARGS__)
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
