#include "library/kernel/steps.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "base/arithmetic.h"
#include "numeric/fused.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::library::steps {
namespace {

using enum DataType;
using numeric::Operation;

struct alignas(64) CacheLine {
  uint8_t bytes[64];
};

struct Memory {
  std::vector<CacheLine> lines;
  int users = 0;
};

thread_local bool is_saturating = false;

// The first that is free, so that the same few stay in the cache.
Memory& free_memory() {
  thread_local std::vector<std::unique_ptr<Memory>> pool;
  const auto found = std::ranges::find(pool, 0, &Memory::users);
  return *(found != pool.end() ? *found : pool.emplace_back(std::make_unique<Memory>()));
}

// Of an array of one lane.
uint64_t bits_as(DataType type, const Array& scalar) {
  uint64_t bits = 0;
  if (scalar.type() == type) {
    std::memcpy(&bits, scalar.bytes(), size_bytes(type));
  } else {
    numeric::convert(type, &bits, scalar.type(), scalar.bytes(), 1);
  }
  return bits;
}

float* values_of(const Array& floats) { return reinterpret_cast<float*>(floats.bytes()); }

DataType type_of(const Array& a, const Array& b) { return a.is_constant() ? b.type() : a.type(); }

Array conformed(const Array& x, DataType type, size_t count) {
  if (x.size() == count) return cast(x, type);
  Array lanes(type, count);
  lanes.write(x);
  return lanes;
}

Array operate(Operation operation, const Array& a, const Array& b) {
  const DataType type = type_of(a, b);
  const size_t count = std::max(a.size(), b.size());
  const Array left = conformed(a, type, count);
  Array result(type, count);
  if (b.size() == 1) {
    numeric::apply_scalar(operation, type, result.bytes(), left.bytes(), bits_as(type, b), count);
  } else {
    numeric::apply(operation, type, result.bytes(), left.bytes(), cast(b, type).bytes(), count);
  }
  saturate(result);
  return result;
}

Array compared(isa::Comparison comparison, const Array& a, const Array& b) {
  const DataType type = type_of(a, b);
  const size_t count = std::max(a.size(), b.size());
  Array mask(kUint8, count);
  numeric::compare(comparison, kFloat32, mask.bytes(), conformed(floats(cast(a, type)), kFloat32, count).bytes(),
                   conformed(floats(cast(b, type)), kFloat32, count).bytes(), count);
  return mask;
}

// join(results, values, pairs) makes one level from the one below.
template <typename Join>
Array tree(const Array& x, Join join) {
  const Array leaves = floats(x);
  const Array level(kFloat32, divide_up(x.size(), 2));
  const float* below = values_of(leaves);
  for (size_t count = x.size(); count > 1; count = divide_up(count, 2), below = values_of(level)) {
    join(values_of(level), below, count / 2);
    if (count % 2 != 0) values_of(level)[count / 2] = below[count - 1];
  }
  return converted(*below, x.type());
}

Array extreme(bool is_greatest, const Array& x) {
  const Array all = floats(x);
  return all.part(numeric::find_extreme(is_greatest, values_of(all), all.size()), 1);
}

}  // namespace

Array::Array(DataType type, size_t count) : count_(count), type_(type) {
  Memory& memory = free_memory();
  const size_t lines = divide_up(size_bytes(type, count), sizeof(CacheLine));
  if (memory.lines.size() < lines) memory.lines.resize(lines);
  bytes_ = reinterpret_cast<uint8_t*>(memory.lines.data());
  use_ = Use(&memory.users);
}

Array Array::part(size_t first, size_t count) const {
  Array lanes = *this;
  lanes.bytes_ += size_bytes(type_, first);
  lanes.count_ = count;
  return lanes;
}

