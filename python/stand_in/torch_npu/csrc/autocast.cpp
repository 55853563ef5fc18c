// torch.autocast("npu"). As on other devices, products run in the lower precision, and what needs range in float32.
#include <torch/library.h>

#include "backend.h"

// ATen/autocast_mode.h would take longer to parse than all the rest.
namespace at::autocast {
TORCH_API at::ScalarType get_autocast_dtype(at::DeviceType device_type);
}

namespace belay::npu {
namespace {

constexpr c10::DispatchKey kAutocast = c10::DispatchKey::AutocastPrivateUse1;

constexpr const char* kInLowerPrecision[] = {"addbmm",
                                             "addmm",
                                             "addmv",
                                             "addr",
                                             "baddbmm",
                                             "bmm",
                                             "conv1d",
                                             "conv2d",
                                             "conv3d",
                                             "conv_transpose1d",
                                             "conv_transpose2d.input",
                                             "conv_transpose3d.input",
                                             "convolution",
                                             "einsum",
                                             "linear",
                                             "matmul",
                                             "mm",
                                             "mv",
                                             "prelu",
                                             "scaled_dot_product_attention"};
constexpr const char* kInFloat32[] = {"binary_cross_entropy_with_logits",
                                      "cosine_similarity",
                                      "cumprod",
                                      "cumsum",
                                      "exp",
                                      "expm1",
                                      "group_norm",
                                      "kl_div",
                                      "l1_loss",
                                      "layer_norm",
                                      "log",
                                      "log1p",
                                      "log2",
                                      "log10",
                                      "log_softmax.int",
                                      "logsumexp",
                                      "mse_loss",
                                      "nll_loss",
                                      "pow.Tensor_Scalar",
                                      "pow.Tensor_Tensor",
                                      "prod",
                                      "reciprocal",
                                      "rsqrt",
                                      "smooth_l1_loss",
                                      "softmax.int",
                                      "softplus",
                                      "sum",
                                      "sum.dim_IntList"};

template <bool kIsLower>
void call_with_casts(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(kAutocast);
  const at::ScalarType dtype = kIsLower ? at::autocast::get_autocast_dtype(kDevice) : at::kFloat;
  const auto cast = [=](const at::Tensor& tensor) {
    return tensor.defined() && tensor.is_privateuseone() && tensor.is_floating_point() ? tensor.to(dtype) : tensor;
  };
  for (size_t i = stack->size() - op.schema().arguments().size(); i < stack->size(); ++i)
    (*stack)[i] = with_tensors((*stack)[i], cast);
  op.callBoxed(stack);
}

}  // namespace

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, library) { library.fallback(torch::CppFunction::makeFallthrough()); }

TORCH_LIBRARY_IMPL(aten, AutocastPrivateUse1, library) {
  for (const char* name : kInLowerPrecision)
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<call_with_casts<true>>());
  for (const char* name : kInFloat32)
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<call_with_casts<false>>());
}

}  // namespace belay::npu
