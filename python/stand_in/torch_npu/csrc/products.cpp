// On the chip a built-in product and a kernel's own use the same cube, so tests compare them bit for bit.
#include "backend.h"

namespace belay::npu {

bool multiply_as_cube(std::string_view name, torch::jit::Stack& stack) {
  const int64_t rank = name == "mm" ? 2 : name == "bmm" ? 3 : 0;
  if (rank == 0 || (stack.size() > 2 && !stack[2].isTensor())) return false;
  const at::Tensor left = stack[0].toTensor();
  const at::Tensor right = stack[1].toTensor();
  const at::Tensor out = stack.size() > 2 ? stack[2].toTensor() : at::Tensor();
  const at::ScalarType dtype = left.scalar_type();
  // The CPU's kernel has the messages for what does not fit.
  if ((dtype != at::kHalf && dtype != at::kBFloat16) || right.scalar_type() != dtype ||
      (out.defined() && out.scalar_type() != dtype) || left.dim() != rank || right.dim() != rank ||
      left.size(-1) != right.size(-2) || (rank == 3 && left.size(0) != right.size(0)))
    return false;

  const at::Tensor a = left.to(at::kFloat).contiguous();
  const at::Tensor b = right.to(at::kFloat).contiguous();
  c10::DimVector sizes(a.sizes());
  sizes.back() = b.size(-1);
  const at::Tensor c = a.new_empty(sizes);
  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  for (int64_t i = 0; i < (rank == 3 ? a.size(0) : 1); ++i) {
    tensors::multiply(c.data_ptr<float>() + i * rows * columns, a.data_ptr<float>() + i * rows * depth,
                      b.data_ptr<float>() + i * depth * columns, rows, depth, columns);
  }
  stack = {out.defined() ? out.resize_(sizes).copy_(c) : c.to(dtype)};
  return true;
}

}  // namespace belay::npu
