// Sorts and TopK. Equal values keep their order.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

constexpr uint64_t kGroup = isa::kSortGroupLanes;

void require_pairs(const Routine& routine, const View& values) {
  routine.require_type_in(isa::kFloats, values, "scores");
  if (routine.core.has(arch::kRegionProposals)) unsupported(routine.call, "this chip sorts region proposals");
}

View from_pair(const View& pairs, uint64_t index) {
  return kernel::advanced(pairs, index * isa::kSortEntryBytes, pairs.type);
}

Operand pair_words(const Routine& routine, const View& pairs, uint64_t first, uint64_t count) {
  return routine.flat(kernel::advanced(from_pair(pairs, first), 0, DataType::kUint64), count);
}

// Merges each four sorted runs into one.
void merge_runs(Routine& routine, const View& dst, const View& src, uint64_t count, uint64_t run) {
  for (uint64_t first = 0; first < count; first += 4 * run) {
    std::array<View, 4> lists;
    std::array<uint16_t, 4> lengths{};
    uint32_t used = 0;
    for (; used < lists.size() && first + used * run < count; ++used) {
      lists[used] = from_pair(src, first + used * run);
      lengths[used] = std::min(run, count - first - used * run);
    }
    if (used == 1) {
      kernel::issue_vector(routine.core, routine.call, Opcode::kPermute, {pair_words(routine, dst, first, lengths[0])},
                           {pair_words(routine, src, first, lengths[0])});
    } else {
      merge_sort(routine.call, from_pair(dst, first), lists.data(), lengths.data(), (1U << used) - 1, false, 1);
    }
  }
}

struct Order {
  bool descends = true;
  bool nan_is_first = true;
  uint64_t finished_index = 0;
};

// out[0] and out[1] take the first values of in[0] and their indices, from in[1] or else their places. A true in[2]
// makes the indices `finished_index`.
template <typename Number>
void choose_first(Numbers<Number> out, Numbers<Number> in, const Order& order) {
  const std::span<Number> values = in[0];
  thread_local std::vector<uint32_t> places;
  places.resize(values.size());
  std::iota(places.begin(), places.end(), 0);
  const auto is_nan = [](Number value) { return value != value; };  // NOLINT(misc-redundant-expression)
  const auto is_before = [&](uint32_t a, uint32_t b) {
    if (is_nan(values[a]) != is_nan(values[b])) return is_nan(values[a]) == order.nan_is_first;
    if (values[a] == values[b] || is_nan(values[a])) return a < b;
    return (values[a] > values[b]) == order.descends;
  };
  std::partial_sort(places.begin(), places.begin() + out[0].size(), places.end(), is_before);
  for (size_t i = 0; i < out[0].size(); ++i) out[0][i] = values[places[i]];
  const bool is_finished = !in[2].empty() && in[2][0] != 0;
  for (size_t i = 0; i < out[1].size(); ++i)
    out[1][i] = is_finished ? static_cast<Number>(order.finished_index) : in[1].empty() ? places[i] : in[1][places[i]];
}

void choose(Routine& routine, Operands results, Operands sources, const Order& order, bool spends_values) {
  check_sharing(routine, results, sources);
  const auto arithmetic = [&](auto out, auto in) { choose_first(out, in, order); };
  is_floating(sources.begin()->type) ? routine.map_rows(results, sources, arithmetic)
                                     : routine.map_rows<Whole>(results, sources, arithmetic);
  if (spends_values) routine.spend(*sources.begin(), results);
}

}  // namespace

void require_sort_pairs(const LibraryCall& call, const View& values) {
  if (!is_skipped()) require_pairs(Routine(call, values.type), values);
}

void sort_pairs(const LibraryCall& call, const View& dst, const Indexed& src, int64_t repeats, bool merges) {
  if (is_skipped()) return;
  Routine routine(call, src.values.type);
  require_pairs(routine, src.values);
  const uint64_t count = routine.core.within(call, "repeatTime", repeats, arch::kMaxRepeats) * kGroup;
  sort32(call, dst, src.values, src.indices, static_cast<int64_t>(count / kGroup));
  if (!merges || count <= kGroup) return;
  const View scratch = routine.take_scratch(Scratch::exactly(sort_pairs_bytes(routine.problem(1, count, dst.type))));
  routine.require(!overlap(pair_words(routine, scratch, 0, count), pair_words(routine, dst, 0, count)),
                  "merges between its destination and its scratch, which overlap");
  View from = dst;
  View to = kernel::advanced(scratch, 0, dst.type);
  for (uint64_t run = kGroup; run < count || from.address != dst.address; run *= 4) {
    merge_runs(routine, to, from, count, run);
    barrier(call, Pipe::kVector);
    std::swap(from, to);
  }
  routine.spoil(scratch, scratch.bytes);
}

