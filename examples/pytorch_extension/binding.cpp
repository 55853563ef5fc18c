#include <torch/extension.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

void launch_square(void* stream, float* x, float* y, uint32_t length);

at::Tensor square_on_npu(const at::Tensor& input) {
  const at::Tensor x = input.contiguous();
  at::Tensor y = at::empty_like(x);
  if (x.numel() != 0)
    launch_square(c10_npu::getCurrentNPUStream(), x.data_ptr<float>(), y.data_ptr<float>(), x.numel());
  return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("square", &square_on_npu); }
