// The narrow fields of the parameter structs. A field holds what the chip's would, and remembers a value that it cut:
//
//   params.srcRepStride = 256;      // holds 0
//   Muls(..., 2, params);           // reports the line above, since its second repeat needs the stride
//
// A class cannot stand for an integer everywhere, as in std::min(params.blockLen, length). A source that does not
// compile is built again with BELAY_PLAIN_FIELDS; see toolchain/fallbacks.h.
#pragma once

#include <cstdint>
#include <type_traits>

#include "belay/abi/kernel/device.h"

namespace belay::kernel {

// The core's number for a value that was cut. The struct stays small, and its address does not escape.
using Cut = uint8_t;
constexpr Cut kNoCut = 0;
constexpr Cut kCutInConstant = UINT8_MAX;  // by the compiler, so nothing more is known

#pragma GCC visibility push(default)
// Without a line, it takes its caller's from the debug information.
Cut note_cut(SourceLocation where, int64_t given, uint32_t kept, uint32_t field_bits);
// What a field that holds `kept` was meant to hold.
int64_t value_before(Cut cut, uint32_t kept);
void report_cut(Call call, const char* field, Cut cut, uint32_t kept);
// `cuts` lie as the strides do.
void report_cut_strides(const char* api, SourceLocation where, Strides cuts, Strides strides, bool has_two_sources,
                        int64_t repeats);
// For a stride that only a second repeat needs.
void report_cut_repeat_stride(Call call, const char* field, Cut cut, uint32_t kept, int64_t repeats);
#pragma GCC visibility pop

template <typename T>
class GivenField;

// No integer converts to it, or `tail ? 1 : params.blockLen` would be ambiguous.
template <typename T>
class WatchedField {
 public:
  WatchedField() = default;
  BELAY_INLINE constexpr explicit WatchedField(T value, T cut = kNoCut) : value_(value), cut_(cut) {}

  BELAY_INLINE constexpr WatchedField& operator=(GivenField<T> given) {
    value_ = given.value_;
    cut_ = given.cut_;
    return *this;
  }

  BELAY_INLINE constexpr operator T&() { return value_; }
  BELAY_INLINE constexpr operator const T&() const { return value_; }
  BELAY_INLINE constexpr Cut cut() const { return static_cast<Cut>(cut_); }

  // A later step may undo a cut, as in `= 70000` and `-= 10000`, or keep its harm, as in `/= 32`.
#define BELAY_COMPOUND(op)                                                                                    \
  template <typename U, std::enable_if_t<!std::is_floating_point_v<U>, int> = 0>                              \
  BELAY_INLINE constexpr WatchedField& operator op##=(const U& operand) {                                     \
    const auto result = value_ op operand;                                                                    \
    const bool is_known = cut_ != kNoCut && cut_ != kCutInConstant;                                           \
    const auto meant = is_known ? int64_t(value_before(cut(), value_) op int64_t(operand)) : int64_t(result); \
    value_ = static_cast<T>(result);                                                                          \
    cut_ = cut_of(meant, value_, {});                                                                         \
    return *this;                                                                                             \
  }
  BELAY_COMPOUND(+)
  BELAY_COMPOUND(-)
  BELAY_COMPOUND(*)
  BELAY_COMPOUND(/)
  BELAY_COMPOUND(%)
  BELAY_COMPOUND(<<)
  BELAY_COMPOUND(>>)
  BELAY_COMPOUND(&)
  BELAY_COMPOUND(|)
  BELAY_COMPOUND(^)
#undef BELAY_COMPOUND

  BELAY_INLINE constexpr WatchedField& operator++() { return *this += 1; }
  BELAY_INLINE constexpr WatchedField& operator--() { return *this -= 1; }
  BELAY_INLINE constexpr T operator++(int) { return static_cast<T>(++*this - 1); }
  BELAY_INLINE constexpr T operator--(int) { return static_cast<T>(--*this + 1); }

 protected:
  BELAY_INLINE static constexpr Cut cut_of(int64_t given, T kept, SourceLocation where) {
    if (given == kept) return kNoCut;
    return __builtin_is_constant_evaluated() ? kCutInConstant : note_cut(where, given, kept, 8 * sizeof(T));
  }

 private:
  T value_;
  T cut_;  // as wide as the value, so that there is no padding and a C printf finds just the value
};

// A field on its way into a struct.
template <typename T>
class GivenField : public WatchedField<T> {
 public:
  constexpr GivenField() : WatchedField<T>(0) {}
  BELAY_INLINE constexpr GivenField(const WatchedField<T>& field) : WatchedField<T>(field) {}

  // The device compiler has rules of its own for floating values, which plain fields leave visible.
  template <typename U, std::enable_if_t<std::is_convertible_v<U, T> && !std::is_floating_point_v<U>, int> = 0>
  BELAY_INLINE constexpr GivenField(U given, SourceLocation where = SourceLocation::here())
      : WatchedField<T>(static_cast<T>(given),
                        WatchedField<T>::cut_of(static_cast<int64_t>(given), static_cast<T>(given), where)) {}
};

// A program's sources may differ in this, so the tag keeps the linker from mixing their functions.
#ifdef BELAY_PLAIN_FIELDS
#define BELAY_PARAMS [[gnu::abi_tag("plain")]]
constexpr bool kWatchesFields = false;
#else
#define BELAY_PARAMS
constexpr bool kWatchesFields = true;
#endif

template <typename T>
constexpr bool kIsWatched = kWatchesFields&& std::is_unsigned_v<T> && sizeof(T) < sizeof(int64_t);

template <typename T>
BELAY_INLINE constexpr Cut cut_of(const WatchedField<T>& field) {
  return field.cut();
}
template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
BELAY_INLINE constexpr Cut cut_of(T /*plain*/) {
  return kNoCut;
}

// The value of a field that the call depends on.
template <typename Field>
BELAY_INLINE Field needed(const Call& call, const char* name, const Field& field) {
  if (const Cut cut = cut_of(field)) report_cut(call, name, cut, static_cast<uint32_t>(field));
  return field;
}

template <typename Field>
BELAY_INLINE void check_repeat_stride(const Call& call, const char* name, const Field& field, int64_t repeats) {
  if (const Cut cut = cut_of(field)) report_cut_repeat_stride(call, name, cut, static_cast<uint32_t>(field), repeats);
}

}  // namespace belay::kernel

// The type of a field; and that of a constructor's parameter, or of an aggregate's field.
template <typename T>
using BelayField = std::conditional_t<belay::kernel::kIsWatched<T>, belay::kernel::WatchedField<T>, T>;
template <typename T>
using BelayGiven = std::conditional_t<belay::kernel::kIsWatched<T>, belay::kernel::GivenField<T>, T>;

// In a struct's `belay_check(call)`, which each call that takes the struct runs: this call depends on the field.
#define BELAY_NEEDS(field) belay::kernel::needed(call, #field, field)
// The same for a vector call's stride between its `repeats`.
#define BELAY_REPEATS_NEED(field) belay::kernel::check_repeat_stride(call, #field, field, repeats)
