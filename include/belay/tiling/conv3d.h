// Tiles a 3D convolution, and its gradient with respect to the weights, for one cube core.
//
// Both are matrix products in which one operand is the input, unfolded: it has a row for each position of the output,
// and a column for each depth of the kernel, block of 16 input channels, place in the window and channel of the block.
//
//                            M                 K                 N                 the unfolded input is
//   the convolution          positions         its columns       output channels   A
//   the weights' gradient    output channels   positions         its columns       B
//
// Every function is pure and none allocates. docs/reference/tilers.md has the rules.
#pragma once

#include <type_traits>

#include "belay/abi/host/library_tiling_fields.h"
#include "belay/tiling/chip.h"
#include "belay/tiling/conv_shapes.h"
#include "belay/tiling/estimate.h"
#include "belay/tiling/fields.h"
#include "belay/tiling/result.h"

namespace belay::tiling {

struct Convolution {
  ConvElement element = ConvElement::kFloat16;
  ConvWeightShape weight;
  ConvShape input;
  ConvAxes stride{1, 1, 1};
  ConvAxes dilation{1, 1, 1};
  ConvAxes pad_before;  // front, up, left
  ConvAxes pad_after;   // back, down, right
};

// The part of one batch's output that one call of the kernel makes. 0 means the whole axis.
struct ConvShare {
  int64_t channels = 0;
  int64_t depths = 0;
  int64_t positions = 0;  // of one depth, row after row
};

struct ConvForwardProblem {
  Convolution convolution;
  ConvShare share;
  ConvPins pins;
  bool exhaustive = false;  // try every tiling, as is also done when something is pinned; far slower
};

// One call of the kernel adds what one depth of one batch of grad_output gives.
struct ConvFilterProblem {
  Convolution convolution;
  ConvPins pins;
  bool exhaustive = false;
};

// What the tiler chooses, for either product.
struct ConvBlocks {
  int64_t base_m = 0, base_k = 0, base_n = 0;  // one cube instruction's, in elements
  int64_t step_ka = 0, step_kb = 0;            // one copy into L1, in base blocks of K
  int64_t l0a_buffers = 0, l0b_buffers = 0, l0c_buffers = 0, l1a_buffers = 0, l1b_buffers = 0;
  int64_t order = 0;  // 0 if the next base block of the result lies along M, and 1 if along N
};

struct ConvBlocksPlan {
  ConvBlocks tiling;
  ConvSplit split;
  BufferBytes used;
  Estimate estimate;  // of all shares on one core
};

// What the kernels read, under their own names: a problem and its blocks, and sizes that follow from them.
#define BELAY_CONV_FORWARD_FIELDS(F) BELAY_FIELDS_TConv3DApiTiling(F, , )
#define BELAY_CONV_FILTER_FIELDS(F)                                                  \
  BELAY_FIELDS_Conv3DBpFilterParams(F, , ) BELAY_FIELDS_TConv3DBpFilterTiling(F, , ) \
      BELAY_FIELDS_TConv3DBpFilterBasicBlockTiling(F, , )
#define BELAY_CONV_MEMBER(Type, name) Type name = 0;
struct ConvForwardFields {
  BELAY_CONV_FORWARD_FIELDS(BELAY_CONV_MEMBER)
};
struct ConvFilterFields {
  BELAY_CONV_FILTER_FIELDS(BELAY_CONV_MEMBER)
};
#undef BELAY_CONV_MEMBER

template <typename Problem>
struct Restated {
  Problem problem;
  ConvBlocks tiling;
};

#pragma GCC visibility push(default)

Answer<ConvShape> conv_forward_shape(const Convolution& convolution);

// result.h describes these four. If a "field-range" is broken, nothing else is checked and nothing can be assessed.
Answer<ConvBlocksPlan> plan(const ConvForwardProblem& problem, const Chip& chip);
Violations validate(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& chip);
Answer<ConvBlocksPlan> assess(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& chip);
RunnersUp<ConvBlocksPlan> runners_up(const ConvBlocks& chosen, const ConvForwardProblem& problem, const Chip& chip);

Answer<ConvBlocksPlan> plan(const ConvFilterProblem& problem, const Chip& chip);
Violations validate(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip);
Answer<ConvBlocksPlan> assess(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip);
RunnersUp<ConvBlocksPlan> runners_up(const ConvBlocks& chosen, const ConvFilterProblem& problem, const Chip& chip);

Answer<ConvForwardFields> fields_of(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& chip);
Answer<ConvFilterFields> fields_of(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip);

// The reverse, for fields that were made elsewhere. They do not say which 16-bit type it is.
Restated<ConvForwardProblem> restated(const ConvForwardFields& fields);
Restated<ConvFilterProblem> restated(const ConvFilterFields& fields);

// What `validate` says of the restated blocks, and whether the sizes that follow from them are right.
Violations validate(const ConvForwardFields& fields, const Chip& chip);
Violations validate(const ConvFilterFields& fields, const Chip& chip);

#pragma GCC visibility pop

// Calls visit(name, member) for each field, in the kernel's order.
#define BELAY_CONV_VISIT(Type, name) , [](auto& ours, auto& visitor) { visitor(#name, ours.name); }
template <typename Fields, typename Visitor>
void for_each_field(Fields& fields, Visitor&& visit) {
  if constexpr (std::is_same_v<const Fields, const ConvForwardFields>) {
    detail::apply_each(fields, visit BELAY_CONV_FORWARD_FIELDS(BELAY_CONV_VISIT));
  } else {
    detail::apply_each(fields, visit BELAY_CONV_FILTER_FIELDS(BELAY_CONV_VISIT));
  }
}
#undef BELAY_CONV_VISIT

// `out` is CANN's TConv3DApiTiling or Conv3DBackpropFilterTilingData, with setters or with plain members.
#define BELAY_CONV_WRITE(Type, name) BELAY_WRITE_STEP(name, name)
template <typename Struct>
void write_to(const ConvForwardFields& fields, Struct& out) {
  detail::apply_each(fields, out BELAY_CONV_FORWARD_FIELDS(BELAY_CONV_WRITE));
}

template <typename Struct>
void write_to(const ConvFilterFields& fields, Struct& out) {
  detail::apply_each(fields, out.params BELAY_FIELDS_Conv3DBpFilterParams(BELAY_CONV_WRITE, , ));
  detail::apply_each(fields, out.dwTiling BELAY_FIELDS_TConv3DBpFilterTiling(BELAY_CONV_WRITE, , ));
  detail::apply_each(fields, out.basicBlockTiling BELAY_FIELDS_TConv3DBpFilterBasicBlockTiling(BELAY_CONV_WRITE, , ));
}
#undef BELAY_CONV_WRITE

// `in` is TConv3DApiTiling, or the TConv3DBpFilterTiling that the kernel's Init takes.
#define BELAY_CONV_READ(Type, name) BELAY_READ_STEP(name, name)
template <typename Struct>
ConvForwardFields read_conv_forward_fields(Struct& in) {
  ConvForwardFields fields;
  detail::apply_each(fields, in BELAY_CONV_FORWARD_FIELDS(BELAY_CONV_READ));
  return fields;
}

template <typename Struct>
ConvFilterFields read_conv_filter_fields(Struct& in) {
  ConvFilterFields fields;
  detail::apply_each(fields, in BELAY_FIELDS_TConv3DBpFilterTiling(BELAY_CONV_READ, , ));
  return fields;
}
#undef BELAY_CONV_READ

}  // namespace belay::tiling
