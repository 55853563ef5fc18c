// Tiles the gradient of a 3D convolution with respect to its input, and transposed convolution, for one cube core.
//
// Each depth slice of the result is a matrix product. M counts the slice's positions, N the input channels, and K the
// output channels times the kernel's height and width. A is grad_output and B the weights. Every function is pure
// and none allocates. docs/reference/tilers.md has the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "belay/tiling/chip.h"
#include "belay/tiling/conv_shapes.h"
#include "belay/tiling/estimate.h"
#include "belay/tiling/fields.h"
#include "belay/tiling/result.h"

// F(type, our member, the kernel's spelling), in the kernel's order.
// clang-format off
#define BELAY_CONV_TILING_FIELDS(F) \
  F(uint32_t, batch, batch) F(uint32_t, cin, cin) F(uint32_t, cout, cout) F(uint32_t, cout_blocks, cout1) \
  F(uint32_t, cin_blocks, cin1) F(uint32_t, group_cout_blocks, cout1G) F(uint32_t, group_cin_blocks, cin1G) \
  F(uint32_t, block_channels, c0) F(uint32_t, block_channels_log2, c0Bits) F(uint32_t, out_depth, dout) \
  F(uint32_t, out_height, ho) F(uint32_t, out_width, wo) F(uint32_t, in_depth, di) F(uint32_t, in_height, hi) \
  F(uint32_t, in_width, wi) F(uint32_t, kernel_depth, dk) F(uint32_t, kernel_height, hk) F(uint32_t, kernel_width, wk) \
  F(uint32_t, groups, group) F(uint32_t, stride_depth, strideD) F(uint32_t, stride_height, strideH) \
  F(uint32_t, stride_width, strideW) F(uint32_t, pad_front, padFront) F(uint32_t, pad_back, padBack) \
  F(uint32_t, pad_up, padUp) F(uint32_t, pad_down, padDown) F(uint32_t, pad_left, padLeft) \
  F(uint32_t, pad_right, padRight) F(uint32_t, backprop_pad_back, backpropPadTail) \
  F(uint32_t, backprop_pad_up, backpropPadUp) F(uint32_t, backprop_pad_down, backpropPadDown) \
  F(uint32_t, backprop_pad_left, backpropPadLeft) F(uint32_t, backprop_pad_right, backpropPadRight) \
  F(uint32_t, dilation_depth, dilationD) F(uint32_t, dilation_height, dilationH) \
  F(uint32_t, dilation_width, dilationW) F(uint32_t, l0a_buffers, al0Pbuffer) F(uint32_t, l0b_buffers, bl0Pbuffer) \
  F(uint32_t, l0c_buffers, cl0Pbuffer) F(uint32_t, l1a_buffers, al1Pbuffer) F(uint32_t, l1b_buffers, bl1Pbuffer) \
  F(uint32_t, share_groups, singleCoreGroup) F(uint32_t, share_cout, singleCoreCout) \
  F(uint32_t, share_cout_blocks, singleCoreCout1) F(uint32_t, share_cin_blocks, singleCoreCin1) \
  F(uint32_t, share_depths, singleCoreDin) F(uint32_t, share_out_height, singleCoreHo) F(uint32_t, base_m, baseM) \
  F(uint32_t, base_k, baseK) F(uint32_t, base_n, baseN) F(uint32_t, base_depths, baseD) \
  F(uint32_t, base_batches, baseBatch) F(uint32_t, base_groups, baseGroup) F(uint32_t, step_m, stepM) \
  F(uint32_t, step_n, stepN) F(uint32_t, step_ka, stepKa) F(uint32_t, step_kb, stepKb) \
  F(uint32_t, step_batches, stepBatch) F(uint32_t, step_groups, stepGroup) F(uint32_t, iterate_order, iterateOrder) \
  F(int32_t, hf32, hf32Flag) F(int32_t, clear_output, initOutputFlag) F(int32_t, reserved, reserved) \
  F(uint64_t, share_batches, singleCoreBatch) F(uint64_t, share_m, singleCoreM) F(uint64_t, share_cin, singleCoreCin)
// clang-format on

