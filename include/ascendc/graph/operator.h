// A node of the graph library. Tests of InferShape functions build one; CheckSupport and SelectFormat functions take
// one.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>

#include "belay/abi/host/operator_definition.h"
#include "graph/tensor.h"

#pragma GCC visibility push(default)
namespace belay::host {

struct GraphNode;

// A port or an attribute, by its name in any kind of string, or by its index.
struct PortKey {
  PortKey(const char* given) : name(given) {}
  PortKey(const std::string& given) : name(given) {}
  PortKey(const ge::AscendString& given) : name(given.GetString()) {}
  template <typename Index, typename = typename std::enable_if<std::is_integral<Index>::value>::type>
  PortKey(Index given) : index(static_cast<size_t>(given)) {}

  std::string name;
  size_t index = SIZE_MAX;
};

// Every type that an attribute can be given in, as one of those that AttrValue has.
template <typename T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
AttrValue graph_attribute(T value) {
  return std::is_same<T, bool>::value ? attribute_of(static_cast<bool>(value))
                                      : attribute_of(static_cast<int64_t>(value));
}
template <typename T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
AttrValue graph_attribute(const std::vector<T>& values) {
  return std::is_same<T, bool>::value ? attribute_of(std::vector<bool>(values.begin(), values.end()))
                                      : attribute_of(std::vector<int64_t>(values.begin(), values.end()));
}
inline AttrValue graph_attribute(double value) { return attribute_of(static_cast<float>(value)); }
inline AttrValue graph_attribute(const char* value) { return attribute_of(value); }
inline AttrValue graph_attribute(const std::string& value) { return attribute_of(value); }
inline AttrValue graph_attribute(const ge::AscendString& value) { return attribute_of(value.GetString()); }
inline AttrValue graph_attribute(const std::vector<float>& values) { return attribute_of(values); }
inline AttrValue graph_attribute(const std::vector<std::string>& values) { return attribute_of(values); }
inline AttrValue graph_attribute(const std::vector<ge::AscendString>& values) { return attribute_of(values); }
inline AttrValue graph_attribute(const std::vector<std::vector<int64_t>>& values) { return attribute_of(values); }

template <typename T>
void take_attribute(const AttrValue& from, T& value) {
  value = from.floats.empty() ? static_cast<T>(from.ints.at(0)) : static_cast<T>(from.floats[0]);
}
template <typename T>
void take_attribute(const AttrValue& from, std::vector<T>& values) {
  values.clear();
  for (const int64_t each : from.ints) values.push_back(static_cast<T>(each));
}
inline void take_attribute(const AttrValue& from, std::string& value) { value = from.texts.at(0); }
inline void take_attribute(const AttrValue& from, ge::AscendString& value) { value = from.texts.at(0).c_str(); }
inline void take_attribute(const AttrValue& from, std::vector<float>& values) { values = from.floats; }
inline void take_attribute(const AttrValue& from, std::vector<std::string>& values) { values = from.texts; }
inline void take_attribute(const AttrValue& from, std::vector<std::vector<int64_t>>& values) { values = from.lists; }

}  // namespace belay::host

namespace ge {

// Copies are the same node.
class Operator {
 public:
  using Key = belay::host::PortKey;

  Operator() : Operator("", "") {}
  explicit Operator(const Key& type) : Operator(type, type) {}
  Operator(const Key& name, const Key& type);
  virtual ~Operator() = default;

  std::string GetName() const;
  std::string GetOpType() const;
  graphStatus GetName(AscendString& name) const { return give(name, GetName()); }
  graphStatus GetOpType(AscendString& type) const { return give(type, GetOpType()); }

