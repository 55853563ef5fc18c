// A value, or the reason why there is none.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "base/option.h"

namespace belay {

// Why Belay could not do what was asked. A fault in an operator is a Finding instead.
struct Error {
  enum class Cause : uint8_t {
    kBadInput,  // also bad usage, and code that does not compile
    kRefusal,   // the operator's OpDef or InferShape does not take the case
    kOwn,       // such as a lack of memory
  };

  std::string message;
  Cause cause = Cause::kBadInput;
  Option option;  // the first that the message mentions

  // The same error, with its message after `context`.
  Error within(std::string_view context) const { return {fmt::format("{}{}", context, message), cause, option}; }
};

template <typename... Args>
Error error(fmt::format_string<Args...> format, Args&&... args) {
  Error failure{fmt::vformat(format, fmt::make_format_args(args...))};
  [[maybe_unused]] const auto note = [&]<typename Arg>(const Arg& arg) {
    if constexpr (std::is_same_v<Arg, Option>) failure.option = failure.option.name.empty() ? arg : failure.option;
  };
  (note(args), ...);
  return failure;
}

constexpr std::string_view kOwnFailure = "Belay itself has failed: ";

// Such as a lack of memory or of threads. It is never the operator's fault, nor the user's.
template <typename... Args>
Error own_failure(fmt::format_string<Args...> format, Args&&... args) {
  return {fmt::format("{}{}", kOwnFailure, fmt::format(format, std::forward<Args>(args)...)), Error::Cause::kOwn};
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
