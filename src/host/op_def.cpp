// The setters of OpDef and its parts.
#include "register/op_def.h"

#include <algorithm>

// NOLINTBEGIN(bugprone-std-namespace-modification)
template class std::vector<ge::DataType>;
template class std::vector<ge::Format>;
// NOLINTEND(bugprone-std-namespace-modification)

namespace belay::host {
namespace {

template <typename Definition>
Definition& find_or_add(std::list<Definition>& definitions, const char* name) {
  const auto found =
      std::ranges::find_if(definitions, [&](const Definition& other) { return other.declared().name == name; });
  return found != definitions.end() ? *found : definitions.emplace_back(name);
}

}  // namespace

ops::OpParamDef& ParameterOwner::Input(const char* name) { return find_or_add(inputs_, name); }
ops::OpParamDef& ParameterOwner::Output(const char* name) { return find_or_add(outputs_, name); }

}  // namespace belay::host

namespace ops {

using belay::host::Presence;
using belay::host::ValueDependence;
using enum belay::host::AttrType;

OpParamDef::OpParamDef(const char* name) { declared_.name = name; }
OpAttrDef::OpAttrDef(const char* name) { declared_.name = name; }
OpDef::OpDef(const char* type) : type_(type) {}
OpDef::OpDef(const OpDef& other) = default;
OpDef& OpDef::operator=(const OpDef& other) = default;
OpDef::~OpDef() = default;

OpParamDef& OpParamDef::ParamType(Option param_type) {
  declared_.presence = param_type == DYNAMIC    ? Presence::kDynamic
                       : param_type == REQUIRED ? Presence::kRequired
                                                : Presence::kOptional;
  return *this;
}

OpParamDef& OpParamDef::Follow(const char* paramName, FollowType ftype) {
  if (ftype == FollowType::ALL || ftype == FollowType::DTYPE) declared_.dtype_follows = paramName;
  if (ftype == FollowType::ALL || ftype == FollowType::FORMAT) declared_.format_follows = paramName;
  if (ftype == FollowType::ALL || ftype == FollowType::SHAPE) declared_.shape_follows = paramName;
  return *this;
}

// A scalar is converted by the aclnn interface, so the types that the OpDef lists are still what the kernel gets.
OpParamDef& OpParamDef::To(const char* name) {
  return declared_.dtypes.empty() ? Follow(name, FollowType::DTYPE) : *this;
}
OpParamDef& OpParamDef::To(ge::DataType type) { return declared_.dtypes.empty() ? DataTypeList({type}) : *this; }

OpParamDef& OpParamDef::ValueDepend(Option value_depend, DependScope scope) {
  declared_.dependence = value_depend == IGNORE         ? ValueDependence::kNone
                         : value_depend == REQUIRED     ? ValueDependence::kConstant
                         : scope == DependScope::TILING ? ValueDependence::kTilingOnly
                                                        : ValueDependence::kShapeAndTiling;
  return *this;
}

OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& value) {
  declared_.initial_values.clear();
  for (const ScalarVar& scalar : value) declared_.initial_values.push_back(scalar.value);
  return *this;
}

OpAttrDef& OpAttrDef::Version(uint32_t version) {
  declared_.version = version;
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option attr_type) {
  declared_.is_required = attr_type != OPTIONAL;
  return *this;
}

OpAttrDef& OpAttrDef::typed(belay::host::AttrType type) {
  declared_.value.type = type;
  return *this;
}

OpAttrDef& OpAttrDef::defaulted(belay::host::AttrValue value) {
  declared_.value = std::move(value);
  declared_.has_default = true;
  return *this;
}

OpAttrDef& OpAttrDef::Bool() { return typed(kBool); }
OpAttrDef& OpAttrDef::Float() { return typed(kFloat); }
OpAttrDef& OpAttrDef::Int() { return typed(kInt); }
OpAttrDef& OpAttrDef::String() { return typed(kString); }
OpAttrDef& OpAttrDef::ListBool() { return typed(kListBool); }
OpAttrDef& OpAttrDef::ListFloat() { return typed(kListFloat); }
OpAttrDef& OpAttrDef::ListInt() { return typed(kListInt); }
OpAttrDef& OpAttrDef::ListListInt() { return typed(kListListInt); }
OpAttrDef& OpAttrDef::Bool(bool value) { return defaulted({.type = kBool, .ints = {value ? 1 : 0}}); }
OpAttrDef& OpAttrDef::Float(float value) { return defaulted({.type = kFloat, .floats = {value}}); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return defaulted({.type = kInt, .ints = {value}}); }
OpAttrDef& OpAttrDef::String(const char* value) {
  return defaulted({.type = kString, .texts = {value == nullptr ? "" : value}});
}
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) {
  return defaulted({.type = kListBool, .ints = {value.begin(), value.end()}});
}
OpAttrDef& OpAttrDef::ListFloat(std::vector<float> value) {
  return defaulted({.type = kListFloat, .floats = std::move(value)});
}
OpAttrDef& OpAttrDef::ListInt(std::vector<int64_t> value) {
  return defaulted({.type = kListInt, .ints = std::move(value)});
}
OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<int64_t>> value) {
  return defaulted({.type = kListListInt, .lists = std::move(value)});
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings_[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc func, belay::SourceLocation where) {
  functions.tiling = func;
  functions.tiling_where = where;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, {}); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& aicore_config) {
  configs.emplace_back(soc, aicore_config);
  return *this;
}

OpAICoreDef& OpAICoreDef::LaunchWithZeroEleOutputTensors(bool launchFlag) {
  launches_on_empty_outputs = launchFlag;
  return *this;
}

OpDef& OpDef::FormatMatchMode(FormatCheckOption option) {
  format_check_ = option;
  return *this;
}

OpAttrDef& OpDef::Attr(const char* name) { return belay::host::find_or_add(attributes_, name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc func) {
  core_.functions.infer_shape = func;
  return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc func) {
  core_.functions.infer_dtype = func;
  return *this;
}

}  // namespace ops
