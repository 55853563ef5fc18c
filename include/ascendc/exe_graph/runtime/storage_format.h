// A tensor's formats, and what is known of it before its shape is.
#pragma once

#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

namespace gert {

// Where axes of length 1 are put into a shape: "1100" makes {1, 1, a, b} of {a, b}.
class [[gnu::visibility("default")]] ExpandDimsType {
 public:
  using AxisIndex = uint64_t;
  static constexpr AxisIndex kMaxExpandSize = 56;

  ExpandDimsType() = default;
  explicit ExpandDimsType(const ge::char_t* expand_dims_type);
  explicit ExpandDimsType(int64_t reshape_type_mask) : bits_(static_cast<uint64_t>(reshape_type_mask)) {}

  AxisIndex GetFullSize() const { return bits_ >> kMaxExpandSize; }
  bool IsExpandIndex(AxisIndex index) const { return index < kMaxExpandSize && (bits_ >> index & 1) != 0; }
  void SetExpandIndex(AxisIndex index) { bits_ |= index < kMaxExpandSize ? uint64_t{1} << index : 0; }
  ge::graphStatus Expand(const Shape& shape, Shape& out_shape) const;
  ge::graphStatus Expand(Shape & shape) const { return Expand(Shape(shape), shape); }
  bool operator==(const ExpandDimsType& other) const { return bits_ == other.bits_; }

 private:
  uint64_t bits_ = 0;
};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin_format, ge::Format storage_format, const ExpandDimsType& expand_dims_type)
      : origin_(origin_format), storage_(storage_format), expansion_(expand_dims_type) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  ExpandDimsType GetExpandDimsType() const { return expansion_; }
  ExpandDimsType& MutableExpandDimsType() { return expansion_; }
  void SetOriginFormat(ge::Format origin_format) { origin_ = origin_format; }
  void SetStorageFormat(ge::Format storage_format) { storage_ = storage_format; }
  void SetExpandDimsType(const ExpandDimsType& expand_dims_type) { expansion_ = expand_dims_type; }
  bool operator==(const StorageFormat& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_ && expansion_ == other.expansion_;
  }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
  ExpandDimsType expansion_;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc() = default;
  CompileTimeTensorDesc(ge::DataType data_type, const StorageFormat& format) : dtype_(data_type), format_(format) {}

  ge::DataType GetDataType() const { return dtype_; }
  void SetDataType(ge::DataType data_type) { dtype_ = data_type; }
  const StorageFormat& GetFormat() const { return format_; }
  StorageFormat& MutableFormat() { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
  void SetExpandDimsType(const ExpandDimsType& expand_dims_type) { format_.SetExpandDimsType(expand_dims_type); }
  bool IsExist() const { return exists_; }
  void SetExist(bool exist) { exists_ = exist; }

 private:
  ge::DataType dtype_ = ge::DT_FLOAT;
  bool exists_ = true;
  StorageFormat format_;
};

}  // namespace gert
