// Replays a trace against the clock. Every pipe runs its work in order, and all cores share HBM.
#pragma once

#include <functional>

#include "timing/price.h"

namespace belay::timing {

using PerPipe = std::array<double, isa::kPipes.size()>;

// All in cycles.
struct Schedule {
  struct Place {
    double end = 0;  // from the first core's start
    PerPipe busy{};
  };

  double total() const { return launch + places[slowest].end; }

  double launch = 0;
  std::vector<Place> places;
  size_t slowest = 0;
  double hbm_busy = 0;
  // By operation, over all cores: how long it keeps its pipe busy or waiting, and how much of that is due to banks.
  std::vector<double> spent;
  std::vector<double> conflicts;
};

// A stretch for which a pipe is busy.
struct Span {
  size_t place;
  isa::Pipe pipe;
  uint32_t operation;
  double begin;
  double end;
};

Schedule simulate(const Trace& trace, const cost::Rates& rates, Change change = Change::kNone,
                  const std::function<void(const Span&)>& on_span = {});

}  // namespace belay::timing
