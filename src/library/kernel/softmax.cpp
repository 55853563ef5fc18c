// The SoftMax family, in float for halves too. A row's padding takes no part in its results.
#include <algorithm>
#include <bit>
#include <numbers>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

constexpr uint64_t kNzColumns = 16;

class SoftmaxRoutine : public Routine {
 public:
  // `statistic` is any one of the call's, if it has them.
  SoftmaxRoutine(const LibraryCall& call, const View& dst, const View& src, const View& statistic,
                 const SoftmaxLayout& layout)
      : Routine(call, src.type, {dst}),
        layout_(layout),
        statistic_type_(is_given(statistic) ? statistic.type : DataType::kFloat32) {
    const Matrix& shape = layout.shape;
    require_type_in(isa::set_of(src.type, DataType::kFloat32), statistic, "sum and maximum");
    require_rows(shape, src.type);
    require(!layout.is_nz || shape.pitch % kNzColumns == 0, "is given NZ rows of {} elements, not a multiple of 16",
            shape.pitch);
    // SoftmaxFlashV3 reserves isBasicBlock.
    if (!is(Api::kSoftmaxFlashV3) && (!layout.is_constant || is(Api::kSimpleSoftMax)))
      expect_basic_block(*this, shape, src.type);
    require(!layout.is_nz || !layout.packs_statistics,
            "takes one statistic for each row only if its data is ND, and it is NZ");
    check_variant(*this, variant::kNz, layout.is_nz);
    check_variant(*this, is(Api::kSoftmaxFlashV2) ? variant::kPackedFlash : variant::kPackedStatistics,
                  layout.packs_statistics && !is(Api::kAdjustSoftMaxRes));
  }

  Problem sized_by(DataType type) const { return problem(layout_.shape.rows, layout_.shape.pitch, type); }
  DataType statistic_type() const { return statistic_type_; }

  Operand data(const View& view) const {
    if (!layout_.is_nz) return rows(view, layout_.shape);
    Operand operand = rows(view, {layout_.shape.rows, layout_.shape.columns, kNzColumns});
    operand.block_lanes_log2 = std::countr_zero(kNzColumns);
    operand.block_stride_bytes = size_bytes(view.type, layout_.shape.rows * kNzColumns);
    return operand;
  }

  Operand statistic(const View& view) const {
    return each(view, layout_.shape.rows, layout_.packs_statistics ? 1 : arch::kBlockBytes / size_bytes(view.type));
  }

  // The statistic of each row, in all its lanes.
  Operand spread(const View& view) const {
    return stepped(view, {layout_.shape.rows, layout_.shape.columns, statistic(view).lanes.per_repeat}, 0);
  }

  // Before the results are written, because in NZ it takes whole rows.
  void pad(const View& dst, const View& src) {
    const Matrix& shape = layout_.shape;
    if (shape.columns == shape.pitch) return;
    carry_padding(dst, src, layout_.is_nz ? Matrix{1, 0, shape.rows * shape.pitch} : shape);
  }

 private:
  const SoftmaxLayout& layout_;
  DataType statistic_type_;
};

constexpr size_t kParts = 8;

// Past the first 512 elements, the parts take eight elements each in turn, as in the page's pseudocode.
Array part_means(const Array& row) {
  constexpr size_t kRepeat = kParts * kParts;
  const auto block_sums = [](const Array& x) {
    Array sums(x.type(), x.size() / kParts);
    for (size_t i = 0; i < sums.size(); ++i) sums.part(i, 1).write(tree_sum(x.part(i * kParts, kParts)));
    return sums;
  };
  Array sums = block_sums(row.part(0, kParts * kRepeat));
  for (size_t done = kParts * kRepeat; done < row.size(); done += kRepeat) sums = sums + row.part(done, kRepeat);
  const size_t part_length = row.size() / kParts;
  return block_sums(sums) / part_length;
}

// A statistic may fill a block.
Array one_float(const Array& statistic) { return floats(statistic.part(0, 1)); }

View if_updating(const SoftmaxUpdate& update, const View& view) { return update.is_on ? view : View{}; }

}  // namespace

void softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
             const SoftmaxLayout& layout, const SoftmaxUpdate& update) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, statistics.sum, layout);
  const SoftmaxStatistics previous = update.is_on ? update.previous : SoftmaxStatistics{};
  const View correction = if_updating(update, update.correction);
  routine.require_type(routine.statistic_type(), {statistics.max, previous.sum, previous.max});
  routine.require_type(src.type, {correction});
  routine.require(!is_given(update.own_max) || layout.packs_statistics,
                  "with outReduceMax does nothing unless its mode is SOFTMAX_OUTPUT_WITHOUT_BRC");
  check_variant(routine, variant::kOwnMaximum, is_given(update.own_max));
  check_sharing(routine, {routine.data(dst)}, {routine.data(src)});
  const bool is_v2 = routine.is(Api::kSoftmaxFlashV2);
  const bool takes_logarithm = routine.is(Api::kLogSoftMax);
  const Problem problem = routine.sized_by(is_v2 ? src.type : routine.statistic_type());
  const FlashOptions options{size_bytes(routine.statistic_type()), update.is_on, call.is_basic_block,
                             layout.packs_statistics};
  routine.take_scratch(is_v2                            ? flash_v2_scratch(problem, options)
                       : routine.is(Api::kSoftmaxFlash) ? flash_scratch(problem, update.is_on)
                                                        : scratch_of(call.id, problem));
  routine.pad(dst, src);
  const auto steps = [&](Arrays out, Arrays in) {
    const Array x = floats(in[0]);
    const Array own_max = greatest(x);
    const Array max = update.is_on ? maximum(own_max, one_float(in[2])) : own_max;
    const Array grown = exp(x - max);
    Array sum = tree_sum(grown);
    if (update.is_on) {
      const Array decay = exp(one_float(in[2]) - max);
      const Array carried = decay * one_float(in[1]);
      sum = carried + sum;
      out[3].write(is_v2 ? decay : carried / sum);
    }
    const Array y = is_v2 ? grown : grown / sum;
    // To base ten, as the page says.
    out[0].write(takes_logarithm ? ln(y) / std::numbers::ln10_v<float> : y);
    out[1].write(sum);
    out[2].write(max);
    out[4].write(own_max);
  };
  routine.step_rows({routine.data(dst), routine.statistic(statistics.sum), routine.statistic(statistics.max),
                     routine.statistic(correction), routine.statistic(if_updating(update, update.own_max))},
                    {routine.data(src), routine.statistic(previous.sum), routine.statistic(previous.max)}, steps);
}

