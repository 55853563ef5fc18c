// A tensor of a case. It takes memory only when its values are first needed.
#pragma once

#include <functional>
#include <optional>

#include "base/shape.h"
#include "engine/worker/shared_buffer.h"
#include "graph/types.h"

namespace belay::engine {

enum class ShapeOrigin : uint8_t { kGiven, kInferShape, kFollow };

// How the model has a tensor, where that differs from how it is stored.
struct OriginalForm {
  std::optional<Shape> shape;
  std::optional<ge::Format> format;
};

struct Tensor {
  std::string name;
  TensorType type;
  std::function<Status(const Tensor&)> fill;  // writes an input's values; empty for a tensor that an operator produces
  OriginalForm original;
  uint64_t view_bytes = 0;      // that the kernel may reach, if a view has gaps between its elements
  std::optional<size_t> index;  // within a dynamic parameter, or its rank
  std::shared_ptr<SharedBuffer> buffer;
  ShapeOrigin shape_origin = ShapeOrigin::kGiven;
  bool shape_is_computed = false;  // until the kernel has reported one, the shape is only the room that it has
  bool is_random = false;
  uint64_t repeated_bytes = 0;  // that are not held, since a kernel that is only timed may see the others again instead

  bool is_given() const { return fill != nullptr; }
  // "x" or "x[1]"
  std::string label() const;
  // "input x"
  std::string buffer_name() const;
  uint64_t size_bytes() const { return view_bytes != 0 ? view_bytes : type.bytes(); }
  uint64_t held_bytes() const { return size_bytes() - repeated_bytes; }
  std::span<uint8_t> bytes() const { return buffer->bytes().first(held_bytes()); }

  // Allocates it, and fills it with its values or else with the loud pattern. Does nothing the second time.
  Status materialize();
};

using TensorPtr = std::shared_ptr<Tensor>;
using TensorList = std::vector<TensorPtr>;

// Refuses what is past kMaxCaseBytes or this machine's memory.
Status check_memory(uint64_t bytes, std::string_view what);
Status check_memory(const TensorList& tensors);

}  // namespace belay::engine
