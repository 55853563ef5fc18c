// gert::Shape and gert::StorageShape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {

class [[gnu::visibility("default")]] Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& args) {
    if (args.size() > kMaxDimNum) return;
    for (const int64_t dim : args) AppendDim(dim);
  }

  size_t GetDimNum() const { return dim_num_; }
  void SetDimNum(size_t dim_num) { dim_num_ = dim_num; }
  bool IsScalar() const { return dim_num_ == 0; }
  void SetScalar() { dim_num_ = 0; }
  int64_t GetDim(size_t idx) const { return idx < kMaxDimNum ? dims_[idx] : int64_t{INT64_MIN}; }
  const int64_t& operator[](size_t idx) const { return dims_[idx]; }
  int64_t& operator[](size_t idx) { return dims_[idx]; }

  void SetDim(size_t idx, int64_t dim_value) {
    if (idx < kMaxDimNum) dims_[idx] = dim_value;
  }

  Shape& AppendDim(int64_t value) {
    if (dim_num_ < kMaxDimNum) dims_[dim_num_++] = value;
    return *this;
  }

  // 1 for a scalar, and kInvalidDimValue on overflow.
  int64_t GetShapeSize() const;
  bool operator==(const Shape& rht) const;
  bool operator!=(const Shape& rht) const { return !(*this == rht); }

 private:
  size_t dim_num_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin_shape, const std::initializer_list<int64_t>& storage_shape)
      : origin_(origin_shape), storage_(storage_shape) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  const Shape& GetShape() const { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  Shape& MutableShape() { return origin_; }
  bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

}  // namespace gert
