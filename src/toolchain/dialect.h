// What CANN's compiler accepts and no macro can stand for. Authors write it in headers too, so it is rewritten in the
// preprocessor's output:
//
//   [aicore] void f();                              the words below
//   __simd_vf__ void f() { ... }                    the body runs in a reg::Scope
//   __launch_bounds__(N) void f() { ... }           the body starts with simt::note_bound(N)
//   __ubuf__ float a[8];  extern __ubuf__ int b[];  references into the core's memory; see belay/abi/kernel/arrays.h
//   __belay_loop_indices__                          the variables of the for loops around it, for an address register
//   __ubuf__ float* p;                              the word goes
//   c ? a_half : 0.0f                               both sides are promoted, on the lines that the compiler has refused
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace belay::toolchain {

// What takes the place of each word in [aicore] and [host, aicore].
struct PlaceWords {
  std::string_view device;
  std::string_view host;
};

// By the name of the file alone: messages and line markers spell its folder differently.
using SourceLines = std::set<std::pair<std::string, int>>;

// Every line keeps its number.
std::string without_dialect(std::string_view preprocessed, const PlaceWords& words, const SourceLines& mixed_choices);

// Where a compiler has refused a ?: between a half and another number. As a class, a half converts both ways.
SourceLines mixed_choices_in(std::string_view errors);

// Whether a compiler's errors show a line that `without_dialect` would change.
bool shows_dialect(std::string_view errors);

}  // namespace belay::toolchain
