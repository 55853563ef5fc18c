// The names in a request, as its operators spell them.
#pragma once

#include "cases/request.h"

namespace belay::cases {

// A copy with every name spelt as the OpDefs spell it, and each stand-in dtype resolved. A name that none of them has
// is an error.
Result<Request> with_declared_names(const Request& request,
                                    const std::vector<const host::OperatorDescription*>& operators);

}  // namespace belay::cases
