// The setters of OpDef and its parts.
#include "register/op_def.h"

#include <algorithm>

#include "base/text.h"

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

AttrValue attribute_of(int64_t value) { return {.type = AttrType::kInt, .ints = {value}}; }
AttrValue attribute_of(bool value) { return {.type = AttrType::kBool, .ints = {value ? 1 : 0}}; }
AttrValue attribute_of(float value) { return {.type = AttrType::kFloat, .floats = {value}}; }
AttrValue attribute_of(const char* value) {
  return {.type = AttrType::kString, .texts = {value == nullptr ? "" : value}};
}
AttrValue attribute_of(const std::string& value) { return {.type = AttrType::kString, .texts = {value}}; }
AttrValue attribute_of(const std::vector<int64_t>& value) { return {.type = AttrType::kListInt, .ints = value}; }
AttrValue attribute_of(const std::vector<bool>& value) {
  return {.type = AttrType::kListBool, .ints = {value.begin(), value.end()}};
}
AttrValue attribute_of(const std::vector<float>& value) { return {.type = AttrType::kListFloat, .floats = value}; }
AttrValue attribute_of(const std::vector<std::string>& value) {
  return {.type = AttrType::kListString, .texts = value};
}
AttrValue attribute_of(const std::vector<ge::AscendString>& value) {
  return attribute_of(mapped(value, [](const ge::AscendString& text) { return std::string(text.GetString()); }));
}
AttrValue attribute_of(const std::vector<std::vector<int64_t>>& value) {
  return {.type = AttrType::kListListInt, .lists = value};
}

ops::OpParamDef& ParameterOwner::Input(const char* name) { return find_or_add(inputs_, name); }
ops::OpParamDef& ParameterOwner::Output(const char* name) { return find_or_add(outputs_, name); }

}  // namespace belay::host

namespace ops {

using belay::host::attribute_of;
using belay::host::Presence;
using belay::host::ValueDependence;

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

OpMC2Def& OpMC2Def::HcclGroup(const std::vector<const char*>& value) {
  for (const char* name : value) {
    if (name != nullptr && std::ranges::count(groups_, name) == 0) groups_.emplace_back(name);
  }
  return *this;
}

OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& value) {
  return with(declared_.initial_values, belay::mapped(value, &ScalarVar::value));
}

OpAttrDef& OpAttrDef::defaulted(belay::host::AttrValue value) {
  return with(declared_.value, std::move(value)).with(declared_.has_default, true);
}

OpAttrDef& OpAttrDef::Bool(bool value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::Float(float value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::String(const char* value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) { return defaulted(attribute_of(value)); }
OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& value) {
  return defaulted(attribute_of(value));
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings_[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc func, belay::SourceLocation where) {
  return with(functions.tiling, func).with(functions.tiling_where, where);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, {}); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& aicore_config) {
  configs.emplace_back(soc, aicore_config);
  return *this;
}

OpAttrDef& OpDef::Attr(const char* name) { return belay::host::find_or_add(attributes_, name); }

}  // namespace ops
