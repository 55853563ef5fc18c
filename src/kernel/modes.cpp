#include "kernel/modes.h"

namespace belay::kernel {
namespace {

struct Mode {
  bool is_on;
  SourceLocation set_at;
  const char* name;
  const char* restoring_calls;
};

}  // namespace

void initialize_state() {
  Core& core = Core::current();
  core.control.atomic = isa::Reduction::kNone;
  core.control.load_loops = core.control.store_loops = {};
  if (core.has(arch::kResetsMask)) core.control.reset_mask();
  if (core.has(arch::kResetsLoadPadding)) core.cube.load_padding = 0;
  if (core.has(arch::kResetsLoadBoundary)) core.cube.load_boundary_bytes = 0;
  if (core.has(arch::kResetsDequantScale)) core.control.dequant_scale = 1.0F;
  if (core.has(arch::kIntegerSaturationBit)) reset_integer_saturation(core);
}

void check_mask_is_known(Core& core, const Call& call, bool reads_mask) {
  ControlState& control = core.control;
  const bool finds_mask = reads_mask && control.mask_source == MaskSource::kLastKernel;
  if (!finds_mask && control.knows_mask_mode) return;
  // One finding is enough, since one call fixes them all.
  control.knows_mask_mode = true;
  if (finds_mask) control.mask_source = MaskSource::kCall;
  if (!core.has(arch::kResetsMask) || core.skips_vector_work()) return;
  core.explain(call.where, rule::kStateUninitialized, Severity::kWarning, [&](Finding& finding) {
    finding.message = fmt::format(
        "{} uses the {} that the last kernel left on this core, since neither a TPipe nor InitSocState has reset it",
        call.api, finds_mask ? "mask" : "mask mode");
    finding.hint = "call InitSocState at the start of the kernel";
  });
}

void check_modes_restored(Core& core) {
  const ControlState& control = core.control;
  const CubeState& cube = core.cube;
  const bool has_vector_unit = !core.skips_vector_work();
  const bool has_cube = !core.skips_cube_work() || cube.has_server;
  // Every repeat form leaves its own mask behind, and no page objects to that.
  const bool keeps_mask = has_vector_unit && control.mask_source == MaskSource::kSetVectorMask &&
                          (control.mask[0] & control.mask[1]) != UINT64_MAX;
  const auto& [of_halves, of_integers, of_casts, drops_nan, is_global] = control.saturation_settings;
  const Mode modes[] = {
      {control.atomic != isa::Reduction::kNone, control.atomic_set_at, "atomic store mode", "SetAtomicNone"},
      {has_vector_unit && control.mask_counts, control.mask_counts_set_at, "counter mask mode",
       keeps_mask ? "SetMaskNorm and ResetMask" : "SetMaskNorm"},
      {keeps_mask && !control.mask_counts, control.mask_set_at, "the mask of SetVectorMask", "ResetMask"},
      {has_vector_unit && control.load_loops.is_on(), control.load_loops.set_at, "the loop mode of loads",
       "ResetLoopModePara"},
      {has_vector_unit && control.store_loops.is_on(), control.store_loops.set_at, "the loop mode of stores",
       "ResetLoopModePara"},
      {has_cube && cube.hf32, cube.hf32_set_at, "HF32 mode", "SetHF32Mode(false), or Matmul's SetHF32(false),"},
      {has_cube && cube.hf32_ties_away, cube.hf32_ties_set_at, "HF32's rounding away from zero",
       "SetHF32TransMode(false), or Matmul's SetHF32(false, 0),"},
      {has_cube && cube.load_boundary_bytes != 0, cube.load_boundary_set_at, "the boundary of LoadData",
       "SetLoadDataBoundary(0)"},
      {of_halves.is_left_changed, of_halves.where, "this saturation mode", "it again with the earlier value"},
      {of_integers.is_left_changed, of_integers.where, "the saturation of integers", "ResetCtrlSpr"},
      {of_casts.is_left_changed, of_casts.where, "the truncation of casts", "it again with the earlier value"},
      {drops_nan.is_left_changed, drops_nan.where, "bit 50 of the control register", "ResetCtrlSpr"},
      {is_global.is_left_changed, is_global.where, "saturation by each Cast's trait", "ResetCtrlSpr"},
  };
  for (const Mode& mode : modes) {
    if (!mode.is_on) continue;
    core.explain(mode.set_at, rule::kModeNotRestored, Severity::kWarning, [&](Finding& finding) {
      finding.message =
          fmt::format("{} is still on when the kernel ends, and the next operator inherits it", mode.name);
      finding.hint = fmt::format("call {} after the last use", mode.restoring_calls);
    });
  }
}

}  // namespace belay::kernel
