// Reading and writing the vendor's tiling structs, which come in two forms: with set_x() and get_x(), or with plain
// members. A struct is always a template parameter, so this needs none of the vendor's headers.
#pragma once

namespace belay::tiling::detail {

template <typename Struct, typename = void>
inline constexpr bool kIsTilingClass = false;
template <typename Struct>
inline constexpr bool kIsTilingClass<Struct&, decltype(void(&Struct::GetDataSize))> = true;

template <typename Struct, typename = void>
inline constexpr bool kHasSetters = kIsTilingClass<Struct>;
template <typename Struct>
inline constexpr bool kHasSetters<Struct&, decltype(void(&Struct::set_baseM))> = true;

template <typename First, typename Second, typename... Steps>
void apply_each(First& first, Second& second, Steps... steps) {
  (steps(first, second), ...);
}

}  // namespace belay::tiling::detail

#define BELAY_SET_FIELD(theirs, field, value)                             \
  if constexpr (::belay::tiling::detail::kHasSetters<decltype(theirs)>) { \
    (theirs).set_##field(value);                                          \
  } else {                                                                \
    (theirs).field = (value);                                             \
  }

// Each is one more argument of apply_each(ours, theirs), and copies one field.
#define BELAY_WRITE_STEP(member, field) \
  , [](const auto& ours, auto& theirs) { BELAY_SET_FIELD(theirs, field, ours.member) }
#define BELAY_READ_STEP(member, field)                                      \
  , [](auto& ours, auto& theirs) {                                          \
    if constexpr (::belay::tiling::detail::kHasSetters<decltype(theirs)>) { \
      ours.member = theirs.get_##field();                                   \
    } else {                                                                \
      ours.member = theirs.field;                                           \
    }                                                                       \
  }
