// A place in the author's source, captured by a default argument at no run-time cost.
#pragma once

namespace belay {

struct SourceLocation {
  const char* file = "";
  int line = 0;

  constexpr SourceLocation() = default;
  constexpr SourceLocation(const char* path, int number) : file(path), line(number) {}

  // As a default argument this yields the caller's place.
  static constexpr SourceLocation here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

// A function of the author's. A list of them ends with one that has no name.
struct SourceFunction {
  const char* name = nullptr;
  SourceLocation begin;
  int last_line = 0;
};

}  // namespace belay

// The last parameter of every CANN-spelled function whose call a finding may point at.
#define BELAY_CALLER ::belay::SourceLocation where = ::belay::SourceLocation::here()
