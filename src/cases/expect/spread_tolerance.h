// Compares an output whose inputs are not plain.
//
// The tolerance is made for values of about 1. Larger ones bring larger rounding errors, which terms that cancel leave
// behind in a small result. And of extreme ones, a reference and a right kernel may make different things.
#pragma once

#include "cases/expect/comparison.h"
#include "cases/expect/expectation.h"

namespace belay::cases {

// Takes a comparison that has failed. It passes over elements that the output's dtype cannot hold, scales atol with
// the expected values, and allows what the reference itself moves by when its inputs move by rtol.
Comparison allow_for_spread(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                            const Comparison& failed);

}  // namespace belay::cases
