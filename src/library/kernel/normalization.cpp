// Normalisations, their gradients, and Welford's running mean and variance.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using namespace library;
using Row = std::span<double>;

struct Spread {
  double mean = 0;
  double variance = 0;

  double inverse_deviation(float epsilon) const { return 1 / std::sqrt(variance + epsilon); }
};

double length_of(Row row) { return static_cast<double>(row.size()); }

Spread spread_of(Row row, bool centres = true) {
  Spread spread{centres ? std::accumulate(row.begin(), row.end(), 0.0) / length_of(row) : 0};
  for (const double value : row) spread.variance += (value - spread.mean) * (value - spread.mean);
  spread.variance /= length_of(row);
  return spread;
}

void standardize(Row out, Row in, Row gamma, Row beta, const Spread& spread, float epsilon) {
  const double factor = spread.inverse_deviation(epsilon);
  for (size_t i = 0; i < in.size(); ++i)
    out[i] = (in[i] - spread.mean) * factor * (gamma.empty() ? 1 : gamma[i]) + (beta.empty() ? 0 : beta[i]);
}

// isReuseSource takes effect for floats alone.
void spend_floats(Routine& routine, const Operand& src, Operands results) {
  if (routine.call.reuses_source && src.type == DataType::kFloat32) routine.spend(src, results);
}

// Normalises each repeat of `src`, or of alpha * src + residual.
void normalize_each(Routine& routine, const Normalization& n, const Operand& dst, const Operand& src,
                    const Operand& residual = {}, float alpha = 1) {
  const Matrix shape{src.lanes.repeats, src.lanes.per_repeat};
  const bool centres = !routine.is(Api::kRmsNorm);
  routine.map_rows({dst, routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows),
                    routine.each(n.inverse_deviation, shape.rows)},
                   {src, routine.shared(n.gamma, shape), routine.shared(n.beta, shape), residual},
                   [&](Numbers<double> out, Numbers<double> in) {
                     for (size_t i = 0; i < in[3].size(); ++i) in[0][i] = alpha * in[0][i] + in[3][i];
                     const Spread spread = spread_of(in[0], centres);
                     standardize(out[0], in[0], in[1], in[2], spread, n.epsilon);
                     std::ranges::fill(out[1], spread.mean);
                     std::ranges::fill(out[2], spread.variance);
                     std::ranges::fill(out[3], spread.inverse_deviation(n.epsilon));
                   });
}

void normalize_rows(Routine& routine, const Normalization& n, const Matrix& shape, ScratchRule::Bytes need,
                    const View& residual = {}, float alpha = 1) {
  routine.require_rows(shape, n.src.type);
  routine.expect_basic_block(shape);
  routine.take_scratch(need(routine.problem(shape.rows, shape.pitch, n.src.type)));
  routine.carry_padding(n.dst, n.src, shape);
  const Operand dst = routine.rows(n.dst, shape);
  const Operand src = routine.rows(n.src, shape);
  normalize_each(routine, n, dst, src, routine.rows(residual, shape), alpha);
  spend_floats(routine, src, {dst});
}

// For the calls whose operands all have one type.
Routine routine_of(const LibraryCall& call, const Normalization& n) {
  return {call, n.src.type, {n.dst, n.gamma, n.beta, n.mean, n.variance}};
}

// Gamma and beta may be floats where the data is not.
void require_weights(const Routine& routine, const Normalization& n) {
  for (const View& weight : {n.gamma, n.beta})
    routine.require_type_in(isa::set_of(n.src.type, DataType::kFloat32), weight, "gamma and beta");
}

}  // namespace

void layer_norm(const LibraryCall& call, const Normalization& operands, const Matrix& shape, const View& residual,
                float alpha) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, operands);
  routine.require_type(operands.src.type, {residual});
  routine.require(!routine.is(Api::kDeepNorm) || shape.pitch <= 2040, "takes rows of up to 2040 elements, not {}",
                  shape.pitch);
  normalize_rows(routine, operands, shape, routine.row.scratch.bytes, residual, alpha);
}

void separate_layer_norm(const LibraryCall& call, const Normalization& operands, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, operands.src.type, {operands.dst});
  require_weights(routine, operands);
  normalize_rows(routine, operands, shape, separate_layer_norm_scratch);
}

void batch_norm(const LibraryCall& call, const Normalization& operands, uint64_t batches, uint64_t features) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, operands);
  const Matrix shape{batches, features, features};
  routine.require_rows(shape, operands.src.type);
  routine.expect_basic_block(shape);
  routine.take_scratch(batch_norm_scratch(routine.problem(batches, features, operands.src.type), call.is_basic_block));
  normalize_each(routine, operands, routine.columns(operands.dst, shape), routine.columns(operands.src, shape));
}