void split_pairs(const LibraryCall& call, const Indexed& dst, const View& pairs, int64_t repeats) {
  if (is_skipped()) return;
  Routine routine(call, pairs.type);
  require_pairs(routine, pairs);
  const Matrix all{1, routine.core.within(call, "repeatTime", repeats, arch::kMaxRepeats) * kGroup};
  routine.move(routine.rows(dst.values, all),
               routine.stepped(pairs, all, isa::kSortEntryBytes / size_bytes(pairs.type)));
  routine.move(routine.rows(dst.indices, all),
               unaligned(routine.stepped(kernel::advanced(pairs, sizeof(uint32_t), DataType::kUint32), all, 2)));
}

void sort_values(const LibraryCall& call, const Indexed& dst, const Indexed& src, uint64_t count,
                 const AscendC::SortConfig& config) {
  if (is_skipped()) return;
  Routine routine(call, src.values.type);
  if (!routine.core.has(arch::kExtendedCalls))
    unsupported(call, "CANN has the form with a SortConfig for the 950 alone");
  routine.require(config.type != AscendC::SortType::MERGE_SORT || count % kGroup == 0,
                  "by merging takes a multiple of 32 elements, not {}", count);
  if (config.type == AscendC::SortType::MERGE_SORT) {
    routine.require_type_in(isa::kFloats, src.values, "MERGE_SORT");
    routine.require_type_in(isa::set_of(DataType::kUint32), dst.indices, "indices of a MERGE_SORT");
    routine.expect(dst.values.bytes >= count * isa::kSortEntryBytes,
                   "by merging needs 8 bytes of its destination for each of {} elements, and that has {}", count,
                   dst.values.bytes);
  }
  routine.require_type_in(isa::kLongs | isa::set_of(DataType::kInt32, DataType::kUint32), dst.indices, "indices");
  routine.take_scratch(sort_scratch(routine.problem(1, count, src.values.type), size_bytes(dst.indices.type),
                                    {config.type, config.isDescend, is_given(src.indices), is_given(dst.indices)}));
  choose(routine, {routine.flat(dst.values, count), routine.flat(dst.indices, count)},
         {routine.flat(src.values, count), routine.flat(src.indices, count), {}}, {config.isDescend, config.isDescend},
         call.reuses_source && config.type == AscendC::SortType::RADIX_SORT);
}

void top_k(const LibraryCall& call, const Indexed& dst, const Indexed& src, const View& finished, const Matrix& shape,
           int64_t k, AscendC::TopKMode mode, bool largest, const AscendC::TopKConfig& config) {
  if (is_skipped()) return;
  Routine routine(call, src.values.type, {dst.values});
  const bool is_small = mode == AscendC::TopKMode::TOPK_NSMALL;
  const bool is_radix = config.algo == AscendC::TopKAlgo::RADIX_SELECT;
  routine.require(
      shape.pitch % kGroup == 0 && (is_radix || shape.pitch <= 4096) && (!is_small || shape.pitch == kGroup),
      "takes an inner of {}, not {}", is_small ? "32 in the small mode" : "a multiple of 32 up to 4096", shape.pitch);
  routine.require_rows(shape, src.values.type);
  routine.require(k >= 1 && static_cast<uint64_t>(k) <= shape.columns, "takes a k from 1 to n, which is {}, not {}",
                  shape.columns, k);
  routine.require(!is_small || !is_given(finished), "takes no isHasfinish in the small mode");
  if (!is_radix) routine.require_type_in(isa::kFloats, src.values, "MERGE_SORT");
  routine.expect(is_radix || shape.pitch - shape.columns < kGroup,
                 "takes an inner that is n rounded up to 32, and they are {} and {}", shape.pitch, shape.columns);
  check_variant(routine, variant::kTopKConfig, is_radix || config.order != AscendC::TopKOrder::UNSET || !config.sorted);
  check_variant(routine, variant::kLongHalfTopK,
                src.values.type == DataType::kFloat16 && !is_given(src.indices) && shape.pitch > 2048);
  if (config.order != AscendC::TopKOrder::UNSET) largest = config.order == AscendC::TopKOrder::LARGEST;
  const Problem problem = routine.problem(shape.rows, shape.pitch, src.values.type);
  const TopKOptions options{is_given(src.indices), is_small, largest};
  routine.take_scratch(is_radix ? radix_select_scratch(problem, options, k, config.sorted)
                                : top_k_scratch(problem, options));
  const auto first = [&](const View& view) {
    const auto count = static_cast<uint64_t>(k);
    return routine.rows(view,
                        {shape.rows, count, round_up(count, is_small ? 1 : arch::kBlockBytes / size_bytes(view.type))});
  };
  // A chip that sorts region proposals leaves it to the kernel to pad each row with values that lose.
  const Matrix sorted{shape.rows, routine.core.has(arch::kRegionProposals) ? shape.pitch : shape.columns, shape.pitch};
  choose(routine, {first(dst.values), first(dst.indices)},
         {routine.rows(src.values, sorted),
          is_small ? routine.rows(src.indices, sorted) : routine.shared(src.indices, sorted),
          routine.each(finished, shape.rows)},
         {largest, true, shape.columns},
         call.reuses_source && src.values.type == DataType::kFloat32 && routine.core.has(arch::kExtendedCalls));
}

}  // namespace belay::kernel
