// The two 16-bit floating-point types, as trivial constexpr classes: g++ 12 has no __bf16, and no _Float16 on aarch64.
#pragma once

#include <cstdint>
#include <type_traits>

namespace belay::fp {

enum class Rounding : uint8_t { kNearestEven, kDown, kUp, kNearestAway, kTowardZero, kOdd };

// Drops the low `shift` bits of a magnitude.
constexpr uint64_t shift_right_rounded(uint64_t magnitude, int shift, bool negative, Rounding rounding) {
  if (shift <= 0) return magnitude << -shift;
  const uint64_t kept = shift < 64 ? magnitude >> shift : 0;
  const uint64_t lost = shift < 64 ? magnitude & ((uint64_t{1} << shift) - 1) : magnitude;
  if (lost == 0) return kept;
  const uint64_t tie = shift <= 64 ? uint64_t{1} << (shift - 1) : ~uint64_t{0};
  switch (rounding) {
    case Rounding::kNearestEven: return kept + (lost > tie || (lost == tie && (kept & 1) != 0) ? 1 : 0);
    case Rounding::kNearestAway: return kept + (lost >= tie ? 1 : 0);
    case Rounding::kDown: return kept + (negative ? 1 : 0);
    case Rounding::kUp: return kept + (negative ? 0 : 1);
    case Rounding::kOdd: return kept | 1;
    case Rounding::kTowardZero: break;
  }
  return kept;
}

// An IEEE 754 binary format of at most 32 bits.
template <int ExponentBits, int FractionBits>
struct Format {
  static constexpr int kFractionBits = FractionBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr uint32_t kSign = uint32_t{1} << (ExponentBits + FractionBits);
  static constexpr uint32_t kInfinity = ((uint32_t{1} << ExponentBits) - 1) << FractionBits;
  static constexpr uint32_t kQuietNan = kInfinity | uint32_t{1} << (FractionBits - 1);

  // The bits of the value nearest to +-magnitude * 2^exponent, in one rounding.
  static constexpr uint32_t encode(bool negative, uint64_t magnitude, int exponent, Rounding rounding) {
    const uint32_t sign = negative ? kSign : 0;
    if (magnitude == 0) return sign;
    const int leading = 63 - __builtin_clzll(magnitude) + exponent;
    const int scale = leading > 1 - kBias ? leading : 1 - kBias;
    const uint64_t significand = shift_right_rounded(magnitude, scale - FractionBits - exponent, negative, rounding);
    // The hidden bit carries into the exponent field, which also takes care of subnormals.
    const uint64_t bits = (static_cast<uint64_t>(scale + kBias - 1) << FractionBits) + significand;
    if (bits < kInfinity) return sign | static_cast<uint32_t>(bits);
    const bool to_infinity = rounding == Rounding::kNearestEven || rounding == Rounding::kNearestAway ||
                             rounding == (negative ? Rounding::kDown : Rounding::kUp);
    return sign | (to_infinity ? kInfinity : kInfinity - 1);
  }

  [[gnu::noinline]] static constexpr uint32_t encode(double value, Rounding rounding = Rounding::kNearestEven) {
    const auto bits = __builtin_bit_cast(uint64_t, value);
    const bool negative = (bits >> 63) != 0;
    const int biased = static_cast<int>(bits >> 52 & 0x7FF);
    const uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
    if (biased == 0x7FF) return fraction != 0 ? kQuietNan : (negative ? kSign : 0) | kInfinity;
    if (biased == 0) return encode(negative, fraction, -1074, rounding);
    return encode(negative, fraction | uint64_t{1} << 52, biased - 1075, rounding);
  }

  // The same as encode(value), and quick for the normal numbers that kernels' scalar loops compute with.
  static constexpr uint32_t nearest(double value) {
    constexpr int kShift = 52 - FractionBits;
    const auto bits = __builtin_bit_cast(uint64_t, value);
    const uint64_t rebiased = (bits << 1 >> 1) - (static_cast<uint64_t>(1023 - kBias) << 52);
    if ((rebiased >> 52) - 1 >= 2 * kBias) return encode(value);
    const uint64_t rounded = (rebiased + (uint64_t{1} << (kShift - 1)) - 1 + (rebiased >> kShift & 1)) >> kShift;
    return static_cast<uint32_t>((bits >> 63) * kSign | rounded);
  }

