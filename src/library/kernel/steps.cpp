#include "library/kernel/steps.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "base/arithmetic.h"
#include "numeric/numeric.h"
#include "numeric/rounding.h"

namespace belay::library::steps {
namespace {

using enum DataType;
using numeric::Operation;

struct alignas(64) CacheLine {
  uint8_t bytes[64];
};
using Memory = std::vector<CacheLine>;

// The first that is free, so that the same few stay in the cache.
const std::shared_ptr<Memory>& free_memory() {
  thread_local std::vector<std::shared_ptr<Memory>> pool;
  const auto found = std::ranges::find(pool, 1, &std::shared_ptr<Memory>::use_count);
  return found != pool.end() ? *found : pool.emplace_back(std::make_shared<Memory>());
}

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
  const Array left = conformed(floats(cast(a, type)), kFloat32, count);
  const Array right = &a == &b ? left : conformed(floats(cast(b, type)), kFloat32, count);
  const Array result(kFloat32, count);
  numeric::apply(operation, kFloat32, result.bytes(), left.bytes(), right.bytes(), count);
  return cast(result, type);
}

Array compared(isa::Comparison comparison, const Array& a, const Array& b) {
  const DataType type = type_of(a, b);
  const size_t count = std::max(a.size(), b.size());
  Array mask(kUint8, count);
  numeric::compare(comparison, kFloat32, mask.bytes(), conformed(floats(cast(a, type)), kFloat32, count).bytes(),
                   conformed(floats(cast(b, type)), kFloat32, count).bytes(), count);
  return mask;
}

template <typename Join>
Array tree(const Array& x, Join join) {
  const Array levels = kept_floats(x);
  auto* values = reinterpret_cast<float*>(levels.bytes());
  for (size_t count = x.size(); count > 1;) {
    for (size_t i = 0; i < count / 2; ++i) values[i] = join(values[2 * i], values[2 * i + 1]);
    if (count % 2 != 0) values[count / 2] = values[count - 1];
    count = divide_up(count, 2);
    if (x.type() != kFloat32) levels.part(0, count).write(cast(levels.part(0, count), x.type()));
  }
  Array result(x.type(), 1);
  numeric::convert(x.type(), result.bytes(), kFloat32, values, 1);
  return result;
}

// The halves may share a lane, which changes no extreme.
Array extreme(Operation operation, const Array& x) {
  const Array all = floats(x);
  if (all.size() == 1) return all;
  const size_t half = divide_up(all.size(), 2);
  return extreme(operation, operate(operation, all.part(0, half), all.part(all.size() - half, half)));
}

}  // namespace

Array::Array(DataType type, size_t count) : count_(count), type_(type) {
  const std::shared_ptr<Memory>& memory = free_memory();
  const size_t lines = divide_up(size_bytes(type, count), sizeof(CacheLine));
  if (memory->size() < lines) memory->resize(lines);
  bytes_ = reinterpret_cast<uint8_t*>(memory->data());
  owner_ = memory;
}

Array::Array(float constant) : Array(kFloat32, 1) {
  std::memcpy(bytes_, &constant, sizeof(constant));
  is_constant_ = true;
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
    uint64_t bits = 0;
    std::memcpy(&bits, cast(values, type_).bytes(), size_bytes(type_));
    numeric::fill(size_bytes(type_), bytes_, bits, count_);
  } else if (values.type() == type_) {
    std::memmove(bytes_, values.bytes(), size_bytes(type_, count_));
  } else {
    numeric::convert(type_, bytes_, values.type(), values.bytes(), count_);
  }
}

Array cast(const Array& x, DataType type, isa::CastMode mode) {
  if (x.type() == type || x.empty()) return x;
  Array result(type, x.size());
  numeric::convert(type, result.bytes(), x.type(), x.bytes(), x.size(), numeric::rounding_of(mode));
  return result;
}

Array kept_floats(const Array& x) {
  Array result(kFloat32, x.size());
  result.write(x);
  return result;
}

Array operator+(const Array& a, const Array& b) { return operate(Operation::kAdd, a, b); }
Array operator-(const Array& a, const Array& b) { return operate(Operation::kSub, a, b); }
Array operator*(const Array& a, const Array& b) { return operate(Operation::kMul, a, b); }
Array operator/(const Array& a, const Array& b) { return operate(Operation::kDiv, a, b); }
Array maximum(const Array& a, const Array& b) { return operate(Operation::kMax, a, b); }
Array minimum(const Array& a, const Array& b) { return operate(Operation::kMin, a, b); }
Array abs(const Array& x) { return operate(Operation::kAbs, x, x); }
Array sqrt(const Array& x) { return operate(Operation::kSqrt, x, x); }
Array rsqrt(const Array& x) { return operate(Operation::kRsqrt, x, x); }
Array exp(const Array& x) { return operate(Operation::kExp, x, x); }
Array ln(const Array& x) { return operate(Operation::kLn, x, x); }

Array rounded(const Array& x, isa::CastMode mode) {
  Array result(kFloat32, x.size());
  numeric::round_to_whole(reinterpret_cast<float*>(result.bytes()), reinterpret_cast<const float*>(floats(x).bytes()),
                          x.size(), numeric::rounding_of(mode));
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

Array tree_sum(const Array& x) { return tree(x, std::plus()); }
Array tree_product(const Array& x) { return tree(x, std::multiplies()); }
Array greatest(const Array& x) { return extreme(Operation::kMax, x); }
Array least(const Array& x) { return extreme(Operation::kMin, x); }

}  // namespace belay::library::steps
