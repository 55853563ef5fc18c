// Element types. The numbers are those of CANN's DT_* constants, so the two convert by a cast.
#pragma once

#include <cstdint>

namespace belay {

enum class DataType : uint8_t {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 6,
  kUint16 = 7,
  kUint32 = 8,
  kInt64 = 9,
  kUint64 = 10,
  kFloat64 = 11,
  kBool = 12,
  kComplex64 = 16,
  kComplex128 = 17,
  kBfloat16 = 27,
  kOther = 28,  // an author's own struct, or a CANN type that Belay has no values for
  kInt4 = 29,
  kComplex32 = 33,
};

}  // namespace belay
