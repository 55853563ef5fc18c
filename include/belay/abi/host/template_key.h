// What the ASCENDC_TPL_ macros declare. A key holds each argument in its declared width, the first in the lowest bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "belay/abi/source_location.h"

namespace belay::template_key {

constexpr uint64_t kNone = ~uint64_t{0};
constexpr uint64_t kAnyValue = kNone - 1;

// The key holds the value itself, except for kIndexed, where it holds the value's place among those declared.
// The last two are settings of a selection, and no part of the key.
enum class Kind : uint8_t { kValue, kIndexed, kKernelType, kDeterministic, kTilingStruct };

// Authors give enumerators, booleans and signed integers.
struct Number {
  template <typename T>
  constexpr Number(T given) : value(static_cast<uint64_t>(given)) {}
  uint64_t value;
};

struct Parameter {
  const char* name;
  Kind kind;
  uint32_t bits;
  // For kIndexed: a mode; unless that is 1, a count of ranges and their ends; then single values.
  std::initializer_list<Number> numbers;

  // Calls visit(lowest, highest) for each range or single value, until that gives true.
  template <typename Visitor>
  constexpr bool any_range(Visitor visit) const {
    const Number* next = numbers.begin();
    if (kind == Kind::kIndexed && (next++)->value != 1) {
      for (uint64_t ranges = (next++)->value; ranges > 0 && numbers.end() - next >= 2; --ranges, next += 2) {
        if (visit(next[0].value, next[1].value)) return true;
      }
    }
    for (; next < numbers.end(); ++next) {
      if (next->value == kAnyValue ? visit(0, kAnyValue) : visit(next->value, next->value)) return true;
    }
    return false;
  }

  // kNone if it is not one of this parameter's values.
  constexpr uint64_t code_of(uint64_t value) const {
    uint64_t index = 0;
    const bool is_known = any_range([&](uint64_t lowest, uint64_t highest) {
      const bool holds = lowest <= value && value <= highest;
      index += (holds ? value : highest + 1) - lowest;
      return holds;
    });
    return !is_known ? kNone : kind == Kind::kIndexed ? index : value;
  }

  constexpr uint64_t value_of(uint64_t code) const {
    if (kind != Kind::kIndexed) return code;
    const bool is_known = any_range([&](uint64_t lowest, uint64_t highest) {
      const bool holds = code <= highest - lowest;
      code = holds ? lowest + code : code - (highest - lowest + 1);
      return holds;
    });
    return is_known ? code : kNone;
  }

  constexpr bool is_named(const char* other) const {
    for (const char* own = name; *own == *other; ++own, ++other) {
      if (*own == '\0') return true;
    }
    return false;
  }
};

using Parameters = std::initializer_list<Parameter>;
using Selections = std::initializer_list<Parameters>;

constexpr uint64_t argument_of(const Parameters& declared, uint64_t key, size_t index) {
  for (size_t i = 0; i < index; ++i) key >>= declared.begin()[i].bits;
  const Parameter& parameter = declared.begin()[index];
  return parameter.value_of(parameter.bits >= 64 ? key : key & ((uint64_t{1} << parameter.bits) - 1));
}

constexpr bool allows(const Parameters& declared, const Parameters& selection, uint64_t key) {
  for (const Parameter& allowed : selection) {
    for (size_t i = 0; allowed.kind != Kind::kTilingStruct && i < declared.size(); ++i) {
      if (declared.begin()[i].is_named(allowed.name) && allowed.code_of(argument_of(declared, key, i)) == kNone)
        return false;
    }
  }
  return true;
}

// The first of the selections that allows the key's arguments, or null.
constexpr const Parameters* selection_of(const Parameters& declared, const Selections& selections, uint64_t key) {
  for (const Parameters& selection : selections) {
    if (allows(declared, selection, key)) return &selection;
  }
  return nullptr;
}

// kNone unless the key's selection chooses one.
constexpr uint64_t kernel_type_of(const Parameters& declared, const Selections& selections, uint64_t key) {
  for (size_t i = 0; i < declared.size(); ++i) {
    if (declared.begin()[i].kind == Kind::kKernelType) return argument_of(declared, key, i);
  }
  if (const Parameters* selection = selection_of(declared, selections, key)) {
    for (const Parameter& setting : *selection) {
      if (setting.kind == Kind::kKernelType) return setting.numbers.begin()->value;
    }
  }
  return kNone;
}

#ifdef BELAY_OPERATOR_KERNEL
// A kernel may have its lists in any namespace, and those of other operators beside them. So each is published under a
// number, by a friend that the entry finds through the slot's type.
struct List {
  Parameters declared;
  Selections selections;
};

template <int Number>
struct Slot {
  friend constexpr auto published(Slot /*slot*/);
};

template <int Number, const List* Published>
struct Publisher {
  friend constexpr auto published(Slot<Number> /*slot*/) { return Published; }
};
#endif

// Arguments that no selection allows are a finding, and give kNone. `owner` is the operator of the lists.
[[gnu::visibility("default")]] uint64_t encode(const char* owner, const Parameters& declared,
                                               const Selections& selections, std::initializer_list<Number> arguments,
                                               SourceLocation where);

}  // namespace belay::template_key
