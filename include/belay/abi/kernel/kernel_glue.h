// Helpers of the CANN-spelled kernel headers. They live here because under `using namespace AscendC` every name in
// that namespace can clash with one of the author's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "belay/abi/kernel/device.h"
#include "belay/abi/kernel/hooks.h"
#include "belay/abi/kernel/scalar_access.h"
#include "belay/abi/narrow_float.h"

namespace belay::kernel {

// Two to a byte, so only whole tensors of them make sense.
struct Int4 {
  Int4() = default;
  constexpr Int4(int value) : nibble(value & 0xF) {}

  uint8_t nibble;
};

template <typename Part>
struct Complex {
  Part real;
  Part imag;
  Complex() = default;
  constexpr Complex(Part real_part, Part imag_part = 0) : real(real_part), imag(imag_part) {}
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr Complex(T real_part) : real(real_part), imag(0) {}
};

// What a tensor of T holds. TensorTrait specialises it.
template <typename T>
struct Element {
  using Type = T;
};

// A scalar argument takes its type from the tensors beside it.
template <typename T>
using Scalar = typename Element<T>::Type;

template <typename T>
constexpr DataType kNarrowType = DataType::kOther;
template <DataType Type>
constexpr DataType kNarrowType<fp::Narrow<Type>> = Type;

template <typename T>
constexpr DataType data_type_of() {
  using U = std::remove_cv_t<Scalar<T>>;
  if constexpr (std::is_integral_v<U> || std::is_same_v<U, float> || std::is_same_v<U, double>) {
    return number_type_of<U>();
  } else {
    return std::is_same_v<U, fp::Half>            ? DataType::kFloat16
           : std::is_same_v<U, fp::Bfloat16>      ? DataType::kBfloat16
           : std::is_same_v<U, Int4>              ? DataType::kInt4
           : std::is_same_v<U, Complex<fp::Half>> ? DataType::kComplex32
           : std::is_same_v<U, Complex<float>>    ? DataType::kComplex64
           : std::is_same_v<U, Complex<double>>   ? DataType::kComplex128
                                                  : kNarrowType<U>;
  }
}

// A tensor of these counts two elements to a byte.
template <typename T>
constexpr bool kIsNibble = data_type_of<T>() == DataType::kInt4 || data_type_of<T>() == DataType::kFloat4E2M1
                           || data_type_of<T>() == DataType::kFloat4E1M2;

template <typename T>
constexpr uint64_t bytes_of(uint64_t elements) {
  return kIsNibble<T> ? elements / 2 : elements * sizeof(Scalar<T>);
}

template <typename T>
constexpr uint64_t elements_in(uint64_t bytes) {
  return kIsNibble<T> ? bytes * 2 : bytes / sizeof(Scalar<T>);
}

// Naming this runs its initialiser when the kernel library loads.
template <Use Which, typename Dependent = void>
inline const bool kUses = declare_use(Which);

// `Dependent` keeps a template that is never instantiated from counting.
template <Use Which, typename Dependent>
constexpr void note_use() {
  static_cast<void>(&kUses<Which, std::conditional_t<true, void, Dependent>>);
}

template <typename T>
inline uint64_t bits_of(const T& value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
  return bits;
}

template <typename T>
inline View immediate(const T& value) {
  return {bits_of(value), 0, 0, 0, 0, Space::kImmediate, data_type_of<T>()};
}

// The `mask` of a repeat call: a number of leading lanes, or an array of bits.
class Mask {
 public:
  template <typename T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
  Mask(T lanes) : lanes_(static_cast<uint64_t>(lanes)) {}
  Mask(const uint64_t* bits) : bits_(bits) {}

  Extent repeated(int64_t repeats, bool sets_mask = true) const {
    using Form = Extent::Form;
    return {!sets_mask ? Form::kRegister : bits_ != nullptr ? Form::kBits : Form::kPrefix, lanes_, bits_, repeats};
  }

 private:
  uint64_t lanes_ = 0;
  const uint64_t* bits_ = nullptr;
};

inline Extent counted(int64_t count, bool sets_mask = true) {
  return {sets_mask ? Extent::Form::kCount : Extent::Form::kCountOrRegister, static_cast<uint64_t>(count)};
}

// Operators take no default arguments, so the place is caught as an operand converts.
template <typename T>
struct Located {
  Located(const T& operand, SourceLocation place = SourceLocation::here()) : value(operand), where(place) {}
  const T& value;
  SourceLocation where;
};

template <typename T>
PrintArgument print_argument(const T& value) {
  using Kind = PrintArgument::Kind;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {std::is_unsigned_v<T> ? Kind::kUnsigned : Kind::kSigned, sizeof(T), static_cast<uint64_t>(value),
            static_cast<double>(value)};
  } else if constexpr (std::is_convertible_v<T, double>) {
    return {Kind::kReal, sizeof(double), 0, static_cast<double>(value)};
  } else {
    return {Kind::kPointer, sizeof(void*), reinterpret_cast<uint64_t>(static_cast<const volatile void*>(value)), 0};
  }
}

template <typename... Args>
void check(const Call& call, const char* expression, bool holds, const char* format = "", const Args&... args) {
  if (holds) return;
  const PrintArgument arguments[] = {print_argument(args)..., {}};
  fail_assertion(call, expression, format, arguments, sizeof...(Args));
}

}  // namespace belay::kernel

#define BELAY_UNWRAP(...) __VA_ARGS__

// Kernels pass calls around as pointers of CANN's own signatures, which have no place for the caller's line. This
// overload takes any such signature. No direct call can choose it, since only a pointer's type gives `Void`.
#define BELAY_ADDRESSABLE(Name, Template, Arguments)                       \
  template <BELAY_UNWRAP Template, typename Void, typename... Rest>        \
  Void Name(const LocalTensor<T>& dst, Rest... rest) {                     \
    Name<BELAY_UNWRAP Arguments>(dst, rest..., ::belay::SourceLocation()); \
  }
