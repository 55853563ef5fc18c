// What Belay puts after a source, to launch one of its kernels without the source's own host code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "belay/abi/kernel/kernel_glue.h"

namespace belay::program {

// Belay learns a kernel's parameters from the debug information of a struct that has a Slot for each.
template <typename Element>
struct BelayPointer {
  Element element;
};

template <typename Element>
struct BelayConstPointer {
  Element element;
};

template <typename Parameter>
struct SlotFor {
  using Type = Parameter;
};

// A pointer to anything but numbers takes a tensor of any dtype, as one to bytes does.
template <typename Pointee>
struct SlotFor<Pointee*> {
  using Plain = std::remove_cv_t<Pointee>;
  using Element = std::conditional_t<std::is_arithmetic_v<Plain> || std::is_same_v<Plain, fp::Half> ||
                                         std::is_same_v<Plain, fp::Bfloat16>,
                                     Plain, uint8_t>;
  using Type = std::conditional_t<std::is_const_v<Pointee>, BelayConstPointer<Element>, BelayPointer<Element>>;
};

// Picks a kernel from among the C library's functions of the same name, such as abs.
template <typename... Parameters>
auto as_kernel(void (*kernel)(Parameters...)) -> decltype(kernel);

template <typename... Parameters>
std::tuple<std::decay_t<Parameters>...>* parameters_of(void (*)(Parameters...));

template <typename Kernel, size_t Index>
using ParameterOf = std::tuple_element_t<Index, std::remove_pointer_t<decltype(parameters_of(Kernel()))>>;

template <typename Kernel, size_t Index>
using Slot = typename SlotFor<ParameterOf<Kernel, Index>>::Type;

// The slot may be that of another instance of a template.
template <typename Parameter, typename Value>
Parameter argument_from(uint8_t* pointer, const Value& value) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return reinterpret_cast<Parameter>(pointer);
  } else {
    return static_cast<Parameter>(value);
  }
}

}  // namespace belay::program
