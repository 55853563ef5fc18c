#include "cases/random_values.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/option.h"
#include "base/text.h"
#include "cases/random_bits.h"
#include "cases/spread_values.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

using enum DataType;

// Each of these gives a place in the range, from 0 to 1. One that falls outside is drawn again.
double uniform(RandomBits& random) { return random.share(); }

double normal(RandomBits& random) {
  const double radius = std::sqrt(-2 * std::log1p(-random.share()));
  return 0.5 + radius * std::cos(2 * std::numbers::pi * random.share()) / 6;
}

// The middle one of three uniform values follows Beta(2, 2).
double beta(RandomBits& random) {
  double three[] = {random.share(), random.share(), random.share()};
  std::ranges::sort(three);
  return three[1];
}

double laplace(RandomBits& random) {
  const double distance = -std::log1p(-random.share()) / 12;
  return random.share() < 0.5 ? 0.5 - distance : 0.5 + distance;
}

double triangular(RandomBits& random) {
  const double first = random.share();
  return (first + random.share()) / 2;
}

void relu(std::span<double> row) {
  for (double& value : row) value = std::max(value, 0.0);
}

void sigmoid(std::span<double> row) {
  for (double& value : row) value = 1 / (1 + std::exp(-value));
}

void hyperbolic_tangent(std::span<double> row) {
  for (double& value : row) value = std::tanh(value);
}

void softmax(std::span<double> row) {
  const double largest = std::ranges::max(row);
  double sum = 0;
  for (double& value : row) sum += value = std::exp(value - largest);
  for (double& value : row) value /= sum;
}

struct Law {
  std::string_view name;
  double (*place)(RandomBits&);
  void (*activate)(std::span<double> row) = nullptr;
};

// In the order of Distribution.
constexpr Law kLaws[] = {{"uniform", uniform},
                         {"normal", normal},
                         {"beta", beta},
                         {"laplace", laplace},
                         {"triangular", triangular},
                         {"relu", uniform, relu},
                         {"sigmoid", uniform, sigmoid},
                         {"softmax", uniform, softmax},
                         {"tanh", uniform, hyperbolic_tangent}};
static_assert(std::size(kLaws) == static_cast<size_t>(Distribution::kTanh) + 1);

Result<Range> range_for(const std::string& name, DataType dtype, const std::optional<Range>& given) {
  const DataType type = part_type(dtype);
  if (!given) {
    if (type == kFloat8E8M0) return Range{name, 0.25, 2};  // it has no sign and no 0
    const long double size = is_floating(type) || type == kBool ? 1 : 100;
    return Range{name, as_stored(type, -size), as_stored(type, size)};
  }
  const Range range = is_floating(type) ? *given : Range{name, std::ceil(given->low), std::floor(given->high)};
  const auto fits = [&](long double end) {
    return is_floating(type) ? std::isfinite(as_stored(type, end))
                             : as_stored(type, end) == end && (type != kBool || end <= 1);
  };
  if (!(range.low <= range.high) || !fits(range.low) || !fits(range.high)) {
    return error("the range {}..{} does not fit {}, which is {}", given->low, given->high, name, name_of(dtype));
  }
  return range;
}

double between(double low, double high, double share) {
  return std::clamp(low * (1 - share) + high * share, low, high);
}

void draw_uniform(DataType type, uint8_t* values, uint64_t count, const Range& range, RandomBits random) {
  if (!is_floating(type)) {
    const uint64_t choices = static_cast<uint64_t>(range.high - range.low) + 1;  // 0 if it is all 2^64
    const uint64_t low_bits = range.low < 0 ? static_cast<int64_t>(range.low) : static_cast<uint64_t>(range.low);
    const auto draw_as = [&]<typename Bits>(Bits* first) {
      std::generate_n(first, count, [&] {
        return static_cast<Bits>(low_bits + (choices == 0 ? random.next() : random.next() % choices));
      });
    };
    switch (size_bits(type)) {
      case 8: return draw_as(values);
      case 16: return draw_as(reinterpret_cast<uint16_t*>(values));
      case 32: return draw_as(reinterpret_cast<uint32_t*>(values));
      case 64: return draw_as(reinterpret_cast<uint64_t*>(values));
      default:
        for (uint64_t i = 0; i < count; ++i) store_value(type, values, i, range.low + random.next() % choices);
        return;
    }
  }
  const auto low = static_cast<double>(range.low);
  const auto high = static_cast<double>(range.high);
  if (type == kFloat64) {
    std::generate_n(reinterpret_cast<double*>(values), count, [&] { return between(low, high, random.share()); });
    return;
  }
  float chunk[1024];
  for (uint64_t done = 0; done < count; done += std::size(chunk)) {
    const uint64_t lanes = std::min<uint64_t>(std::size(chunk), count - done);
    for (uint64_t i = 0; i < lanes; ++i) chunk[i] = static_cast<float>(between(low, high, random.share()));
    numeric::convert(type, values + size_bytes(type, done), kFloat32, chunk, lanes);
  }
}