  static constexpr float decode(uint32_t bits) {
    const uint32_t magnitude = bits & (kSign - 1);
    const uint32_t aligned = magnitude << (23 - FractionBits);
    const float rebias = __builtin_bit_cast(float, static_cast<uint32_t>(254 - kBias) << 23);
    const float value = magnitude >= kInfinity ? __builtin_bit_cast(float, aligned | 0x7F800000U)
                                               : __builtin_bit_cast(float, aligned) * rebias;
    return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, value) | (bits & kSign)
                                                                               << (31 - ExponentBits - FractionBits));
  }
};

using HalfFormat = Format<5, 10>;
using BrainFormat = Format<8, 7>;
using SingleFormat = Format<8, 23>;

// Converts both ways without a cast, as the vendor compiler's built-in types do.
template <typename F>
class Float16 {
 public:
  Float16() = default;
  template <typename T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
  constexpr Float16(T value) : bits_(static_cast<uint16_t>(F::nearest(static_cast<double>(value)))) {}
  // What reads or writes the bits is always inlined, so that a raw access is the author's own code.
  [[gnu::always_inline]] constexpr operator float() const { return F::decode(bits_); }

  // Threads reach global memory through pointers to volatile. As templates, these leave the class trivial.
  template <typename T, std::enable_if_t<std::is_same_v<T, Float16>, int> = 0>
  [[gnu::always_inline]] Float16(const volatile T& other) : bits_(other.bits_) {}
  template <typename T, std::enable_if_t<std::is_same_v<T, Float16>, int> = 0>
  [[gnu::always_inline]] Float16& operator=(const volatile T& other) {
    bits_ = other.bits_;
    return *this;
  }
  template <typename = void>
  [[gnu::always_inline]] void operator=(Float16 other) volatile {  // NOLINT: its result would be read again
    bits_ = other.bits_;
  }
  [[gnu::always_inline]] operator float() const volatile { return F::decode(bits_); }

  static constexpr Float16 from_bits(uint16_t bits) { return __builtin_bit_cast(Float16, bits); }
  constexpr uint16_t bits() const { return bits_; }

  [[gnu::always_inline]] constexpr Float16 operator-() const {
    return from_bits(static_cast<uint16_t>(bits_ ^ F::kSign));
  }
  [[gnu::always_inline]] constexpr Float16& operator+=(float other) {
    return *this = static_cast<float>(*this) + other;
  }
  [[gnu::always_inline]] constexpr Float16& operator-=(float other) {
    return *this = static_cast<float>(*this) - other;
  }
  [[gnu::always_inline]] constexpr Float16& operator*=(float other) {
    return *this = static_cast<float>(*this) * other;
  }
  [[gnu::always_inline]] constexpr Float16& operator/=(float other) {
    return *this = static_cast<float>(*this) / other;
  }
  constexpr Float16& operator++() { return *this += 1; }
  constexpr Float16& operator--() { return *this -= 1; }
  constexpr Float16 operator++(int) { return exchange(static_cast<float>(*this) + 1); }
  constexpr Float16 operator--(int) { return exchange(static_cast<float>(*this) - 1); }

 private:
  constexpr Float16 exchange(Float16 next) {
    const Float16 previous = *this;
    *this = next;
    return previous;
  }

  uint16_t bits_;
};

// Two operands of one 16-bit type keep it. Mixed operands convert to float and use the built-in operators.
template <typename F>
[[gnu::always_inline]] constexpr Float16<F> operator+(Float16<F> a, Float16<F> b) {
  return a += b;
}
template <typename F>
[[gnu::always_inline]] constexpr Float16<F> operator-(Float16<F> a, Float16<F> b) {
  return a -= b;
}
template <typename F>
[[gnu::always_inline]] constexpr Float16<F> operator*(Float16<F> a, Float16<F> b) {
  return a *= b;
}
template <typename F>
[[gnu::always_inline]] constexpr Float16<F> operator/(Float16<F> a, Float16<F> b) {
  return a /= b;
}

using Half = Float16<HalfFormat>;
using Bfloat16 = Float16<BrainFormat>;

}  // namespace belay::fp
