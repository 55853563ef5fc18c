// The fast path of lanewise(). It decodes a call once, and from then on puts new addresses into the same instruction.
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

// No repeat form can give these strides.
constexpr Strides kPackedStrides{UINT64_MAX, UINT64_MAX};

Strided strided_of(Brief brief, Strides strides, int place) {
  return strides.blocks == kPackedStrides.blocks ? Strided{view_of(brief)}
                                                 : with_strides(view_of(brief), strides, place);
}

[[gnu::noinline]] void decode(const Core& core, std::unique_ptr<DecodedCall>& entry, DecodedCall::Key key, Work work,
                              Brief dst, Brief src0, Brief src1) {
  using enum isa::Sources;
  if (entry == nullptr) entry = std::make_unique<DecodedCall>();
  DecodedCall& call = *entry;
  call.key = key;
  call.is_plain = core.chip.launch.fast_path && !core.skips_vector_work() &&
                  is_plain_lanewise(core, work.opcode, view_of(dst), view_of(src0), view_of(src1));
  if (!call.is_plain) return;

  call.lanes_per_repeat = lanes_per_repeat(view_of(dst).type, view_of(src0).type);
  const auto operand = [&](Brief brief, int place) {
    return strided(core, strided_of(brief, {key.block_strides, key.repeat_strides}, place), {}, call.lanes_per_repeat);
  };
  const isa::Sources sources = isa::row_of(work.opcode).sources;
  call.second_source = sources == kDstBetween ? 3 : 2;
  call.destination_read = sources == kDstBetween ? 2 : sources == kTwoThenDst ? 3 : 0;
  call.operands[0] = call.operands[call.destination_read] = operand(dst, 0);
  call.operands[1] = operand(src0, 1);
  call.operands[call.second_source] = operand(src1, 2);
  const size_t input_count = sources == kOne ? 1 : call.destination_read == 0 ? 2 : 3;
  const std::span<const Operand> operands = call.operands;
  call.instruction =
      instruction_for({}, work.opcode, Pipe::kVector, operands.first(1), operands.subspan(1, input_count), work.mode);
}

[[gnu::noinline]] void set_lanes(DecodedCall& call, const Lanes& lanes) {
  for (Operand& operand : call.operands) operand.lanes = lanes;
  call.instruction.dense_lanes = isa::find_dense_lanes(call.instruction);
}

void move_to(Operand& operand, Brief brief) {
  const View view = view_of(brief);
  operand.address = view.address;
  operand.buffer.begin = view.buffer_begin;
  operand.buffer.bytes = view.buffer_bytes;
}

[[gnu::noinline]] void issue_slowly(const char* api, SourceLocation where, Work work, Extent extent, Strides strides,
                                    Brief dst, Brief src0, Brief src1) {
  lanewise({api, where}, work.opcode, work.mode, extent, strided_of(dst, strides, 0), strided_of(src0, strides, 1),
           strided_of(src1, strides, 2));
}

[[gnu::always_inline]] inline void issue_decoded(const char* api, SourceLocation where, Work work, Extent extent,
                                                 Strides strides, Brief dst, Brief src0, Brief src1) {
  Core& core = Core::current();
  const auto opcode = static_cast<uint64_t>(work.opcode);
  const DecodedCall::Key key{
      dst.kind >> 32 | src0.kind >> 32 << 16 | src1.kind >> 32 << 32 | opcode << 48 | uint64_t{work.mode} << 56,
      strides.blocks, strides.repeats};
  std::unique_ptr<DecodedCall>& entry = core.decoded[(where.line + 37 * opcode) % core.decoded.size()];
  if (entry == nullptr || entry->key != key) decode(core, entry, key, work, dst, src0, src1);
  DecodedCall& call = *entry;
  if (!call.is_plain) return issue_slowly(api, where, work, extent, strides, dst, src0, src1);

  const Lanes lanes = resolve(core, {api, where}, extent, call.lanes_per_repeat);
  if (lanes.empty()) return;
  if (lanes != call.operands[0].lanes) set_lanes(call, lanes);
  move_to(call.operands[0], dst);
  move_to(call.operands[1], src0);
  move_to(call.operands[call.second_source], src1);
  if (call.destination_read != 0) move_to(call.operands[call.destination_read], dst);
  call.instruction.api = api;
  call.instruction.where = where;
  core.issue(call.instruction);
}

}  // namespace

void lanewise_by_count(const char* api, SourceLocation where, Work work, int64_t count, Brief dst, Brief src0,
                       Brief src1) {
  issue_decoded(api, where, work, {work.form, static_cast<uint64_t>(count)}, kPackedStrides, dst, src0, src1);
}

void lanewise_by_repeats(const char* api, SourceLocation where, Work work, uint64_t low, const uint64_t* bits,
                         int64_t repeats, Strides strides, Brief dst, Brief src0, Brief src1) {
  if (work.reserved != 0) refuse_reserved({api, where}, work.reserved);
  issue_decoded(api, where, work, {work.form, low, bits, repeats}, strides, dst, src0, src1);
}

}  // namespace belay::kernel
