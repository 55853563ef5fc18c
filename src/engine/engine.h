// The one way to tile and launch an operator. The command line, Python, aclnn, sweeps and case files all come here.
//
//   Workbench workbench(open_project(folder));                // lasts, and keeps what has been built
//   Session session(settings, workbench);                     // one case, and its findings
//   Graph graph;
//   for (op : select_operators(describe(session), settings))  // builds and loads the host side
//     add_operator(session, graph, op, operands);             // dtypes, shapes and attributes
//   advance(session, graph, Goal::kRun);                      // tiles, builds the kernels, launches them
//
// The author's code runs in a worker process, so a crash or a hang is a finding like any other. An Error is never the
// operator's fault, unless its cause is a refusal.
#pragma once

#include "engine/binding.h"
#include "engine/host_library.h"

namespace belay::engine {

enum class Goal : uint8_t {
  kBind,  // only gives the outputs their dtypes and shapes
  kTile,  // allocates no tensor, except an input whose values the tiling function reads
  kLoad,  // also compiles the kernel, and checks that it can take the tiling
  kRun,
};

// Takes the operators on one stream as far as `goal`, and fills in their reports. One that has its tiling already keeps
// it. True if every step was reached; the findings say why not.
Result<bool> advance(Session& session, Graph& graph, Goal goal);

}  // namespace belay::engine
