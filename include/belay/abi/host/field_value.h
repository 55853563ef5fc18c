// The arguments of a tiling struct's setters. Each converts from what the author wrote, and so sees the value before it
// is cut and the line that it came from, while the setter stays one plain function. C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "belay/abi/data_type.h"
#include "belay/abi/source_location.h"

namespace belay::host {

// One call of a setter. A long double holds every 64-bit integer.
struct Setting {
  const char* struct_name;
  const char* field_name;
  DataType field_type;
  long double given;
  bool is_all_ones;  // -1, signed or not
  SourceLocation where;
};

[[gnu::visibility("default")]] void note_setting(const Setting& setting);
[[gnu::visibility("default")]] void note_short_array(const char* field_name, size_t field_count, size_t given_count,
                                                     void* rest, size_t rest_bytes, SourceLocation where);

template <typename T>
class FieldValue {
  template <typename From>
  using IsNumber = std::is_arithmetic<typename std::decay<From>::type>;

 public:
  FieldValue() = default;

  template <typename From, typename std::enable_if<IsNumber<From>::value, int>::type = 0>
  FieldValue(From given, BELAY_CALLER)
      : value_(static_cast<T>(given)),
        given_(given),
        is_all_ones_(given == static_cast<From>(-1) && (std::is_signed<From>::value || sizeof(From) >= sizeof(int))),
        where_(where) {}

  // An enumerator, or an object that converts.
  template <typename From,
            typename std::enable_if<!IsNumber<From>::value && std::is_convertible<From, T>::value, int>::type = 0>
  FieldValue(const From& given) : value_(given) {}

  // `belay` defines the macro for an operator's host side. Elsewhere a setter stays a plain store.
  T take([[gnu::unused]] const char* struct_name, [[gnu::unused]] const char* field_name) const {
#ifdef BELAY_CHECK_SETTERS
    if (where_.line != 0) note_setting({struct_name, field_name, number_type_of<T>(), given_, is_all_ones_, where_});
#endif
    return value_;
  }

 private:
  T value_{};
  long double given_ = 0;
  bool is_all_ones_ = false;
  SourceLocation where_;
};

template <typename T>
class FieldArray {
 public:
  template <typename Pointer, typename std::enable_if<std::is_convertible<Pointer, const T*>::value, int>::type = 0>
  FieldArray(Pointer values) : values_(values) {}

  template <size_t Count>
  FieldArray(const T (&values)[Count], BELAY_CALLER) : values_(values), count_(Count), where_(where) {}

  // CANN reads the field's whole length. From an array known to be shorter, Belay reads what there is and leaves the
  // rest unset.
  void copy_to(T* field, size_t field_count, const char* field_name) const {
    std::memmove(field, values_, (count_ < field_count ? count_ : field_count) * sizeof(T));
    if (count_ < field_count)
      note_short_array(field_name, field_count, count_, field + count_, (field_count - count_) * sizeof(T), where_);
  }

 private:
  const T* values_;
  size_t count_ = SIZE_MAX;
  SourceLocation where_;
};

}  // namespace belay::host
