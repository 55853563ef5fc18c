// ASSERT and its relatives. On the chip they expand to nothing, and Belay warns of one that is false.
//
// Operators depend on the empty expansion in two ways. A condition may change something, so only one that plainly does
// not is evaluated. Or it may not compile, and the source is then built again with one of these macros; see
// toolchain/fallbacks.h.
//
//   -DBELAY_ASSERT_ON_37=,BELAY_DROPPED   leaves out the assertions on line 37 of any file
//   -DBELAY_ASSERT_ON_ALL=,BELAY_DROPPED  leaves out all
#pragma once

#include "belay/abi/kernel/device.h"

namespace belay::kernel {

// What may come before a bracket: keywords, types, and calls that neither change nor read any of the chip's memory.
constexpr char kHarmlessCalls[] =
    " sizeof alignof decltype not and or bool int unsigned float size_t int8_t int16_t int32_t int64_t uint8_t uint16_t"
    " uint32_t uint64_t static_cast reinterpret_cast GetBlockNum GetBlockIdx GetSubBlockNum GetSubBlockIdx"
    " GetTaskRatio GetTaskRation GetDataBlockSizeInBytes GetSysWorkSpacePtr GetTPipePtr get_block_num get_block_idx"
    " GetSize GetLength GetPosition AlignUp Ceil CeilDiv CeilDivision DivCeil min max abs ";

constexpr bool is_name_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

// Whether the bracket at `at` groups, or calls something harmless.
constexpr bool is_harmless_bracket(const char* text, int at) {
  const auto skip_spaces = [&] {
    while (at > 0 && text[at - 1] == ' ') --at;
  };
  skip_spaces();
  // A comparison has a space after its `>`, in all but the tersest code. Template arguments have none.
  if (at > 0 && text[at - 1] == '>' && text[at] == '(') {
    for (int depth = 0; at > 0 && (depth += text[at - 1] == '>' ? 1 : text[at - 1] == '<' ? -1 : 0) != 0;) --at;
    if (at-- == 0) return true;
    skip_spaces();
  }
  if (at > 0 && text[at - 1] == ']') return false;
  int first = at;
  while (first > 0 && is_name_character(text[first - 1])) --first;
  if (first == at) return true;
  for (const char* name = kHarmlessCalls; name[1] != '\0'; ++name) {
    if (*name != ' ') continue;
    int same = 0;
    while (first + same < at && name[1 + same] == text[first + same]) ++same;
    if (first + same == at && name[1 + same] == ' ') return true;
  }
  return false;
}

constexpr bool changes_nothing(const char* text) {
  for (int at = 0; text[at] != '\0'; ++at) {
    const char c = text[at];
    const char next = text[at + 1];
    if (c == '"' || c == '\'') {
      for (++at; text[at] != c && text[at] != '\0';) at += text[at] == '\\' ? 2 : 1;
      if (text[at] == '\0') return false;
    } else if ((c == '<' || c == '>') && next == c) {
      ++at;  // a shift, so that an `=` after it is an assignment
    } else if ((c == '=' || c == '!' || c == '<' || c == '>') && next == '=') {
      ++at;
    } else if (c == '=' || c == '{' || ((c == '+' || c == '-') && next == c) ||
               (c == '(' && !is_harmless_bracket(text, at))) {
      return false;
    }
  }
  return true;
}

}  // namespace belay::kernel

#define BELAY_DROPPED(...)
#define BELAY_KEPT(name, condition, ...)                                                                   \
  do {                                                                                                     \
    if constexpr (::belay::kernel::changes_nothing(#condition)) {                                          \
      if (!__builtin_is_constant_evaluated() && ::belay::kernel::checks_assertions() && !(condition))      \
        ::belay::kernel::warn_of_assertion(name, ::belay::SourceLocation(__FILE__, __LINE__), #condition); \
    }                                                                                                      \
  } while (false)

#define BELAY_SECOND(first, second, ...) second
// `otherwise`, unless `macro` is defined as above.
#define BELAY_CHOICE(macro, otherwise) BELAY_SECOND(macro, otherwise, )
#define BELAY_JOINED(first, second) first##second
#define BELAY_ASSERT_ON(line) BELAY_JOINED(BELAY_ASSERT_ON_, line)
#define BELAY_ASSERT(...) \
  BELAY_CHOICE(BELAY_ASSERT_ON(__LINE__), BELAY_CHOICE(BELAY_ASSERT_ON_ALL, BELAY_KEPT))(__VA_ARGS__)
