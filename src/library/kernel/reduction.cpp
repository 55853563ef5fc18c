// Reductions along an axis, and running sums. Floating types add in double precision, and round once.
#include <algorithm>
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using namespace library;

template <typename Number>
Number folded(Fold fold, std::span<Number> row) {
  const auto over = [&](auto combine) { return std::accumulate(row.begin() + 1, row.end(), row[0], combine); };
  switch (fold) {
    case Fold::kSum: return over(std::plus());
    case Fold::kMean: return over(std::plus()) / static_cast<Number>(row.size());
    case Fold::kProduct: return over(std::multiplies());
    // A NaN wins, as it does in the vector unit.
    case Fold::kMax:
    case Fold::kAny:
      return over([](Number a, Number b) { return a >= b || a != a ? a : b; });  // NOLINT(misc-redundant-expression)
    case Fold::kMin:
    case Fold::kAll: break;
  }
  return over([](Number a, Number b) { return a <= b || a != a ? a : b; });  // NOLINT(misc-redundant-expression)
}

void fold_each(Routine& routine, Fold fold, const Operand& dst, const Operand& src) {
  const auto arithmetic = [fold](auto out, auto in) { out[0][0] = folded(fold, in[0]); };
  is_floating(src.type) ? routine.map_rows({dst}, {src}, arithmetic)
                        : routine.map_rows<Whole>({dst}, {src}, arithmetic);
}

}  // namespace

void reduce_axis(const LibraryCall& call, const View& dst, const View& src, const uint32_t* shape, bool rows_are_padded,
                 AscendC::ReducePattern pattern, Fold fold) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  routine.require(shape[0] != 0 && shape[1] != 0, "is given a shape of {} x {}", shape[0], shape[1]);
  Problem problem = routine.problem(shape[0], shape[1], src.type);
  const Matrix matrix{shape[0], shape[1], rows_are_padded ? round_up(shape[1], problem.block_elements()) : shape[1]};
  if (!routine.core.has(arch::kRegisterRoutines)) routine.require_rows(matrix, src.type);
  const Scratch need = reduce_scratch(problem, fold, pattern);
  routine.take_scratch(need);
  const Operand from = pattern == AscendC::ReducePattern::AR ? routine.rows(src, matrix) : routine.columns(src, matrix);
  const Operand to = routine.each(dst, from.lanes.repeats);
  fold_each(routine, fold, to, from);
  if (std::exchange(problem.reuses_source, false) && reduce_scratch(problem, fold, pattern) != need)
    routine.spend(from, {to});
}

void sum_rows(const LibraryCall& call, const View& dst, const View& src, const Matrix& shape, DataType accumulator) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  routine.require_type_in(isa::set_of(src.type, DataType::kFloat32), {.type = accumulator}, "accType");
  routine.require_rows(shape, src.type);
  const Problem problem = routine.problem(1, shape.columns, src.type);
  const bool is_sum = routine.is(Api::kSum);
  // A row that one repeat holds needs no partial sums.
  if (size_bytes(src.type, shape.columns) > arch::kRepeatBytes || accumulator != src.type)
    routine.take_scratch(is_sum ? scratch_of(call.id, problem) : mean_scratch(problem, size_bytes(accumulator)));
  fold_each(routine, is_sum ? Fold::kSum : Fold::kMean, routine.each(dst, shape.rows), routine.rows(src, shape));
}

void sum_xor(const LibraryCall& call, const View& dst, const View& src0, const View& src1, uint64_t count) {
  if (is_skipped()) return;
  Routine routine(call, src0.type, {dst, src1});
  routine.take_scratch(1, count, src0.type);
  const Operand result = routine.each(dst, 1);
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
                    const Matrix& shape, bool along_rows) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst, last_row});
  routine.require_rows(shape, src.type);
  routine.require(shape.rows != 0, "is given no rows");
  routine.take_scratch(cumulative_sum_scratch(routine.problem(shape.rows, shape.columns, src.type), along_rows));

  // One instruction for each step along the axis, so that a sum is defined as far as its terms are.
  const auto slice = [&](const View& view, uint64_t step) {
    if (!along_rows) return routine.flat(from_element(view, step * shape.pitch), shape.columns);
    const Operand column = routine.stepped(from_element(view, step), {1, shape.rows}, shape.pitch);
    return step == 0 ? column : unaligned(column);
  };
  std::vector<double> sums;
  for (uint64_t step = 0; step < (along_rows ? shape.columns : shape.rows); ++step) {
    size_t lane = 0;
    routine.map_lanes({slice(dst, step)}, {slice(src, step), step == 0 ? Operand{} : slice(dst, step - 1)},
                      [&](Numbers<double> out, Numbers<double> in) {
                        for (size_t i = 0; i < in[0].size(); ++i)
                          out[0][i] = step == 0 ? sums.emplace_back(in[0][i]) : sums[lane++] += in[0][i];
                      });
  }
  if (!is_given(last_row)) return;
  routine.move(routine.flat(last_row, shape.columns),
               routine.flat(from_element(dst, (shape.rows - 1) * shape.pitch), shape.columns));
}

}  // namespace belay::kernel