void simple_softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
                    const SoftmaxLayout& layout) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, statistics.sum, layout);
  routine.require_type(routine.statistic_type(), {statistics.max});
  routine.take_scratch(scratch_of(call.id, routine.sized_by(routine.statistic_type())));
  routine.pad(dst, src);
  routine.step_lanes({routine.data(dst)},
                     {routine.data(src), routine.spread(statistics.sum), routine.spread(statistics.max)},
                     [](Arrays out, Arrays in) { out[0].write(exp(floats(in[0]) - in[2]) / in[1]); });
}

void shifted_softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
                     const SoftmaxLayout& layout, const SoftmaxUpdate& update, uint32_t loop_count, uint32_t parts,
                     float alpha) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, statistics.sum, layout);
  const Matrix& shape = layout.shape;
  const SoftmaxStatistics previous = update.is_on ? update.previous : SoftmaxStatistics{};
  routine.require_type(DataType::kFloat32,
                       {statistics.sum, statistics.max, statistics.mean, previous.sum, previous.max, previous.mean});
  routine.require(shape.rows % 8 == 0 && shape.pitch >= 512 && shape.pitch % 64 == 0 && shape.columns == shape.pitch,
                  "takes a multiple of 8 rows, each a multiple of 64 from 512 up and unpadded, not {} x {}", shape.rows,
                  shape.columns);
  routine.require(parts == 8 && (loop_count >= 1 || !update.is_on),
                  "takes a splitMeanCnt of 8 and a loopCnt from 1 up, not {} and {}", parts, loop_count);
  routine.take_scratch(flash_v3_scratch(routine.sized_by(src.type), update.is_on));
  const float gain = alpha / (1 - alpha);
  const auto steps = [&](Arrays out, Arrays in) {
    const Array x = converted(in[0], DataType::kFloat32);
    const Array own_mean = tree_sum(x) / x.size();
    const Array offsets = (own_mean - part_means(x)) * gain;
    for (size_t i = 0, length = x.size() / kParts; i < kParts; ++i)
      x.part(i * length, length).write(x.part(i * length, length) - offsets.part(i, 1));
    const Array mean = update.is_on ? (own_mean + one_float(in[3]) * (loop_count - 1)) / loop_count : own_mean;
    const Array shift = (own_mean - mean) * gain;
    const Array previous_shift = update.is_on ? (one_float(in[3]) - mean) * gain : Array();
    Array max = shift + greatest(x);
    if (update.is_on) max = maximum(max, previous_shift + one_float(in[2]));
    const Array grown = exp(x - (max - shift));
    Array sum = tree_sum(grown);
    if (update.is_on) {
      const Array decay = exp(one_float(in[2]) - max + previous_shift);
      sum = decay * one_float(in[1]) + sum;
      out[4].write(decay);
    }
    out[0].write(grown);
    out[1].write(sum);
    out[2].write(max);
    out[3].write(mean);
  };
  routine.step_rows({routine.data(dst), routine.statistic(statistics.sum), routine.statistic(statistics.max),
                     routine.statistic(statistics.mean), routine.statistic(if_updating(update, update.correction))},
                    {routine.data(src), routine.statistic(previous.sum), routine.statistic(previous.max),
                     routine.statistic(previous.mean)},
                    steps);
}

void softmax_gradient(const LibraryCall& call, const View& dst, const View& gradient, const View& src,
                      const SoftmaxLayout& layout, bool sums_only) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, {}, layout);
  routine.require_type(src.type, {gradient});
  routine.take_scratch(softmax_gradient_scratch(routine.sized_by(src.type), sums_only));
  if (!sums_only && dst.address != gradient.address) routine.pad(dst, src);
  routine.step_rows({sums_only ? routine.statistic(dst) : routine.data(dst)},
                    {routine.data(gradient), routine.data(src)}, [&](Arrays out, Arrays in) {
                      const Array dy = floats(in[0]);
                      const Array y = floats(in[1]);
                      const Array sum = tree_sum(dy * y);
                      out[0].write(sums_only ? sum : (dy - sum) * y);
                    });
}

bool adjust_softmax(const LibraryCall& call, const View& result, const View& max, uint32_t from_bits, const View& to,
                    const SoftmaxLayout& layout) {
  if (is_skipped()) return false;
  SoftmaxRoutine routine(call, result, result, {}, layout);
  routine.require_type_in(isa::kFloats, max, "maximum");
  const auto from = static_cast<double>(load_value(max.type, &from_bits, 0));
  bool found = false;
  routine.core.look_at(routine.data(result));  // the answer comes from computing it
  routine.map_lanes({routine.data(result)}, {routine.data(result), routine.spread(max), routine.rows(to, layout.shape)},
                    [&](Numbers<double> out, Numbers<double> in) {
                      found = found || in[1][0] == from;
                      std::ranges::copy(in[in[1][0] == from ? 2 : 0], out[0].begin());
                    });
  return found;
}

}  // namespace belay::kernel
