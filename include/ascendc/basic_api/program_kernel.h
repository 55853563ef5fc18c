// What `belay c++` puts before a source, for the code that it rewrites the source into:
//
//   __global__ void add(GM_ADDR x) { ... }    void add(GM_ADDR x) {
//                                               enter<UNIT, SIDE>({"add", ...}, [x]() mutable { ... }, {named("x",
//                                               x)}); }
//   add<<<8, 0, stream>>>(x);                 add(x), start(here, 8, 0, stream);
//
// So the compiler itself resolves overloads, deduces template arguments and converts each argument.
#pragma once

#include <typeinfo>

#include "basic_api/dialect_words.h"
#include "belay/abi/program/program.h"

#if BELAY_HAS_EXTENDED_CALLS
#include "belay/abi/kernel/registers.h"
#include "simt_api/threads.h"
#endif

namespace belay::program {

// Every core has its own copy of the arguments' bytes, as on the chip.
template <typename Closure>
#ifdef BELAY_SIMT
[[gnu::flatten]]  // as run_thread is
#endif
void run_body(const void* arguments) {
  alignas(Closure) unsigned char copy[sizeof(Closure)];
  __builtin_memcpy(copy, arguments, sizeof(Closure));
  (*reinterpret_cast<Closure*>(copy))();
}

// Belay changes it after the compiler has run. Only the library reads it, so no optimiser relies on its value.
template <typename Closure>
Instance instance{&run_body<Closure>};

// Of a device side's static initialisers only those with a priority are kept; the others are the host's, and would run
// twice. In a template, each compiler takes the priority in only one of the two forms.
template <uint64_t Unit, Side Built, typename Closure>
struct DeviceSide {
#ifdef __clang__
  [[gnu::constructor(101), gnu::used]] static void announced() { DeviceSide(); }
#else
  static DeviceSide announced;
#endif
  DeviceSide() { add_side(Built, Unit, typeid(Closure).name(), instance<Closure>); }
};

#ifndef __clang__
template <uint64_t Unit, Side Built, typename Closure>
[[gnu::init_priority(101)]] DeviceSide<Unit, Built, Closure> DeviceSide<Unit, Built, Closure>::announced;
#endif

template <typename T>
Argument named(const char* name, const T& value) {
  if constexpr (std::is_convertible_v<T, const volatile void*> && std::is_pointer_v<T>) {
    return {name, const_cast<const void*>(static_cast<const volatile void*>(value))};
  } else {
    return {name, nullptr};
  }
}

template <uint64_t Unit, Side Built, typename Closure>
void enter(Kernel kernel, Closure body, std::initializer_list<Argument> arguments = {}) {
  if constexpr (Built >= Side::kVector) static_cast<void>(&DeviceSide<Unit, Built, Closure>::announced);
  if (is_on_core()) return body();
  kernel.has_hooks = ::belay::kernel::kHasHooks;
  kernel.unit = Unit;
  kernel.instance = typeid(Closure).name();
  if constexpr (Built != Side::kHost) kernel.code = &instance<Closure>;
  prepare(kernel, &body, sizeof(body), arguments);
}

template <typename T>
T* user_part(T* workspace, const char* soc) {
  return static_cast<T*>(take_workspace(workspace, soc));
}

// The second of a launch's three values: once a reserved pointer, now the size of the dynamic memory.
struct DynamicBytes {
  DynamicBytes() = default;
  template <typename T>
  DynamicBytes(const T& value) {
    if constexpr (std::is_integral_v<T>) bytes = value;
  }

  uint64_t bytes = 0;
};

#if BELAY_HAS_EXTENDED_CALLS
#ifdef BELAY_SIMT
inline void start(SourceLocation where, dim3 grid, dim3 threads, uint64_t dynamic_bytes = 0, void* stream = nullptr) {
#else
inline void start(SourceLocation where, dim3 grid, dim3 threads, uint64_t dynamic_bytes, void* stream) {
#endif
  launch(where, {{grid.x, grid.y, grid.z}, {threads.x, threads.y, threads.z}, dynamic_bytes, true}, stream);
}
#endif

#ifndef BELAY_SIMT
inline void start(SourceLocation where, int64_t blocks, DynamicBytes dynamic = {}, void* stream = nullptr) {
  launch(where, {{blocks, 1, 1}, {}, dynamic.bytes}, stream);
}
#endif

template <typename Parameter, typename Passed>
Parameter from_stub(Passed argument) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return static_cast<Parameter>(const_cast<void*>(argument));
  } else if constexpr (std::is_pointer_v<Passed>) {
    return *static_cast<const Parameter*>(argument);
  } else {
    return argument;
  }
}

// For ACLRT_LAUNCH_KERNEL, which takes a struct by its address.
template <typename... Parameters, typename... Passed>
uint32_t start_from_stub(void (*kernel)(Parameters...), uint32_t blocks, void* stream, Passed... arguments) {
  kernel(from_stub<std::decay_t<Parameters>>(arguments)...);
  return launch({}, {{blocks, 1, 1}}, stream);
}

}  // namespace belay::program
