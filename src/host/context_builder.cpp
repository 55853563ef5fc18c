#include "tiling/context/context_builder.h"

#include <cstring>
#include <numeric>

#include "base/file.h"
#include "base/text.h"
#include "host/platform.h"
#include "host/registry.h"
#include "host/trace.h"

namespace context_ascendc {
namespace {

constexpr size_t kMaxTensors = 65536;
constexpr int32_t kMaxDeterministicLevel = 3;

void log_error(const std::string& cause) {
  belay::host::report(belay::Finding::at({}, belay::rule::kParamRange, belay::Severity::kError, cause));
}

std::vector<gert::AnchorInstanceInfo> instances_of(const std::vector<uint32_t>& counts) {
  uint32_t start = 0;
  return belay::mapped(
      counts, [&](uint32_t count) { return gert::AnchorInstanceInfo(std::exchange(start, start + count), count); });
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
  node_.inputs.resize(inputNum);
  node_.outputs.resize(outputNum);
  return *this;
}

ContextBuilder& ContextBuilder::IrInstanceNum(const std::vector<uint32_t>& instanceNum) {
  node_.info.input_instances = instances_of(instanceNum);
  // NodeIoNum may have counted the parameters rather than their tensors.
  const size_t tensors = std::accumulate(instanceNum.begin(), instanceNum.end(), size_t{0});
  return NodeIoNum(std::max(tensors, node_.inputs.size()), node_.outputs.size());
}

ContextBuilder& ContextBuilder::AddInputTd(int32_t index, ge::DataType dtype, ge::Format originFormat,
                                           ge::Format storageFormat, const gert::StorageShape& storageShape,
                                           const void* constValues) {
  if (static_cast<size_t>(index) >= node_.inputs.size()) {
    return fail(fmt::format("AddInputTd has index {}, and NodeIoNum gave {} inputs", index, node_.inputs.size()));
  }
  void* values = nullptr;
  if (constValues != nullptr) {
    const int64_t bytes = ge::GetSizeInBytes(storageShape.GetStorageShape().GetShapeSize(), dtype);
    if (bytes < 0) return fail(fmt::format("input {} has values but no definite size", index));
    values = std::memcpy(owned_.emplace_back(std::make_shared<uint64_t[]>(bytes / sizeof(uint64_t) + 1)).get(),
                         constValues, bytes);
  }
  node_.inputs[index] = gert::Tensor(storageShape, {originFormat, storageFormat, {}},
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
  if (static_cast<size_t>(index) >= node_.outputs.size()) {
    return fail(fmt::format("AddOutputTd has index {}, and NodeIoNum gave {} outputs", index, node_.outputs.size()));
  }
  node_.outputs[index] = gert::Tensor(storageShape, {originFormat, storageFormat, {}}, dtype);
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
  return PlatformInfo(owned_.emplace_back(std::make_shared<fe::PlatFormInfos>(**soc)).get());
}

ContextBuilder& ContextBuilder::DeterministicLevel(int32_t level) {
  if (level < 0 || level > kMaxDeterministicLevel)
    return fail(fmt::format("DeterministicLevel is {}, outside 0 to {}", level, kMaxDeterministicLevel));
  return with(node_.deterministic_level, level);
}

std::shared_ptr<KernelRunContextHolder> ContextBuilder::BuildKernelRunContext() {
  if (failed_) return nullptr;
  auto holder = std::make_shared<KernelRunContextHolder>();
  holder->node = node_;
  holder->owned = owned_;
  gert::ComputeNodeInfo& info = holder->node.info;
  if (info.input_instances.empty()) info.input_instances = instances_of(std::vector<uint32_t>(node_.inputs.size(), 1));
  info.output_instances = instances_of(std::vector<uint32_t>(node_.outputs.size(), 1));
  info.input_descs.assign(node_.inputs.begin(), node_.inputs.end());
  info.output_descs.assign(node_.outputs.begin(), node_.outputs.end());
  return holder;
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
