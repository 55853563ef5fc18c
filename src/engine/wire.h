// Values as bytes, between a child process and its parent. Both are one program, so the form is not kept stable.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace belay::runner {

// For the types that wire.cpp lists.
template <typename T>
std::string encode(const T& value);

template <typename T>
Result<T> decode(std::string_view bytes);

}  // namespace belay::runner
