// Helpers of the high-level API's headers, kept out of namespace AscendC like those of kernel_glue.h.
#pragma once

#include "basic_api/tensor.h"
#include "belay/abi/kernel/library.h"

namespace belay::kernel {

using ScratchTensor = const AscendC::LocalTensor<uint8_t>&;

inline LibraryCall library_call(const char* api, SourceLocation where, bool reuses_source = false) {
  return {{api, where}, {}, false, reuses_source};
}

inline LibraryCall with_scratch(LibraryCall call, const View& scratch) {
  call.scratch = scratch;
  call.has_scratch = true;
  return call;
}

inline LibraryCall reusing(LibraryCall call, bool reuses_source) {
  call.reuses_source = reuses_source;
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

// The element type of a tensor, or the type of a scalar.
template <typename Argument>
struct ElementOf {
  using Type = Argument;
};

template <typename Element>
struct ElementOf<AscendC::LocalTensor<Element>> {
  using Type = Element;
};

inline View only_if(bool condition, const View& view) { return condition ? view : View{}; }

// A tensor argument whose ShapeInfo may be needed.
struct Shaped {
  template <typename T>
  Shaped(const AscendC::LocalTensor<T>& tensor) : view(tensor.view()), info(tensor.GetShapeInfo()) {}

  View view;
  AscendC::ShapeInfo info;
};

}  // namespace belay::kernel

// Defines a call twice: with sharedTmpBuffer between `Before` and `After`, and without. The three lists stand in
// parentheses. The body sees `call`, and `k` for belay::kernel.
#define BELAY_LIBRARY_CALL(Name, Template, Before, After, ...)                                                       \
  template <BELAY_UNWRAP Template>                                                                                   \
  void Name(BELAY_UNWRAP Before, ::belay::kernel::ScratchTensor sharedTmpBuffer, BELAY_UNWRAP After, BELAY_CALLER) { \
    namespace k = ::belay::kernel;                                                                                   \
    const k::LibraryCall call = k::with_scratch(k::library_call(#Name, where), sharedTmpBuffer.view());              \
    __VA_ARGS__;                                                                                                     \
  }                                                                                                                  \
  template <BELAY_UNWRAP Template>                                                                                   \
  void Name(BELAY_UNWRAP Before, BELAY_UNWRAP After, BELAY_CALLER) {                                                 \
    namespace k = ::belay::kernel;                                                                                   \
    const k::LibraryCall call = k::library_call(#Name, where);                                                       \
    __VA_ARGS__;                                                                                                     \
  }
