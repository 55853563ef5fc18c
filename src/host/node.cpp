#include "host/node.h"

#include "base/text.h"

namespace belay::host {

std::vector<gert::AnchorInstanceInfo> instances_of(const std::vector<uint32_t>& counts) {
  uint32_t start = 0;
  return mapped(counts,
                [&](uint32_t count) { return gert::AnchorInstanceInfo(std::exchange(start, start + count), count); });
}

void set_values(Node& node, const std::vector<void*>& inputs, const std::vector<void*>& outputs) {
  node.input_count = inputs.size();
  node.values.clear();
  for (const std::vector<void*>* pointers : {&inputs, &outputs}) {
    for (void* pointer : *pointers) node.values.push_back({{pointer}});
  }
}

void set_tensors(Node& node, std::vector<gert::Tensor> inputs, std::vector<gert::Tensor> outputs) {
  const auto keep = [&](std::vector<gert::Tensor>& tensors, std::vector<gert::CompileTimeTensorDesc>& descs) {
    descs.assign(tensors.begin(), tensors.end());
    const auto kept = std::make_shared<std::vector<gert::Tensor>>(std::move(tensors));
    node.owned.push_back(kept);
    std::vector<void*> pointers;
    for (gert::Tensor& tensor : *kept) pointers.push_back(&tensor);
    return pointers;
  };
  set_values(node, keep(inputs, node.info.input_descs), keep(outputs, node.info.output_descs));
}

}  // namespace belay::host
