// What lies behind aclTensor and the other handles of an aclnn call.
#pragma once

#include <span>
#include <vector>

#include "acl/runtime.h"
#include "aclnn/acl_meta.h"
#include "base/shape.h"
#include "belay/abi/program/aclnn.h"
#include "graph/types.h"

namespace belay::aclnn {

// A tensor in device memory, or numbers that the host has given.
struct Value {
  TensorType type;
  uint8_t* device = nullptr;
  Shape strides;  // in elements; empty if they are packed
  std::vector<uint8_t> host_bytes;
  std::optional<ge::Format> format;

  bool is_on_host() const { return !host_bytes.empty(); }
};

// Whether it points to the host's memory, and is not an aclTensor or one of the other handles.
bool is_plain_pointer(const acl::Runtime& runtime, const void* pointer);

// The tensors that an argument stands for, which outlive its handle. The caller has the runtime's lock.
Result<std::vector<Value>> values_of(const Argument& argument);

// Whether any byte of a tensor in device memory is defined.
bool holds_values(const acl::Runtime& runtime, const Value& value);

// Whether a tensor in device memory has other bytes than these.
bool differs(const acl::Runtime& runtime, const Value& value, std::span<const uint8_t> bytes);

// Both take the elements in row-major order. This gives the place of the first undefined bytes, if there are any.
Result<std::string> read_value(const acl::Runtime& runtime, const Value& value, std::span<uint8_t> into);
// The memory keeps what it holds where `bytes` still have the loud pattern, and after their end.
Status write_value(const acl::Runtime& runtime, const Value& value, std::span<const uint8_t> bytes);

}  // namespace belay::aclnn