namespace belay::tiling {

struct ConvProblem {
  ConvElement element = ConvElement::kFloat16;
  ConvWeightShape weight;
  ConvShape grad_output;           // the input of a transposed convolution
  std::optional<ConvShape> input;  // absent for a transposed convolution, whose result's shape is derived
  ConvAxes stride{1, 1, 1};
  ConvAxes dilation{1, 1, 1};
  ConvAxes pad_before;  // front, up, left
  ConvAxes pad_after;   // back, down, right
  ConvAxes output_padding;
  ConvPins pins;
  bool exhaustive = false;  // try every tiling, as is also done when something is pinned; far slower
};

// What the kernel reads. A share is the work of one call of the kernel, and a block of channels is 32 bytes.
struct ConvTiling {
#define BELAY_CONV_MEMBER(Type, member, spelling) Type member = 0;
  BELAY_CONV_TILING_FIELDS(BELAY_CONV_MEMBER)
#undef BELAY_CONV_MEMBER
};

struct ConvPlan {
  ConvTiling tiling;
  ConvSplit split;
  BufferBytes used;
  Estimate estimate;  // of all shares on one core
};

#pragma GCC visibility push(default)

Answer<ConvPlan> plan(const ConvProblem& problem, const Chip& chip);

// What else `plan` considers, best first. Each has its own base block, which is not that of `chosen`.
RunnersUp<ConvPlan> runners_up(const ConvTiling& chosen, const ConvProblem& problem, const Chip& chip);
// The same, beside the tiling that `plan` chooses. Empty if there is no plan.
RunnersUp<ConvPlan> runners_up(const ConvProblem& problem, const Chip& chip);

// The shape that the forward convolution gives. It reads neither `grad_output` nor `output_padding`.
Answer<ConvShape> conv_forward_shape(const ConvProblem& problem);

// Whether the kernel can run the tiling. If a "field-range" is broken, nothing else is checked.
Violations validate(const ConvTiling& tiling, const Chip& chip);
// Also whether the problem is valid, and the tiling restates it and keeps its pins.
Violations validate(const ConvTiling& tiling, const ConvProblem& problem, const Chip& chip);

// These take any tiling whose fields are in range, legal or not. The last two give one part of the plan each.
Answer<ConvPlan> assess(const ConvTiling& tiling, const ConvProblem& problem, const Chip& chip);
Answer<Estimate> estimate(const ConvTiling& tiling, const Chip& chip);
Answer<BufferBytes> buffer_use(const ConvTiling& tiling);

#pragma GCC visibility pop

// Calls visit(the kernel's spelling, member) for each field, in the kernel's order.
template <typename Tiling, typename Visitor>
void for_each_conv_field(Tiling& tiling, Visitor&& visit) {
#define BELAY_CONV_VISIT(Type, member, spelling) , [](auto& ours, auto& visitor) { visitor(#spelling, ours.member); }
  detail::apply_each(tiling, visit BELAY_CONV_TILING_FIELDS(BELAY_CONV_VISIT));
#undef BELAY_CONV_VISIT
}

namespace detail {

template <typename Struct, typename = void>
inline constexpr bool kIsWrapper = false;
template <typename Struct>
inline constexpr bool kIsWrapper<Struct, std::void_t<decltype(Struct::conv3DDxTiling)>> = true;

}  // namespace detail

// `out` is CANN's tiling struct or the wrapper around it, with setters or with plain members.
template <typename Struct>
void write_to(const ConvTiling& tiling, Struct& out) {
  if constexpr (detail::kIsWrapper<Struct>) {
    write_to(tiling, out.conv3DDxTiling);
  } else {
#define BELAY_CONV_WRITE(Type, member, spelling) BELAY_WRITE_STEP(member, spelling)
    detail::apply_each(tiling, out BELAY_CONV_TILING_FIELDS(BELAY_CONV_WRITE));
#undef BELAY_CONV_WRITE
  }
}

template <typename Struct>
void write_to(const ConvPlan& plan, Struct& out) {
  write_to(plan.tiling, out);
}

// The reverse, for validating a tiling made elsewhere.
template <typename Struct>
ConvTiling read_conv_tiling(Struct& in) {
  ConvTiling tiling;
  if constexpr (detail::kIsWrapper<Struct>) {
    tiling = read_conv_tiling(in.conv3DDxTiling);
  } else {
#define BELAY_CONV_READ(Type, member, spelling) BELAY_READ_STEP(member, spelling)
    detail::apply_each(tiling, in BELAY_CONV_TILING_FIELDS(BELAY_CONV_READ));
#undef BELAY_CONV_READ
  }
  return tiling;
}

}  // namespace belay::tiling
