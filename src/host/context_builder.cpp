#include "tiling/context/context_builder.h"

#include <cstring>
#include <numeric>

#include "base/file.h"
#include "base/text.h"
#include "host/node.h"
#include "host/platform.h"
#include "host/registry.h"
#include "host/trace.h"

namespace context_ascendc {
namespace {

using belay::host::kMaxTensors;

constexpr int32_t kMaxDeterministicLevel = 3;

void log_error(const std::string& cause) {
  belay::host::report(belay::Finding::at({}, belay::rule::kParamRange, belay::Severity::kError, cause));
}

}  // namespace

ContextBuilder& ContextBuilder::fail(const std::string& cause) {
  log_error("ContextBuilder: " + cause);
  failed_ = true;
  return *this;
}

ContextBuilder& ContextBuilder::SetOpNameType(const std::string& opName, const std::string& opType) {
  return with(node_.info.name, opName).with(node_.info.type, opType);
}

ContextBuilder& ContextBuilder::NodeIoNum(size_t inputNum, size_t outputNum) {
  if (std::max(inputNum, outputNum) > kMaxTensors)
    return fail(fmt::format("NodeIoNum is past the limit of {} tensors", kMaxTensors));
  inputs_.resize(inputNum);
  outputs_.resize(outputNum);
  return *this;
}

ContextBuilder& ContextBuilder::IrInstanceNum(const std::vector<uint32_t>& instanceNum) {
  node_.info.input_instances = belay::host::instances_of(instanceNum);
  // NodeIoNum may have counted the parameters rather than their tensors.
  const size_t tensors = std::accumulate(instanceNum.begin(), instanceNum.end(), size_t{0});
  return NodeIoNum(std::max(tensors, inputs_.size()), outputs_.size());
}

ContextBuilder& ContextBuilder::AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat,
                                           ge::Format storageFormat, const gert::StorageShape& storageShape,
                                           const void* constValues) {
  if (static_cast<size_t>(index) >= inputs_.size()) {
    return fail(fmt::format("AddInputTd has index {}, and NodeIoNum gave {} inputs", index, inputs_.size()));
  }
  void* values = nullptr;
  if (constValues != nullptr) {
    const int64_t bytes = ge::GetSizeInBytes(storageShape.GetStorageShape().GetShapeSize(), dtype);
    if (bytes < 0) return fail(fmt::format("input {} has values but no definite size", index));
    values = std::memcpy(node_.owned.emplace_back(std::make_shared<uint64_t[]>(bytes / sizeof(uint64_t) + 1)).get(),
                         constValues, bytes);
  }
  inputs_[index] = gert::Tensor(storageShape, {originFormat, storageFormat, {}},
                                values == nullptr ? gert::kOnDeviceHbm : gert::kOnHost, dtype, values);
  return *this;
}

ContextBuilder& ContextBuilder::AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat,
                                           ge::Format storageFormat, const gert::StorageShape& storageShape,
                                           const std::string& filePath) {
  const auto values = belay::read_file(filePath);
  if (!values) return fail(values.failure().message);
  const int64_t bytes = ge::GetSizeInBytes(storageShape.GetStorageShape().GetShapeSize(), dtype);
  if (std::cmp_less(values->size(), bytes))
    return fail(fmt::format("{} has {} bytes, and input {} takes {}", filePath, values->size(), index, bytes));
  return AddInputTd(index, dtype, originFormat, storageFormat, storageShape, static_cast<const void*>(values->data()));
}

ContextBuilder& ContextBuilder::AddOutputTd(int32_t index, ge::DataType dtype, ge::Format originFormat,
                                            ge::Format storageFormat, const gert::StorageShape& storageShape) {
  if (static_cast<size_t>(index) >= outputs_.size()) {
    return fail(fmt::format("AddOutputTd has index {}, and NodeIoNum gave {} outputs", index, outputs_.size()));
  }
  outputs_[index] = gert::Tensor(storageShape, {originFormat, storageFormat, {}}, dtype);
  return *this;
}

ContextBuilder& ContextBuilder::add(const std::string& name, const belay::host::AttrValue& value) {
  if (!attribute_names_.insert(name).second) return fail(fmt::format("AddAttr is given '{}' twice", name));
  node_.info.attrs.append(value);
  return *this;
}

ContextBuilder& ContextBuilder::AddPlatformInfo(const char* customSocVersion) {
  const auto soc = belay::host::soc_or_default(customSocVersion);
  if (!soc) return fail(soc.failure().message);
  return PlatformInfo(node_.owned.emplace_back(std::make_shared<fe::PlatFormInfos>(**soc)).get());
}

ContextBuilder& ContextBuilder::DeterministicLevel(int32_t level) {
  if (level < 0 || level > kMaxDeterministicLevel)
    return fail(fmt::format("DeterministicLevel is {}, outside 0 to {}", level, kMaxDeterministicLevel));
  return with(node_.deterministic_level, level);
}

std::shared_ptr<KernelRunContextHolder> ContextBuilder::BuildKernelRunContext() {
  if (failed_) return nullptr;
  belay::host::Node node = node_;
  gert::ComputeNodeInfo& info = node.info;
  if (info.input_instances.empty())
    info.input_instances = belay::host::instances_of(std::vector<uint32_t>(inputs_.size(), 1));
  info.output_instances = belay::host::instances_of(std::vector<uint32_t>(outputs_.size(), 1));
  set_tensors(node, inputs_, outputs_);
  if (!raw_inputs_.empty() || !raw_outputs_.empty()) set_values(node, raw_inputs_, raw_outputs_);
  return std::make_shared<KernelRunContextHolder>(std::move(node));
}

std::shared_ptr<KernelRunContextHolder> ContextBuilder::BuildTilingContext() {
  if (node_.platform == nullptr) AddPlatformInfo(nullptr);
  return BuildKernelRunContext();
}

TilingFunc OpTilingRegistry::GetTilingFunc(const char* opType) const {
  for (const belay::host::Registry* registry : belay::host::all_registries()) {
    const belay::host::Implementation* found = opType == nullptr ? nullptr : registry->find(opType);
    if (found != nullptr && found->tiling != nullptr) return found->tiling;
  }
  return nullptr;
}

bool OpTilingRegistry::LoadTilingLibrary(const char* tilingSoPath) const {
  const auto registry =
      tilingSoPath == nullptr ? belay::error("LoadTilingLibrary has no path") : belay::host::load_library(tilingSoPath);
  if (!registry) log_error(registry.failure().message);
  return static_cast<bool>(registry);
}

}  // namespace context_ascendc
