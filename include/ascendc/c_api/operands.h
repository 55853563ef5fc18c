// What the C API's calls share. They are no templates: each argument brings its type along as it converts.
#pragma once

#include "kernel_operator.h"

namespace belay::kernel::c {

template <Space Memory>
struct At {
  template <typename T>
  At(T* given) : pointer(given) {
    if constexpr (!std::is_void_v<T>) {
      type = data_type_of<T>();
      bits = bytes_of<T>(8);
    }
  }
  At(const volatile void* given, DataType its_type) : pointer(given), type(its_type) {}

  View view() const {
    if constexpr (Memory != Space::kGlobal) return view_at(Memory, pointer, type);
    View global = global_at(static_cast<const uint8_t*>(const_cast<const void*>(pointer))).view();
    global.type = type;
    return global;
  }
  At as(DataType other) const { return {pointer, other}; }
  Strided by(int64_t block_stride, int64_t repeat_stride) const { return {view(), block_stride, repeat_stride}; }

  const volatile void* pointer;
  DataType type = DataType::kUint8;
  uint32_t bits = 8;  // of an element, as the kernel has given it
};

using Gm = At<Space::kGlobal>;
using Ub = At<Space::kUnified>;
using L1 = At<Space::kL1>;
using L0A = At<Space::kL0A>;
using L0B = At<Space::kL0B>;
using L0C = At<Space::kL0C>;

// A scalar, which takes its type from a pointer beside it.
struct Number {
  template <typename T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
  Number(T given) : value(static_cast<double>(given)) {}

  View as(DataType type) const {
    const uint64_t bits = type == DataType::kFloat32    ? bits_of(static_cast<float>(value))
                          : type == DataType::kFloat16  ? bits_of(half(value))
                          : type == DataType::kBfloat16 ? bits_of(bfloat16_t(value))
                                                        : static_cast<uint64_t>(static_cast<int64_t>(value));
    return {bits, 0, 0, 0, 0, Space::kImmediate, type};
  }

  double value;  // holds every integer that these calls take
};

// The chip's registers that several calls fill in turn.
struct Settings {
  CopyLoop loops[2][2];  // of stores and of loads; the inner and the outer
  CopyAxis axes[5]{};
  uint64_t axes_padding = 0;
  uint64_t fractal_layout = 0;
};
inline thread_local Settings settings;

inline Call begin(const char* api, SourceLocation where) {
  note_c_call();
  return {api, where};
}

inline Extent by_mask(int64_t repeats) { return Mask(0).repeated(repeats, false); }

}  // namespace belay::kernel::c

inline void asc_sync(BELAY_CALLER) { belay::kernel::barrier("asc_sync", where, belay::isa::Pipe::kAll); }

// The body sees `call`.
#define BELAY_C_CALL(name, parameters, ...)                 \
  inline void name(BELAY_UNWRAP parameters, BELAY_CALLER) { \
    [[maybe_unused]] const Call call = begin(#name, where); \
    __VA_ARGS__;                                            \
  }
// With a twin that then waits for all pipes.
#define BELAY_C_CALLS(name, parameters, ...)  \
  BELAY_C_CALL(name, parameters, __VA_ARGS__) \
  BELAY_C_CALL(name##_sync, parameters, __VA_ARGS__; asc_sync(where))

// The calls are defined where the short names above are in scope, and then brought to the top.
namespace belay::kernel::c::calls {}
using namespace belay::kernel::c::calls;
