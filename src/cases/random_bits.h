// Seeded random numbers that are the same everywhere.
#pragma once

#include <cstdint>
#include <string_view>

namespace belay::cases {

// SplitMix64. The standard library's distributions differ between implementations, and the values must not.
class RandomBits {
 public:
  RandomBits(uint64_t seed, std::string_view label) : state_(seed) {
    for (const char c : label) state_ = next() + static_cast<unsigned char>(c);
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  // From 0 up to, but without, 1.
  double share() { return static_cast<double>(static_cast<int64_t>(next() >> 11)) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace belay::cases
