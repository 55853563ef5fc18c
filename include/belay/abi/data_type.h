// The table of element types. Belay's enumeration, CANN's, the kernel's macros and Python's dtypes are all made from
// it. Belay's numbers are CANN's, so the two convert by a cast. Compiles as C++11.
#pragma once

#include <cstdint>
#include <type_traits>

// clang-format off
// X(CANN's name, number, bits, enumerator, kind, NumPy's name, a kernel's name, code in a .npy file)
// A type that has the code of an earlier row is widened to that row's type in a file.
#define BELAY_VALUE_TYPES(X) \
  X(DT_FLOAT16, 1, 16, kFloat16, kFloating, "float16", "half", "f2") \
  X(DT_BF16, 27, 16, kBfloat16, kFloating, "bfloat16", "bfloat16_t", "V2") \
  X(DT_FLOAT, 0, 32, kFloat32, kFloating, "float32", "float", "f4") \
  X(DT_DOUBLE, 11, 64, kFloat64, kFloating, "float64", "double", "f8") \
  X(DT_INT8, 2, 8, kInt8, kSigned, "int8", "int8_t", "i1") \
  X(DT_INT16, 6, 16, kInt16, kSigned, "int16", "int16_t", "i2") \
  X(DT_INT32, 3, 32, kInt32, kSigned, "int32", "int32_t", "i4") \
  X(DT_INT64, 9, 64, kInt64, kSigned, "int64", "int64_t", "i8") \
  X(DT_INT4, 29, 4, kInt4, kSigned, "int4", "int4b_t", "i1") \
  X(DT_UINT8, 4, 8, kUint8, kUnsigned, "uint8", "uint8_t", "u1") \
  X(DT_UINT16, 7, 16, kUint16, kUnsigned, "uint16", "uint16_t", "u2") \
  X(DT_UINT32, 8, 32, kUint32, kUnsigned, "uint32", "uint32_t", "u4") \
  X(DT_UINT64, 10, 64, kUint64, kUnsigned, "uint64", "uint64_t", "u8") \
  X(DT_BOOL, 12, 8, kBool, kUnsigned, "bool", "bool", "b1") \
  X(DT_COMPLEX64, 16, 64, kComplex64, kComplex, "complex64", "complex64", "c8") \
  X(DT_COMPLEX128, 17, 128, kComplex128, kComplex, "complex128", "::belay::kernel::Complex<double>", "c16") \
  X(DT_COMPLEX32, 33, 32, kComplex32, kComplex, "complex32", "complex32", "c8") \
  X(DT_FLOAT8_E4M3FN, 36, 8, kFloat8E4M3, kFloating, "float8_e4m3fn", "fp8_e4m3fn_t", "f4") \
  X(DT_FLOAT8_E5M2, 35, 8, kFloat8E5M2, kFloating, "float8_e5m2", "fp8_e5m2_t", "f4") \
  X(DT_FLOAT8_E8M0, 37, 8, kFloat8E8M0, kFloating, "float8_e8m0fnu", "fp8_e8m0_t", "f4") \
  X(DT_HIFLOAT8, 34, 8, kHifloat8, kFloating, "hifloat8", "hifloat8_t", "f4") \
  X(DT_FLOAT4_E2M1, 40, 4, kFloat4E2M1, kFloating, "float4_e2m1fn", "fp4x2_e2m1_t", "f4") \
  X(DT_FLOAT4_E1M2, 41, 4, kFloat4E1M2, kFloating, "float4_e1m2", "fp4x2_e1m2_t", "f4")

// X(CANN's name, number, bits, -) for the types whose values Belay cannot read or write. 0 bits: no fixed size.
#define BELAY_OPAQUE_TYPES(X) \
  X(DT_STRING, 13, 0, -) X(DT_DUAL_SUB_INT8, 14, 8, -) X(DT_DUAL_SUB_UINT8, 15, 8, -) X(DT_QINT8, 18, 8, -) \
  X(DT_QINT16, 19, 16, -) X(DT_QINT32, 20, 32, -) X(DT_QUINT8, 21, 8, -) X(DT_QUINT16, 22, 16, -) \
  X(DT_RESOURCE, 23, 64, -) X(DT_STRING_REF, 24, 0, -) X(DT_DUAL, 25, 40, -) X(DT_VARIANT, 26, 64, -) \
  X(DT_UNDEFINED, 28, 0, -) X(DT_UINT1, 30, 1, -) X(DT_INT2, 31, 2, -) X(DT_UINT2, 32, 2, -) \
  X(DT_FLOAT6_E3M2, 38, 6, -) X(DT_FLOAT6_E2M3, 39, 6, -)

#define BELAY_GRAPH_DATA_TYPES(X) BELAY_VALUE_TYPES(X) BELAY_OPAQUE_TYPES(X)
// clang-format on

namespace belay {

#define BELAY_ENUMERATOR(cann_name, number, bits, enumerator, ...) enumerator = (number),
// kOther is an author's own struct, or no type at all. An opaque type has its number and no enumerator.
enum class DataType : uint8_t { BELAY_VALUE_TYPES(BELAY_ENUMERATOR) kOther = 28 };
#undef BELAY_ENUMERATOR

// For a built-in number. An enumeration counts as unsigned.
template <typename T>
constexpr DataType number_type_of() {
  return std::is_same<T, bool>::value       ? DataType::kBool
         : std::is_floating_point<T>::value ? (sizeof(T) == 4 ? DataType::kFloat32 : DataType::kFloat64)
         : sizeof(T) == 1                   ? (std::is_signed<T>::value ? DataType::kInt8 : DataType::kUint8)
         : sizeof(T) == 2                   ? (std::is_signed<T>::value ? DataType::kInt16 : DataType::kUint16)
         : sizeof(T) == 4                   ? (std::is_signed<T>::value ? DataType::kInt32 : DataType::kUint32)
                                            : (std::is_signed<T>::value ? DataType::kInt64 : DataType::kUint64);
}

}  // namespace belay
