// How a binding starts its launch, and allocates for it.
#pragma once

#include <unistd.h>

#include <climits>
#include <functional>
#include <string>
#include <vector>

#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"

// Extensions rely on finding these here.
using std::string;
using std::vector;

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
 public:
  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(PROC_FUNC handler) {
    handler_ = std::move(handler);
    return *this;
  }

  OpCommand& Sync() {
    syncs_ = true;
    return *this;
  }

  template <typename... Arguments>
  OpCommand& Input(Arguments&&... /*arguments*/) {
    return refuse_aclop();
  }

  template <typename... Arguments>
  OpCommand& Output(Arguments&&... /*arguments*/) {
    return refuse_aclop();
  }

  template <typename Value>
  OpCommand& Attr(const std::string& /*name*/, Value&& /*value*/) {
    return refuse_aclop();
  }

  void Run() {
    if (!handler_) refuse_aclop();
    RunOpApi(name_, handler_, syncs_);
  }

  static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    const int code = handler();
    TORCH_CHECK(code == 0, name, " fails with the code ", code);
    if (sync) c10_npu::getCurrentNPUStream().synchronize();
  }

  static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool sync = false) {
    RunOpApi(name, handler, sync);
  }

 private:
  [[noreturn]] OpCommand& refuse_aclop() const {
    TORCH_CHECK_NOT_IMPLEMENTED(false, "Belay does not support OpCommand's Input, Output and Attr, which run ", name_,
                                " through aclop; call its aclnn function from SetCustomHandler");
  }

  std::string name_;
  PROC_FUNC handler_;
  bool syncs_ = false;
};

struct OpPreparation {
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }

  static at::Tensor apply_tensor(const at::Tensor& like) { return apply_tensor_without_format(like); }
  static at::Tensor apply_tensor(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor(const at::Tensor& like, const c10::TensorOptions& options) {
    return at::empty(like.sizes(), options);
  }
  static at::Tensor apply_tensor(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                 const at::Tensor& /*like*/) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                             bool keep_format = false) {
    return empty_with_format(sizes, options, format, keep_format);
  }

  static at::Tensor unsafe_empty_workspace(uint64_t bytes) {
    return at::empty({static_cast<int64_t>(bytes)}, at::TensorOptions(key::NativeDeviceType).dtype(at::kByte));
  }
};

}  // namespace at_npu::native
