// Type traits and tuples, under the names that kernels know them by.
#pragma once

#include "basic_api/builtins.h"

namespace AscendC {

template <typename A, typename B>
struct IsSameType : std::is_same<A, B> {};

template <typename T, typename... Others>
constexpr bool SupportType() {
  return (std::is_same_v<T, Others> || ...);
}

template <typename A, typename B>
constexpr bool IsSameTypeV = std::is_same_v<A, B>;
template <typename T, typename... Others>
constexpr bool IsTypeOneOfV = SupportType<T, Others...>();

struct TrueType : std::true_type {};
struct FalseType : std::false_type {};

template <bool Condition, typename IfTrue, typename IfFalse>
struct Conditional : std::conditional<Condition, IfTrue, IfFalse> {};

namespace Std {

using belay::builtins::abs, belay::builtins::max, belay::builtins::min, belay::builtins::sqrt;
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant, std::conditional,
    std::conditional_t, std::enable_if, std::enable_if_t, std::false_type, std::index_sequence, std::integer_sequence,
    std::integral_constant, std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const,
    std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_floating_point, std::is_floating_point_v,
    std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v,
    std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::make_index_sequence, std::make_integer_sequence,
    std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_pointer,
    std::remove_pointer_t, std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t,
    std::true_type;
using std::decay, std::decay_t, std::declval, std::forward, std::is_arithmetic, std::is_arithmetic_v, std::is_class,
    std::is_class_v, std::is_empty, std::is_empty_v, std::is_enum, std::is_enum_v, std::is_signed, std::is_signed_v,
    std::is_unsigned, std::is_unsigned_v, std::move, std::void_t;

template <typename T>
struct remove_cvref : remove_cv<remove_reference_t<T>> {};
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;
template <typename A, typename B>
using IsSame = is_same<A, B>;

template <typename T, typename... Others>
constexpr bool is_one_of_v = SupportType<T, Others...>();

template <typename... Members>
struct tuple {};

template <typename First, typename... Rest>
struct tuple<First, Rest...> {
  constexpr tuple() : first(), rest() {}
  constexpr tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}

  First first;
  tuple<Rest...> rest;
};

template <typename... Members>
constexpr tuple<std::decay_t<Members>...> make_tuple(Members&&... members) {
  return {members...};
}

#define BELAY_TUPLE_GET(qualifier)                                      \
  template <size_t N, typename... Members>                              \
  constexpr qualifier auto& get(qualifier tuple<Members...>& members) { \
    if constexpr (N == 0) {                                             \
      return members.first;                                             \
    } else {                                                            \
      return get<N - 1>(members.rest);                                  \
    }                                                                   \
  }

BELAY_TUPLE_GET()
BELAY_TUPLE_GET(const)
#undef BELAY_TUPLE_GET

template <typename Tuple>
struct tuple_size;

template <typename... Members>
struct tuple_size<tuple<Members...>> : integral_constant<size_t, sizeof...(Members)> {};

template <typename Tuple>
constexpr size_t tuple_size_v = tuple_size<remove_cv_t<Tuple>>::value;

template <size_t N, typename Tuple>
struct tuple_element : remove_reference<decltype(get<N>(std::declval<Tuple&>()))> {};

template <typename T>
struct is_tuple : false_type {};
template <typename... Members>
struct is_tuple<tuple<Members...>> : true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

struct ignore_t {};

template <size_t Value>
using Int = integral_constant<size_t, Value>;

}  // namespace Std
}  // namespace AscendC
