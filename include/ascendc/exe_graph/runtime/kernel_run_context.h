// The plain form of a context: its inputs and outputs as pointers. Tests cast a context to it, to make an input null.
#pragma once

#include <cstddef>

struct AsyncAnyValue {
  union {
    void* pointer;
    unsigned char inplace[sizeof(void*)];
  } data;
};

struct KernelRunContext {
  struct Values {
    AsyncAnyValue* operator[](size_t index) const { return first + index; }
    AsyncAnyValue* first;
  };

  size_t input_size;
  size_t output_size;
  Values values;  // the inputs, and then the outputs
};
