#include "numeric/convert_exact.h"

#include <cmath>
#include <cstring>

namespace belay::numeric {
namespace {

long double whole(long double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kDown: return std::floor(value);
    case Rounding::kUp: return std::ceil(value);
    case Rounding::kNearestAway: return std::round(value);
    case Rounding::kTowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

template <typename Format, typename Bits>
void store_encoded(void* dst, size_t index, long double value, bool from_integer, Rounding rounding) {
  // A double cannot hold every 64-bit integer, and rounding twice would be wrong.
  const auto bits =
      static_cast<Bits>(from_integer ? Format::encode(value < 0, static_cast<uint64_t>(std::fabs(value)), 0, rounding)
                                     : Format::encode(static_cast<double>(value), rounding));
  std::memcpy(static_cast<uint8_t*>(dst) + index * sizeof(Bits), &bits, sizeof(Bits));
}

}  // namespace

void convert_exact(DataType to, void* dst, DataType from, const void* src, size_t count, Rounding rounding) {
  const bool from_integer = !is_floating(from);
  for (size_t i = 0; i < count; ++i) {
    const long double value = load_value(from, src, i);
    switch (to) {
      case DataType::kFloat16: store_encoded<fp::HalfFormat, uint16_t>(dst, i, value, from_integer, rounding); break;
      case DataType::kBfloat16: store_encoded<fp::BrainFormat, uint16_t>(dst, i, value, from_integer, rounding); break;
      case DataType::kFloat32: store_encoded<fp::SingleFormat, uint32_t>(dst, i, value, from_integer, rounding); break;
      default: store_value(to, dst, i, from_integer || to == DataType::kFloat64 ? value : whole(value, rounding));
    }
  }
}

}  // namespace belay::numeric
