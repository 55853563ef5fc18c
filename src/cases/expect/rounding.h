// Tells rounding from a fault, for an output whose values are so small that the default atol is below rtol.
#pragma once

#include "cases/expect/comparison.h"
#include "cases/expect/expectation.h"

namespace belay::cases {

// The reference on changed copies of the inputs. Nothing if it fails on them, as one that is written for a single dtype
// may.
std::optional<Array> evaluate_again(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                                    const std::function<Status(Tensor&)>& change);

// Floating values become `wide` ones, unless they are wider already.
Status widen(Tensor& tensor, DataType wide);

// Takes a comparison that has failed. If it would pass with atol = rtol, this evaluates the reference on other inputs
// to learn how much rounding to expect, and compares again. The new atol is never past rtol.
Comparison allow_for_rounding(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                              const Comparison& failed);

}  // namespace belay::cases
