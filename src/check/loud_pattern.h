// What global memory holds until something writes it.
#pragma once

#include <cstdint>
#include <span>

#include "numeric/numeric.h"

namespace belay::check {

// It is huge in every floating type, so no sum hides it. It is also finite, since a test such as `error > limit` lets
// a NaN through. Its bytes differ, so no constant of a narrow type equals it, and real data is easily told from it.
constexpr uint32_t kLoudWord = 0x7B5A7A6B;

constexpr uint8_t loud_byte_at(uint64_t offset_bytes) { return kLoudWord >> 8 * (offset_bytes % sizeof(kLoudWord)); }

// `bytes` must start on a word of their buffer.
inline void fill_with_loud_pattern(std::span<uint8_t> bytes) {
  const uint64_t words = bytes.size() / sizeof(kLoudWord);
  numeric::fill(sizeof(kLoudWord), bytes.data(), kLoudWord, words);
  for (uint64_t i = words * sizeof(kLoudWord); i < bytes.size(); ++i) bytes[i] = loud_byte_at(i);
}

}  // namespace belay::check