void normalize(const LibraryCall& call, const Normalization& n, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, n.src.type, {n.dst});
  require_weights(routine, n);
  routine.require_rows(shape, n.src.type);
  routine.take_scratch(shape.rows, shape.pitch, is_given(n.gamma) ? n.gamma.type : DataType::kFloat32);
  routine.carry_padding(n.dst, n.src, shape);
  const auto spread = [&](const View& view) {
    return unaligned(routine.stepped(view, {shape.rows, shape.columns, 1}, 0));
  };
  routine.map_lanes({routine.rows(n.dst, shape)},
                    {routine.rows(n.src, shape), routine.shared(n.gamma, shape), routine.shared(n.beta, shape),
                     spread(n.mean), spread(n.variance)},
                    [&](Numbers<double> out, Numbers<double> in) {
                      standardize(out[0], in[0], in[1], in[2], {in[3][0], in[4][0]}, n.epsilon);
                    });
  routine.map_lanes({routine.each(n.inverse_deviation, shape.rows)}, {routine.each(n.variance, shape.rows)},
                    [&](Numbers<double> out, Numbers<double> in) {
                      out[0][0] = Spread{0, in[0][0]}.inverse_deviation(n.epsilon);
                    });
}

void group_norm(const LibraryCall& call, const Normalization& n, const AscendC::tiling::GroupNormTiling& tiling) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, n);
  const uint64_t groups = uint64_t{tiling.n} * tiling.g;
  const Matrix channels{groups * tiling.d, tiling.hw, tiling.hwAlignSize};
  routine.require_rows(channels, n.src.type);
  routine.take_scratch(groups, tiling.dhwAlignSize, n.src.type);
  routine.carry_padding(n.dst, n.src, channels);

  // Each channel is padded, so a group is no one row. Its channels join the statistics in turn.
  std::vector<Spread> spreads;
  for (uint64_t channel = 0; channel < tiling.d; ++channel) {
    size_t group = 0;
    routine.map_rows(
        {routine.each(n.mean, groups), routine.each(n.variance, groups)},
        {routine.rows(from_element(n.src, channel * channels.pitch), {groups, tiling.hw, tiling.dhwAlignSize}),
         routine.each(channel == 0 ? View{} : n.mean, groups)},
        [&](Numbers<double> out, Numbers<double> in) {
          Spread& all = channel == 0 ? spreads.emplace_back() : spreads[group++];
          const Spread own = spread_of(in[0]);
          const double share = 1 / static_cast<double>(channel + 1);
          const double step = own.mean - all.mean;
          all = {all.mean + share * step, (1 - share) * (all.variance + share * step * step) + share * own.variance};
          out[0][0] = all.mean;
          out[1][0] = all.variance;
        });
  }
  const Matrix one{tiling.d, tiling.hw, tiling.hwAlignSize};
  for (uint64_t group = 0; group < spreads.size(); ++group) {
    const auto data = [&](const View& view) {
      return routine.rows(from_element(view, group * tiling.dhwAlignSize), one);
    };
    const auto spread = [&](const View& view, uint64_t first, uint64_t pitch) {
      return unaligned(routine.stepped(from_element(view, first), {one.rows, one.columns, pitch}, 0));
    };
    const uint64_t first = group % tiling.g * tiling.d;
    // The mean is a source because it is defined only if the whole group is.
    routine.map_lanes({data(n.dst)},
                      {data(n.src), spread(n.gamma, first, 1), spread(n.beta, first, 1), spread(n.mean, group, 0)},
                      [&](Numbers<double> out, Numbers<double> in) {
                        standardize(out[0], in[0], in[1], in[2], spreads[group], n.epsilon);
                      });
  }
  spend_floats(routine, routine.rows(n.src, channels), {routine.rows(n.dst, channels)});
}

void layer_norm_gradient(const LibraryCall& call, const Normalization& n, const View& normalized, const View& gradient,
                         const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, n);
  routine.require_type(n.src.type, {normalized, gradient});
  routine.require_rows(shape, n.src.type);
  routine.take_scratch(shape.rows, shape.pitch, n.src.type);
  routine.carry_padding(n.dst, n.src, shape);
  routine.carry_padding(normalized, n.src, shape);
  routine.map_rows({routine.rows(n.dst, shape), routine.rows(normalized, shape)},
                   {routine.rows(n.src, shape), routine.rows(gradient, shape), routine.shared(n.gamma, shape),
                    routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows)},
                   [&](Numbers<double> out, Numbers<double> in) {
                     const Spread spread{in[3][0], in[4][0]};
                     const Row standard = out[1];
                     const Row scaled = in[1];
                     standardize(standard, in[0], {}, {}, spread, n.epsilon);
                     std::ranges::transform(scaled, in[2], scaled.begin(), std::multiplies());
                     const double slope =
                         std::inner_product(scaled.begin(), scaled.end(), standard.begin(), 0.0) / length_of(scaled);
                     // The second term is 0 if the mean that was passed is the row's own.
                     const double level = spread_of(scaled).mean - slope * spread_of(standard).mean;
                     const double factor = spread.inverse_deviation(n.epsilon);
                     for (size_t i = 0; i < scaled.size(); ++i)
                       out[0][i] = (scaled[i] - level - slope * standard[i]) * factor;
                   });
  spend_floats(routine, routine.rows(n.src, shape), {routine.rows(n.dst, shape), routine.rows(normalized, shape)});
}

