// The values of an input that an expression or a function makes.
#pragma once

#include "cases/request.h"

namespace belay::cases {

// The expression sees the attributes, `shape`, `dtype`, a seeded `rng`, and the other inputs. Of those that are made in
// this way, it sees only the earlier ones.
Status make_values(const Tensor& input, const Expected& how, const Request& request);

}  // namespace belay::cases
