// gert::Tensor, and TensorV2, which may be a view.
#pragma once

#include <memory>

#include "belay/abi/source_location.h"
#include "exe_graph/runtime/storage_format.h"
#include "exe_graph/runtime/stride.h"
#include "exe_graph/runtime/tensor_data.h"

namespace belay::host {

// Remembers that a tensor's data was asked for and was null, in case the tiling function goes on to crash.
[[gnu::visibility("default")]] void note_null_data(SourceLocation where);

// The first part of a tensor. Operators and tests cast between pointers to a tensor, its StorageShape and its Shape.
struct LeadingShape {
  gert::StorageShape belay_shape;
};

}  // namespace belay::host

namespace gert {

enum TensorVersion : uint8_t { kTensorV1 = 0, kTensorV2 = 1 };

class Tensor : private belay::host::LeadingShape, public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& storage_shape, const StorageFormat& storage_format, ge::DataType data_type)
      : Tensor(storage_shape, storage_format, kOnDeviceHbm, data_type, nullptr) {}
  Tensor(const StorageShape& storage_shape, const StorageFormat& storage_format, TensorPlacement placement,
         ge::DataType data_type, TensorAddress addr, TensorAddrManager manager = nullptr)
      : LeadingShape{storage_shape},
        CompileTimeTensorDesc(data_type, storage_format),
        data_(addr, manager, static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), data_type)), placement) {}

  // A tensor with its elements right behind it. Cast the bytes to a Tensor.
  static std::unique_ptr<uint8_t[]> CreateFollowing(int64_t shape_size, ge::DataType dt, size_t& total_size) {
    return CreateFollowing(dt, static_cast<size_t>(ge::GetSizeInBytes(shape_size, dt)), total_size);
  }
  [[gnu::visibility("default")]] static std::unique_ptr<uint8_t[]> CreateFollowing(ge::DataType dt, size_t tensor_size,
                                                                                   size_t& total_size);

  const StorageShape& GetShape() const { return belay_shape; }
  StorageShape& GetShape() { return belay_shape; }
  const Shape& GetOriginShape() const { return belay_shape.GetOriginShape(); }
  const Shape& GetStorageShape() const { return belay_shape.GetStorageShape(); }
  Shape& MutableOriginShape() { return belay_shape.MutableOriginShape(); }
  Shape& MutableStorageShape() { return belay_shape.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  TensorVersion GetVersion() const { return version_; }

  const TensorData& GetTensorData() const { return data_; }
  TensorData& MutableTensorData() { return data_; }
  void SetData(const TensorData& data) { data_ = data; }
  size_t GetSize() const { return data_.GetSize(); }
  void SetSize(size_t size) { data_.SetSize(size); }
  TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
  void SetPlacement(TensorPlacement placement) { data_.SetPlacement(placement); }

  // Null unless the input is declared with ValueDepend, and always null at graph compile time.
  const void* GetAddr(BELAY_CALLER) const {
    const void* address = GetPlacement() == kFollowing ? this + 1 : data_.GetAddr();
    if (address == nullptr) belay::host::note_null_data(where);
    return address;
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
  friend class TensorV2;

  TensorVersion version_ = kTensorV1;
  TensorData data_;
};

class TensorV2 : public Tensor {
 public:
  TensorV2() { version_ = kTensorV2; }
  TensorV2(const StorageShape& storage_shape, const StorageFormat& storage_format, ge::DataType data_type)
      : TensorV2(storage_shape, storage_format, kOnDeviceHbm, data_type, nullptr) {}
  TensorV2(const StorageShape& storage_shape, const StorageFormat& storage_format, TensorPlacement placement,
           ge::DataType data_type, TensorAddress addr, TensorAddrManager manager = nullptr, const Stride& stride = {},
           int64_t offset = 0)
      : Tensor(storage_shape, storage_format, placement, data_type, addr, manager), stride_(stride), offset_(offset) {
    version_ = kTensorV2;
  }

  const Stride& GetStride() const { return stride_; }
  Stride& MutableStride() { return stride_; }
  int64_t GetOffset() const { return offset_; }
  void SetOffset(int64_t offset) { offset_ = offset; }

 private:
  Stride stride_;
  int64_t offset_ = 0;
};

}  // namespace gert
