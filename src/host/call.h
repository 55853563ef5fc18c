// Calls an operator's host functions on one case. This runs the author's code in the calling process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "base/shape.h"
#include "host/description.h"
#include "host/trace.h"

namespace belay::host {

constexpr size_t kTilingCapacityBytes = size_t{256} << 10;

struct Argument {
  TensorType type;
  ge::Format format = ge::FORMAT_ND;
  void* values = nullptr;  // only for an input that the operator depends on by value
  Shape origin_shape;
  ge::Format origin_format = ge::FORMAT_ND;
};

// One list for each parameter: empty if it is absent, and of any length if it is dynamic.
using Arguments = std::vector<std::vector<Argument>>;

struct Case {
  std::string op_type;
  const arch::Soc* soc = nullptr;
  Arguments inputs;
  Arguments outputs;
  std::vector<AttrValue> attributes;
  uint64_t max_tiling_bytes = 0;  // 0 unless the author states it
  bool deterministic = false;     // what GetDeterministic answers
  uint32_t unset_word = 0;        // what the tiling data holds at first
  std::vector<size_t> vacancies;  // the parameters among `inputs` that are absent, and still take an index
};

struct Tiling {
  ge::graphStatus status = ge::GRAPH_FAILED;
  uint64_t key = 0;
  uint32_t block_dim = 0;
  uint64_t workspace_bytes = 0;
  bool sets_workspace = false;
  uint32_t schedule_mode = 0;
  bool needs_atomic = false;
  bool is_unusable = false;  // a finding says why no kernel can be launched from it
  std::vector<uint8_t> data;
  // The same with the loud pattern for what the function left unset, where `data` has zeros. Empty if all is set.
  std::vector<uint8_t> loud_data;
  Field layout;              // of the struct that SaveToBuffer stored, if it stored one
  std::string plain_struct;  // the name of T, if GetTilingData<T>() was called
  uint64_t plain_struct_bytes = 0;
  std::vector<TilerCall> tiler_calls;
  std::vector<CubeEdit> cube_edits;
  Place data_place;
  Place key_place;
  Place block_dim_place;
  Place workspace_place;
  TemplateSelection selection;
  std::map<std::string, ShortArray> short_arrays;  // by field
  std::map<std::string, Place> field_places;
  std::vector<Return> returns;  // the last few, if it fails
};

// `functions` fill the compile-time information first, if they can. A result that no launch could use goes to
// `trace.on_finding`, placed at `registered` if no line is more to blame.
Tiling call_tiling(const TilingFunction& function, const Case& problem, Trace& trace, SourceLocation registered,
                   const Implementation& functions = {});

// For each output tensor, in order. Empty if the function returns a failure.
std::vector<Shape> call_infer_shape(InferShapeFunction function, const Case& problem);
std::vector<ge::DataType> call_infer_dtype(InferDataTypeFunction function, const Case& problem);

}  // namespace belay::host
