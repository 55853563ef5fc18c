#include "timing/price.h"

namespace belay::timing {
namespace {

// The rates of one way between global memory and a core.
struct Path {
  double start_cycles;
  double latency_cycles;
  double row_cycles;
  double bytes_per_cycle;
  double misaligned_row_cycles;
};

Path path_of(Action action, const cost::Rates& r) {
  switch (action) {
    case Action::kLoadToUb:
      return {r.ub_copy_cycles, r.ub_latency_cycles, r.ub_row_cycles, r.ub_bytes_per_cycle, r.ub_misaligned_cycles};
    case Action::kStore:
      return {r.ub_copy_cycles, r.store_latency_cycles, r.ub_row_cycles, r.ub_bytes_per_cycle, r.ub_misaligned_cycles};
    case Action::kLoadToCube:
      return {r.l1_load_cycles, r.l1_latency_cycles, r.l1_row_cycles, r.l1_bytes_per_cycle, r.l1_misaligned_cycles};
    default: return {r.write_out_cycles, 0, 0, r.write_out_bytes_per_cycle, 0};
  }
}

Price price_of_transfer(const Operation& operation, const cost::Rates& rates, const Layout& layout, Change change) {
  const Path path = path_of(operation.action, rates);
  auto row_bytes = static_cast<double>(operation.rows.bytes);
  const auto alignment_bytes =
      static_cast<int64_t>(change == Change::kAlignTransfers ? kLineBytes : operation.rows.alignment_bytes);
  double merged = 1;
  if (change == Change::kEnlargeTransfers) {
    const double on_each_core = static_cast<double>(operation.executions) / static_cast<double>(layout.place_count());
    merged = std::max(1.0, std::min(kEfficientTransferBytes / operation.amount, on_each_core));
    row_bytes *= std::max(merged, std::min(kLineBytes / row_bytes, on_each_core));
  }
  const double rows = operation.amount / row_bytes;
  Price price{.issue = rates.issue_cycles / merged,
              .fixed = path.start_cycles / merged +
                       rows * path.misaligned_row_cycles * cost::extra_pieces(row_bytes, alignment_bytes),
              .stream = std::max(rows * path.row_cycles, operation.amount / path.bytes_per_cycle),
              .latency = path.latency_cycles / merged,
              .hbm_bytes = rates.hbm_turn_bytes / merged};
  if (operation.action == Action::kWriteOut && alignment_bytes < arch::kBlockBytes)
    price.stream *= rates.misaligned_write_factor;
  return price;
}

double scalar_cycles(const Operation& operation, const cost::Rates& rates) {
  const double library_share = operation.has_constant_tiling ? rates.constant_tiling_share : 1;
  switch (operation.action) {
    case Action::kScalarAccess: return operation.amount * rates.scalar_access_cycles;
    case Action::kScalarMiss: return operation.amount * rates.scalar_miss_cycles;
    case Action::kScalarCode: return operation.amount * rates.code_block_cycles;
    case Action::kMatmulSetup: return library_share * rates.matmul_setup_cycles;
    case Action::kNormStep: return library_share * rates.norm_scalar_cycles;
    case Action::kMdlStep: return library_share * rates.mdl_scalar_cycles;
    case Action::kMatmulCopy: return library_share * rates.copy_scalar_cycles;
    case Action::kRequest: return rates.message_cycles;
    case Action::kReply:
    case Action::kDrain: return 0;
    default:
      return operation.signalling == Signalling::kFlag    ? rates.flag_cycles
             : operation.signalling == Signalling::kQueue ? rates.queue_cycles
                                                          : 0;
  }
}

}  // namespace

Price price_of(const Operation& operation, const cost::Rates& rates, const Layout& layout, Change change) {
  if (is_transfer(operation.action)) return price_of_transfer(operation, rates, layout, change);
  const auto copy = [&](double bytes_per_cycle) {
    return Price{.issue = rates.issue_cycles, .fixed = rates.l0_load_cycles + operation.amount / bytes_per_cycle};
  };
  switch (operation.action) {
    case Action::kVector: {
      const double conflict = change == Change::kSeparateBanks ? 0 : operation.conflict_amount;
      return {.issue = operation.instructions * rates.issue_cycles,
              .fixed = operation.instructions * rates.vector_start_cycles +
                       operation.amount * rates.vector_repeat_cycles + conflict,
              .conflict = conflict};
    }
    case Action::kFunction: return {.issue = rates.issue_cycles, .fixed = rates.vector_start_cycles + operation.amount};
    case Action::kProduct:
      return {.issue = rates.issue_cycles, .fixed = rates.mmad_cycles + operation.amount / rates.half_macs_per_cycle};
    case Action::kLoadL0A: return copy(rates.l0a_bytes_per_cycle);
    case Action::kLoadL0B: return copy(rates.l0b_bytes_per_cycle);
    case Action::kLoadTable: return copy(rates.table_bytes_per_cycle);
    case Action::kMoveOnChip: return copy(rates.on_chip_bytes_per_cycle);
    case Action::kAwait: return {.issue = rates.flag_cycles, .latency = rates.cross_core_cycles};
    default: return {.issue = scalar_cycles(operation, rates)};
  }
}

bool is_eased(const Operation& operation, const Layout& layout, Change change) {
  // A barrier that each core passes this seldom is not in a loop.
  constexpr uint64_t kFewBarriers = 4;
  if (change == Change::kDoubleBuffers) return operation.awaits_only_buffer;
  return change == Change::kDropBarriers && operation.action == Action::kBarrier && operation.pipe == isa::Pipe::kAll &&
         operation.executions > kFewBarriers * layout.blocks * layout.cores_per_block();
}

double start_cycles(const Layout& layout, const cost::Rates& rates) {
  return rates.core_start_cycles + (layout.is_mixed() ? rates.mixed_start_cycles : 0);
}

double launch_cycles(const Layout& layout, const cost::Rates& rates) {
  const double share_of_group = layout.cube_cores_per_block == 0 && layout.soc->core().separate_vector_cores ? 0.5 : 1;
  return rates.launch_cycles + rates.dispatch_cycles * share_of_group * std::min(layout.blocks, layout.resident_blocks);
}

}  // namespace belay::timing