void draw_rows(const Tensor& tensor, const Law& law, const Range& range, RandomBits random) {
  const DataType type = part_type(tensor.type.dtype);
  const Shape& shape = tensor.type.shape;
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  std::vector<double> row(count == 0 ? 0 : part_count(tensor.type.dtype, shape.empty() ? 1 : shape.back()));
  for (uint64_t done = 0; done < count;) {
    for (double& value : row) {
      double share = law.place(random);
      while (share < 0 || share > 1) share = law.place(random);
      value = between(static_cast<double>(range.low), static_cast<double>(range.high), share);
    }
    if (law.activate != nullptr) law.activate(row);
    for (const double value : row)
      store_value(type, tensor.bytes().data(), done++, is_floating(type) ? value : std::nearbyint(value));
  }
}

Status make_unique(const Tensor& tensor, const Range& range, RandomBits random) {
  const DataType type = part_type(tensor.type.dtype);
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  // One from each of as many equal stretches, in a random order.
  const long double stretch = (range.high - range.low + (is_floating(type) ? 0 : 1)) / count;
  std::vector<long double> values(count);
  for (uint64_t i = 0; i < count; ++i) {
    const long double first = std::floor(i * stretch);
    values[i] = is_floating(type)
                    ? as_stored(type, range.low + (i + 0.25 + random.share() / 2) * stretch)
                    : range.low + first + std::floor(random.share() * (std::floor((i + 1) * stretch) - first));
  }
  if (std::ranges::adjacent_find(values) != values.end())
    return error("{} has too few values from {} to {} for {} unique ones", name_of(type), range.low, range.high, count);
  for (uint64_t left = count; left > 0; --left) {
    std::swap(values[left - 1], values[random.next() % left]);
    store_value(type, tensor.bytes().data(), left - 1, values[left - 1]);
  }
  return {};
}

void sort_rows(const Tensor& tensor, const ValueStyle& style, const Range& range) {
  const DataType type = part_type(tensor.type.dtype);
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  std::vector<long double> row(tensor.type.shape.empty() ? 1 : tensor.type.shape.back());
  for (uint64_t done = 0; done < count; done += row.size()) {
    for (size_t i = 0; i < row.size(); ++i) row[i] = load_value(type, tensor.bytes().data(), done + i);
    std::ranges::stable_sort(row,
                             [](long double a, long double b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
    if (style.starts_low) row.front() = range.low;
    if (style.ends_high) row.back() = range.high;
    for (size_t i = 0; i < row.size(); ++i) store_value(type, tensor.bytes().data(), done + i, row[i]);
  }
}

}  // namespace

Result<Distribution> parse_distribution(std::string_view name) {
  const auto names = mapped(kLaws, [](const Law& law) { return std::string(law.name); });
  if (const auto index = find_name(names, trim(name))) return static_cast<Distribution>(*index);
  return error("unknown distribution '{}'; choose from: {}", name, list_or_none(names));
}

Result<Range> range_of(const std::string& name, const TensorType& tensor, const TensorSpec& spec,
                       const Request& request) {
  const auto named = std::ranges::find(request.ranges, name, &Range::name);
  const std::optional<Range> given = named != request.ranges.end() ? *named : spec.range;
  const Range range = BELAY_TRY(range_for(name, tensor.dtype, given));
  const ValueStyle style = style_of(name, request);
  if (style.spread != Spread::kPlain && !takes_spread(tensor.dtype))
    return error("{} values are for floats of 16 bits or more, and {} is {}", style_text(style.spread), name,
                 name_of(tensor.dtype));
  if (has_own_range(style.spread) && (given || style.is_unique || style.distribution || style.ends_high))
    return error("{} values have their own range and distribution, so {} cannot have both", style_text(style.spread),
                 name);
  if (style.is_unique && !is_floating(part_type(tensor.dtype)) && range.high - range.low + 1 < tensor.elements())
    return error("{} has {} elements, which cannot be unique from {} to {}; widen {}", name, tensor.elements(),
                 range.low, range.high, Option{"range"});
  return range;
}

Status draw_values(const Tensor& tensor, const TensorSpec& spec, const Request& request) {
  const Range range = BELAY_TRY(range_of(tensor.name, tensor.type, spec, request));
  const ValueStyle style = style_of(tensor.name, request);
  const Distribution distribution = style.distribution.value_or(spec.distribution);
  const RandomBits random(request.seed, tensor.label());
  if (style.is_unique) {
    BELAY_TRY(make_unique(tensor, range, random));
  } else if (distribution != Distribution::kUniform) {
    draw_rows(tensor, kLaws[static_cast<size_t>(distribution)], range, random);
  } else if (!has_own_range(style.spread)) {
    draw_uniform(part_type(tensor.type.dtype), tensor.bytes().data(),
                 part_count(tensor.type.dtype, tensor.type.elements()), range, random);
  }
  if (style.spread != Spread::kPlain) spread_values(tensor, style, request.seed);
  if (style.is_sorted) sort_rows(tensor, style, range);
  return {};
}

}  // namespace belay::cases
