// Type traits, under the names that kernels know them by.
#pragma once

#include "basic_api/builtins.h"

namespace AscendC {

template <typename A, typename B>
struct IsSameType : std::is_same<A, B> {};

template <typename T, typename... Others>
constexpr bool SupportType() {
  return (std::is_same_v<T, Others> || ...);
}

template <bool Condition, typename IfTrue, typename IfFalse>
struct Conditional : std::conditional<Condition, IfTrue, IfFalse> {};

namespace Std {

using belay::builtins::abs, belay::builtins::max, belay::builtins::min, belay::builtins::sqrt;
using std::add_const, std::add_const_t, std::add_pointer, std::add_pointer_t, std::bool_constant, std::conditional,
    std::conditional_t, std::enable_if, std::enable_if_t, std::false_type, std::index_sequence, std::integer_sequence,
    std::integral_constant, std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const,
    std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_pointer,
    std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_same, std::is_same_v, std::is_void,
    std::is_void_v, std::make_index_sequence, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t,
    std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t, std::true_type;

template <typename T, typename... Others>
constexpr bool is_one_of_v = SupportType<T, Others...>();

}  // namespace Std
}  // namespace AscendC