  size_t GetInputsSize() const;
  size_t GetOutputsSize() const;
  TensorDesc GetInputDesc(const Key& key) const;
  TensorDesc GetOutputDesc(const Key& key) const;
  TensorDesc GetInputDescByName(const Key& name) const { return GetInputDesc(name); }
  TensorDesc GetOutputDescByName(const Key& name) const { return GetOutputDesc(name); }
  graphStatus UpdateInputDesc(const Key& key, const TensorDesc& tensor_desc);
  graphStatus UpdateOutputDesc(const Key& key, const TensorDesc& tensor_desc);
  // The input takes the description of that output of `source`, and a constant's elements.
  Operator& SetInput(const Key& key, const Operator& source, const Key& output = 0);
  graphStatus GetInputConstData(const Key& key, Tensor& data) const;

  // The tensors of a dynamic port `x` are named x0, x1 and so on.
  TensorDesc GetDynamicInputDesc(const Key& name, uint32_t index) const { return GetInputDesc(part(name, index)); }
  TensorDesc GetDynamicOutputDesc(const Key& name, uint32_t index) const { return GetOutputDesc(part(name, index)); }
  graphStatus UpdateDynamicInputDesc(const Key& name, uint32_t index, const TensorDesc& tensor_desc) {
    return UpdateInputDesc(part(name, index), tensor_desc);
  }
  graphStatus UpdateDynamicOutputDesc(const Key& name, uint32_t index, const TensorDesc& tensor_desc) {
    return UpdateOutputDesc(part(name, index), tensor_desc);
  }

  template <typename Value>
  Operator& SetAttr(const Key& name, const Value& value) {
    return set_attribute(name, belay::host::graph_attribute(value));
  }
  template <typename Value>
  Operator& SetAttr(const Key& name, std::initializer_list<Value> values) {
    return SetAttr(name, std::vector<Value>(values));
  }
  Operator& SetAttr(const Key& name, const Tensor& value);
  // It fails unless the attribute is of that kind.
  template <typename Value>
  graphStatus GetAttr(const Key& name, Value& value) const {
    const belay::host::AttrValue* found = attribute(name, belay::host::graph_attribute(value).type);
    if (found != nullptr) belay::host::take_attribute(*found, value);
    return found == nullptr ? GRAPH_FAILED : GRAPH_SUCCESS;
  }
  // The types are such as "VT_INT".
  std::map<std::string, std::string> GetAllAttrNamesAndTypes() const;
  // Whether each required attribute is set.
  graphStatus VerifyAllAttr(bool disable_common_verifier = false) const;
  // Calls the functions that are registered for this type, and describes the outputs as they say.
  graphStatus InferShapeAndType();

  void InputRegister(const Key& name) { add_port(name, true, belay::host::Presence::kRequired); }
  void OptionalInputRegister(const Key& name) { add_port(name, true, belay::host::Presence::kOptional); }
  void OutputRegister(const Key& name) { add_port(name, false, belay::host::Presence::kRequired); }
  void DynamicInputRegister(const Key& name, uint32_t num) {
    add_port(name, true, belay::host::Presence::kDynamic, num);
  }
  void DynamicOutputRegister(const Key& name, uint32_t num) {
    add_port(name, false, belay::host::Presence::kDynamic, num);
  }
  void RequiredAttrRegister(const Key& name);

 protected:
  static std::string part(const Key& name, uint32_t index) { return name.name + std::to_string(index); }

 private:
  static graphStatus give(AscendString& answer, const std::string& text) {
    answer = text.c_str();
    return GRAPH_SUCCESS;
  }
  void add_port(const Key& name, bool is_input, belay::host::Presence presence, uint32_t count = 1);
  Operator& set_attribute(const Key& name, const belay::host::AttrValue& value);
  const belay::host::AttrValue* attribute(const Key& name, belay::host::AttrType type) const;

  std::shared_ptr<belay::host::GraphNode> node_;
};

using GNode = Operator;

// Only what tests use to read a node's constant inputs by index.
class Graph {
 public:
  Graph() = default;
  explicit Graph(const Operator::Key& /*name*/) {}

  static GNode AddNodeByOp(const Operator& op) { return op; }
};

}  // namespace ge
#pragma GCC visibility pop
