#include "cases/expect/rounding.h"

#include <algorithm>

#include "cases/inputs.h"
#include "cases/random_bits.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

using enum DataType;

constexpr double kOwnRoundingFactor = 8;
// Attention with a float32 output and its probabilities rounded to half needs 1.1 times half's rtol.
constexpr double kNarrowInputFactor = 2;
constexpr uint64_t kFewElements = 32;
constexpr uint64_t kFewestDraws = 3;
constexpr uint64_t kMostDraws = 15;
constexpr uint64_t kDrawnBytes = uint64_t{256} << 20;

// Values that the user gave have no other seed. Each is scaled by 0.5 to 1.5, which keeps its sign.
Status vary_given_values(const Tensor& tensor, const Request& request) {
  const DataType type = part_type(tensor.type.dtype);
  if (!is_floating(type) || spec_of(tensor, request).is_random()) return {};
  RandomBits random(request.seed, tensor.label());
  uint8_t* const values = tensor.bytes().data();
  for (uint64_t i = 0; i < part_count(tensor.type.dtype, tensor.type.elements()); ++i)
    store_value(type, values, i, load_value(type, values, i) * (0.5 + random.share()));
  return {};
}

// A few values may be small by chance, as when two terms nearly cancel. The median keeps one huge draw from counting.
double usual_rms(const Expectation& expectation, const TensorTable& tensors, const Request& request) {
  uint64_t bytes = 1;
  for (const auto& [name, list] : tensors) {
    for (const TensorPtr& tensor : list) bytes += tensor->type.bytes();
  }
  Request other = request;
  std::vector<double> sizes;
  for (uint64_t draw = 0; draw < std::clamp(kDrawnBytes / bytes, kFewestDraws, kMostDraws); ++draw) {
    ++other.seed;
    const auto values =
        evaluate_again(expectation, tensors, other, [&](Tensor& tensor) { return vary_given_values(tensor, other); });
    if (!values) return 0;
    sizes.push_back(scale_of(*values, expectation.tensor->type.dtype).rms);
  }
  std::ranges::sort(sizes);
  return sizes[sizes.size() / 2];
}

// A kernel may round what it computes to the dtype of its inputs, even if its output is wider.
double coarsest_input_rtol(const TensorTable& tensors) {
  double rtol = 0;
  for (const auto& [name, list] : tensors) {
    if (!list.empty() && list[0]->is_given()) rtol = std::max(rtol, default_rtol(list[0]->type.dtype));
  }
  return rtol;
}

}  // namespace

std::optional<Array> evaluate_again(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                                    const std::function<Status(Tensor&)>& change) {
  const Result<TensorTable> copies = with_new_inputs(tensors, request);
  if (!copies) return std::nullopt;
  for (const auto& [name, list] : *copies) {
    if (std::ranges::any_of(list, [&](const TensorPtr& tensor) { return tensor->is_given() && !change(*tensor); }))
      return std::nullopt;
  }
  Result<Array> values = expectation.evaluate(*copies);
  const TensorType& before = expectation.values.type;
  if (!values || values->type.shape != before.shape || part_count(values->type.dtype, 1) != part_count(before.dtype, 1))
    return std::nullopt;
  return std::move(*values);
}

Status widen(Tensor& tensor, DataType wide) {
  const DataType from = part_type(tensor.type.dtype);
  if (!is_floating(from) || size_bits(from) >= size_bits(wide)) return {};
  const auto narrow = std::exchange(tensor.buffer, nullptr);
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  tensor.type.dtype = from == tensor.type.dtype ? wide : wide == kFloat32 ? kComplex64 : kComplex128;
  tensor.fill = [=](const Tensor& own) {
    numeric::convert(wide, own.bytes().data(), from, narrow->bytes().data(), count);
    return Status();
  };
  return tensor.materialize();
}

Comparison allow_for_rounding(const Expectation& expectation, const TensorTable& tensors, const Request& request,
                              const Comparison& failed) {
  const ArrayView actual = expectation.actual();
  const DataType type = part_type(actual.type.dtype);
  Tolerance tolerance = failed.tolerance;
  if (!tolerance.has_default_atol || !is_floating(type) || !failed.worst || failed.worst->excess > tolerance.rtol)
    return failed;
  const auto allow = [&](double atol) { tolerance.atol = std::max(tolerance.atol, std::min(atol, tolerance.rtol)); };

  double rms = scale_of(expectation.values, type).rms;
  if (expectation.evaluate && actual.type.elements() < kFewElements)
    rms = std::max(rms, usual_rms(expectation, tensors, request));
  allow(default_atol(type, tolerance.rtol, rms));
  if (size_bits(type) > size_bits(kFloat16)) allow(kNarrowInputFactor * coarsest_input_rtol(tensors) * rms);
  if (!expectation.evaluate) return compare(actual, expectation.values, tolerance);

  const auto evaluate_in = [&](DataType wide) {
    return evaluate_again(expectation, tensors, request, [&](Tensor& tensor) { return widen(tensor, wide); });
  };
  const std::optional<Array> exact = evaluate_in(kFloat64);
  const std::optional<Array> single = exact && type != kFloat64 ? evaluate_in(kFloat32) : std::nullopt;
  // A reference that ends by rounding to 16 bits differs by a whole step there, which rtol allows already.
  const double last_step = size_bits(type) == size_bits(kFloat16) ? default_rtol(type) : 0;
  if (single) allow(kOwnRoundingFactor * largest_gap(*single, *exact, last_step));
  return compare(actual, expectation.values, tolerance, exact ? &*exact : nullptr);
}

}  // namespace belay::cases
