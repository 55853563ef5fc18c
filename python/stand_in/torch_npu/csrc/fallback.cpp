// PyTorch's built-in operators. Each runs its CPU kernel, on the device's own memory.
#include <c10/util/strides.h>
#include <torch/library.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "backend.h"

namespace belay::npu {
namespace {

using c10::IValue, tensors::Use, torch::jit::Stack;
using Names = std::initializer_list<std::string_view>;

// They look at no element, so their CPU kernels take the device's tensors as they are. So do those that give a view.
const Names kAboutStorage{"set_", "is_set_to"};
// In place, and without reading what was there.
const Names kFills{"fill_",      "zero_",        "uniform_",   "normal_",     "random_",
                   "bernoulli_", "exponential_", "geometric_", "log_normal_", "cauchy_"};
// They move elements and compute nothing, so an undefined one is no fault yet.
const Names kMoves{"cat",           "flip",          "gather",
                   "index",         "index_copy",    "index_copy_",
                   "index_fill_",   "index_put_",    "_index_put_impl_",
                   "index_select",  "masked_fill_",  "masked_scatter_",
                   "masked_select", "put_",          "roll",
                   "scatter",       "take",          "tril",
                   "triu",          "_unsafe_index", "where"};
// The arguments of those that choose the elements.
const Names kSelectors{"condition", "index", "indices", "mask"};
// These may be on the CPU, like any tensor of no dimension.
const Names kHostArguments{"indices", "lengths", "batch_sizes", "input_lengths", "target_lengths"};

bool is_one_of(std::string_view name, Names names) { return std::ranges::find(names, name) != names.end(); }

void call_on_cpu(const c10::OperatorHandle& op, Stack& stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
}

// As with torch_npu, it is contiguous whatever the inputs were, and bindings count on that.
at::Tensor on_device(const at::Tensor& result, c10::Device device) {
  TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == c10::kStrided && !result.is_quantized(),
                              "Belay does not support sparse or quantised tensors on the npu device");
  if (at::Tensor taken = take_back(result, device); taken.defined()) return taken;
  at::Tensor moved = empty_on(device, result.sizes(), c10::contiguous_strides(result.sizes()), result.scalar_type());
  const bool is_plain = moved.dtype() == result.dtype() && !result.is_conj() && !result.is_neg();
  if (!is_plain || !result.is_contiguous() || result.numel() == 0) {
    copy(moved, result);
    return moved;
  }
  // For a small result, copy() would take longer than the operator.
  const tensors::Span whole{moved.const_data_ptr(), 0, moved.nbytes()};
  std::memcpy(tensors::open(whole, Use::kOverwrite, ""), result.const_data_ptr(), result.nbytes());
  tensors::define(whole);
  return moved;
}

class HostCall {
 public:
  HostCall(const c10::OperatorHandle& op, Stack& stack)
      : op_(op),
        schema_(op.schema()),
        name_(std::string_view(schema_.name()).substr(schema_.name().find("::") + 2)),
        given_(torch::jit::pop(stack, schema_.arguments().size())),
        views_(schema_.name().c_str()) {}

  Stack run() {
    Stack stack;
    for (size_t i = 0; i < given_.size(); ++i) stack.push_back(for_host(schema_.arguments()[i], given_[i]));
    const bool moves = is_one_of(name_, kMoves) && !has("reduce") && !has("accumulate", true);
    bool moves_undefined = false;
    for (const Operand& operand : operands_) {
      if (moves && !is_one_of(operand.name, kSelectors)) {
        moves_undefined |= operand.is_read && may_be_undefined(operand.tensor);
      } else if (operand.is_read && may_be_undefined(operand.tensor)) {
        warn_if_undefined(operand.tensor, name_ == "_local_scalar_dense" ? "PyTorch copies to the host"
                                                                         : schema_.name() + " computes on");
      }
    }
    const Stack arguments = moves_undefined ? stack : Stack();
    {
      const auto lending = schema_.is_mutable() ? nullptr : std::make_unique<Lending>();
      if (!multiply_as_cube(name_, stack)) call_on_cpu(op_, stack);
    }
    const at::Tensor labels = moves_undefined ? moved_labels(arguments) : at::Tensor();
    for (const Operand& operand : operands_) {
      if (operand.is_written) keep(operand, labels);
    }
    for (IValue& result : stack)
      result = with_tensors(result, [&](const at::Tensor& each) { return result_for(each, labels); });
    if (moves_undefined) tensors::forget_labels();
    return stack;
  }

 private:
  struct Operand {
    std::string_view name;  // of its first argument
    at::Tensor tensor;
    at::Tensor view;
    const void* host;  // where the view's storage began
    bool is_read;
    bool is_written;
  };

  bool has(const char* argument, const IValue& value = {}) const {
    const std::optional<int> index = schema_.argumentIndexWithName(argument);
    if (!index || value.isNone()) return index.has_value();
    return given_[*index].isScalar() && given_[*index].toScalar().equal(value.toScalar().toLong());
  }

  IValue for_host(const c10::Argument& argument, const IValue& value) {
    c10::TypePtr type = argument.real_type();
    if (type->kind() == c10::TypeKind::OptionalType) type = type->containedType(0);
    if (type->kind() == c10::TypeKind::GeneratorType)
      return on_host(value.isNone() ? default_generator() : value.toGenerator());
    if (type->kind() == c10::TypeKind::ScalarTypeType && value.isInt() && value.toScalarType() == at::kDouble)
      return at::kFloat;
    if (value.isDevice() && value.toDevice().is_privateuseone()) {
      device_ = c10_npu::belay_device_at(value.toDevice().index());
      return c10::Device(c10::kCPU);
    }
    return with_tensors(value, [&](const at::Tensor& tensor) { return view_of(argument, tensor); });
  }

