// The SoftMax family. A row's padding takes no part in its results.
#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <numeric>

#include "base/arithmetic.h"
#include "library/kernel/elementary.h"
#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using namespace library;
using Row = std::span<double>;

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
    expect_basic_block(shape);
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

double largest(Row row) { return *std::ranges::max_element(row); }

// Returns the sum.
double exponentiate(Row out, Row in, double shift) {
  double sum = 0;
  for (size_t i = 0; i < in.size(); ++i) sum += out[i] = elementary::exp(in[i] - shift);
  return sum;
}

void scale(Row row, double factor) {
  for (double& value : row) value *= factor;
}

// Past the first 512 elements, the parts take eight elements each in turn, as in the page's pseudocode.
std::array<double, 8> part_means(Row row) {
  constexpr size_t kHead = 512;
  std::array<double, 8> means{};
  for (size_t i = 0; i < row.size(); ++i) means[i < kHead ? i / 64 : i % 64 / 8] += row[i];
  scale(means, 8.0 / static_cast<double>(row.size()));
  return means;
}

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
  const bool is_v2 = routine.is(Api::kSoftmaxFlashV2);
  const bool takes_logarithm = routine.is(Api::kLogSoftMax);
  const Problem problem = routine.sized_by(is_v2 ? src.type : routine.statistic_type());
  const FlashOptions options{size_bytes(routine.statistic_type()), update.is_on, call.is_basic_block,
                             layout.packs_statistics};
  routine.take_scratch(is_v2                            ? flash_v2_scratch(problem, options)
                       : routine.is(Api::kSoftmaxFlash) ? flash_scratch(problem, update.is_on)
                                                        : scratch_of(call.id, problem));
  routine.pad(dst, src);
  routine.map_rows({routine.data(dst), routine.statistic(statistics.sum), routine.statistic(statistics.max),
                    routine.statistic(correction), routine.statistic(if_updating(update, update.own_max))},
                   {routine.data(src), routine.statistic(previous.sum), routine.statistic(previous.max)},
                   [&](Numbers<double> out, Numbers<double> in) {
                     const double own_max = largest(in[0]);
                     const double max = update.is_on ? std::max(own_max, in[2][0]) : own_max;
                     const double decay = update.is_on ? elementary::exp(in[2][0] - max) : 0;
                     const double carried = update.is_on ? decay * in[1][0] : 0;
                     const double sum = carried + exponentiate(out[0], in[0], max);
                     if (takes_logarithm) {
                       // To base ten, as the page says.
                       const double log_sum = elementary::log(sum);
                       for (size_t i = 0; i < in[0].size(); ++i)
                         out[0][i] = (in[0][i] - max - log_sum) * std::numbers::log10e;
                     } else if (!is_v2) {
                       scale(out[0], 1 / sum);
                     }
                     std::ranges::fill(out[1], sum);
                     std::ranges::fill(out[2], max);
                     std::ranges::fill(out[3], is_v2 ? decay : carried / sum);
                     std::ranges::fill(out[4], own_max);
                   });
}

void simple_softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
                    const SoftmaxLayout& layout) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, statistics.sum, layout);
  routine.require_type(routine.statistic_type(), {statistics.max});
  routine.take_scratch(scratch_of(call.id, routine.sized_by(routine.statistic_type())));
  routine.pad(dst, src);
  routine.map_lanes({routine.data(dst)},
                    {routine.data(src), routine.spread(statistics.sum), routine.spread(statistics.max)},
                    [](Numbers<double> out, Numbers<double> in) {
                      exponentiate(out[0], in[0], in[2][0]);
                      scale(out[0], 1 / in[1][0]);
                    });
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
  const double gain = alpha / (1.0 - alpha);
  routine.map_rows(
      {routine.data(dst), routine.statistic(statistics.sum), routine.statistic(statistics.max),
       routine.statistic(statistics.mean), routine.statistic(if_updating(update, update.correction))},
      {routine.data(src), routine.statistic(previous.sum), routine.statistic(previous.max),
       routine.statistic(previous.mean)},
      [&](Numbers<double> out, Numbers<double> in) {
        const auto means = part_means(in[0]);
        const double own_mean = std::accumulate(means.begin(), means.end(), 0.0) / 8;
        for (size_t i = 0; i < in[0].size(); ++i) in[0][i] -= (own_mean - means[i / (in[0].size() / 8)]) * gain;
        const double mean = update.is_on ? (own_mean + in[3][0] * (loop_count - 1)) / loop_count : own_mean;
        const double shift = (own_mean - mean) * gain;
        const double previous_max = update.is_on ? in[2][0] + (in[3][0] - mean) * gain : -elementary::kInfinity;
        const double max = std::max(largest(in[0]) + shift, previous_max);
        const double decay = elementary::exp(previous_max - max);
        std::ranges::fill(out[1], exponentiate(out[0], in[0], max - shift) + (update.is_on ? decay * in[1][0] : 0));
        std::ranges::fill(out[2], max);
        std::ranges::fill(out[3], mean);
        std::ranges::fill(out[4], decay);
      });
}

void softmax_gradient(const LibraryCall& call, const View& dst, const View& gradient, const View& src,
                      const SoftmaxLayout& layout, bool sums_only) {
  if (is_skipped()) return;
  SoftmaxRoutine routine(call, dst, src, {}, layout);
  routine.require_type(src.type, {gradient});
  routine.take_scratch(softmax_gradient_scratch(routine.sized_by(src.type), sums_only));
  if (!sums_only && dst.address != gradient.address) routine.pad(dst, src);
  routine.map_rows({sums_only ? routine.statistic(dst) : routine.data(dst)},
                   {routine.data(gradient), routine.data(src)}, [&](Numbers<double> out, Numbers<double> in) {
                     const double sum = std::inner_product(in[0].begin(), in[0].end(), in[1].begin(), 0.0);
                     for (size_t i = 0; i < out[0].size(); ++i)
                       out[0][i] = sums_only ? sum : (in[0][i] - sum) * in[1][i];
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
