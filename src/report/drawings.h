// A report drawn as an HTML page, or as a timeline.
#pragma once

#include "report/json.h"
#include "report/report.h"

namespace belay::report {

// In the Trace Event format, which Perfetto opens: a process for each core, and a thread for each pipe.
std::string to_trace_events(const Report& report);

// One page that needs no other file. Without pictures it has the tiling and the findings.
Result<std::string> to_html(const Report& report, const std::string& command);

// The page that these scripts in share/belay/report draw from `data`.
Result<std::string> html_page(std::initializer_list<const char*> scripts, const Json& data);

}  // namespace belay::report
