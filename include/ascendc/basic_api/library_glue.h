// Helpers of the high-level API's headers, kept out of namespace AscendC like those of kernel_glue.h.
#pragma once

#include "basic_api/tensor.h"
#include "belay/abi/kernel/library.h"

namespace belay::kernel {

using ScratchTensor = const AscendC::LocalTensor<uint8_t>&;

inline LibraryCall library_call(Api api, SourceLocation where, const LibraryOptions& options = {}) {
  return {{library::name_of(api), where}, options, api, {}};
}

// The refusal of an option, or else that of the next one.
constexpr const char* unless(bool is_supported, const char* refusal, const char* next = nullptr) {
  return is_supported ? next : refusal;
}

inline LibraryCall with_scratch(LibraryCall call, const View& scratch) {
  call.scratch = scratch;
  call.has_scratch = true;
  return call;
}

// Most element-wise calls end in a scratch tensor, a count, both or neither. One template with two of these parses
// faster than four overloads.
struct ScratchOrCount {
  ScratchOrCount() = default;
  ScratchOrCount(ScratchTensor tensor) : scratch(tensor.view()), is_scratch(true) {}
  ScratchOrCount(int64_t elements) : count(elements) {}

  View scratch;
  bool is_scratch = false;
  int64_t count = kWholeTensor;
};

inline void apply_pointwise(LibraryCall call, Pointwise operands, const ScratchOrCount& first = {},
                            const ScratchOrCount& second = {}) {
  operands.count = first.is_scratch ? second.count : first.count;
  pointwise(first.is_scratch ? with_scratch(call, first.scratch) : call, operands);
}

// An argument that may be a tensor or a scalar; a scalar becomes a `T`.
template <typename T, typename Element>
View tensor_or_scalar(const AscendC::LocalTensor<Element>& tensor) {
  return tensor.view();
}

template <typename T, typename Number>
View tensor_or_scalar(const Number& scalar) {
  return immediate(static_cast<T>(scalar));
}

inline View only_if(bool condition, const View& view) { return condition ? view : View{}; }

// A tensor argument whose ShapeInfo may be needed.
struct Shaped {
  template <typename T>
  Shaped(const AscendC::LocalTensor<T>& tensor) : view(tensor.view()), info(tensor.GetShapeInfo()) {}

  View view;
  AscendC::ShapeInfo info;
};

}  // namespace belay::kernel

// Defines a call twice: with sharedTmpBuffer between `Before` and `After`, and without. The four lists stand in
// parentheses, and `Options` has the members of LibraryOptions. `function` takes the call, and then the other
// arguments, in which `k` stands for belay::kernel.
#define BELAY_LIBRARY_CALL(Name, Template, Before, After, Options, function, ...)                                    \
  template <BELAY_UNWRAP Template>                                                                                   \
  void Name(BELAY_UNWRAP Before, ::belay::kernel::ScratchTensor sharedTmpBuffer, BELAY_UNWRAP After, BELAY_CALLER) { \
    namespace k = ::belay::kernel;                                                                                   \
    k::function(                                                                                                     \
        k::with_scratch(k::library_call(k::Api::k##Name, where, {BELAY_UNWRAP Options}), sharedTmpBuffer.view()),    \
        __VA_ARGS__);                                                                                                \
  }                                                                                                                  \
  template <BELAY_UNWRAP Template>                                                                                   \
  void Name(BELAY_UNWRAP Before, BELAY_UNWRAP After, BELAY_CALLER) {                                                 \
    namespace k = ::belay::kernel;                                                                                   \
    k::function(k::library_call(k::Api::k##Name, where, {BELAY_UNWRAP Options}), __VA_ARGS__);                       \
  }
