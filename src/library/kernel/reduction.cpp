// Reductions along an axis, and running sums.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

Array folded(Fold fold, const Array& row) {
  switch (fold) {
    case Fold::kSum: return tree_sum(row);
    // A half could not hold every length.
    case Fold::kMean: return floats(tree_sum(row)) / row.size();
    case Fold::kProduct: return tree_product(row);
    case Fold::kMax:
    case Fold::kAny: return greatest(row);
    case Fold::kMin:
    case Fold::kAll: break;
  }
  return least(row);
}

// Integers have no means and no products.
Whole folded(Fold fold, std::span<Whole> row) {
  if (fold == Fold::kSum) return std::accumulate(row.begin(), row.end(), Whole{0});
  return fold == Fold::kMax || fold == Fold::kAny ? std::ranges::max(row) : std::ranges::min(row);
}

void fold_each(Routine& routine, Fold fold, const Operand& dst, const Operand& src, DataType accumulator) {
  check_sharing(routine, {dst}, {src});
  if (is_floating(src.type)) {
    routine.step_rows({dst}, {src},
                      [&](Arrays out, Arrays in) { out[0].write(folded(fold, cast(in[0], accumulator))); });
  } else {
    routine.map_rows<Whole>({dst}, {src},
                            [&](Numbers<Whole> out, Numbers<Whole> in) { out[0][0] = folded(fold, in[0]); });
  }
}

// Running sums of slices, in float for halves too.
class RunningSum {
 public:
  explicit RunningSum(bool is_sklansky) : is_sklansky_(is_sklansky) {}

  Array add(const Array& slice) {
    const uint32_t index = count_++;
    Array sum = converted(slice, DataType::kFloat32);
    if (!is_sklansky_) return totals_[0] = index == 0 ? sum : totals_[0] + sum;
    // Round n of Sklansky's adder adds the total of each even run of 2^n slices to every slice of the next run.
    for (int round = 0; round <= static_cast<int>(std::bit_width(index)); ++round) {
      if (round == std::countr_one(index)) totals_.at(round) = sum;
      if ((index >> round & 1) != 0) sum = totals_.at(round) + sum;
    }
    return sum;
  }

 private:
  bool is_sklansky_;
  uint32_t count_ = 0;
  std::array<Array, 32> totals_;
};

}  // namespace

void reduce_axis(const LibraryCall& call, const View& dst, const View& src, const uint32_t* shape, bool rows_are_padded,
                 AscendC::ReducePattern pattern, Fold fold) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  routine.require(shape[0] != 0 && shape[1] != 0, "is given a shape of {} x {}", shape[0], shape[1]);
  Problem problem = routine.problem(shape[0], shape[1], src.type);
  const Matrix matrix{shape[0], shape[1], rows_are_padded ? round_up(shape[1], problem.block_elements()) : shape[1]};
  if (!routine.core.has(arch::kRegisterRoutines)) routine.require_rows(matrix, src.type);
  check_variant(routine, variant::kUnpaddedRows, !rows_are_padded);
  const Scratch need = reduce_scratch(problem, fold, pattern);
  routine.take_scratch(need);
  const Operand from = pattern == AscendC::ReducePattern::AR ? routine.rows(src, matrix) : routine.columns(src, matrix);
  const Operand to = routine.each(dst, from.lanes.repeats);
  fold_each(routine, fold, to, from, src.type);
  if (std::exchange(problem.reuses_source, false) && reduce_scratch(problem, fold, pattern) != need)
    routine.spend(from, {to});
}

void sum_rows(const LibraryCall& call, const View& dst, const View& src, const Matrix& shape, DataType accumulator) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  routine.require_type_in(isa::set_of(src.type, DataType::kFloat32), {.type = accumulator}, "accType");
  routine.require_rows(shape, src.type);
  const Problem problem = routine.problem(1, shape.columns, src.type);
  routine.expect(shape.rows == 1 || shape.pitch == round_up(shape.columns, problem.block_elements()),
                 "takes an inner that is n rounded up to 32 bytes, and they are {} and {}", shape.pitch, shape.columns);
  const bool is_sum = routine.is(Api::kSum);
  // A row that one repeat holds needs no partial sums.
  if (size_bytes(src.type, shape.columns) > arch::kRepeatBytes || accumulator != src.type)
    routine.take_scratch(is_sum ? scratch_of(call.id, problem) : mean_scratch(problem, size_bytes(accumulator)));
  fold_each(routine, is_sum ? Fold::kSum : Fold::kMean, routine.each(dst, shape.rows), routine.rows(src, shape),
            accumulator);
}

void sum_xor(const LibraryCall& call, const View& dst, const View& src0, const View& src1, uint64_t count) {
  if (is_skipped()) return;
  Routine routine(call, src0.type, {dst, src1});
  routine.take_scratch(1, count, src0.type);
  const Operand result = routine.each(dst, 1);
  check_sharing(routine, {result}, {routine.flat(src0, count), routine.flat(src1, count)});
  routine.map_rows<Whole>(
      {result}, {routine.flat(src0, count), routine.flat(src1, count)}, [](Numbers<Whole> out, Numbers<Whole> in) {
        const Whole sum =
            std::inner_product(in[0].begin(), in[0].end(), in[1].begin(), Whole{0}, std::plus(), std::bit_xor());
        out[0][0] = std::clamp<Whole>(sum, INT16_MIN, INT16_MAX);
      });
  if (!call.reuses_source) return;
  for (const View& src : {src0, src1}) routine.spend(routine.flat(src, count), {result});
}

void cumulative_sum(const LibraryCall& call, const View& dst, const View& last_row, const View& src,
                    const Matrix& shape, bool along_rows, bool is_sklansky) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst, last_row});
  routine.require_rows(shape, src.type);
  routine.require(shape.rows != 0, "is given no rows");
  check_variant(routine, variant::kAlgo, is_sklansky);
  routine.take_scratch(cumulative_sum_scratch(routine.problem(shape.rows, shape.columns, src.type), along_rows));

  // One instruction for each step along the axis, so that a sum is defined as far as its terms are.
  const auto slice = [&](const View& view, uint64_t step) {
    if (!along_rows) return routine.flat(from_element(view, step * shape.pitch), shape.columns);
    const Operand column = routine.stepped(from_element(view, step), {1, shape.rows}, shape.pitch);
    return step == 0 ? column : unaligned(column);
  };
  RunningSum sum(is_sklansky);
  for (uint64_t step = 0; step < (along_rows ? shape.columns : shape.rows); ++step) {
    routine.step_lanes(
        {slice(dst, step)}, {slice(src, step), step == 0 ? Operand{} : slice(dst, step - 1)},
        [&](Arrays out, Arrays in) { out[0].write(sum.add(in[0])); }, kWholeRows);
  }
  if (!is_given(last_row)) return;
  routine.move(routine.flat(last_row, shape.columns),
               routine.flat(from_element(dst, (shape.rows - 1) * shape.pitch), shape.columns));
}

}  // namespace belay::kernel
