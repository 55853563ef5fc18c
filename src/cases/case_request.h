// Fits a case of a file to its operator.
#pragma once

#include "cases/case_file.h"
#include "host/description.h"

namespace belay::cases {

// `base` with the case filled in. Tensors go by name if the operator has all the names, and else by position, as in
// msopst.
Result<Request> request_for(const FiledCase& filed, const host::LibraryDescription& library, Request base);

}  // namespace belay::cases
