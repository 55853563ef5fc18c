// The operators of one case with their tensors, and what has come of each.
#pragma once

#include <map>
#include <set>

#include "engine/selection.h"
#include "engine/tensor.h"
#include "host/call.h"
#include "timing/pictures.h"
#include "timing/recording.h"

namespace belay::engine {

struct AutoSync {
  bool is_on = true;
  std::string origin;  // "default", "assumed", the command line's option, or a CMake file and line
};

struct OperatorReport {
  std::string type;
  std::optional<AutoSync> auto_sync;                // unless it was only tiled
  std::optional<host::Tiling> compile_time_tiling;  // of a sunk operator
  std::optional<host::Tiling> tiling;               // what the kernel launches from
  std::set<uint64_t> kernel_keys;                   // that the kernel has branches for
  std::string unchecked;                            // what the kernel's build had to give up
  std::optional<machine::LaunchTotals> launch;
  std::optional<timing::Profile> profile;
  std::optional<timing::Pictures> pictures;
  std::vector<timing::Reach> reaches;
  std::optional<timing::Places> wanted_values;  // for lack of which a timing-only run has ended
};

struct RankTensors {
  std::vector<TensorList> inputs;
  std::vector<TensorList> outputs;
};

struct BoundOperator {
  const host::OperatorDescription* op;
  const host::Signature* signature;
  const arch::Soc* soc;
  Combination combination;
  std::vector<TensorList> inputs;  // one list for each parameter
  std::vector<TensorList> outputs;
  std::vector<host::AttrValue> attributes;
  OperatorReport report;
  bool reads_all_values = false;         // the tiling function asks for undeclared ones, and the SoC gives them
  host::Place kernel_entry;              // once the kernel is loaded
  std::vector<RankTensors> other_ranks;  // `inputs` and `outputs` are those of rank 0

  std::vector<RankTensors> all_ranks() const {
    std::vector<RankTensors> ranks{{inputs, outputs}};
    ranks.insert(ranks.end(), other_ranks.begin(), other_ranks.end());
    return ranks;
  }

  bool shows_values_of(size_t input) const {
    return reads_all_values || signature->inputs[input].dependence != host::ValueDependence::kNone;
  }
  // The inputs whose values the tiling function reads.
  TensorList value_inputs() const;
  // CANN does not launch the kernel if all its outputs are empty, unless the OpDef asks for that.
  bool is_skipped_by_cann() const;
};

using TensorTable = std::map<std::string, TensorList>;

struct Graph {
  std::vector<BoundOperator> operators;
  TensorTable tensors;  // an operator's input is an earlier operator's output of the same name, if there is one
};

// Each once, in the operators' order.
TensorList tensors_of(std::span<const BoundOperator> operators);

}  // namespace belay::engine
