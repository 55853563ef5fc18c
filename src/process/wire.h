// Values as bytes, between two processes of one build of Belay. The form is not kept stable.
//
// A value is a number, a container, an optional, a variant, a Result, or a plain struct of those. The members of a
// struct are found by the compiler, so none can be forgotten. A pointer means nothing elsewhere, and arrives null.
#pragma once

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "base/result.h"

namespace belay::process {
namespace wire {

struct Anything {
  template <typename T>
  operator T() const {
    std::abort();
  }
};

template <size_t kCount>
using Count = std::integral_constant<size_t, kCount>;

template <typename Struct, typename... Members>
constexpr auto member_count() {
  if constexpr (requires { Struct{Members{}..., Anything{}}; }) {
    return member_count<Struct, Members..., Anything>();
  } else {
    return Count<sizeof...(Members)>();
  }
}

#define BELAY_MEMBERS(count, ...)                                \
  void visit_members(auto& whole, auto& visitor, Count<count>) { \
    auto& [__VA_ARGS__] = whole;                                 \
    visitor.each(__VA_ARGS__);                                   \
  }
BELAY_MEMBERS(1, a)
BELAY_MEMBERS(2, a, b)
BELAY_MEMBERS(3, a, b, c)
BELAY_MEMBERS(4, a, b, c, d)
BELAY_MEMBERS(5, a, b, c, d, e)
BELAY_MEMBERS(6, a, b, c, d, e, f)
BELAY_MEMBERS(7, a, b, c, d, e, f, g)
BELAY_MEMBERS(8, a, b, c, d, e, f, g, h)
BELAY_MEMBERS(9, a, b, c, d, e, f, g, h, i)
BELAY_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
BELAY_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
BELAY_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
BELAY_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
BELAY_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
BELAY_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
BELAY_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
BELAY_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
BELAY_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
BELAY_MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
BELAY_MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
BELAY_MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
BELAY_MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
BELAY_MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
BELAY_MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
BELAY_MEMBERS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
BELAY_MEMBERS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
BELAY_MEMBERS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa)
BELAY_MEMBERS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab)
#undef BELAY_MEMBERS

template <typename T, template <typename...> typename Template>
constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Numbers = Number<typename T::value_type> && requires(T list) {
  list.resize(0), list.data();
};

struct Writer {
  void each(const auto&... values) { (add(values), ...); }

  template <typename T>
  void add(const T& value) {
    if constexpr (Number<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (Numbers<T>) {
      add(value.size());
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      add(value.native());
    } else if constexpr (kIs<T, std::pair>) {
      each(value.first, value.second);
    } else if constexpr (kIs<T, std::optional>) {
      value ? each(true, *value) : each(false);
    } else if constexpr (kIs<T, Result>) {
      value ? each(true, *value) : each(false, value.failure());
    } else if constexpr (kIs<T, std::variant>) {
      std::visit([&](const auto& chosen) { each(value.index(), chosen); }, value);
    } else if constexpr (requires { value.begin(); }) {
      if constexpr (!std::is_aggregate_v<T>) add(value.size());
      for (const auto& element : value) add(element);
    } else if constexpr (!std::is_pointer_v<T> && !std::is_empty_v<T>) {
      visit_members(value, *this, member_count<T>());
    }
  }

  std::string bytes;
};

struct Reader {
  void each(auto&... values) { (fill(values), ...); }

  template <typename T>
  T next() {
    T value{};
    fill(value);
    return value;
  }

  template <typename T>
  void fill(T& value) {
    if constexpr (Number<T>) {
      copy(&value, sizeof(value));
    } else if constexpr (Numbers<T>) {
      value.resize(next_count());
      copy(value.data(), value.size() * sizeof(value[0]));
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      value = next<std::string>();
    } else if constexpr (kIs<T, std::optional>) {
      value = next<bool>() ? T(next<typename T::value_type>()) : T();
    } else if constexpr (kIs<T, Result>) {
      value = next<bool>() ? T(next<std::remove_cvref_t<decltype(*value)>>()) : T(next<Error>());
    } else if constexpr (kIs<T, std::variant>) {
      fill_alternative(value, next<size_t>());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (size_t count = next_count(); count > 0; --count) fill(value[next<typename T::key_type>()]);
    } else if constexpr (requires { value.clear(); }) {
      value.clear();
      for (size_t count = next_count(); count > 0; --count) value.insert(value.end(), next<typename T::value_type>());
    } else if constexpr (requires { value.begin(); }) {
      for (auto& element : value) fill(element);
    } else if constexpr (!std::is_pointer_v<T> && !std::is_empty_v<T>) {
      visit_members(value, *this, member_count<T>());
    }
  }

  template <typename... Alternatives>
  void fill_alternative(std::variant<Alternatives...>& value, size_t index) {
    is_damaged |= !((index-- == 0 && (value = next<Alternatives>(), true)) || ...);
  }

  size_t next_count() {
    const auto count = next<size_t>();
    return (is_damaged |= count > rest.size()) ? 0 : count;
  }

  void copy(void* into, size_t bytes) {
    is_damaged |= bytes > rest.size();
    if (is_damaged || bytes == 0) return;
    std::memcpy(into, rest.data(), bytes);
    rest.remove_prefix(bytes);
  }

  std::string_view rest;
  bool is_damaged = false;
};

}  // namespace wire

template <typename T>
std::string encode(const T& value) {
  wire::Writer writer;
  writer.add(value);
  return std::move(writer.bytes);
}

template <typename T>
Result<T> decode(std::string_view bytes) {
  wire::Reader reader{bytes};
  T value = reader.next<T>();
  if (reader.is_damaged || !reader.rest.empty()) return error("a message from another of Belay's processes is damaged");
  return Result<T>(std::move(value));
}

}  // namespace belay::process
