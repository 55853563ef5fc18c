// An extension with one kernel that has a fault for each mode, and bindings in each of the usual styles.
#include <dlfcn.h>
#include <torch/extension.h>

#include "aclnn/acl_meta.h"
#include "kernel_operator.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/OpCommand.h"

enum Mode : int64_t { kRight, kOverrun, kTail, kGarbage, kRace, kHang, kAtomic, kTable };

// y = 2 * x, for a multiple of 8 floats.
__global__ __vector__ void twice_kernel(__gm__ float* x, __gm__ float* y, uint32_t count, int64_t mode) {
  using namespace AscendC;
  if (mode == kTable) y = *reinterpret_cast<__gm__ float * __gm__*>(y);
  GlobalTensor<float> input;
  GlobalTensor<float> output;
  input.SetGlobalBuffer(x);
  output.SetGlobalBuffer(y);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 4096);
  const LocalTensor<float> tile = buffer.Get<float>();
  DataCopy(tile, input, mode == kGarbage ? count - 8 : count);
  if (mode != kRace) PipeBarrier<PIPE_ALL>();
  Muls(tile, tile, 2.0F, count);  // the race
  PipeBarrier<PIPE_ALL>();
  while (mode == kHang) Muls(tile, tile, 1.0F, count);
  if (mode == kAtomic) SetAtomicAdd<float>();
  DataCopy(output[mode == kOverrun ? 32 : 0], tile, mode == kTail ? count - 8 : count);  // the store
  SetAtomicNone();
}

// Only that it is built for cube cores matters.
__global__ __cube__ void count_kernel(__gm__ int32_t* y) { y[16 * AscendC::GetBlockIdx()] = g_coreType; }

namespace {

void launch(void* x, void* y, int64_t count, int64_t mode) {
  twice_kernel<<<1, nullptr, c10_npu::getCurrentNPUStream()>>>(static_cast<float*>(x), static_cast<float*>(y), count,
                                                               mode);
}

void twice_into(const at::Tensor& x, const at::Tensor& y, int64_t mode) {
  const c10_npu::OptionalNPUGuard guard(x.device());
  at_npu::native::OpCommand()
      .Name("twice")
      .SetCustomHandler([&] {
        launch(x.data_ptr(), y.data_ptr(), x.numel(), mode);
        return 0;
      })
      .Run();
}

at::Tensor twice(const at::Tensor& x, int64_t mode) {
  at::Tensor y = at_npu::native::empty_with_format(x.sizes(), x.options(), at_npu::native::get_npu_format(x));
  twice_into(x, y, mode);
  return y;
}

at::Tensor twice_of_temporary(const at::Tensor& x, bool allocates_after) {
  at::Tensor y = allocates_after ? at::Tensor() : at::empty_like(x);
  void* freed = x.clone().data_ptr();
  if (allocates_after) y = at::empty_like(x);
  launch(freed, y.data_ptr(), x.numel(), kRight);
  return y;
}

at::Tensor twice_of_blob(const at::Tensor& x) {
  static void* memory = nullptr;
  if (memory == nullptr) aclrtMalloc(&memory, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
  return twice(at_npu::native::from_blob(memory, x.sizes(), x.options()).copy_(x), kRight);
}

void* find(const char* library, const std::string& name) {
  void* function = dlsym(dlopen(library, RTLD_LAZY), name.c_str());
  TORCH_CHECK(function != nullptr, name, " is not in ", library);
  return function;
}

aclTensor* described(const at::Tensor& tensor) {
  return reinterpret_cast<decltype(&aclCreateTensor)>(find("libopapi.so", "aclCreateTensor"))(
      tensor.sizes().data(), tensor.dim(), ACL_FLOAT, tensor.strides().data(), tensor.storage_offset(), ACL_FORMAT_ND,
      nullptr, 0, const_cast<void*>(tensor.storage().data()));
}

// As EXEC_NPU_CMD does it: nothing checks the types, and the workspace is freed before the launch.
template <typename... Arguments>
void call_aclnn(const std::string& name, Arguments... arguments) {
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  const auto plan = reinterpret_cast<int (*)(Arguments..., uint64_t*, aclOpExecutor**)>(
      find("libcust_opapi.so", name + "GetWorkspaceSize"));
  TORCH_CHECK(plan(arguments..., &bytes, &executor) == 0);
  void* workspace = at_npu::native::OpPreparation::unsafe_empty_workspace(bytes).data_ptr();
  const auto run =
      reinterpret_cast<int (*)(void*, uint64_t, aclOpExecutor*, aclrtStream)>(find("libcust_opapi.so", name));
  TORCH_CHECK(run(workspace, bytes, executor, c10_npu::getCurrentNPUStream()) == 0);
}

void scale_add(const std::string& name, const at::Tensor& x, const at::Tensor& y, double alpha, const at::Tensor& z,
               const std::string& style) {
  if (style == "right") call_aclnn(name, described(x), described(y), alpha, described(z));
  if (style == "float") call_aclnn(name, described(x), described(y), static_cast<float>(alpha), described(z));
  if (style == "short") call_aclnn(name, described(x), alpha, described(z));
  if (style == "long") call_aclnn(name, described(x), described(y), alpha, described(z), described(z));
}

}  // namespace

TORCH_LIBRARY(probe, library) {
  library.def("twice(Tensor x, int mode=0) -> Tensor");
  library.def("unregistered(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(probe, PrivateUse1, library) { library.impl("twice", &twice); }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("twice", &twice);
  module.def("twice_into", &twice_into);
  module.def("twice_of_temporary", &twice_of_temporary);
  module.def("twice_of_blob", &twice_of_blob);
  module.def("scale_add", &scale_add);
  module.def("peek", [](const at::Tensor& x) { return *x.data_ptr<float>(); });  // the host's read
  module.def("core_types", [](const at::Tensor& y) {
    count_kernel<<<2, nullptr, c10_npu::getCurrentNPUStream()>>>(y.data_ptr<int32_t>());
  });
  module.def("through_aclop", [](const at::Tensor& x) { at_npu::native::OpCommand().Name("Abs").Input(x).Run(); });
}
