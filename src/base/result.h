// A value, or the reason why there is none.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <variant>

namespace belay {

// Bad usage, bad input or code that does not compile. A fault in an operator is a Finding instead.
struct Error {
  std::string message;
};

template <typename... Args>
Error error(fmt::format_string<Args...> format, Args&&... args) {
  return {fmt::format(format, std::forward<Args>(args)...)};
}

template <typename T>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : state_(std::move(value)) {}
  Result(Error failure) : state_(std::move(failure)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& failure() const { return std::get<1>(state_); }

 private:
  std::variant<T, Error> state_;
};

using Status = Result<std::monostate>;

}  // namespace belay

// Yields the value of a Result, or returns its Error from the enclosing function.
#define BELAY_TRY(...)                                \
  __extension__({                                     \
    auto belay_result = (__VA_ARGS__);                \
    if (!belay_result) return belay_result.failure(); \
    std::move(*belay_result);                         \
  })
