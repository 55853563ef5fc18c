// What the host API notices while an author's function runs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>

#include "belay/tiling/matmul.h"
#include "findings/finding.h"
#include "host/description.h"

namespace belay::host {

enum class CubeTiler : uint8_t { kMatmul, kConv, kConvInputGradient, kConvFilterGradient };
// The struct that each fills.
constexpr std::string_view kCubeStructs[] = {"TCubeTiling", "TConv3DApiTiling", "TConv3DBackpropInputTiling",
                                             "TConv3DBpFilterTiling"};

// One call of a cube tiler's GetTiling.
struct TilerCall {
  Place place;
  std::string refusal;  // why it returned -1, if it did
  CubeTiler tiler = CubeTiler::kMatmul;
  int32_t m = 0, n = 0, k = 0;
  tiling::Element element = tiling::Element::kFloat16;
  tiling::Element bias_element = tiling::Element::kFloat32;
  uintptr_t target = 0;  // the address of the struct
};

// The author's own call of a cube tiling's setter.
struct CubeEdit {
  std::string field;
  Place place;
};

// An array field that was set from a shorter array.
struct ShortArray {
  uint64_t given_count = 0;
  Finding warning;
};

// A return statement of the author's that has begun.
struct Return {
  Place place;
  std::string function;
  uint64_t depth_bytes = 0;  // into the stack; only their order means anything
};

struct Trace {
  struct Save {
    Field layout;
    const uint8_t* start;
    SourceLocation where;
  };

  FindingSink on_finding;
  std::function<void(SourceLocation)> on_null_data;
  std::function<void()> on_stop;  // a finding has ended the call. If this returns, the function goes on
  std::vector<Save> saves;
  FindingSink on_suspicion;                   // for what is a finding only if the function then crashes
  std::vector<uint64_t> huge_element_counts;  // of the tensors whose bytes 32 bits may not count
  std::vector<TilerCall> tiler_calls;         // the last for each struct
  std::vector<CubeEdit> cube_edits;           // the last for each field, in order
  std::set<std::pair<const char*, int>> narrowed_lines;
  std::map<uint64_t, TemplateSelection> selections;  // for each key that GET_TPL_TILING_KEY made
  std::map<std::string, ShortArray> short_arrays;    // by field
  std::map<std::string, Place> field_places;         // the last setters, if a tensor is huge
  std::string op_type;
  uint32_t unset_word = 0;
  bool wants_determinism = false;
  bool is_unusable = false;  // no kernel could be launched from the result
};

// Sends this thread's observations to `trace` while it lives.
class TraceScope {
 public:
  explicit TraceScope(Trace& trace);
  TraceScope(const TraceScope&) = delete;
  ~TraceScope();
};

Trace* active_trace();

// How often this thread has asked for a matmul's or a convolution's tiling, with or without a trace.
inline thread_local uint64_t cube_tiler_calls = 0;

// To the active trace. In an author's own program there is none, and it is logged to standard error as CANN would.
void report(Finding finding);

// This thread's last few, in order.
std::vector<Return> recent_returns();
void forget_returns();

// Writes each tiling struct that is still alive to where its SetDataPtr pointed, and forgets it.
void save_resident_tilings();

}  // namespace belay::host
