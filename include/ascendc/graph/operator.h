// The older graph interface, which operators' CheckSupport and SelectFormat functions take. Only CANN's graph compiler
// calls those, so the one Operator that exists here is the empty one.
#pragma once

#include <string>

#include "graph/tensor.h"

namespace ge {

using Status = uint32_t;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

// A call of these fails to link by its name.
class Tensor {
 public:
  const uint8_t* GetData() const;
  size_t GetSize() const;
};

class TensorDesc {
 public:
  TensorDesc() = default;
  explicit TensorDesc(const Shape& shape, Format format = FORMAT_ND, DataType dt = DT_FLOAT)
      : shape_(shape), format_(format), dtype_(dt) {}

  Shape GetShape() const { return shape_; }
  Shape GetOriginShape() const { return origin_shape_; }
  Format GetFormat() const { return format_; }
  Format GetOriginFormat() const { return origin_format_; }
  DataType GetDataType() const { return dtype_; }
  void SetShape(const Shape& shape) { shape_ = shape; }
  void SetOriginShape(const Shape& origin_shape) { origin_shape_ = origin_shape; }
  void SetFormat(Format format) { format_ = format; }
  void SetOriginFormat(Format origin_format) { origin_format_ = origin_format; }
  void SetDataType(DataType dt) { dtype_ = dt; }

 private:
  Shape shape_;
  Shape origin_shape_;
  Format format_ = FORMAT_ND;
  Format origin_format_ = FORMAT_ND;
  DataType dtype_ = DT_FLOAT;
};

class Operator {
 public:
  static graphStatus GetName(AscendString& /*name*/) { return GRAPH_FAILED; }
  static graphStatus GetOpType(AscendString& /*type*/) { return GRAPH_FAILED; }
  static size_t GetInputsSize() { return 0; }
  static size_t GetOutputsSize() { return 0; }
  static TensorDesc GetInputDescByName(const char_t* /*name*/) { return {}; }
  static TensorDesc GetOutputDescByName(const char_t* /*name*/) { return {}; }

  // By name or by index.
  template <typename Key>
  static TensorDesc GetInputDesc(const Key& /*key*/) {
    return {};
  }
  template <typename Key>
  static TensorDesc GetOutputDesc(const Key& /*key*/) {
    return {};
  }
  template <typename Value>
  static graphStatus GetAttr(const std::string& /*name*/, Value& /*value*/) {
    return GRAPH_FAILED;
  }
  static graphStatus GetInputConstData(const std::string& /*name*/, Tensor& /*data*/) { return GRAPH_FAILED; }
};

}  // namespace ge
