#include "library/kernel/numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "numeric/numeric.h"

namespace belay::library {
namespace {

constexpr size_t kChunkElements = 256;

// Calls visit(T{}) for an integer type of whole bytes.
template <typename Visitor>
bool visit_integer(DataType type, Visitor visit) {
  using enum DataType;
  switch (type) {
    case kInt8: visit(int8_t{}); return true;
    case kBool:
    case kUint8: visit(uint8_t{}); return true;
    case kInt16: visit(int16_t{}); return true;
    case kUint16: visit(uint16_t{}); return true;
    case kInt32: visit(int32_t{}); return true;
    case kUint32: visit(uint32_t{}); return true;
    case kInt64: visit(int64_t{}); return true;
    case kUint64: visit(uint64_t{}); return true;
    default: return false;
  }
}

template <typename T>
T narrowed(Whole value) {
  return static_cast<T>(value);
}

template <typename T>
T narrowed(double value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<T>(std::max(value, static_cast<double>(Limits::min())));
}

float canonical(double value) {
  return std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(value);
}

}  // namespace

template <typename Number>
void load_numbers(DataType type, const uint8_t* packed, std::span<Number> numbers) {
  const auto load_integers = [&](auto element) {
    for (size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(&element, packed + i * sizeof(element), sizeof(element));
      numbers[i] = static_cast<Number>(element);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number
    }
  };
  if (visit_integer(type, load_integers)) return;
  std::array<float, kChunkElements> floats;
  for (size_t done = 0; done < numbers.size(); done += kChunkElements) {
    const size_t count = std::min(kChunkElements, numbers.size() - done);
    numeric::convert(DataType::kFloat32, floats.data(), type, packed + size_bytes(type, done), count);
    std::copy_n(floats.begin(), count, &numbers[done]);
  }
}

template <typename Number>
void store_numbers(DataType type, uint8_t* packed, std::span<const Number> numbers) {
  const auto store_integers = [&](auto element) {
    for (size_t i = 0; i < numbers.size(); ++i) {
      element = narrowed<decltype(element)>(numbers[i]);
      std::memcpy(packed + i * sizeof(element), &element, sizeof(element));
    }
  };
  if (visit_integer(type, store_integers)) return;
  std::array<float, kChunkElements> floats;
  for (size_t done = 0; done < numbers.size(); done += kChunkElements) {
    const size_t count = std::min(kChunkElements, numbers.size() - done);
    for (size_t i = 0; i < count; ++i) floats[i] = canonical(static_cast<double>(numbers[done + i]));
    numeric::convert(type, packed + size_bytes(type, done), DataType::kFloat32, floats.data(), count);
  }
}

template void load_numbers(DataType, const uint8_t*, std::span<double>);
template void load_numbers(DataType, const uint8_t*, std::span<Whole>);
template void store_numbers(DataType, uint8_t*, std::span<const double>);
template void store_numbers(DataType, uint8_t*, std::span<const Whole>);

}  // namespace belay::library
