// A result for a value outside its call's documented range is followed as an undefined one is. So it counts only if it
// is used, and padding that a call computes on does not.
#include <algorithm>
#include <utility>

#include "check/definedness.h"
#include "numeric/numeric.h"

namespace belay::check {
namespace {

using isa::Operand;

// Scattered marks are slow to follow. Once a core has made this many stretches, an instruction marks only its first
// few.
constexpr uint64_t kMaxStretches = 4096;
constexpr uint64_t kMaxLaterStretches = 8;

// Calls visit(index among the packed lanes, value) for each active lane that `domain` lacks, until it returns false.
template <typename Visitor>
void for_each_stray(const Operand& src, const uint8_t* memory, const isa::Domain& domain, Visitor visit) {
  bool goes_on = true;
  const auto search = [&](uint64_t first_lane, uint64_t count, const uint8_t* bytes) {
    const auto next = [&](uint64_t from) {
      return from + numeric::find_outside(domain, src.type, bytes + size_bytes(src.type, from), count - from);
    };
    for (uint64_t lane = next(0); goes_on && lane < count; lane = next(lane + 1))
      goes_on = visit(first_lane + lane, static_cast<float>(load_value(src.type, bytes, lane)));
  };
  if (src.is_dense()) return search(0, src.lanes.total_span(), memory);
  for (uint64_t repeat = 0; goes_on && repeat < src.lanes.repeats; ++repeat) {
    src.for_each_run(repeat, [&](uint64_t lane, uint64_t count, uint64_t offset_bits) {
      search(repeat * src.lanes.per_repeat + lane, count, memory + offset_bits / 8);
    });
  }
}

}  // namespace

void Definedness::mark_out_of_range(const isa::Instruction& instruction) {
  const isa::Domain& domain = *instruction.domain;
  const bool is_by_rows = isa::row_of(instruction.opcode).spread == isa::Spread::kRow;
  for (size_t i = 0; i < instruction.inputs.size(); ++i) {
    const Operand& src = instruction.inputs[i];
    if ((domain.sources >> i & 1) == 0 || src.space != isa::Space::kUnified ||
        (isa::kFloats & isa::set_of(src.type)) == 0)
      continue;
    OriginId origin = 0;
    uint64_t stretch_end = UINT64_MAX;
    const uint64_t most_stretches = std::max(kMaxStretches, stray_stretches_ + kMaxLaterStretches);
    for_each_stray(src, values_.unified + src.address, domain, [&](uint64_t lane, float value) {
      for (const Operand& dst : instruction.outputs) {
        const uint64_t row_lanes = dst.lanes.per_repeat;
        const uint64_t first = is_by_rows ? lane / src.lanes.per_repeat * row_lanes : lane;
        // A result that is undefined already has a better story, and its source may be anything.
        if (bits_.any(bits_of_lane(dst, first))) continue;
        if (&dst == instruction.outputs.data() && std::exchange(stretch_end, lane + 1) != lane) ++stray_stretches_;
        if (origin == 0) {
          origin = origins.add({.kind = Origin::Kind::kOutOfRange,
                                .is_doubtful = true,
                                .api = instruction.api,
                                .where = instruction.where,
                                .domain = &domain,
                                .value = value});
        }
        spoil(dst, {{first * dst.lane_bits, (first + (is_by_rows ? row_lanes : 1)) * dst.lane_bits}, origin});
      }
      return stray_stretches_ < most_stretches;
    });
  }
}

}  // namespace belay::check