  at::Tensor view_of(const c10::Argument& argument, const at::Tensor& tensor) {
    const bool is_written = argument.alias_info() != nullptr && argument.alias_info()->isWrite();
    if (!tensor.is_privateuseone()) {
      TORCH_CHECK((tensor.dim() == 0 && !is_written) || is_one_of(argument.name(), kHostArguments),
                  "Expected all tensors to be on the same device, but ", schema_.name(), " has ", argument.name(),
                  " on ", tensor.device(), " and others on npu");
      return tensor;
    }
    device_ = tensor.device();
    const bool is_overwritten = is_written && (argument.kwarg_only() || is_one_of(name_, kFills));
    // As in baddbmm(torch.empty(...), a, b, beta=0).
    const bool is_read = !is_overwritten && !(argument.name() == "self" && has("beta", 0) && has("alpha"));
    const auto known =
        std::ranges::find_if(operands_, [&](const Operand& other) { return other.tensor.is_same(tensor); });
    const at::Tensor view = views_.of(tensor, is_overwritten ? Use::kOverwrite : is_written ? Use::kWrite : Use::kRead);
    if (known == operands_.end())
      return operands_.emplace_back(Operand{argument.name(), tensor, view, view.storage().data(), is_read, is_written})
          .view;
    known->is_read |= is_read;
    known->is_written |= is_written;
    return known->view;
  }

  // The operator runs again, on the labels of the elements in place of their values.
  at::Tensor moved_labels(Stack stack) const {
    at::Tensor in_place;
    for (size_t i = 0; i < stack.size(); ++i) {
      const c10::Argument& argument = schema_.arguments()[i];
      if (argument.name() == "value" && stack[i].isScalar()) stack[i] = int64_t{tensors::kDefined};
      if (is_one_of(argument.name(), kSelectors)) continue;
      stack[i] = with_tensors(stack[i], [&](const at::Tensor& view) {
        const Operand* operand = operand_with(view);
        if (operand == nullptr || !operand->is_written) return labels_of(operand == nullptr ? view : operand->tensor);
        if (!in_place.defined()) in_place = labels_like(view, tensors::kUnchanged);
        return in_place;
      });
    }
    call_on_cpu(op_, stack);
    return stack.at(0).toTensor();
  }

  const Operand* operand_with(const at::Tensor& view) const {
    const auto found = std::ranges::find_if(operands_, [&](const Operand& each) { return each.view.is_same(view); });
    return found == operands_.end() ? nullptr : &*found;
  }

  // The operator may have given its output another shape, and other memory.
  static void keep(const Operand& operand, const at::Tensor& labels) {
    const auto& [name, tensor, view, host, is_read, is_written] = operand;
    if (view.sizes() != tensor.sizes() || view.strides() != tensor.strides() || view.storage().data() != host) {
      const at::Tensor values = view.storage().data() == host ? view.clone() : view;
      set_geometry(tensor, view.sizes(), view.strides(), tensor.storage_offset());
      copy(tensor, values);
    }
    labels.defined() ? write_labels(tensor, labels) : define(tensor);
  }

  at::Tensor result_for(const at::Tensor& result, const at::Tensor& labels) const {
    if (const Operand* operand = operand_with(result)) return operand->tensor;
    at::Tensor moved = on_device(result, device_);
    if (labels.defined()) write_labels(moved, labels);
    return moved;
  }

  const c10::OperatorHandle& op_;
  const c10::FunctionSchema& schema_;
  std::string_view name_;  // without its namespace
  Stack given_;
  HostViews views_;
  c10::SmallVector<Operand, 4> operands_;
  c10::Device device_ = c10_npu::belay_device_at(-1);
};

void run_on_host(const c10::OperatorHandle& op, Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  const bool is_built_in = schema.name().starts_with("aten::");
  TORCH_CHECK_NOT_IMPLEMENTED(
      op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU), schema.operator_name(),
      " has no kernel for the npu device",
      is_built_in ? ", and Belay has no CPU kernel to use instead" : "; register one for PrivateUse1");
  if (!is_built_in) {
    TORCH_WARN(schema.operator_name(), " has no kernel for the npu device, so it runs on the CPU, unchecked");
  }
  const c10::AliasInfo* alias = schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
  if (is_built_in &&
      ((alias != nullptr && !alias->isWrite()) || is_one_of(std::string_view(schema.name()).substr(6), kAboutStorage)))
    return call_on_cpu(op, *stack);
  for (IValue& result : HostCall(op, *stack).run()) stack->push_back(std::move(result));
  deliver_findings();
}

}  // namespace

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_host>());
}

// These would otherwise look for a kernel that only devices have, or be taken apart into slower steps.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  for (const char* name :
       {"convolution", "_convolution", "convolution_backward", "native_layer_norm", "native_group_norm"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<run_on_host>());
  // These would make their own result, with the strides of an input.
  for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
    const c10::OperatorHandle op = *c10::Dispatcher::singleton().findOp(name);
    if (name.name.starts_with("aten::") && op.hasKernelForDispatchKey(c10::DispatchKey::CPU) &&
        op.hasKernelForDispatchKey(c10::DispatchKey::CompositeExplicitAutogradNonFunctional))
      library.impl(c10::toString(name).c_str(), torch::CppFunction::makeFromBoxedFunction<run_on_host>());
  }
}

}  // namespace belay::npu
