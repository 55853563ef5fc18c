// The graph library's shapes and tensors. The scratch-size functions take its Shape.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/types.h"

#pragma GCC visibility push(default)
namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  // 0 for an unknown rank.
  size_t GetDimNum() const { return dims_.size() == 1 && dims_[0] == UNKNOWN_DIM_NUM ? 0 : dims_.size(); }
  int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }
  graphStatus SetDim(size_t idx, int64_t value);
  // 0 without dimensions or on overflow, and -1 if a dimension is unknown.
  int64_t GetShapeSize() const;

 private:
  std::vector<int64_t> dims_;
};

class TensorDesc {
 public:
  using ShapeRange = std::vector<std::pair<int64_t, int64_t>>;

  TensorDesc() = default;
  explicit TensorDesc(const Shape& shape, Format format = FORMAT_ND, DataType dt = DT_FLOAT)
      : shape_(shape), format_(format), dtype_(dt) {}

  void Update(const Shape& shape, Format format = FORMAT_ND, DataType dt = DT_FLOAT) {
    shape_ = shape;
    format_ = format;
    dtype_ = dt;
  }
  Shape GetShape() const { return shape_; }
  Shape GetOriginShape() const { return origin_shape_; }
  Format GetFormat() const { return format_; }
  Format GetOriginFormat() const { return origin_format_; }
  DataType GetDataType() const { return dtype_; }
  std::string GetName() const { return name_; }
  int64_t GetSize() const { return bytes_; }
  int64_t GetRealDimCnt() const { return real_rank_; }
  graphStatus GetShapeRange(ShapeRange& range) const {
    range = range_;
    return GRAPH_SUCCESS;
  }
  void SetShape(const Shape& shape) { shape_ = shape; }
  void SetOriginShape(const Shape& origin_shape) { origin_shape_ = origin_shape; }
  void SetFormat(Format format) { format_ = format; }
  void SetOriginFormat(Format origin_format) { origin_format_ = origin_format; }
  void SetDataType(DataType dt) { dtype_ = dt; }
  void SetName(const std::string& name) { name_ = name; }
  void SetSize(int64_t size) { bytes_ = size; }
  void SetRealDimCnt(int64_t real_dim_cnt) { real_rank_ = real_dim_cnt; }
  graphStatus SetShapeRange(const ShapeRange& range) {
    range_ = range;
    return GRAPH_SUCCESS;
  }
  graphStatus SetUnknownDimNumShape() {
    shape_ = Shape({UNKNOWN_DIM_NUM});
    return GRAPH_SUCCESS;
  }

 private:
  Shape shape_;
  Shape origin_shape_;
  ShapeRange range_;
  std::string name_;
  Format format_ = FORMAT_ND;
  Format origin_format_ = FORMAT_ND;
  DataType dtype_ = DT_FLOAT;
  int64_t bytes_ = 0;
  int64_t real_rank_ = 0;
};

// Copies share their elements.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(const TensorDesc& tensor_desc, const std::vector<uint8_t>& data = {})
      : Tensor(tensor_desc, data.data(), data.size()) {}
  Tensor(const TensorDesc& tensor_desc, const uint8_t* data, size_t size) : desc_(tensor_desc) { SetData(data, size); }

  TensorDesc GetTensorDesc() const { return desc_; }
  graphStatus SetTensorDesc(const TensorDesc& tensor_desc) {
    desc_ = tensor_desc;
    return GRAPH_SUCCESS;
  }
  DataType GetDataType() const { return desc_.GetDataType(); }
  Format GetFormat() const { return desc_.GetFormat(); }
  Format GetOriginFormat() const { return desc_.GetOriginFormat(); }
  size_t GetShapeDimNum() const { return desc_.GetShape().GetDimNum(); }
  int64_t GetShapeDim(size_t idx) const { return desc_.GetShape().GetDim(idx); }
  size_t GetOriginShapeDimNum() const { return desc_.GetOriginShape().GetDimNum(); }
  int64_t GetOriginShapeDim(size_t idx) const { return desc_.GetOriginShape().GetDim(idx); }

  uint8_t* GetData() const { return bytes_ == nullptr ? nullptr : bytes_->data(); }
  size_t GetSize() const { return bytes_ == nullptr ? 0 : bytes_->size(); }
  graphStatus SetData(const uint8_t* data, size_t size);
  graphStatus SetData(const std::vector<uint8_t>& data) { return SetData(data.data(), data.size()); }

 private:
  TensorDesc desc_;
  std::shared_ptr<std::vector<uint8_t>> bytes_;
};

}  // namespace ge
#pragma GCC visibility pop
