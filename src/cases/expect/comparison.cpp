#include "cases/expect/comparison.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/file.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

using enum DataType;

constexpr uint64_t kChunkParts = 2048;
constexpr size_t kMaxSpans = 8;
constexpr double kLimitUnits = 32;

uint64_t parts_of(const TensorType& type) { return part_count(type.dtype, type.elements()); }

// Reads real numbers, or the parts of complex ones, a chunk at a time. Lane is float where that holds `as` exactly.
template <typename Lane>
class Reader {
 public:
  Reader(const ArrayView& array, DataType as)
      : bytes_(array.bytes.data()), period_(parts_of(array.type)), from_(part_type(array.type.dtype)), as_(as) {}

  const Lane* read(uint64_t start, uint64_t count) {
    if (start + count <= period_) {
      load(start, count);
    } else {
      load(0, period_);
      for (uint64_t i = period_; i < count; ++i) lanes_[i] = lanes_[i - period_];
    }
    return lanes_.data();
  }

 private:
  void load(uint64_t start, uint64_t count) {
    if constexpr (std::is_same_v<Lane, float>) {
      const void* source = bytes_ + size_bytes(from_, start);
      std::array<float, kChunkParts> rounded;
      if (from_ != as_) numeric::convert(as_, rounded.data(), from_, source, count);
      numeric::convert(kFloat32, lanes_.data(), as_, from_ == as_ ? source : rounded.data(), count);
    } else {
      for (uint64_t i = 0; i < count; ++i) lanes_[i] = load_value(from_, bytes_, start + i);
      for (uint64_t i = 0; i < count && as_ == kFloat64; ++i) lanes_[i] = static_cast<double>(lanes_[i]);
    }
  }

  const uint8_t* bytes_;
  uint64_t period_;
  DataType from_;
  DataType as_;
  std::array<Lane, kChunkParts> lanes_;
};

// Calls `visit` with a value of the lane type for an output's dtype.
template <typename Visitor>
auto with_lane(DataType type, Visitor visit) {
  return is_floating(part_type(type)) && part_type(type) != kFloat64 ? visit(0.0F) : visit(0.0L);
}

// Until `visit` returns false.
template <typename Visitor>
void for_each_value(const Array& array, DataType type, Visitor visit) {
  with_lane(type, [&]<typename Lane>(Lane) {
    Reader<Lane> reader(array, part_type(type));
    for (uint64_t start = 0, total = parts_of(array.type); start < total; start += kChunkParts) {
      const uint64_t count = std::min(kChunkParts, total - start);
      if (!std::ranges::all_of(std::span(reader.read(start, count), count), visit)) return;
    }
  });
}

struct Gap {
  double error = 0;
  double excess = 0;  // over the share that rtol allows
};

template <typename Lane>
Gap gap_between(Lane actual, Lane expected, double rtol) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return {};
  using Wide = std::common_type_t<Lane, double>;
  const auto error = static_cast<double>(std::fabs(static_cast<Wide>(actual) - expected));
  if (!std::isfinite(error)) return {INFINITY, INFINITY};
  return {error, error - rtol * static_cast<double>(std::fabs(expected))};
}

bool is_past_limit(double error, double expected, DataType type, const Tolerance& tolerance) {
  return error > tolerance.error_limit &&
         (!std::isfinite(error) || error > kLimitUnits * unit_in_last_place(type, expected));
}

bool is_within_share(uint64_t mismatches, uint64_t elements, const Tolerance& tolerance) {
  return static_cast<double>(mismatches) <= tolerance.mismatch_share * static_cast<double>(elements);
}

Shape index_of(uint64_t flat_index, Shape shape) {
  for (auto dimension = shape.rbegin(); dimension != shape.rend(); ++dimension) {
    const auto length = static_cast<uint64_t>(*dimension);
    *dimension = static_cast<int64_t>(flat_index % length);
    flat_index /= length;
  }
  return shape;
}

void count_element(Comparison& result, uint64_t element, const TensorType& type) {
  if (result.mismatches++ == 0) {
    result.grid = timing::Grid::of(type.elements(), type.shape.empty() ? 1 : type.shape.back());
    result.wrong_by_cell.resize(result.grid.grid_rows * result.grid.grid_columns);
  }
  ++result.wrong_by_cell[result.grid.cell_of(element)];
}

void count_row(Comparison& result, uint64_t row) {
  std::vector<Comparison::Span>& spans = result.first_wrong_rows;
  ++result.wrong_rows;
  if (!spans.empty() && spans.back().last + 1 == row) {
    spans.back().last = row;
  } else if (spans.size() < kMaxSpans) {
    spans.push_back({row, row});
  }
}

