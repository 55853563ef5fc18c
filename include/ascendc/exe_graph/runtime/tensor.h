// gert::Tensor and its format.
#pragma once

#include "belay/abi/source_location.h"
#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

namespace belay::host {

// Remembers that a tensor's data was asked for and was null, in case the tiling function goes on to crash.
[[gnu::visibility("default")]] void note_null_data(SourceLocation where);

}  // namespace belay::host

namespace gert {

class ExpandDimsType {};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin_format, ge::Format storage_format, const ExpandDimsType& /*expand_dims_type*/)
      : origin_(origin_format), storage_(storage_format) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  void SetOriginFormat(ge::Format origin_format) { origin_ = origin_format; }
  void SetStorageFormat(ge::Format storage_format) { storage_ = storage_format; }
  bool operator==(const StorageFormat& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return dtype_; }
  void SetDataType(ge::DataType data_type) { dtype_ = data_type; }
  const StorageFormat& GetFormat() const { return format_; }
  StorageFormat& MutableFormat() { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

 private:
  ge::DataType dtype_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
using TensorAddress = void*;

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& storage_shape, const StorageFormat& storage_format, ge::DataType data_type)
      : Tensor(storage_shape, storage_format, kOnDeviceHbm, data_type, nullptr) {}
  Tensor(const StorageShape& storage_shape, const StorageFormat& storage_format, TensorPlacement placement,
         ge::DataType data_type, TensorAddress addr)
      : shape_(storage_shape), placement_(placement), address_(addr) {
    MutableFormat() = storage_format;
    SetDataType(data_type);
  }

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }
  TensorPlacement GetPlacement() const { return placement_; }

  // Null unless the input is declared with ValueDepend, and always null at graph compile time.
  const void* GetAddr(BELAY_CALLER) const {
    if (address_ == nullptr) belay::host::note_null_data(where);
    return address_;
  }
  void* GetAddr(BELAY_CALLER) { return const_cast<void*>(static_cast<const Tensor*>(this)->GetAddr(where)); }

  template <typename T>
  const T* GetData(BELAY_CALLER) const {
    return static_cast<const T*>(GetAddr(where));
  }
  template <typename T>
  T* GetData(BELAY_CALLER) {
    return static_cast<T*>(GetAddr(where));
  }

 private:
  StorageShape shape_;
  TensorPlacement placement_ = kOnDeviceHbm;
  TensorAddress address_ = nullptr;
};

}  // namespace gert
