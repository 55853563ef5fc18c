#include "cost/windowed_cost.h"

namespace belay::cost {
namespace {

constexpr double kOperandBytes = WindowedProduct::kElementBytes;

double real(int64_t value) { return static_cast<double>(value); }

// The runs of `unit` that pieces touch, counted once for each piece.
double all_touched(int64_t total, int64_t piece, int64_t unit) {
  const int64_t pieces = ceil_div(total, piece);
  return real(piece % unit == 0   ? ceil_div(total, unit)
              : unit % piece == 0 ? pieces
                                  : ceil_div(total, unit) + pieces - 1);
}

}  // namespace

WindowedCost::WindowedCost(const WindowedProduct& product, const tiling::Chip& chip)
    : product_(product),
      rates_(rates_of(chip)),
      start_cycles_(rates_.launch_cycles + rates_.core_start_cycles + rates_.dispatch_cycles * chip.cube_cores),
      calls_(real(product.split.batch) * real(product.split.depth) * real(product.split.rows) *
             real(product.split.channels)),
      bytes_per_cycle_(std::min(rates_.l1_bytes_per_cycle, real(chip.hbm_bytes_per_cycle) * chip.cube_cores)) {
  // Small pieces of the image skip the rows that a long stride steps over.
  const double image =
      std::min(image_bytes(product.positions(), product.columns()), image_bytes(product.out_width, product.columns()));
  const double other = real(product.sums_positions ? product.m : product.n) * real(product.k) * kOperandBytes;
  least_load_cycles_ = calls_ * (real(product.slices) * image + other) / bytes_per_cycle_;
}

// Each piece loads whole rows and their halo, so a row that pieces share is loaded by each of them.
double WindowedCost::image_bytes(int64_t positions_at_once, int64_t columns_at_once) const {
  const WindowedProduct& p = product_;
  const double pieces = real(ceil_div(p.positions(), positions_at_once));
  const double out_rows = all_touched(p.positions(), positions_at_once, p.out_width);
  const double rows =
      std::min(pieces * real(p.in_height), (out_rows - pieces) * real(p.stride_height) + pieces * real(p.reach_height));
  return all_touched(p.columns(), columns_at_once, p.window) * rows * real(p.in_width * WindowedProduct::kPixelBytes);
}

Stages WindowedCost::without_loads(const tiling::ConvBlocks& blocks) const {
  const WindowedProduct& p = product_;
  const double products = calls_ * real(p.slices);
  const double m = real(ceil_to(p.m, kFractalRows));
  const double k = real(ceil_to(p.k, kFractalRows));
  const double m_blocks = real(ceil_div(p.m, blocks.base_m));
  const double n_blocks = real(ceil_div(p.n, blocks.base_n));
  const double results = products * m_blocks * n_blocks;
  const double mmads = results * real(ceil_div(p.k, blocks.base_k));
  const double result_bytes = products * real(p.m) * real(p.n) * (p.sums_positions ? kAccumulatorBytes : kOperandBytes);
  Stages cycles{
      .start_up = start_cycles_,
      .cube = products * m * real(p.n) * k / rates_.half_macs_per_cycle + mmads * rates_.mmad_cycles,
      .l1_to_l0 = products * k * kOperandBytes *
                      (n_blocks * m / rates_.l0a_bytes_per_cycle + m_blocks * real(p.n) / rates_.l0b_bytes_per_cycle) +
                  mmads * 2 * rates_.l0_load_cycles,
      .write_out = result_bytes / rates_.write_out_bytes_per_cycle + results * rates_.write_out_cycles,
      .scalar = mmads * rates_.mdl_scalar_cycles};
  const double fed = joined(cycles.cube, cycles.l1_to_l0, blocks.l0a_buffers == 2 && blocks.l0b_buffers == 2, rates_);
  cycles.total = cycles.start_up +
                 joined(overlapped(fed, cycles.scalar, rates_), cycles.write_out, blocks.l0c_buffers == 2, rates_);
  return cycles;
}

double WindowedCost::least_with_loads(const Stages& cycles) const {
  return cycles.start_up + overlapped(cycles.total - cycles.start_up, least_load_cycles_, rates_);
}

StageLoads WindowedCost::loads(Side side, const tiling::ConvBlocks& blocks) const {
  const WindowedProduct& p = product_;
  const bool is_a = side == Side::kA;
  const int64_t own = is_a ? blocks.base_m : blocks.base_n;
  const int64_t depth = (is_a ? blocks.step_ka : blocks.step_kb) * blocks.base_k;
  const int64_t buffers = is_a ? blocks.l1a_buffers : blocks.l1b_buffers;
  const double m_blocks = real(p.slices) * real(ceil_div(p.m, blocks.base_m));
  const double n_blocks = real(ceil_div(p.n, blocks.base_n));
  const double k_stages = real(ceil_div(p.k, depth));
  const double stages = k_stages * (is_a ? m_blocks : n_blocks);
  // The operand along which the blocks of the result advance stays in L1 only if all of it fits.
  const bool stays = (is_a == (blocks.order == 0) ? stages : k_stages) <= real(buffers);
  const double sweeps = calls_ * (stays ? 1 : is_a ? n_blocks : m_blocks);
  const double bytes = side != p.image()  ? real(is_a ? p.m : p.n) * real(p.k) * kOperandBytes
                       : p.sums_positions ? image_bytes(depth, own)
                                          : image_bytes(own, depth) * real(p.slices);
  const double sweep_cycles = bytes / bytes_per_cycle_ + stages * rates_.l1_load_cycles;
  const double first = sweep_cycles / stages;
  // A second buffer hides every copy but the first.
  return {sweeps * sweep_cycles, first, buffers == 2 ? sweeps * sweep_cycles - first : 0};
}

Stages WindowedCost::with_loads(Stages cycles, const StageLoads& a, const StageLoads& b) const {
  const double hidden = a.hidden_cycles + b.hidden_cycles;
  cycles.memory_to_l1 = a.cycles + b.cycles;
  cycles.total =
      cycles.start_up + (cycles.memory_to_l1 - hidden) + overlapped(cycles.total - cycles.start_up, hidden, rates_);
  cycles.start_up += a.first_cycles + b.first_cycles;
  return cycles;
}

}  // namespace belay::cost
