#include "cases/expect/spread_tolerance.h"

#include <bit>
#include <cmath>

#include "cases/expect/rounding.h"
#include "cases/random_bits.h"
#include "cases/value_style.h"

namespace belay::cases {
namespace {

// With extreme values, only an error of this many times the tolerance counts.
constexpr double kGrossFactor = 8;
constexpr double kMovementFactor = 4;
constexpr uint64_t kMostNudges = 8;
// More wrong elements than this are no matter of chance.
constexpr size_t kMostSuspects = 1 << 16;
constexpr size_t kFewSuspects = 16;

struct Suspect {
  uint64_t part;
  double error;
};

bool is_comparable(Spread spread, double expected, DataType output, DataType reference) {
  // What NumPy makes of a cast that overflows is no guide.
  if (!is_floating(output)) return spread <= Spread::kMixed || spread == Spread::kTiny || reference == DataType::kBool;
  if (spread == Spread::kWithNans) return true;
  return spread == Spread::kWithInfinities ? !std::isnan(expected) : std::isfinite(expected);
}

// Equal values move alike, and round ones stay. So ties and thresholds are the same afterwards.
Status nudge(const Tensor& tensor, double share, uint64_t round) {
  if (part_type(tensor.type.dtype) != DataType::kFloat64) return {};
  auto* const first = reinterpret_cast<double*>(tensor.bytes().data());
  for (double& value : std::span(first, part_count(tensor.type.dtype, tensor.type.elements()))) {
    if (std::fabs(value) <= 5 && 2 * value == std::floor(2 * value)) continue;
    value *= 1 + share * (2 * RandomBits(std::bit_cast<uint64_t>(value) + round, "n").share() - 1);
  }
  return {};
}

double part_of(const Array& array, uint64_t part) {
  const uint64_t count = part_count(array.type.dtype, array.type.elements());
  return static_cast<double>(load_value(part_type(array.type.dtype), array.bytes.data(), part % count));
}

// Leaves those that no such movement explains.
void drop_explained(std::vector<Suspect>& suspects, const Expectation& expectation, const Array& exact,
                    const TensorTable& tensors, const Request& request, double share) {
  for (uint64_t round = 0; round < kMostNudges && !suspects.empty(); ++round) {
    const auto moved = evaluate_again(expectation, tensors, request, [&](Tensor& tensor) -> Status {
      BELAY_TRY(widen(tensor, DataType::kFloat64));
      return nudge(tensor, share, round);
    });
    if (!moved) return;
    const size_t explained = std::erase_if(suspects, [&](const Suspect& each) {
      return each.error <= kMovementFactor * std::fabs(part_of(*moved, each.part) - part_of(exact, each.part));
    });
    if (suspects.size() > kFewSuspects && explained < suspects.size() / 8) return;
  }
}

}  // namespace

Comparison allow_for_spread(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                            const Comparison& failed) {
  const Spread spread = spread_of(request);
  if (spread == Spread::kPlain) return failed;
  const ArrayView actual = expectation.actual();
  const DataType type = part_type(actual.type.dtype);
  const auto widen_all = [](Tensor& tensor) { return widen(tensor, DataType::kFloat64); };
  const std::optional<Array> exact = expectation.evaluate && is_floating(type)
                                         ? evaluate_again(expectation, tensors, request, widen_all)
                                         : std::nullopt;

  Tolerance tolerance = failed.tolerance;
  if (is_extreme(spread)) {
    tolerance.atol = kGrossFactor * (tolerance.has_default_atol ? tolerance.rtol : tolerance.atol);
    tolerance.rtol *= kGrossFactor;
  }
  tolerance.atol *= std::max(1.0, scale_of(exact ? *exact : expectation.values, type, INFINITY).rms / kFullScaleRms);

  std::vector<Suspect> suspects;
  const auto is_passed_over = [&](uint64_t part, double expected) {
    return !is_comparable(spread, expected, type, expectation.values.type.dtype) ||
           (exact && !is_comparable(spread, static_cast<double>(as_stored(type, part_of(*exact, part))), type, type));
  };
  const auto gather = [&](uint64_t part, double got, double expected) {
    if (is_passed_over(part, expected)) return true;
    if (exact && suspects.size() <= kMostSuspects) suspects.push_back({part, std::fabs(got - part_of(*exact, part))});
    return false;
  };
  Comparison result = compare(actual, expectation.values, tolerance, exact ? &*exact : nullptr, gather);
  if (!result.matches && !suspects.empty() && suspects.size() <= kMostSuspects) {
    drop_explained(suspects, expectation, *exact, tensors, request, failed.tolerance.rtol);
    result = compare(actual, expectation.values, tolerance, &*exact, [&](uint64_t part, double, double) {
      return !std::ranges::binary_search(suspects, part, {}, &Suspect::part);
    });
  }
  result.is_eased = true;
  return result;
}

}  // namespace belay::cases
