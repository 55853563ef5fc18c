// BEGIN_TILING_DATA_DEF and its family.
#pragma once

// Operators rely on CANN's headers to bring these in.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "belay/abi/host/field_value.h"
#include "belay/abi/host/tiling_layout.h"
#include "belay/abi/source_location.h"
#include "graph/ascend_string.h"

namespace optiling {

class [[gnu::visibility("default")]] TilingDef {
 public:
  size_t GetDataSize() const {
    belay_write_through(false);
    return belay_serialize(nullptr, nullptr);
  }

  // In CANN the fields then live at `dataPtr`. Here they reach it at GetDataSize, when the object goes, and when the
  // tiling function returns.
  void SetDataPtr(void* dataPtr, BELAY_CALLER);

  // A buffer that is too small is left alone: that is a finding under `belay`, and a line on standard error elsewhere.
  ge::graphStatus SaveToBuffer(void* pdata, size_t capacity, BELAY_CALLER) const;

  virtual size_t belay_serialize(uint8_t * out, belay::host::Field * description) const = 0;

  virtual size_t belay_object_bytes() const = 0;

  // The fields that this then changes go into `source` too, when this ends.
  void belay_share_fields_of(const TilingDef& source);

 protected:
  TilingDef() = default;
  TilingDef(const TilingDef&) = default;
  ~TilingDef() = default;

  // In CANN an assigned struct shares its source's bytes. No page says so, but CANN's libraries rely on it.
  [[gnu::always_inline]] TilingDef& operator=([[maybe_unused]] const TilingDef& source) {
#ifdef BELAY_IN_LIBRARY
    if (&source != this) belay_share_fields_of(source);
#endif
    return *this;
  }

  void belay_write_through(bool is_last) const {
    if (is_linked_) write_to_data_pointer(is_last);
  }

 private:
  void write_to_data_pointer(bool is_last) const;

  mutable bool is_linked_ = false;  // to a data pointer, or to another struct
};

}  // namespace optiling

namespace belay::host {

// `name` is an operator type, or that with _<key> for the struct of one tiling key.
[[gnu::visibility("default")]] bool register_tiling_struct(const char* name, const optiling::TilingDef& tiling,
                                                           SourceLocation where);

}  // namespace belay::host

#define BEGIN_TILING_DATA_DEF(Name)                                     \
  class Name : public ::optiling::TilingDef {                           \
    static constexpr int kBelayFirstField = __COUNTER__ + 1;            \
                                                                        \
   public:                                                              \
    Name() = default;                                                   \
    explicit Name(std::nullptr_t /*memory*/) {}                         \
    ~Name() { belay_write_through(true); }                              \
    size_t belay_object_bytes() const override { return sizeof(Name); } \
    static const char* belay_name() { return #Name; }

#define BELAY_TILING_FIELD(...)                                                                                 \
  template <typename Visitor>                                                                                   \
  void belay_field(::belay::host::FieldIndex<__COUNTER__ - kBelayFirstField> /*index*/, Visitor& belay_visitor) \
      const {                                                                                                   \
    belay_visitor.__VA_ARGS__;                                                                                  \
  }

// CANN's documentation promises no value for a field that is never set, so `belay` leaves it for its checks to fill.
// The tests of CANN's own libraries state that it is 0, and so their operators may rely on that.
#if defined(BELAY_CHECK_SETTERS) && !defined(BELAY_IN_LIBRARY)
#define BELAY_FIELD_START
#else
#define BELAY_FIELD_START \
  {}
#endif

#define TILING_DATA_FIELD_DEF(Type, name) BELAY_NUMBER_FIELD(Type, name, BELAY_FIELD_START)
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) BELAY_ARRAY_FIELD(Type, count, name, BELAY_FIELD_START)

#define BELAY_NUMBER_FIELD(Type, name, start)                                                                       \
 public:                                                                                                            \
  void set_##name(::belay::host::FieldValue<Type> belay_value) { name##_ = belay_value.take(belay_name(), #name); } \
  Type get_##name() const { return name##_; }                                                                       \
  BELAY_TILING_FIELD(numbers(#name, &name##_, 1, false))                                                            \
 private:                                                                                                           \
  Type name##_ start;                                                                                               \
                                                                                                                    \
 public:

#define BELAY_ARRAY_FIELD(Type, count, name, start)                                                                \
 public:                                                                                                           \
  void set_##name(::belay::host::FieldArray<Type> belay_values) { belay_values.copy_to(name##_, (count), #name); } \
  Type* get_##name() const { return name##_; }                                                                     \
  BELAY_TILING_FIELD(numbers(#name, name##_, (count), true))                                                       \
 private:                                                                                                          \
  mutable Type name##_[count] start;                                                                               \
                                                                                                                   \
 public:

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
 public:                                         \
  Type name;                                     \
  BELAY_TILING_FIELD(nested(#name, name))

#define END_TILING_DATA_DEF                                                                            \
 public:                                                                                               \
  static constexpr int kBelayFieldCount = __COUNTER__ - kBelayFirstField;                              \
  size_t belay_serialize(uint8_t* belay_out, ::belay::host::Field* belay_description) const override { \
    if (belay_description == nullptr) return ::belay::host::save_or_measure(*this, belay_out);         \
    return ::belay::host::Serializer(belay_out, belay_description).run(*this);                         \
  }                                                                                                    \
  }                                                                                                    \
  ;

#define REGISTER_TILING_DATA_CLASS(op_type, Name)      \
  static const bool belay_registered_##op_type##Name = \
      ::belay::host::register_tiling_struct(#op_type, Name(), {__FILE__, __LINE__});
