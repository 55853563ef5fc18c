// An operator's inputs, outputs and attributes, as its OpDef declares them.
#pragma once

#include <list>
#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "graph/ascend_string.h"

#pragma GCC visibility push(default)
// Every OpDef uses these, so they are compiled once, into the library.
// NOLINTBEGIN(bugprone-std-namespace-modification): the standard allows it for our own types
extern template class std::vector<ge::DataType>;
extern template class std::vector<ge::Format>;
// NOLINTEND(bugprone-std-namespace-modification)

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  ScalarVar() = default;
  template <typename Number>
  ScalarVar(ScalarType type, Number num) : scalar_type(type), value(static_cast<double>(num)) {}

  ScalarType scalar_type = ScalarType::UINT64;
  double value = 0;
};

class OpParamDef : public belay::host::ChainedSetters<OpParamDef> {
 public:
  explicit OpParamDef(const char* name);

  OpParamDef& ParamType(Option param_type);
  OpParamDef& DataType(const std::vector<ge::DataType>& types) { return with(declared_.dtypes, types); }
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& types) {
    return DataType(types).with(declared_.any_dtype, true);
  }
  OpParamDef& Format(const std::vector<ge::Format>& formats) { return with(declared_.formats, formats); }
  OpParamDef& FormatList(const std::vector<ge::Format>& formats) {
    return Format(formats).with(declared_.any_format, true);
  }
  OpParamDef& Follow(const char* paramName, FollowType ftype = FollowType::ALL);
  OpParamDef& To(const char* name);
  OpParamDef& To(ge::DataType type);
  OpParamDef& ValueDepend(Option value_depend, DependScope scope = DependScope::ALL);
  OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
  OpParamDef& InitValue(const ScalarVar& value);
  OpParamDef& InitValue(const std::vector<ScalarVar>& value);
  OpParamDef& OutputShapeDependOnCompute() { return with(declared_.shape_is_computed, true); }
  OpParamDef& AutoContiguous() { return with(declared_.auto_contiguous, true); }
  OpParamDef& IgnoreContiguous() { return with(declared_.ignore_contiguous, true); }
  OpParamDef& Scalar() { return with(declared_.passing, belay::host::Passing::kScalar); }
  OpParamDef& ScalarList() { return with(declared_.passing, belay::host::Passing::kScalarList); }
  OpParamDef& Version(uint32_t version) { return with(declared_.version, version); }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& types) {
    return with(declared_.binary_dtypes, types);
  }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& formats) {
    return with(declared_.binary_formats, formats);
  }

  // These concern only a graph with unknown shapes, and the documentation.
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& Comment(const char* /*comment*/) { return *this; }

  const belay::host::Parameter& declared() const { return declared_; }

 private:
  belay::host::Parameter declared_;
};

class OpAttrDef : public belay::host::ChainedSetters<OpAttrDef> {
 public:
  explicit OpAttrDef(const char* name);

  OpAttrDef& AttrType(Option attr_type) { return with(declared_.is_required, attr_type != OPTIONAL); }
  OpAttrDef& Bool() { return with(declared_.value.type, belay::host::AttrType::kBool); }
  OpAttrDef& Bool(bool value);
  OpAttrDef& Float() { return with(declared_.value.type, belay::host::AttrType::kFloat); }
  OpAttrDef& Float(float value);
  OpAttrDef& Int() { return with(declared_.value.type, belay::host::AttrType::kInt); }
  OpAttrDef& Int(int64_t value);
  OpAttrDef& String() { return with(declared_.value.type, belay::host::AttrType::kString); }
  OpAttrDef& String(const char* value);
  OpAttrDef& ListBool() { return with(declared_.value.type, belay::host::AttrType::kListBool); }
  OpAttrDef& ListBool(const std::vector<bool>& value);
  OpAttrDef& ListFloat() { return with(declared_.value.type, belay::host::AttrType::kListFloat); }
  OpAttrDef& ListFloat(const std::vector<float>& value);
  OpAttrDef& ListInt() { return with(declared_.value.type, belay::host::AttrType::kListInt); }
  OpAttrDef& ListInt(const std::vector<int64_t>& value);
  OpAttrDef& ListListInt() { return with(declared_.value.type, belay::host::AttrType::kListListInt); }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& value);
  OpAttrDef& Version(uint32_t version) { return with(declared_.version, version); }
  // For the documentation only.
  OpAttrDef& Comment(const char* /*comment*/) { return *this; }

  ge::AscendString GetName() const { return declared_.name.c_str(); }
  bool IsRequired() const { return declared_.is_required; }
  const belay::host::Attribute& declared() const { return declared_; }

 private:
  OpAttrDef& defaulted(belay::host::AttrValue value);

  belay::host::Attribute declared_;
};

}  // namespace ops

namespace belay::host {

// In lists, because authors keep the references while they add more. A name that comes again is the same parameter.
class ParameterOwner {
 public:
  ops::OpParamDef& Input(const char* name);
  ops::OpParamDef& Output(const char* name);

  const std::list<ops::OpParamDef>& inputs() const { return inputs_; }
  const std::list<ops::OpParamDef>& outputs() const { return outputs_; }

 private:
  std::list<ops::OpParamDef> inputs_;
  std::list<ops::OpParamDef> outputs_;
};

}  // namespace belay::host
#pragma GCC visibility pop
