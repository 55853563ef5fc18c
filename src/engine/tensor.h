// A tensor of a case. It takes memory only when its values are first needed.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/request.h"
#include "machine/device_buffer.h"

namespace belay::runner {

enum class ShapeOrigin : uint8_t { kGiven, kInferShape, kFollow };

struct Tensor {
  std::string name;
  std::optional<size_t> index;  // within a dynamic parameter
  TensorType type;
  const TensorSpec* source = nullptr;  // null for one that an operator produces
  std::shared_ptr<machine::DeviceBuffer> buffer;
  OriginalForm original;
  ShapeOrigin shape_origin = ShapeOrigin::kGiven;
  bool shape_is_computed = false;  // until the kernel has reported one, the shape is only the room that it has

  // "x" or "x[1]"
  std::string label() const;
  std::span<uint8_t> bytes() const { return buffer->host().first(type.bytes()); }
};

using TensorPtr = std::shared_ptr<Tensor>;
using TensorList = std::vector<TensorPtr>;

// Refuses what is past kMaxCaseBytes or this machine's memory.
Status check_memory(uint64_t bytes, std::string_view what);

// Allocates it and, for an input, reads or draws its values. Does nothing the second time.
Status materialize(Tensor& tensor, const Request& request);

}  // namespace belay::runner
