#include "kernel/cut_values.h"

#include "belay/abi/kernel/fields.h"
#include "kernel/core.h"
#include "machine/code_lines.h"

namespace belay::kernel {
namespace {

constexpr size_t kMaxCutValues = kCutInConstant - 1;

// Null if the field has been changed through a reference since.
const CutValues::Value* find(const Core* core, Cut cut, uint32_t kept) {
  if (core == nullptr || cut > core->cuts.values.size()) return nullptr;
  const CutValues::Value& value = core->cuts.values[cut - 1];
  return value.kept == kept ? &value : nullptr;
}

}  // namespace

Cut note_cut(SourceLocation where, int64_t given, uint32_t kept, uint32_t field_bits) {
  Core* core = Core::current_or_null();
  if (core == nullptr) return kCutInConstant;
  if (where.line == 0) where = machine::line_of_caller(reinterpret_cast<uint64_t>(__builtin_return_address(0))).where;
  auto& [values, oldest] = core->cuts;
  auto place = std::ranges::find_if(values, [&](const CutValues::Value& known) {
    return known.given == given && known.kept == kept && check::is_same_line(known.where, where);
  });
  if (place == values.end() && values.size() < kMaxCutValues) {
    place = values.emplace(place);
  } else if (place == values.end()) {
    place = values.begin() + static_cast<ptrdiff_t>(oldest++ % kMaxCutValues);
  }
  *place = {where, given, kept, field_bits};
  return static_cast<Cut>(place - values.begin() + 1);
}

int64_t value_before(Cut cut, uint32_t kept) {
  const CutValues::Value* value = find(Core::current_or_null(), cut, kept);
  return value == nullptr ? kept : value->given;
}

void report_cut(Call call, const char* field, Cut cut, uint32_t kept) {
  Core& core = Core::current();
  const CutValues::Value* value = find(&core, cut, kept);
  if (value == nullptr && cut != kCutInConstant) return;
  const SourceLocation where = value != nullptr && value->where.line != 0 ? value->where : call.where;
  core.explain(where, rule::kParamRange, Severity::kError, [&](Finding& finding) {
    const std::string given =
        value == nullptr ? "given a value that it cannot hold"
                         : fmt::format("{}, outside 0 to {}", value->given, (uint64_t{1} << value->field_bits) - 1);
    finding.message = fmt::format("{} of {} is {}; the chip would use {}", field, call.api, given, kept);
    if (!check::is_same_line(where, call.where))
      finding.notes.push_back(Note::at(call.where, fmt::format("{} uses the field here", call.api)));
    finding.hint = "split the work into calls whose values fit; a cast would hide the cut, and not fix it";
  });
}

void report_cut_repeat_stride(Call call, const char* field, Cut cut, uint32_t kept, int64_t repeats) {
  // In counter mode the mask decides how many repeats there are.
  if (repeats > 1 || Core::current().control.mask_counts) report_cut(call, field, cut, kept);
}

void report_cut_strides(const char* api, SourceLocation where, Strides cuts, Strides strides, bool has_two_sources,
                        int64_t repeats) {
  constexpr const char* kBlockFields[] = {"dstBlkStride", "src0BlkStride", "src1BlkStride", "srcBlkStride"};
  constexpr const char* kRepeatFields[] = {"dstRepStride", "src0RepStride", "src1RepStride", "srcRepStride"};
  for (int operand = 0; operand < 3; ++operand) {
    const auto part_of = [&](uint64_t packed) { return static_cast<uint16_t>(packed >> 16 * operand); };
    const int name = operand == 1 && !has_two_sources ? 3 : operand;
    if (const Cut cut = part_of(cuts.blocks))
      report_cut({api, where}, kBlockFields[name], cut, part_of(strides.blocks));
    if (const Cut cut = part_of(cuts.repeats))
      report_cut_repeat_stride({api, where}, kRepeatFields[name], cut, part_of(strides.repeats), repeats);
  }
}

}  // namespace belay::kernel
