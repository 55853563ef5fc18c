// ge::Operator: a node's ports and attributes, and the inference of its outputs.
#include <algorithm>
#include <optional>

#include "base/text.h"
#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "graph/operator.h"
#include "host/node.h"
#include "host/registry.h"

namespace belay::host {

struct GraphNode {
  struct Tensor {
    std::string name;
    ge::TensorDesc desc;
    bool is_present = true;
    std::optional<ge::Tensor> constant;
  };
  struct Port {
    std::string name;
    std::vector<Tensor> tensors;
  };
  struct Attribute {
    std::string name;
    std::optional<AttrValue> value;
  };

  static Tensor* find(std::vector<Port>& ports, const PortKey& key) {
    size_t index = 0;
    for (Port& port : ports) {
      for (Tensor& tensor : port.tensors) {
        if (index++ == key.index || tensor.name == key.name) return &tensor;
      }
    }
    return nullptr;
  }

  Attribute& attribute(const std::string& wanted) {
    const auto found = std::ranges::find(attributes, wanted, &Attribute::name);
    return found != attributes.end() ? *found : attributes.emplace_back(Attribute{wanted});
  }

  std::string name;
  std::string type;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Attribute> attributes;
  std::optional<ge::Tensor> constant;  // the attribute that is a tensor
};

}  // namespace belay::host

