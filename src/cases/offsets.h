// Finds an offset that wraps around in a kernel, without the memory for tensors of that size.
//
// The kernel runs as for a timing-only profile, and so meets the bounds of its tensors. An unsigned offset that wraps
// stays within them. But then the kernel gets less far into a tensor than it does at smaller shapes.
#pragma once

#include <functional>

#include "cases/request.h"
#include "report/report.h"

namespace belay::cases {

// `run` takes such a request, perhaps with other shapes.
Result<report::Report> check_offsets(engine::Workbench& workbench, const Request& request,
                                     const std::function<Result<report::Report>(const Request&)>& run);

}  // namespace belay::cases
