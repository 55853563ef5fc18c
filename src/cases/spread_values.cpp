#include "cases/spread_values.h"

#include <cmath>

#include "cases/random_bits.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

constexpr float kMixedSize = 5;
// Kernels compare with such numbers, and round them.
constexpr float kRoundValues[] = {0, 0, 0, 0, 0, 0, 1, -1, 1, -1, 0.5, -0.5, 2, -2, 2.5, -3};
constexpr uint64_t kMeanGap = 8;  // between two of those or two ties
constexpr double kLargestTinyShare = 300;

using Chunk = std::array<float, 1024>;

// Half of them are uniform. The others are sums of five uniform values, which are as good as normal with a deviation of
// 2, and far quicker to draw.
float mixed_value(uint64_t bits) {
  constexpr float kUniformUnit = 2 * kMixedSize / (1 << 24);
  constexpr float kNormalUnit = 2 / 2644.0F;
  int sum = -5 * 4095 / 2;
  for (int shift = 4; shift < 64; shift += 12) sum += static_cast<int>(bits >> shift & 4095);
  return (bits & 1) != 0 ? static_cast<float>(bits >> 40) * kUniformUnit - kMixedSize
                         : static_cast<float>(sum) * kNormalUnit;
}

// `shared` is the same for each tensor, so that two inputs are equal in some places.
void mix(std::span<float> values, RandomBits& own, RandomBits& shared) {
  for (float& value : values) value = mixed_value(own.next());
  for (size_t at = shared.next() % (2 * kMeanGap); at < values.size(); at += 1 + shared.next() % (2 * kMeanGap)) {
    const uint64_t common = shared.next();
    const uint64_t choice = common % 2 == 0 ? common / 2 : own.next();
    values[at] = choice % 3 == 0 && at != 0 ? values[at - 1 - choice / 3 % std::min<size_t>(at, kMeanGap)]
                                            : kRoundValues[choice / 3 % std::size(kRoundValues)];
  }
}

// Each power of ten from `least` to `most` is as likely.
void draw_sizes(std::span<float> values, double least, double most, RandomBits& random) {
  for (float& value : values) {
    const double size = least * std::pow(most / least, random.share());
    value = static_cast<float>(random.next() % 2 == 0 ? size : -size);
  }
}

// Most rows get none, since one such value often spoils its whole row.
void scatter(const Tensor& tensor, long double special, RandomBits& random) {
  const Shape& shape = tensor.type.shape;
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  if (count == 0) return;
  const uint64_t wanted = std::max<uint64_t>(2, shape.size() < 2 ? count / 16 : count / shape.back() / 4);
  for (uint64_t i = 0; i < wanted; ++i) {
    store_value(part_type(tensor.type.dtype), tensor.bytes().data(), random.next() % count,
                std::isinf(special) && i % 2 != 0 ? -special : special);
  }
}

}  // namespace

void spread_values(const Tensor& tensor, const ValueStyle& style, uint64_t seed) {
  RandomBits own(seed, "spread of " + tensor.label());
  if (style.spread > Spread::kTiny) return scatter(tensor, style.spread == Spread::kWithNans ? NAN : INFINITY, own);

  RandomBits shared(seed, "ties");
  const DataType type = part_type(tensor.type.dtype);
  const double usual = default_limit(style.spread, type);
  const auto limit = static_cast<float>(style.limit.value_or(usual));
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  Chunk chunk;
  for (uint64_t done = 0; done < count; done += chunk.size()) {
    const std::span values = std::span(chunk).first(std::min<uint64_t>(chunk.size(), count - done));
    if (style.spread == Spread::kMixed) mix(values, own, shared);
    if (style.spread == Spread::kLarge) draw_sizes(values, 1, std::max<double>(usual, limit), own);
    if (style.spread == Spread::kTiny)
      draw_sizes(values, std::min<double>(usual, limit), kLargestTinyShare * usual, own);
    for (float& value : values) {
      value = style.spread == Spread::kTiny ? std::copysign(std::max(std::fabs(value), limit), value)
                                            : std::clamp(value, -limit, limit);
    }
    // So the smallest shapes fail too.
    for (size_t i = 0; done == 0 && style.spread != Spread::kMixed && i < std::min<size_t>(2, values.size()); ++i)
      values[i] = i == 0 ? limit : -limit;
    numeric::convert(type, &tensor.bytes()[size_bytes(type, done)], DataType::kFloat32, values.data(), values.size());
  }
}

}  // namespace belay::cases
