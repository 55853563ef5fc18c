// What the Tensor API calls: moves whose parameters follow from two layouts. Like device.h, it may change.
#pragma once

#include "belay/abi/kernel/cube.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

// The rows or the columns of a matrix, as fractals. Strides count elements. A plain matrix has fractals of one element.
struct FrameAxis {
  int64_t length() const { return inner * outer; }

  int64_t inner;
  int64_t outer;
  int64_t inner_stride;
  int64_t outer_stride;
};

struct Frame {
  View view;
  FrameAxis rows;
  FrameAxis columns;
  int64_t batches = 1;
  int64_t batch_stride = 0;
};

// With no `space`, it is the memory that the pointer lies in.
View view_of_pointer(Space space, const volatile void* pointer, DataType type);

// Each moves the part that both frames have.
void copy_frame(const Call& call, Frame dst, Frame src);
// `options` needs no sizes. `scales` has memory only for a conversion with a scale for each column.
void drain_frame(const Call& call, const Frame& dst, const Frame& src, const Frame& scales, Drain options);

}  // namespace belay::kernel
#pragma GCC visibility pop