namespace ge {
namespace {

using belay::host::GraphNode;
using Ports = std::vector<GraphNode::Port>;

// In the order of AttrType.
constexpr const char* kAttributeTypes[] = {"VT_INT",       "VT_FLOAT",       "VT_BOOL",
                                           "VT_STRING",    "VT_LIST_INT",    "VT_LIST_FLOAT",
                                           "VT_LIST_BOOL", "VT_LIST_STRING", "VT_LIST_LIST_INT"};

size_t count_of(const Ports& ports) {
  size_t count = 0;
  for (const GraphNode::Port& port : ports)
    count += std::ranges::count(port.tensors, true, &GraphNode::Tensor::is_present);
  return count;
}

TensorDesc described(const GraphNode::Tensor* tensor) { return tensor == nullptr ? TensorDesc() : tensor->desc; }

graphStatus update(GraphNode::Tensor* tensor, const TensorDesc& desc) {
  if (tensor == nullptr) return GRAPH_FAILED;
  tensor->desc = desc;
  tensor->is_present = true;
  return GRAPH_SUCCESS;
}

std::vector<gert::Tensor> tensors_of(const Ports& ports, std::vector<gert::AnchorInstanceInfo>& instances) {
  std::vector<gert::Tensor> tensors;
  for (const GraphNode::Port& port : ports) {
    const size_t start = tensors.size();
    for (const auto& [name, desc, is_present, constant] : port.tensors) {
      if (!is_present) continue;
      gert::StorageShape shape;
      for (const int64_t dimension : desc.GetShape().GetDims()) shape.MutableStorageShape().AppendDim(dimension);
      shape.MutableOriginShape() = shape.GetStorageShape();
      tensors.emplace_back(shape, gert::StorageFormat(desc.GetOriginFormat(), desc.GetFormat(), {}), gert::kOnHost,
                           desc.GetDataType(), constant ? constant->GetData() : nullptr);
    }
    instances.emplace_back(start, tensors.size() - start);
  }
  return tensors;
}

}  // namespace

graphStatus Tensor::SetData(const uint8_t* data, size_t size) {
  bytes_ = std::make_shared<std::vector<uint8_t>>(data, data + size);
  return GRAPH_SUCCESS;
}

Operator::Operator(const Key& name, const Key& type) : node_(std::make_shared<GraphNode>()) {
  node_->name = name.name;
  node_->type = type.name;
}

std::string Operator::GetName() const { return node_->name; }
std::string Operator::GetOpType() const { return node_->type; }
size_t Operator::GetInputsSize() const { return count_of(node_->inputs); }
size_t Operator::GetOutputsSize() const { return count_of(node_->outputs); }
TensorDesc Operator::GetInputDesc(const Key& key) const { return described(GraphNode::find(node_->inputs, key)); }
TensorDesc Operator::GetOutputDesc(const Key& key) const { return described(GraphNode::find(node_->outputs, key)); }

graphStatus Operator::UpdateInputDesc(const Key& key, const TensorDesc& tensor_desc) {
  return update(GraphNode::find(node_->inputs, key), tensor_desc);
}

graphStatus Operator::UpdateOutputDesc(const Key& key, const TensorDesc& tensor_desc) {
  return update(GraphNode::find(node_->outputs, key), tensor_desc);
}

Operator& Operator::SetInput(const Key& key, const Operator& source, const Key& output) {
  GraphNode::Tensor* input = GraphNode::find(node_->inputs, key);
  if (update(input, source.GetOutputDesc(output)) == GRAPH_SUCCESS) input->constant = source.node_->constant;
  return *this;
}

graphStatus Operator::GetInputConstData(const Key& key, Tensor& data) const {
  const GraphNode::Tensor* input = GraphNode::find(node_->inputs, key);
  if (input == nullptr || !input->constant) return GRAPH_FAILED;
  data = *input->constant;
  return GRAPH_SUCCESS;
}

void Operator::add_port(const Key& name, bool is_input, belay::host::Presence presence, uint32_t count) {
  using enum belay::host::Presence;
  Ports& ports = is_input ? node_->inputs : node_->outputs;
  const auto known = std::ranges::find(ports, name.name, &GraphNode::Port::name);
  GraphNode::Port& port = known != ports.end() ? *known : ports.emplace_back(GraphNode::Port{name.name});
  for (uint32_t i = port.tensors.size(); i < count; ++i)
    port.tensors.push_back({presence == kDynamic ? part(name, i) : name.name, {}, presence != kOptional});
}

void Operator::RequiredAttrRegister(const Key& name) { node_->attribute(name.name); }

Operator& Operator::set_attribute(const Key& name, const belay::host::AttrValue& value) {
  node_->attribute(name.name).value = value;
  return *this;
}

Operator& Operator::SetAttr(const Key& /*name*/, const Tensor& value) {
  node_->constant = value;
  return *this;
}

const belay::host::AttrValue* Operator::attribute(const Key& name, belay::host::AttrType type) const {
  const auto found = std::ranges::find(node_->attributes, name.name, &GraphNode::Attribute::name);
  return found != node_->attributes.end() && found->value && found->value->type == type ? &*found->value : nullptr;
}

std::map<std::string, std::string> Operator::GetAllAttrNamesAndTypes() const {
  std::map<std::string, std::string> types;
  for (const auto& [name, value] : node_->attributes) {
    if (value) types[name] = kAttributeTypes[static_cast<size_t>(value->type)];
  }
  return types;
}

graphStatus Operator::VerifyAllAttr(bool /*disable_common_verifier*/) const {
  return GetAllAttrNamesAndTypes().size() == node_->attributes.size() ? GRAPH_SUCCESS : GRAPH_FAILED;
}

graphStatus Operator::InferShapeAndType() {
  const belay::host::Implementation* functions = belay::host::find_implementation(node_->type);
  if (functions == nullptr || functions->infer_shape == nullptr || VerifyAllAttr() != GRAPH_SUCCESS)
    return GRAPH_FAILED;
  belay::host::Node node{.info = {.name = node_->name, .type = node_->type}};
  set_tensors(node, tensors_of(node_->inputs, node.info.input_instances),
              tensors_of(node_->outputs, node.info.output_instances));
  for (const auto& [name, value] : node_->attributes) node.info.attrs.append(*value);
  gert::InferShapeContext shapes(node);
  gert::InferDataTypeContext dtypes(node);
  if (functions->infer_datatype != nullptr && functions->infer_datatype(&dtypes) != GRAPH_SUCCESS) return GRAPH_FAILED;
  if (functions->infer_shape(&shapes) != GRAPH_SUCCESS) return GRAPH_FAILED;
  for (size_t i = 0; i < shapes.GetOutputNum(); ++i) {
    const gert::Shape& shape = *shapes.GetOutputShape(i);
    TensorDesc& desc = GraphNode::find(node_->outputs, i)->desc;
    desc.SetShape(Shape({&shape[0], &shape[0] + std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum)}));
    desc.SetOriginShape(desc.GetShape());
    desc.SetDataType(dtypes.GetOutputDataType(i));
  }
  return GRAPH_SUCCESS;
}

}  // namespace ge
