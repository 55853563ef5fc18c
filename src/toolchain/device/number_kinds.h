// Which values of a function are unsigned, and which are floating.
#pragma once

#include <map>
#include <string_view>

#include "toolchain/device/authors_text.h"
#include "toolchain/device/listing.h"

namespace belay::toolchain::device {

enum class NumberKind : uint8_t { kUnknown, kOther, kUnsigned, kFloat, kDouble };

struct NumberType {
  NumberKind kind = NumberKind::kUnknown;
  uint32_t bytes = 0;  // 0 if it is no number
};

// By the name that GCC or the standard library gives it.
NumberType number_type(std::string_view name);

// The listing gives a variable's type by its alias, and does not tell two variables of one name apart. So a kind also
// spreads from a value to those that it is copied to, compared with, or computed with.
class NumberKinds {
 public:
  // The arguments must outlive it.
  NumberKinds(const Function& function, AuthorsText& text);

  // A constant is kUnknown.
  NumberKind of(std::string_view operand) const;

 private:
  std::map<std::string_view, NumberKind> kinds_;
};

}  // namespace belay::toolchain::device
