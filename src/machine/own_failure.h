// Belay's own failures, such as a lack of memory or of threads. They are errors, and never findings.
#pragma once

#include <stdexcept>
#include <string_view>

#include "base/result.h"

namespace belay::machine {

// The one exception that Belay throws for a fault of the author's.
struct MisplacedCall : std::logic_error {
  using logic_error::logic_error;
};

// From now on, an exception that Belay has thrown and nothing catches goes to `end`, which must end the process. It may
// be out of memory. The module that holds `end` counts as Belay's too. Other exceptions terminate as before.
void divert_own_exceptions(void (*end)(std::string_view message));

// The C library sets 64 MiB of addresses aside for each thread. This stops that if `ulimit -v` makes them scarce.
void spare_address_space();

}  // namespace belay::machine
