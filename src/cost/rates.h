// How fast the chip's units work, in core cycles. The tilers' model and the timing reader share these.
#pragma once

#include <algorithm>

#include "arch/soc.h"
#include "belay/tiling/chip.h"

namespace belay::cost {

// The values here are those of A2 and A3. A fitted one is where its fit starts, and rates.cpp has the result.
struct Rates {
  // ---- From the Ascend C documentation.
  double half_macs_per_cycle = 4096;  // 8-bit types run twice as fast, and 4-bit types four times
  double float_macs_per_cycle = 1024;
  double hf32_macs_per_cycle = 2048;
  double l0a_bytes_per_cycle = 256;
  double l0b_bytes_per_cycle = 128;
  double table_bytes_per_cycle = 32;     // into the bias table and the Fixpipe buffer
  double on_chip_bytes_per_cycle = 128;  // among L0C, L1 and UB
  double queue_depth = 32;               // instructions that wait for one pipe; it is stated for MTE1

  // ---- From published measurements of one thing alone.
  double launch_cycles = 960;       // a task's time less its core's, on one core: 0.52 us
  double dispatch_cycles = 270;     // for each AI Core: the shortest kernels take 1.14 us on half of one, 4.62 on 24
  double core_start_cycles = 600;   // the rest of that 1.14 us, less a load and a store
  double vector_start_cycles = 24;  // pto-isa measures 20 to 33

  // ---- Guessed: no published time depends on them enough.
  double flag_cycles = 1;
  double queue_cycles = 10;  // of the scalar pipe, for each of AllocTensor, EnQue, DeQue and FreeTensor
  double cross_core_cycles = 500;
  double l1_conflict_share = 0.2;  // one sample on the 950 spends a fifth less in MTE1 with its banks apart

  // ---- Fitted by bench/fit_rates: the scalar pipe.
  double issue_cycles = 8;
  double scalar_access_cycles = 6;
  double scalar_miss_cycles = 140;    // for an access of global memory that its cache does not hold
  double code_block_cycles = 4;       // for each stretch of the kernel's own code that has no branch
  double mixed_start_cycles = 5000;   // before a kernel with cube and vector cores begins
  double message_cycles = 500;        // at each end of a vector core's Matmul call
  double matmul_setup_cycles = 5000;  // for each Matmul object
  double mdl_scalar_cycles = 220;     // of Matmul's loop, for each base block of K
  double norm_scalar_cycles = 400;
  double copy_scalar_cycles = 60;      // and for each copy into L1
  double constant_tiling_share = 0.6;  // of those four, that is left when the tiling is known to the compiler

  // ---- Fitted: computing.
  double vector_repeat_cycles = 1;  // a factor on the documented rates
  double mmad_cycles = 20;          // for each instruction, beyond its arithmetic
  double l0_load_cycles = 15;       // for each copy within the core

  // ---- Fitted: transfers that L2 serves. They start from msKPP's curves of rate against size.
  double l1_load_cycles = 40;  // for which each copy holds its pipe
  double l1_latency_cycles = 140;
  double l1_row_cycles = 3.2;  // the least that one contiguous row takes
  double l1_bytes_per_cycle = 120;
  double l1_misaligned_cycles = 3;  // for each of a row's extra_pieces
  double ub_copy_cycles = 12;
  double ub_latency_cycles = 230;
  double store_latency_cycles = 150;
  double ub_row_cycles = 8;
  double ub_bytes_per_cycle = 64;
  double ub_misaligned_cycles = 6;
  double write_out_cycles = 85;  // for each block that leaves L0C
  double write_out_bytes_per_cycle = 100;
  double misaligned_write_factor = 1.8;  // for rows that do not start on 32 bytes
  double crowding_penalty = 0.4;         // how much longer a load takes when many cores make it together

  // ---- Fitted: HBM.
  double hbm_share = 1;                 // of the bandwidth in the SoC's description
  double l2_miss_bytes_per_cycle = 47;  // the most that one core gets
  double hbm_turn_bytes = 800;          // lost for each transfer that reaches it
  double write_back_factor = 1.5;       // a byte written, in bytes read
  double sustained_write_factor = 1;    // the same, once more has been written than L2 holds

  // ---- The tilers' model alone: the share of the second-longest stage that the longest fails to hide. It is chosen
  // to agree with the timing reader.
  double interference = 0.04;

  double macs_per_cycle(int64_t operand_bits, bool is_hf32) const {
    if (operand_bits == 32) return is_hf32 ? hf32_macs_per_cycle : float_macs_per_cycle;
    return half_macs_per_cycle * 16 / static_cast<double>(operand_bits);
  }
};

// L2 works in lines of this size, and transfers are quickest when their rows start on one.
constexpr int64_t kLineBytes = 512;

// A row that starts inside a line reaches the next in pieces the size of its alignment, of 32 bytes at least.
inline double extra_pieces(double row_bytes, int64_t alignment_bytes) {
  const auto piece_bytes = static_cast<double>(std::max<int64_t>(alignment_bytes, arch::kBlockBytes));
  return std::max(0.0, std::min<double>(row_bytes, kLineBytes) / piece_bytes - 1);
}

// There are published times only for the 910B, A3 and 950; other parts are given the 910B's rates.
const Rates& rates_of(arch::Arch arch);
inline const Rates& rates_of(const tiling::Chip& chip) { return rates_of(static_cast<arch::Arch>(chip.architecture)); }

// What the matmul tiler plans with. The rates that few published times stand behind are moved towards using more cores,
// longer rows and fewer instructions, so that of two tilings that are alike it takes the one with slack.
const Rates& cautious_rates_of(const tiling::Chip& chip);

// The factors on an estimate between which four in five published times lie, each left out of the fit in its turn.
struct ErrorBand {
  double low = 1;
  double high = 1;
};

// Kernels whose estimates err alike. A scalar one spends most of its time in its own loops, however long it takes.
enum class KernelClass : uint8_t { kShort, kLong, kScalar };
constexpr double kLongKernelUs = 100;

ErrorBand error_band(arch::Arch arch, KernelClass kind);
// A guess, for what no published time covers.
constexpr ErrorBand kUncalibratedBand{0.5, 2};

// Where the 950's fit starts. The fit is local, and the last four are far from the 910B's.
constexpr Rates k950Start{.float_macs_per_cycle = 256,
                          .l0b_bytes_per_cycle = 256,
                          .dispatch_cycles = 0,
                          .vector_repeat_cycles = 2,
                          .l1_load_cycles = 190,
                          .l1_misaligned_cycles = 0.7,
                          .l2_miss_bytes_per_cycle = 100};

}  // namespace belay::cost
