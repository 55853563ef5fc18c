#include "kernel/vector/vector_unit.h"

#include <algorithm>
#include <bit>

#include "belay/abi/kernel/kernel_glue.h"
#include "kernel/modes.h"

namespace belay::kernel {
namespace {

// A tensor of a type that data_type_of does not know would be taken for an author's struct, of one byte.
template <typename... Elements>
constexpr isa::TypeSet kTypesOf = isa::set_of(data_type_of<Elements>()...);
constexpr isa::TypeSet kKernelTypes =
    kTypesOf<bool, Int4, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, fp::Half,
             fp::Bfloat16, float, double, Complex<fp::Half>, Complex<float>, Complex<double>> |
    isa::kNarrowFloats;
static_assert(std::ranges::all_of(kDataTypes,
                                  [](const DataTypeRow& row) {
                                    return !has_values(row.type) || (kKernelTypes & isa::set_of(row.type)) != 0;
                                  }),
              "each dtype needs its C++ type, here and in data_type_of");

uint64_t low_bits(uint64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

std::array<uint64_t, 2> prefix_mask(uint64_t lanes) { return {low_bits(lanes), low_bits(lanes > 64 ? lanes - 64 : 0)}; }

void set_prefix(Core& core, const Call& call, uint64_t lanes, uint64_t per_repeat) {
  if (lanes > per_repeat) {
    core.report(call, rule::kParamRange, Severity::kError,
                "the mask of {} is {}, and a repeat has {} lanes; the chip would use {}", call.api,
                static_cast<int64_t>(lanes), per_repeat, per_repeat);
  }
  core.control.mask = prefix_mask(std::min(lanes, per_repeat));
}

// Some pages call this a no-op, and others leave it out of the range.
void warn_of_empty_mask(Core& core, const Call& call, uint64_t per_repeat) {
  core.explain(call.where, rule::kParamRange, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("the mask of {} is 0, outside 1 to {}, so its repeats compute nothing", call.api, per_repeat);
    finding.hint = "skip the call when there is no tail; if the tail is a whole repeat, a remainder has made it 0";
  });
}

}  // namespace

void note_empty_call(Core& core, const Call& call, const char* parameter) {
  if (core.has(arch::kSkipsEmptyCalls) || core.skips_vector_work()) return;
  core.report(call, rule::kParamRange, Severity::kWarning,
              "{} of {} is 0, and {} does not promise that such a call writes nothing; skip the call", parameter,
              call.api, core.soc().name);
}

Lanes resolve_mask(Core& core, const Call& call, const Extent& extent, uint64_t per_repeat, uint64_t max_repeats) {
  ControlState& control = core.control;
  const bool reads_mask = extent.form == Extent::Form::kRegister;
  if (!reads_mask) control.mask_source = MaskSource::kCall;
  if (!control.knows_mask_mode || control.mask_source == MaskSource::kLastKernel)
    check_mask_is_known(core, call, reads_mask);
  switch (extent.form) {
    case Extent::Form::kPrefix:
      if (control.mask_counts) {
        control.mask = {extent.low, 0};
      } else {
        set_prefix(core, call, extent.low, per_repeat);
        if (extent.low == 0 && extent.repeats != 0) warn_of_empty_mask(core, call, per_repeat);
      }
      break;
    case Extent::Form::kBits:
      control.mask = {extent.bits[0], per_repeat > 64 && !control.mask_counts ? extent.bits[1] : 0};
      break;
    case Extent::Form::kCountOrRegister:
      if (!core.has(arch::kCountFormsKeepMask))
        return resolve(core, call, {Extent::Form::kCount, extent.low}, per_repeat);
      break;
    case Extent::Form::kCount:
    case Extent::Form::kRegister: break;
  }
  if (control.mask_counts) return Lanes::count(control.mask[0] & UINT32_MAX, per_repeat);
  const auto usable = prefix_mask(per_repeat);
  return Lanes::masked(amount(core, call, "repeatTime", extent.repeats, max_repeats), control.mask[0] & usable[0],
                       control.mask[1] & usable[1]);
}

Operand bit_operand(const Core& core, const View& view, const Lanes& lanes, uint64_t repeat_stride_bytes) {
  Operand operand = core.operand(view, lanes, 1);
  operand.repeat_stride_bytes = repeat_stride_bytes;
  return operand;
}

Operand spread(const Core& core, const View& view, const Lanes& lanes, uint64_t lane_stride_bytes,
               uint64_t repeat_stride_bytes) {
  Operand operand = core.operand(view, lanes);
  operand.block_lanes_log2 = 0;
  operand.block_stride_bytes = lane_stride_bytes;
  operand.repeat_stride_bytes = repeat_stride_bytes;
  return operand;
}

void issue_vector(Core& core, const Call& call, Opcode opcode, std::initializer_list<Operand> outputs,
                  std::initializer_list<Operand> inputs, uint8_t mode) {
  if (outputs.begin()->lanes.empty() || core.skips_vector_work()) return;
  isa::Instruction instruction = instruction_for(call, opcode, Pipe::kVector, outputs, inputs, mode);
  instruction.domain = isa::domain_of(opcode, mode);
  if (isa::is_lanewise(opcode) && core.chip.launch.fast_path)
    instruction.dense_lanes = isa::find_dense_lanes(instruction);
  core.issue(instruction);
}

void spoil_scratch(Core& core, const Call& call, const View& scratch, uint64_t bytes) {
  barrier(call, Pipe::kVector);
  issue_vector(core, call, Opcode::kSpoil, {core.rows(advanced(scratch, 0, DataType::kUint8), 1, bytes, 0)}, {});
  barrier(call, Pipe::kVector);
}

void set_mask_counts(bool counter_mode, SourceLocation where) {
  ControlState& control = Core::current().control;
  control.mask_counts = counter_mode;
  control.knows_mask_mode = true;
  control.mask_counts_set_at = where;
}

uint64_t mask_count() {
  const ControlState& control = Core::current().control;
  return control.mask_counts ? control.mask[0] : 0;
}

void set_mask(uint64_t high, uint64_t low, SourceLocation where) {
  ControlState& control = Core::current().control;
  control.mask = {low, high};
  control.mask_source = MaskSource::kSetVectorMask;
  control.mask_set_at = where;
}

void set_mask_prefix(const Call& call, DataType type, int64_t lanes) {
  Core& core = Core::current();
  // The register holds bits, so a 32-bit operation after SetVectorMask<half>(64) has all of its lanes.
  set_prefix(core, call, lanes, lanes_per_repeat(type, type));
  set_mask(core.control.mask[1], core.control.mask[0], call.where);
}

void set_dequant_scale(const Call& call, float scale) {
  follow(call, Page::kDequantScale);
  Core::current().control.dequant_scale = scale;
  Core::current().control.dequant_factors = {};
}

void set_dequant_factors(const Call& call, const View& factors) {
  follow(call, Page::kDequantScale);
  Core::current().control.dequant_scale.reset();
  Core::current().control.dequant_factors = factors;
}

}  // namespace belay::kernel
