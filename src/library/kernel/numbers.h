// Between packed elements of any real type and the numbers that exact formulas compute with.
#pragma once

#include <cstdint>
#include <span>

#include "base/data_type.h"
#include "isa/arithmetic.h"

namespace belay::library {

using isa::Whole;

// One row of each operand, as numbers. That of an operand which the call left out is empty.
template <typename Number>
using Numbers = std::span<const std::span<Number>>;

template <typename Number>
void load_numbers(DataType type, const uint8_t* packed, std::span<Number> numbers);

// A double rounds to nearest through float32, and every NaN becomes the one quiet NaN; into an integer type it
// saturates. A whole number wraps.
template <typename Number>
void store_numbers(DataType type, uint8_t* packed, std::span<const Number> numbers);

}  // namespace belay::library