template <typename Lane>
Comparison compare_as(const ArrayView& actual, const Array& expected, const Tolerance& tolerance, const Array* exact,
                      const Pardon& pardon) {
  const DataType type = part_type(actual.type.dtype);
  const uint64_t parts = part_count(actual.type.dtype, 1);
  const uint64_t total = parts_of(actual.type);
  const uint64_t row_elements = row_length(actual.type.shape);
  const bool is_alike = actual.type.dtype == expected.type.dtype && parts_of(expected.type) >= total;
  Reader<Lane> actuals(actual, type);
  Reader<Lane> expecteds(expected, type);
  Reader<Lane> exacts(exact == nullptr ? expected : *exact, type);

  Comparison result{tolerance};
  uint64_t last_element = UINT64_MAX;
  uint64_t last_row = UINT64_MAX;
  Comparison::Worst worst{.excess = -INFINITY};
  std::pair<Lane, Lane> worst_pair;
  for (uint64_t start = 0; start < total; start += kChunkParts) {
    const uint64_t count = std::min(kChunkParts, total - start);
    const uint64_t offset_bytes = size_bytes(type, start);
    if (is_alike &&
        std::memcmp(&actual.bytes[offset_bytes], &expected.bytes[offset_bytes], size_bytes(type, count)) == 0)
      continue;
    const Lane* got = actuals.read(start, count);
    const Lane* wanted = expecteds.read(start, count);
    const Lane* also = exact == nullptr ? nullptr : exacts.read(start, count);
    for (uint64_t i = 0; i < count; ++i) {
      const Gap gap = gap_between(got[i], wanted[i], tolerance.rtol);
      result.largest_error = std::max(result.largest_error, gap.error);
      const bool breaks_limit = is_past_limit(gap.error, static_cast<double>(wanted[i]), type, tolerance);
      if (!breaks_limit && gap.excess <= tolerance.atol) continue;
      if (also != nullptr && gap_between(got[i], also[i], tolerance.rtol).excess <= tolerance.atol) continue;
      if (pardon && pardon(start + i, static_cast<double>(got[i]), static_cast<double>(wanted[i]))) continue;
      const uint64_t element = (start + i) / parts;
      if (breaks_limit) result.matches = false;
      if (gap.excess > worst.excess) {
        std::tie(worst.flat_index, worst.excess) = std::tie(element, gap.excess);
        worst_pair = {got[i], wanted[i]};
      }
      if (std::exchange(last_element, element) != element) count_element(result, element, actual.type);
      if (const uint64_t row = element / row_elements; std::exchange(last_row, row) != row) count_row(result, row);
    }
  }
  if (result.mismatches == 0) return result;
  worst.index = index_of(worst.flat_index, actual.type.shape);
  worst.actual = format_value(type, worst_pair.first);
  worst.expected = format_value(is_floating(type) ? type : part_type(expected.type.dtype), worst_pair.second);
  result.worst = std::move(worst);
  result.matches = result.matches && is_within_share(result.mismatches, actual.type.elements(), tolerance);
  return result;
}

}  // namespace

uint64_t row_length(const Shape& shape) { return shape.size() < 2 ? 1 : static_cast<uint64_t>(shape.back()); }

Comparison compare(const ArrayView& actual, const Array& expected, const Tolerance& tolerance, const Array* exact,
                   const Pardon& pardon) {
  if (actual.type.dtype == expected.type.dtype && as_text(actual.bytes) == as_text(expected.bytes)) return {tolerance};
  return with_lane(actual.type.dtype,
                   [&]<typename Lane>(Lane) { return compare_as<Lane>(actual, expected, tolerance, exact, pardon); });
}

Scale scale_of(const Array& expected, DataType type, double enough_rms) {
  const uint64_t total = parts_of(expected.type);
  const double enough = enough_rms * enough_rms * static_cast<double>(total);
  double squares = 0;
  uint64_t finite = 0;
  uint64_t nans = 0;
  for_each_value(expected, type, [&](auto value) {
    nans += std::isnan(value) ? 1 : 0;
    if (!std::isfinite(value)) return true;
    ++finite;
    squares += static_cast<double>(value) * static_cast<double>(value);
    return squares < enough;
  });
  return {finite == 0 ? 0 : std::sqrt(squares / static_cast<double>(finite)), total != 0 && nans == total};
}

bool has_special_values(const Array& expected, DataType type) {
  bool is_finite = true;
  for_each_value(expected, type, [&](auto value) { return is_finite = std::isfinite(value); });
  return !is_finite;
}

bool passes_zeros(const Array& expected, DataType type, const Tolerance& tolerance) {
  uint64_t mismatches = 0;
  bool passes = true;
  for_each_value(expected, type, [&]<typename Lane>(Lane value) {
    const Gap gap = gap_between(Lane{0}, value, tolerance.rtol);
    if (gap.excess > tolerance.atol) ++mismatches;
    return passes = !is_past_limit(gap.error, static_cast<double>(value), type, tolerance) &&
                    is_within_share(mismatches, parts_of(expected.type), tolerance);
  });
  return passes;
}

double largest_gap(const Array& one, const Array& other, double ignored_rtol) {
  Reader<long double> ones(one, kFloat64);
  Reader<long double> others(other, kFloat64);
  double largest = 0;
  for (uint64_t start = 0, total = parts_of(one.type); start < total; start += kChunkParts) {
    const uint64_t count = std::min(kChunkParts, total - start);
    const long double* left = ones.read(start, count);
    const long double* right = others.read(start, count);
    for (uint64_t i = 0; i < count; ++i) {
      const Gap gap = gap_between(left[i], right[i], ignored_rtol);
      if (std::isfinite(gap.error) && gap.excess > 0) largest = std::max(largest, gap.error);
    }
  }
  return largest;
}

}  // namespace belay::cases
