// Runs a lambda as a kernel, in this process.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "kernel/launch.h"
#include "kernel_operator.h"

namespace belay::test {

using Rules = std::vector<std::string>;

class Device {
 public:
  explicit Device(const char* soc = "Ascend910B1") {
    launch.soc = *arch::find_soc(soc);
    // As for an operator with no __BLOCK_LOCAL__ variables that takes long enough for its cores to run ahead.
    launch.constants.emplace_back();
    launch.run_ahead_after = {};
  }

  template <typename T>
  AscendC::GlobalTensor<T> global(const std::vector<T>& values, isa::Role role = isa::Role::kInput) {
    const auto& buffer = buffers_.emplace_back(*machine::DeviceBuffer::allocate("a tensor", values.size() * sizeof(T)));
    std::memcpy(buffer->host().data(), values.data(), values.size() * sizeof(T));
    launch.buffers.push_back({buffer.get(), role});
    launch.prefilled.push_back(buffer.get());
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(buffer->device()), values.size());
    return tensor;
  }

  template <typename T>
  AscendC::GlobalTensor<T> output(size_t count) {
    return global(std::vector<T>(count, T{}), isa::Role::kOutput);
  }

  // An output, or the user's part of a workspace, that holds nothing until the kernel writes it.
  template <typename T>
  AscendC::GlobalTensor<T> fresh(size_t count, isa::Role role = isa::Role::kOutput) {
    const size_t skipped = role == isa::Role::kWorkspace ? launch.soc->core().system_workspace_bytes / sizeof(T) : 0;
    const auto& buffer =
        buffers_.emplace_back(*machine::DeviceBuffer::allocate("a tensor", (skipped + count) * sizeof(T)));
    launch.buffers.push_back({buffer.get(), role});
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(buffer->device()) + skipped, count);
    return tensor;
  }

  // The findings' rules, each with a "?" after it if it is a warning.
  Rules run(const std::function<void()>& kernel) {
    findings.clear();
    printed.clear();
    launch.kernel = [&](machine::CoreKind kind) {
      if (kind == machine::CoreKind::kVector) kernel();
      if (kind == machine::CoreKind::kCube && cube_kernel) cube_kernel();
    };
    launch.on_finding = [&](Finding finding) { merge(findings, std::move(finding)); };
    launch.on_print = [&](std::string_view text) { printed += text; };
    instructions = kernel::run(launch)->instructions;
    Rules rules;
    for (const Finding& finding : findings)
      rules.push_back(std::string(name_of(finding.rule)) + (finding.severity == Severity::kWarning ? "?" : ""));
    return rules;
  }

  machine::Launch launch;
  std::function<void()> cube_kernel;
  std::vector<Finding> findings;
  std::string printed;
  uint64_t instructions = 0;

 private:
  std::vector<std::shared_ptr<machine::DeviceBuffer>> buffers_;
};

// Hands out UB tensors inside a kernel, and fills them without issuing any instruction.
class Ub {
 public:
  template <typename T>
  AscendC::LocalTensor<T> with(const std::vector<T>& values) {
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, values.size() * sizeof(T));
    const AscendC::LocalTensor<T> tensor = buffer.Get<T>(values.size());
    std::memcpy(reinterpret_cast<void*>(tensor.GetPhyAddr()), values.data(), values.size() * sizeof(T));
    return tensor;
  }

  template <typename T>
  AscendC::LocalTensor<T> filled(size_t count, float value = 0) {
    return with(std::vector<T>(count, static_cast<T>(value)));
  }

  template <typename T>
  AscendC::LocalTensor<T> fresh(size_t count) {
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>(count);
  }

  AscendC::TPipe pipe;
};

// A kernel that must run without any finding.
inline void on_core(const std::function<void(Ub&)>& kernel, const char* soc = "Ascend910B1") {
  Device device(soc);
  const Rules rules = device.run([&] {
    Ub ub;
    kernel(ub);
  });
  EXPECT_EQ(rules, Rules{}) << device.findings[0].message;
}

template <typename Tensor>
auto values_of(const Tensor& tensor, size_t count = SIZE_MAX) {
  const auto* first = reinterpret_cast<const typename Tensor::PrimType*>(tensor.GetPhyAddr());
  return std::vector(first, first + std::min<size_t>(count, tensor.GetSize()));
}

template <typename Tensor>
std::vector<float> floats_of(const Tensor& tensor, size_t count = SIZE_MAX) {
  const auto values = values_of(tensor, count);
  return {values.begin(), values.end()};
}

template <typename T>
std::vector<T> counting(size_t count, int first = 0, int step = 1) {
  std::vector<T> values;
  values.reserve(count);
  for (size_t i = 0; i < count; ++i) values.push_back(static_cast<T>(first + static_cast<int>(i) * step));
  return values;
}

// Whole numbers, so that sums and products are exact in every type.
template <typename T>
std::vector<T> small_integers(size_t count, unsigned seed, int size = 9) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(random() % (2 * size + 1)) - size);
  return values;
}

}  // namespace belay::test
