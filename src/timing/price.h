// The cycles that one execution of an operation takes, if nothing is in its way.
#pragma once

#include "cost/rates.h"
#include "timing/trace.h"

namespace belay::timing {

// Transfers reach nearly their full rate at this size.
constexpr double kEfficientTransferBytes = 16384;

// Something that the author could do to the kernel.
enum class Change : uint8_t {
  kNone,
  kDoubleBuffers,
  kDropBarriers,
  kEnlargeTransfers,
  kAlignTransfers,
  kSeparateBanks
};

struct Price {
  double issue = 0;     // on the scalar pipe
  double fixed = 0;     // on its own pipe
  double stream = 0;    // likewise; this part grows when other cores load the same rows
  double latency = 0;   // until the result is there, while the pipe goes on
  double conflict = 0;  // the part of `fixed` that is due to UB's banks

  double hbm_bytes = 0;  // that HBM could have moved while it turns to this transfer

  double total() const { return issue + fixed + stream + latency; }
};

Price price_of(const Operation& operation, const cost::Rates& rates, const Layout& layout, Change change);

// Whether the change lets this wait or barrier pass sooner.
bool is_eased(const Operation& operation, const Layout& layout, Change change);

// From a core's start to its first instruction.
double start_cycles(const Layout& layout, const cost::Rates& rates);
// Before the cores start and after they end.
double launch_cycles(const Layout& layout, const cost::Rates& rates);

}  // namespace belay::timing
