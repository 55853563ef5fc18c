// The steps that the pages of the high-level API draw, as arithmetic on arrays:
//
//   const Array grown = exp(x - greatest(x));
//   result.write(grown / tree_sum(grown));
//
// Each step is one basic operation. It runs the loop of src/numeric that the basic call runs, and rounds to its type.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/data_type.h"
#include "belay/abi/opcode.h"

namespace belay::library::steps {

// Packed lanes of one type. Copies and parts share their lanes, as spans do. An array of one lane stands for any number
// of them. That of an operand which the call left out is empty.
class Array {
 public:
  Array() = default;
  // A scalar. In a step, it is first rounded to the type of the other operand.
  Array(float constant);
  // Lanes that are yet to be written. Their memory is the thread's own, and is used again.
  Array(DataType type, size_t count);
  Array(DataType type, uint8_t* bytes, size_t count) : bytes_(bytes), count_(count), type_(type) {}

  DataType type() const { return type_; }
  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  bool is_constant() const { return is_constant_; }
  uint8_t* bytes() const { return bytes_; }

  // `first` must start a byte.
  Array part(size_t first, size_t count) const;
  // Converts the values to this array's type. Does nothing if the array is empty.
  void write(const Array& values) const;

 private:
  std::shared_ptr<void> owner_;
  uint8_t* bytes_ = nullptr;
  size_t count_ = 0;
  DataType type_ = DataType::kOther;
  bool is_constant_ = false;
};

using Arrays = std::span<const Array>;

// Both return `x` itself if it has the type.
Array cast(const Array& x, DataType type, isa::CastMode mode = isa::CastMode::kRint);
inline Array floats(const Array& x) { return cast(x, DataType::kFloat32); }

// Floats that outlast the instruction which `x` came from.
Array kept_floats(const Array& x);

// ---- Lane by lane, for floating types. A step has the type of its first operand that is no constant.
Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array operator/(const Array& a, const Array& b);
inline Array operator-(const Array& x) { return x * -1; }
Array maximum(const Array& a, const Array& b);
Array minimum(const Array& a, const Array& b);
Array abs(const Array& x);
Array sqrt(const Array& x);
Array rsqrt(const Array& x);
Array exp(const Array& x);
Array ln(const Array& x);
// Whole numbers, as floats.
Array rounded(const Array& x, isa::CastMode mode);

// A mask has one bit for each lane, lowest first, in an array of kUint8 that is as long as the data.
Array operator<(const Array& a, const Array& b);
Array operator==(const Array& a, const Array& b);
Array select(const Array& mask, const Array& if_set, const Array& if_clear);

// ---- From all lanes to one. The trees join neighbours and round at each level, as the basic reductions do.
Array tree_sum(const Array& x);
Array tree_product(const Array& x);
// As floats. A NaN wins.
Array greatest(const Array& x);
Array least(const Array& x);

}  // namespace belay::library::steps

namespace belay::library {
using steps::Array;
using steps::Arrays;
}  // namespace belay::library
