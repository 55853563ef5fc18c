// Between packed elements of any real type and the numbers that the high-level API computes with.
#pragma once

#include <cstdint>
#include <span>

#include "base/data_type.h"

namespace belay::library {

// Holds every value of every integer type. Results wrap as they are stored.
__extension__ using Whole = __int128;

// `lane_bits` is 1 for a bit mask.
template <typename Number>
void load_numbers(DataType type, uint32_t lane_bits, const uint8_t* packed, std::span<Number> numbers);

// A double rounds to nearest through float32, and every NaN becomes the one quiet NaN; into an integer type it
// saturates. A whole number wraps.
template <typename Number>
void store_numbers(DataType type, uint8_t* packed, std::span<const Number> numbers);

// What a floating type makes of the value.
double rounded(DataType type, double value);

}  // namespace belay::library
