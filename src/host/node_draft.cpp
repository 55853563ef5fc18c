// What the graph library's context builders make of their settings.
#include <numeric>

#include "base/context_builder/op_context_builders.h"
#include "host/node.h"

namespace belay::host {
namespace {

struct BuiltContext {
  explicit BuiltContext(Node built) : node(std::move(built)) {}

  Node node;
  gert::KernelContext context{node};
};

struct OutputRange {
  gert::Tensor least;
  gert::Tensor most;
  gert::Range<gert::Tensor> range{&least, &most};
};

}  // namespace

void NodeDraft::count(const std::vector<uint32_t>& input_instances, const std::vector<uint32_t>& output_instances) {
  if (std::exchange(is_counted_, true)) return;
  node.info.input_instances = instances_of(input_instances);
  node.info.output_instances = instances_of(output_instances);
  const auto grow = [](std::vector<gert::CompileTimeTensorDesc>& descs, const std::vector<uint32_t>& counts) {
    descs.resize(std::max(descs.size(), std::accumulate(counts.begin(), counts.end(), size_t{0})));
  };
  grow(node.info.input_descs, input_instances);
  grow(node.info.output_descs, output_instances);
}

void NodeDraft::describe(bool is_input, size_t index, const gert::CompileTimeTensorDesc& desc) {
  std::vector<gert::CompileTimeTensorDesc>& descs = is_input ? node.info.input_descs : node.info.output_descs;
  if (index >= descs.size() && (is_counted_ || index >= kMaxTensors)) return;
  descs.resize(std::max(descs.size(), index + 1));
  descs[index] = desc;
}

void NodeDraft::add_tensors(bool is_input, const std::vector<gert::Tensor*>& tensors) {
  std::vector<void*>& given = is_input ? inputs : outputs;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i] != nullptr) describe(is_input, i, *tensors[i]);
    if (i == given.size()) given.push_back(tensors[i]);
  }
}

void NodeDraft::add_ranges(const std::vector<gert::Range<gert::Tensor>*>& ranges) {
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i] != nullptr && ranges[i]->GetMax() != nullptr) describe(true, i, *ranges[i]->GetMax());
    if (i == inputs.size()) inputs.push_back(ranges[i]);
  }
}

std::shared_ptr<gert::KernelContext> NodeDraft::build(OutputKind kind) const {
  Node built = node;
  std::vector<void*> results = outputs;
  for (size_t i = 0; kind != OutputKind::kGiven && i < node.info.output_descs.size(); ++i) {
    const auto output = std::make_shared<OutputRange>();
    built.owned.push_back(output);
    results.push_back(kind == OutputKind::kRanges ? static_cast<void*>(&output->range) : &output->least);
  }
  set_values(built, inputs, results);
  const auto holder = std::make_shared<BuiltContext>(std::move(built));
  return {holder, &holder->context};
}

}  // namespace belay::host
