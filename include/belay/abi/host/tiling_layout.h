// Reflection and serialisation for the classes that BEGIN_TILING_DATA_DEF makes.
//
// Each field macro adds one overload of belay_field(FieldIndex<i>, visitor). Fields are plain members, so a tiling
// object allocates nothing and copies safely.
//
// Like every host header, this uses only C++11's library: a sunk tiling function is compiled as C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "belay/abi/data_type.h"

namespace belay::host {

// A tiling struct, or one field of it.
struct Field {
  std::string name;
  std::string struct_name;  // empty for a number or an array of them
  DataType type = DataType::kOther;
  bool is_array = false;
  bool is_library_struct = false;
  uint64_t offset_bytes = 0;  // within the enclosing struct
  uint64_t bytes = 0;
  std::vector<Field> members;
};

constexpr size_t kStructAlignmentBytes = 8;

constexpr size_t aligned(size_t offset_bytes, size_t alignment_bytes) {
  return (offset_bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
}

template <int Index>
struct FieldIndex {};

template <typename Tiling>
struct IsLibraryTiling : std::false_type {};

template <int Count>
struct FirstFields {
  template <typename Tiling, typename Visitor>
  static void visit(const Tiling& tiling, Visitor& visitor) {
    FirstFields<Count - 1>::visit(tiling, visitor);
    tiling.belay_field(FieldIndex<Count - 1>(), visitor);
  }
};

template <>
struct FirstFields<0> {
  template <typename Tiling, typename Visitor>
  static void visit(const Tiling& /*tiling*/, Visitor& /*visitor*/) {}
};

// Lays fields out as CANN does: numbers align to their size, structs to 8, and every struct ends on 8.
// With somewhere to write, it writes the values; with something to describe, it adds the fields to that.
class Serializer {
 public:
  Serializer(uint8_t* out, Field* description) : out_(out), description_(description) {}

  template <typename Tiling>
  size_t run(const Tiling& tiling) {
    FirstFields<Tiling::kBelayFieldCount>::visit(tiling, *this);
    const size_t bytes = aligned(end_bytes_, kStructAlignmentBytes);
    if (description_ != nullptr) {
      description_->struct_name = Tiling::belay_name();
      description_->is_library_struct = IsLibraryTiling<Tiling>::value;
      description_->bytes = bytes;
    }
    return bytes;
  }

  template <typename T>
  void numbers(const char* name, const T* values, size_t count, bool is_array) {
    static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value,
                  "a tiling field is a number; use TILING_DATA_FIELD_DEF_STRUCT for a struct");
    const size_t offset_bytes = aligned(end_bytes_, sizeof(T));
    end_bytes_ = offset_bytes + count * sizeof(T);
    if (out_ != nullptr) std::memcpy(out_ + offset_bytes, values, count * sizeof(T));
    if (description_ != nullptr) add_numbers(name, offset_bytes, count * sizeof(T), number_type_of<T>(), is_array);
  }

  template <typename Tiling>
  void nested(const char* name, const Tiling& tiling) {
    const size_t offset_bytes = aligned(end_bytes_, kStructAlignmentBytes);
    Serializer inner(out_ == nullptr ? nullptr : out_ + offset_bytes,
                     description_ == nullptr ? nullptr : &add(name, offset_bytes));
    end_bytes_ = offset_bytes + inner.run(tiling);
  }

 private:
  [[gnu::visibility("default")]] Field& add(const char* name, size_t offset_bytes);
  [[gnu::visibility("default"), gnu::cold]] void add_numbers(const char* name, size_t offset_bytes, size_t bytes,
                                                             DataType type, bool is_array);

  uint8_t* out_;
  Field* description_;
  size_t end_bytes_ = 0;
};

// With the null pointers spelt out, an optimiser folds the size to a constant, and saving to plain stores.
template <typename Tiling>
[[gnu::flatten]] size_t save_or_measure(const Tiling& tiling, uint8_t* out) {
  return out == nullptr ? Serializer(nullptr, nullptr).run(tiling) : Serializer(out, nullptr).run(tiling);
}

}  // namespace belay::host
