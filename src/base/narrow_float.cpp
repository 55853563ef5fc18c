#include "base/narrow_float.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <vector>

namespace belay::fp {
namespace {

using enum DataType;

constexpr uint8_t kNoCode = 0;

template <int FractionBits, int Bias>
double plain_size(uint32_t code) {
  const int exponent = static_cast<int>(code >> FractionBits);
  const uint32_t fraction = code & ((1U << FractionBits) - 1);
  return std::ldexp(fraction + (exponent == 0 ? 0 : 1U << FractionBits), std::max(exponent, 1) - Bias - FractionBits);
}

double power_size(uint32_t code) { return std::ldexp(1.0, static_cast<int>(code) - 127); }

// A prefix says how many bits the exponent has. The first of those is its sign, and its leading 1 is left out.
double hifloat8_size(uint32_t code) {
  if (code < 8) return code == 0 ? 0 : std::ldexp(1.0, static_cast<int>(code) - 23);
  const int exponent_bits = code >= 0x20 ? static_cast<int>(code >> 5) + 1 : static_cast<int>(code >> 4);
  const int fraction_bits = std::min(3, 5 - exponent_bits);
  const uint32_t field = code >> fraction_bits & ((1U << exponent_bits) - 1);
  const uint32_t top = (1U << exponent_bits) / 2;
  const int exponent = static_cast<int>(field | top) * ((field & top) != 0 ? -1 : 1);
  return std::ldexp((code & ((1U << fraction_bits) - 1)) | 1U << fraction_bits, exponent - fraction_bits);
}

struct NarrowFormat {
  DataType type;
  uint32_t sign;                  // 0 if it has none
  double (*size)(uint32_t code);  // as if no code were special
  uint8_t beyond;                 // the code after the largest value's, or kNoCode
  bool has_infinity;              // that code is one; otherwise it is NaN
  uint8_t nan;                    // or kNoCode
  Rounding nearest = Rounding::kNearestEven;
};

constexpr NarrowFormat kFormats[] = {
    {kHifloat8, 0x80, hifloat8_size, 0x6F, true, 0x80, Rounding::kNearestAway},
    {kFloat8E5M2, 0x80, plain_size<2, 15>, 0x7C, true, 0x7F},
    {kFloat8E4M3, 0x80, plain_size<3, 7>, 0x7F, false, 0x7F},
    {kFloat8E8M0, 0, power_size, 0xFF, false, 0xFF},
    {kFloat4E2M1, 0x8, plain_size<1, 1>, kNoCode, false, kNoCode},
    {kFloat4E1M2, 0x8, plain_size<2, 1>, kNoCode, false, kNoCode},
};

struct Step {
  double size;
  uint8_t code;
};

struct Table {
  explicit Table(const NarrowFormat& its_format) : format(its_format) {
    const uint32_t sizes = format.sign != 0 ? format.sign : 256;
    const double limit = format.beyond != kNoCode ? format.size(format.beyond) : INFINITY;
    for (uint32_t code = 0; code < values.size(); ++code) {
      const double size = format.size(code % sizes);
      if (code < sizes && size <= limit) steps.push_back({size, static_cast<uint8_t>(code)});
      const bool is_nan =
          (code != kNoCode && code == format.nan) || size > limit || (size == limit && !format.has_infinity);
      const float value = is_nan ? NAN : size == limit ? INFINITY : static_cast<float>(size);
      values[code] = (code & format.sign) != 0 && !is_nan ? -value : value;
    }
    std::ranges::sort(steps, {}, &Step::size);
  }

  const Step& largest() const { return steps[steps.size() - (format.beyond != kNoCode ? 2 : 1)]; }

  // `rounds_up` gets the two neighbours of the value's size.
  uint8_t encode(double value, auto rounds_up) const {
    if (std::isnan(value)) return format.nan;
    const auto above = std::ranges::upper_bound(steps, std::fabs(value), {}, &Step::size);
    uint8_t code = above == steps.begin() ? 0 : above[-1].code;
    if (above != steps.begin() && above != steps.end() && rounds_up(above[-1], *above)) code = above->code;
    const uint8_t signed_code = code | (std::signbit(value) ? format.sign : 0);
    return code == 0 && signed_code == format.nan ? 0 : signed_code;
  }

  const NarrowFormat& format;
  std::array<float, 256> values{};
  std::vector<Step> steps;  // ascending, with `beyond`
};

const Table& table_of(DataType type) {
  static const std::vector<Table> kTables(std::begin(kFormats), std::end(kFormats));
  for (const Table& table : kTables) {
    if (table.format.type == type) return table;
  }
  throw std::logic_error("not a floating type of 8 or 4 bits");
}

}  // namespace

float decode_narrow(DataType type, uint8_t bits) { return table_of(type).values[bits]; }

float largest_narrow(DataType type) { return static_cast<float>(table_of(type).largest().size); }

uint8_t encode_narrow(DataType type, double value, Rounding rounding) {
  const Table& table = table_of(type);
  if (rounding == Rounding::kNearestEven) rounding = table.format.nearest;
  return table.encode(value, [&](const Step& below, const Step& above) {
    // A last bit to keep, and two to lose: those say where the value lies between its neighbours.
    const double twice = 2 * std::fabs(value);
    const double middle = below.size + above.size;
    const uint64_t lost = twice == 2 * below.size ? 0 : twice < middle ? 1 : twice == middle ? 2 : 3;
    const uint64_t kept = below.code & 1;
    return shift_right_rounded(kept << 2 | lost, 2, std::signbit(value), rounding) != kept;
  });
}

uint8_t encode_hifloat8_by_chance(float value, bool was_half) {
  constexpr float kLeast = 0x1p-23F;
  const float size = std::fabs(value);
  if (size < kLeast || (size >= 0x1p-3F && size < 0x1p4F)) return encode_narrow(kHifloat8, value);
  const double threshold =
      was_half ? (HalfFormat::nearest(value) & 1) / 2.0 + 0.25 : (std::bit_cast<uint32_t>(value) & 0x3FFF) * 0x1p-14;
  return table_of(kHifloat8).encode(value, [&](const Step& below, const Step& above) {
    return (size - below.size) / (above.size - below.size) >= threshold;
  });
}

}  // namespace belay::fp
