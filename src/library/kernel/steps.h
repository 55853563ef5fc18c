// The steps that the pages of the high-level API draw, as arithmetic on arrays:
//
//   const Array grown = exp(x - greatest(x));
//   result.write(grown / tree_sum(grown));
//
// Each step is one basic operation. It runs the loop of src/numeric that the basic call runs, and rounds to its type.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "base/data_type.h"
#include "belay/abi/opcode.h"
#include "numeric/exact.h"

namespace belay::library::steps {

// Packed lanes of one type. Copies and parts share their lanes, as spans do. An array of one lane stands for any number
// of them. That of an operand which the call left out is empty.
class Array {
 public:
  Array() {}
  // A scalar. In a step, it is first rounded to the type of the other operand.
  Array(float constant) : count_(1), constant_(constant), type_(DataType::kFloat32) {}
  // Lanes that are yet to be written. Their memory is the thread's own, and is used again.
  Array(DataType type, size_t count);
  Array(DataType type, uint8_t* bytes, size_t count) : bytes_(bytes), count_(count), type_(type) {}

  DataType type() const { return type_; }
  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  bool is_constant() const { return bytes_ == nullptr; }
  uint8_t* bytes() const { return is_constant() ? reinterpret_cast<uint8_t*>(&constant_) : bytes_; }

  // `first` must start a byte.
  Array part(size_t first, size_t count) const;
  // Converts the values to this array's type. Does nothing if the array is empty.
  void write(const Array& values) const;

 private:
  // Counts the users of some memory. That stays in one thread, and std::shared_ptr's atomics cost more than a short
  // step.
  class Use {
   public:
    explicit Use(int* users = nullptr) : users_(users) {
      if (users_ != nullptr) ++*users_;
    }
    Use(const Use& other) : Use(other.users_) {}
    Use& operator=(Use other) {
      std::swap(users_, other.users_);
      return *this;
    }
    ~Use() {
      if (users_ != nullptr) --*users_;
    }

   private:
    int* users_;
  };

  Use use_;
  uint8_t* bytes_ = nullptr;
  size_t count_ = 0;
  mutable float constant_ = 0;
  DataType type_ = DataType::kOther;
};

using Arrays = std::span<const Array>;

// Whether this thread's steps hold results of half and bfloat16 to their finite values, from now on.
void set_saturation(bool saturates);
// Does that to `x`, if they do.
void saturate(const Array& x);

// Always new lanes, which outlast the instruction that `x` came from.
Array converted(const Array& x, DataType type, isa::CastMode mode = isa::CastMode::kRint);
// Both return `x` itself if it has the type.
inline Array cast(const Array& x, DataType type) { return x.type() == type || x.empty() ? x : converted(x, type); }
inline Array floats(const Array& x) { return cast(x, DataType::kFloat32); }

// ---- Lane by lane, for float and half. A step has the type of its first operand that is no constant.
Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array operator/(const Array& a, const Array& b);
inline Array operator-(const Array& x) { return x * -1; }
Array maximum(const Array& a, const Array& b);
Array minimum(const Array& a, const Array& b);
Array abs(const Array& x);
Array sqrt(const Array& x);
Array exp(const Array& x);
Array ln(const Array& x);
// (e^2x - 1) / (e^2x + 1), without overflow. The steps are in float, and only the result has the type of `x`.
Array tanh_quotient(const Array& x);
// Whole numbers, as floats.
Array rounded(const Array& x, isa::CastMode mode);
// Floats. It stands for steps that no page gives.
Array exact(numeric::Exact function, const Array& x);

// A mask has one bit for each lane, lowest first, in an array of kUint8 that is as long as the data.
Array operator<(const Array& a, const Array& b);
Array operator==(const Array& a, const Array& b);
Array select(const Array& mask, const Array& if_set, const Array& if_clear);

// ---- From all lanes to one. The trees join neighbours and round at each level, as the basic reductions do.
Array tree_sum(const Array& x);
// These three give floats. Among extremes, the first NaN wins.
Array tree_product(const Array& x);
Array greatest(const Array& x);
Array least(const Array& x);

}  // namespace belay::library::steps

namespace belay::library {
using steps::Array;
using steps::Arrays;
}  // namespace belay::library