void layer_norm_weight_gradients(const LibraryCall& call, const View& for_gamma, const View& for_beta,
                                 const View& normalized, const View& gradient, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, gradient.type, {for_gamma, for_beta, normalized});
  routine.require_rows(shape, gradient.type);
  routine.take_scratch(shape.rows, shape.pitch, gradient.type);
  const Matrix padded{shape.rows, shape.pitch, shape.pitch};
  routine.map_rows({routine.each(for_gamma, shape.pitch), routine.each(for_beta, shape.pitch)},
                   {routine.columns(gradient, padded), routine.columns(normalized, padded)},
                   [](Numbers<double> out, Numbers<double> in) {
                     out[0][0] = std::inner_product(in[0].begin(), in[0].end(), in[1].begin(), 0.0);
                     out[1][0] = std::accumulate(in[0].begin(), in[0].end(), 0.0);
                   });
  spend_floats(routine, routine.rows(gradient, shape),
               {routine.flat(for_gamma, shape.pitch), routine.flat(for_beta, shape.pitch)});
}

void welford_update(const LibraryCall& call, const Moments& next, const Moments& previous, const View& src,
                    const Matrix& shape, float count_inverse, bool copies_rest) {
  if (is_skipped()) return;
  Routine routine(call, src.type);
  routine.require_type(DataType::kFloat32, {next.mean, next.variance, previous.mean, previous.variance});
  routine.require(shape.rows == 1, "takes an rnLength of 1, not {}", shape.rows);
  routine.require_rows(shape, src.type);
  routine.take_scratch(1, shape.pitch, src.type);
  if (copies_rest) {
    routine.carry_padding(next.mean, previous.mean, shape);
    routine.carry_padding(next.variance, previous.variance, shape);
  }
  routine.map_lanes(
      {routine.rows(next.mean, shape), routine.rows(next.variance, shape)},
      {routine.rows(src, shape), routine.rows(previous.mean, shape), routine.rows(previous.variance, shape)},
      [&](Numbers<double> out, Numbers<double> in) {
        // In float32, step by step, as the page's formulas are: the next call goes on from these.
        for (size_t i = 0; i < out[0].size(); ++i) {
          const auto value = static_cast<float>(in[0][i]);
          const float step = value - static_cast<float>(in[1][i]);
          const float mean = static_cast<float>(in[1][i]) + step * count_inverse;
          out[0][i] = mean;
          out[1][i] = static_cast<float>(in[2][i]) + step * (value - mean);
        }
      });
  if (routine.core.has(arch::kWelfordReusesSource))
    spend_floats(routine, routine.rows(src, shape),
                 {routine.rows(next.mean, shape), routine.rows(next.variance, shape)});
}

void welford_finalize(const LibraryCall& call, const Moments& total, const Moments& parts, uint64_t length,
                      const SampleCounts& counts, float length_inverse, float count_inverse, float variance_factor) {
  if (is_skipped()) return;
  Routine routine(call, parts.mean.type);
  routine.require_type(DataType::kFloat32, {total.mean, total.variance, parts.variance});
  routine.require_rows({1, length, length}, DataType::kFloat32);
  const bool is_even = !is_given(counts.each) && counts.tail_length == 0;
  routine.require(is_even || is_given(counts.each) || uint64_t{counts.head_length} + counts.tail_length == length,
                  "has a headCountLength of {} and a tailCountLength of {}, which must add up to abLength, {}",
                  counts.head_length, counts.tail_length, length);
  routine.take_scratch(1, length, DataType::kFloat32);
  routine.map_rows(
      {routine.each(total.mean, 1), routine.each(total.variance, 1)},
      {routine.flat(parts.mean, length), routine.flat(parts.variance, length), routine.flat(counts.each, length)},
      [&](Numbers<double> out, Numbers<double> in) {
        const auto count_of = [&](size_t i) -> double {
          if (!in[2].empty()) return in[2][i];
          return is_even ? counts.when_even : i < counts.head_length ? counts.head : counts.tail;
        };
        double mean = 0;
        for (size_t i = 0; i < length; ++i) mean += in[0][i] * (is_even ? 1 : count_of(i));
        mean *= is_even ? length_inverse : count_inverse;
        double squares = 0;
        for (size_t i = 0; i < length; ++i) squares += in[1][i] + count_of(i) * (in[0][i] - mean) * (in[0][i] - mean);
        out[0][0] = mean;
        out[1][0] = squares * variance_factor;
      });
}

}  // namespace belay::kernel