void Array::write(const Array& values) const {
  if (empty()) return;
  if (values.size() != count_) {
    numeric::fill(size_bytes(type_), bytes_, bits_as(type_, values), count_);
  } else if (values.type() == type_) {
    std::memmove(bytes_, values.bytes(), size_bytes(type_, count_));
  } else {
    numeric::convert(type_, bytes_, values.type(), values.bytes(), count_);
  }
  if (values.type() != type_) saturate(*this);
}

void set_saturation(bool saturates) { is_saturating = saturates; }

void saturate(const Array& x) {
  if (is_saturating && (x.type() == kFloat16 || x.type() == kBfloat16))
    numeric::saturate(x.type(), x.type(), x.bytes(), x.size());
}

Array converted(const Array& x, DataType type, isa::CastMode mode) {
  Array result(type, x.size());
  numeric::convert(type, result.bytes(), x.type(), x.bytes(), x.size(), numeric::rounding_of(mode));
  saturate(result);
  return result;
}

// A constant is quicker on the right.
Array operator+(const Array& a, const Array& b) {
  return a.is_constant() ? operate(Operation::kAdd, b, a) : operate(Operation::kAdd, a, b);
}

Array operator-(const Array& a, const Array& b) { return operate(Operation::kSub, a, b); }
Array operator*(const Array& a, const Array& b) { return operate(Operation::kMul, a, b); }
Array operator/(const Array& a, const Array& b) { return operate(Operation::kDiv, a, b); }
Array maximum(const Array& a, const Array& b) { return operate(Operation::kMax, a, b); }
Array minimum(const Array& a, const Array& b) { return operate(Operation::kMin, a, b); }
Array abs(const Array& x) { return operate(Operation::kAbs, x, x); }
Array sqrt(const Array& x) { return operate(Operation::kSqrt, x, x); }
Array exp(const Array& x) { return operate(Operation::kExp, x, x); }
Array ln(const Array& x) { return operate(Operation::kLn, x, x); }

Array tanh_quotient(const Array& x) {
  Array result(x.type(), x.size());
  numeric::tanh_quotient(x.type(), result.bytes(), x.bytes(), x.size());
  saturate(result);
  return result;
}

Array rounded(const Array& x, isa::CastMode mode) {
  Array result(kFloat32, x.size());
  numeric::round_to_whole(values_of(result), values_of(floats(x)), x.size(), numeric::rounding_of(mode));
  return result;
}

Array exact(numeric::Exact function, const Array& x) {
  Array result(kFloat32, x.size());
  numeric::evaluate(function, values_of(result), values_of(floats(x)), x.size());
  return result;
}

Array operator<(const Array& a, const Array& b) { return compared(isa::Comparison::kLess, a, b); }
Array operator==(const Array& a, const Array& b) { return compared(isa::Comparison::kEqual, a, b); }

Array select(const Array& mask, const Array& if_set, const Array& if_clear) {
  const DataType type = type_of(if_set, if_clear);
  if (mask.size() == 1) return cast((*mask.bytes() & 1) != 0 ? if_set : if_clear, type);
  Array result(type, mask.size());
  numeric::select(size_bytes(type), result.bytes(), mask.bytes(), conformed(if_set, type, mask.size()).bytes(),
                  conformed(if_clear, type, mask.size()).bytes(), mask.size());
  return result;
}

Array tree_sum(const Array& x) {
  if (x.empty()) return 0;
  return tree(x, [&](float* sums, const float* values, size_t pairs) {
    numeric::add_pairs(x.type(), sums, values, pairs);
    if (is_saturating && x.type() == kFloat16) numeric::saturate(kFloat16, kFloat32, sums, pairs);
  });
}

Array tree_product(const Array& x) {
  return tree(floats(x), [](float* products, const float* values, size_t pairs) {
    for (size_t i = 0; i < pairs; ++i) products[i] = values[2 * i] * values[2 * i + 1];
  });
}

Array greatest(const Array& x) { return extreme(true, x); }
Array least(const Array& x) { return extreme(false, x); }

}  // namespace belay::library::steps
