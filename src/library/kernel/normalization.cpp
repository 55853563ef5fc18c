// Normalisations, their gradients, and Welford's running mean and variance. All compute in float.
#include <algorithm>
#include <bit>

#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

// What a normalisation makes of one row, before gamma and beta.
struct Standardized {
  Array values;
  Array mean;
  Array variance;
  Array inverse_deviation;
};

using Standardize = Standardized (*)(const Array& x, float epsilon);

float inverse_length(const Array& x) { return 1 / static_cast<float>(x.size()); }
Array average(const Array& x) { return tree_sum(x) * inverse_length(x); }

Standardized layer_steps(const Array& x, float epsilon) {
  const Array mean = tree_sum(x * inverse_length(x));
  const Array centred = x - mean;
  const Array variance = tree_sum(centred * centred * inverse_length(x));
  return {centred * exp(ln(variance + epsilon) * -0.5F), mean, variance};
}

// The terms past a power of two are added onto the first ones. Then neighbouring repeats are added, until one is left.
Array halving_mean(const Array& x) {
  constexpr size_t kRepeat = arch::kRepeatBytes / sizeof(float);
  const Array terms = x * inverse_length(x);
  const auto add = [&](size_t to, size_t from, size_t count) {
    terms.part(to, count).write(terms.part(to, count) + terms.part(from, count));
  };
  const size_t head = std::bit_floor(x.size());
  if (head != x.size()) add(0, head, x.size() - head);
  for (size_t distance = kRepeat; distance < head; distance *= 2) {
    for (size_t at = 0; at < head; at += 2 * distance) add(at, at + distance, kRepeat);
  }
  return tree_sum(terms.part(0, std::min(head, kRepeat)));
}

Standardized separate_layer_steps(const Array& x, float epsilon) {
  const Array mean = halving_mean(x);
  const Array centred = x - mean;
  const Array variance = halving_mean(centred * centred);
  // The page says Rsqrt, but CANN's sample holds the results to 1e-4, which that call's estimate would miss.
  const Array inverse_deviation = 1 / sqrt(variance + epsilon);
  return {centred * inverse_deviation, mean, variance, inverse_deviation};
}

Standardized rms_steps(const Array& x, float epsilon) { return {x / sqrt(average(x * x) + epsilon)}; }

Standardized batch_steps(const Array& x, float epsilon) {
  const Array mean = average(x);
  const Array centred = x - mean;
  const Array variance = average(centred * centred);
  return {centred / sqrt(variance + epsilon), mean, variance};
}

Array inverse_deviation_of(const Array& variance, float epsilon) { return 1 / sqrt(floats(variance) + epsilon); }

Array weighted(Array x, const Array& gamma, const Array& beta) {
  if (!gamma.empty()) x = x * gamma;
  return beta.empty() ? x : x + beta;
}

// isReuseSource takes effect for floats alone.
void spend_floats(Routine& routine, const Operand& src, Operands results) {
  if (!routine.call.reuses_source) return;
  if (src.type == DataType::kFloat32) return routine.spend(src, results);
  routine.expect(!contract_of(routine.call.id).reuses_floats_alone,
                 "takes isReuseSource for float32 alone, and is given {}", name_of(src.type));
}

// Normalises each repeat of `src`, or of alpha * src + residual.
void normalize_each(Routine& routine, Standardize standardize, const Normalization& n, const Operand& dst,
                    const Operand& src, const Operand& residual = {}, float alpha = 1) {
  const Matrix shape{src.lanes.repeats, src.lanes.per_repeat};
  routine.step_rows({dst, routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows),
                     routine.each(n.inverse_deviation, shape.rows)},
                    {src, routine.shared(n.gamma, shape), routine.shared(n.beta, shape), residual},
                    [&](Arrays out, Arrays in) {
                      const Array x = floats(in[0]);
                      const Standardized row = standardize(in[3].empty() ? x : x * alpha + in[3], n.epsilon);
                      out[0].write(weighted(row.values, in[1], in[2]));
                      out[1].write(row.mean);
                      out[2].write(row.variance);
                      out[3].write(row.inverse_deviation);
                    });
}

void normalize_rows(Routine& routine, Standardize standardize, const Normalization& n, const Matrix& shape,
                    ScratchRule::Bytes need, const View& residual = {}, float alpha = 1) {
  routine.require_rows(shape, n.src.type);
  expect_basic_block(routine, shape, n.src.type);
  routine.take_scratch(need(routine.problem(shape.rows, shape.pitch, n.src.type)));
  routine.carry_padding(n.dst, n.src, shape);
  const Operand dst = routine.rows(n.dst, shape);
  const Operand src = routine.rows(n.src, shape);
  // With isReuseSource the source is the call's own, and may take the result.
  const bool is_reused = routine.call.reuses_source && dst.address == src.address;
  check_sharing(routine,
                {is_reused ? Operand{} : dst, routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows),
                 routine.each(n.inverse_deviation, shape.rows)},
                {src, routine.shared(n.gamma, shape), routine.shared(n.beta, shape)});
  normalize_each(routine, standardize, n, dst, src, routine.rows(residual, shape), alpha);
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
  routine.require_type_in(isa::kFloats, operands.src, "form with this tiling");
  routine.require(!routine.is(Api::kDeepNorm) || shape.pitch <= 2040, "takes rows of up to 2040 elements, not {}",
                  shape.pitch);
  normalize_rows(routine, routine.is(Api::kRmsNorm) ? rms_steps : layer_steps, operands, shape,
                 routine.row.scratch.bytes, residual, alpha);
}

void separate_layer_norm(const LibraryCall& call, const Normalization& operands, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, operands.src.type, {operands.dst});
  require_weights(routine, operands);
  check_variant(routine, variant::kVarianceOutput, is_given(operands.variance));
  // Unlike the older form, this one is not to work in place.
  check_sharing(routine, routine.rows(operands.dst, shape), routine.rows(operands.src, shape), Sharing::kRisky);
  normalize_rows(routine, separate_layer_steps, operands, shape, separate_layer_norm_scratch);
}

void batch_norm(const LibraryCall& call, const Normalization& operands, uint64_t batches, uint64_t features) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, operands);
  const Matrix shape{batches, features, features};
  routine.require_rows(shape, operands.src.type);
  expect_basic_block(routine, shape, operands.src.type);
  routine.take_scratch(batch_norm_scratch(routine.problem(batches, features, operands.src.type), call.is_basic_block));
  normalize_each(routine, batch_steps, operands, routine.columns(operands.dst, shape),
                 routine.columns(operands.src, shape));
}

void normalize(const LibraryCall& call, const Normalization& n, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, n.src.type, {n.dst});
  require_weights(routine, n);
  routine.require_rows(shape, n.src.type);
  routine.take_scratch(shape.rows, shape.pitch, is_given(n.gamma) ? n.gamma.type : DataType::kFloat32);
  check_sharing(routine, {routine.rows(n.dst, shape), routine.each(n.inverse_deviation, shape.rows)},
                {routine.rows(n.src, shape), routine.shared(n.gamma, shape), routine.shared(n.beta, shape),
                 routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows)});
  routine.carry_padding(n.dst, n.src, shape);
  const auto spread = [&](const View& view) {
    return unaligned(routine.stepped(view, {shape.rows, shape.columns, 1}, 0));
  };
  routine.step_lanes({routine.rows(n.dst, shape)},
                     {routine.rows(n.src, shape), routine.shared(n.gamma, shape), routine.shared(n.beta, shape),
                      spread(n.mean), spread(n.variance)},
                     [&](Arrays out, Arrays in) {
                       const Array factor = inverse_deviation_of(in[4].part(0, 1), n.epsilon);
                       out[0].write(weighted((floats(in[0]) - in[3]) * factor, in[1], in[2]));
                     });
  routine.step_lanes({routine.each(n.inverse_deviation, shape.rows)}, {routine.each(n.variance, shape.rows)},
                     [&](Arrays out, Arrays in) { out[0].write(inverse_deviation_of(in[0], n.epsilon)); });
}

void group_norm(const LibraryCall& call, const Normalization& n, const AscendC::tiling::GroupNormTiling& tiling) {
  if (is_skipped()) return;
  Routine routine = routine_of(call, n);
  const uint64_t groups = uint64_t{tiling.n} * tiling.g;
  const Matrix channels{groups * tiling.d, tiling.hw, tiling.hwAlignSize};
  routine.require_rows(channels, n.src.type);
  routine.take_scratch(groups, tiling.dhwAlignSize, n.src.type);
  routine.carry_padding(n.dst, n.src, channels);

  routine.require(routine.rows(n.src, channels).reach_bytes() <= routine.core.soc().core().physical_ub_bytes(),
                  "is given {} channels of {} elements, which is more than UB holds", channels.rows, channels.pitch);

  // Each channel is padded, so a group is no one row. Its channels are gathered in turn, and the last one brings the
  // statistics.
  if (channels.rows == 0) return;
  const uint64_t length = uint64_t{tiling.d} * tiling.hw;
  const Array gathered(DataType::kFloat32, groups * length);
  const Array means(DataType::kFloat32, groups);
  const Array variances(DataType::kFloat32, groups);
  for (uint64_t channel = 0; channel < tiling.d; ++channel) {
    size_t group = 0;
    routine.step_rows(
        {routine.each(n.mean, groups), routine.each(n.variance, groups)},
        {routine.rows(from_element(n.src, channel * channels.pitch), {groups, tiling.hw, tiling.dhwAlignSize}),
         routine.each(channel == 0 ? View{} : n.mean, groups)},
        [&](Arrays out, Arrays in) {
          const Array x = gathered.part(group * length, length);
          x.part(channel * tiling.hw, tiling.hw).write(in[0]);
          const Standardized all = channel + 1 == tiling.d ? batch_steps(x, n.epsilon) : Standardized{{}, 0, 0};
          out[0].write(all.mean);
          out[1].write(all.variance);
          means.part(group, 1).write(all.mean);
          variances.part(group++, 1).write(all.variance);
        });
  }
  const Matrix one{tiling.d, tiling.hw, tiling.hwAlignSize};
  for (uint64_t group = 0; group < groups; ++group) {
    const auto data = [&](const View& view) {
      return routine.rows(from_element(view, group * tiling.dhwAlignSize), one);
    };
    const auto spread = [&](const View& view, uint64_t first, uint64_t pitch) {
      return unaligned(routine.stepped(from_element(view, first), {one.rows, one.columns, pitch}, 0));
    };
    const uint64_t first = group % tiling.g * tiling.d;
    // The mean is a source because it is defined only if the whole group is.
    routine.step_lanes({data(n.dst)},
                       {data(n.src), spread(n.gamma, first, 1), spread(n.beta, first, 1), spread(n.mean, group, 0)},
                       [&](Arrays out, Arrays in) {
                         const Array factor = inverse_deviation_of(variances.part(group, 1), n.epsilon);
                         out[0].write(weighted((floats(in[0]) - means.part(group, 1)) * factor, in[1], in[2]));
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
  const auto steps = [&](Arrays out, Arrays in) {
    const Array scaled = floats(in[1]) * in[2];
    const Array centred = floats(in[0]) - in[3];
    const Array factor = inverse_deviation_of(in[4], n.epsilon);
    const float share = inverse_length(scaled);
    const Array by_variance = tree_sum(scaled * -0.5F * centred * (factor * factor * factor));
    const Array by_mean = tree_sum(-scaled * factor) + by_variance * share * tree_sum(centred * -2);
    out[0].write(scaled * factor + by_variance * (2 * share) * centred + by_mean * share);
    out[1].write(centred * factor);
  };
  routine.step_rows({routine.rows(n.dst, shape), routine.rows(normalized, shape)},
                    {routine.rows(n.src, shape), routine.rows(gradient, shape), routine.shared(n.gamma, shape),
                     routine.each(n.mean, shape.rows), routine.each(n.variance, shape.rows)},
                    steps);
  spend_floats(routine, routine.rows(n.src, shape), {routine.rows(n.dst, shape), routine.rows(normalized, shape)});
}

void layer_norm_weight_gradients(const LibraryCall& call, const View& for_gamma, const View& for_beta,
                                 const View& normalized, const View& gradient, const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, gradient.type, {for_gamma, for_beta, normalized});
  routine.require_rows(shape, gradient.type);
  routine.take_scratch(shape.rows, shape.pitch, gradient.type);
  const Matrix padded{shape.rows, shape.pitch, shape.pitch};
  routine.step_rows({routine.each(for_gamma, shape.pitch), routine.each(for_beta, shape.pitch)},
                    {routine.columns(gradient, padded), routine.columns(normalized, padded)},
                    [](Arrays out, Arrays in) {
                      out[0].write(tree_sum(floats(in[0]) * in[1]));
                      out[1].write(tree_sum(floats(in[0])));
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
  // Shipped operators keep each running moment in one place, whatever isInplace says.
  check_sharing(routine, {routine.rows(next.mean, shape)},
                {routine.rows(src, shape), routine.rows(previous.variance, shape)});
  check_sharing(routine, {routine.rows(next.variance, shape)},
                {routine.rows(src, shape), routine.rows(previous.mean, shape)});
  if (copies_rest) {
    routine.carry_padding(next.mean, previous.mean, shape);
    routine.carry_padding(next.variance, previous.variance, shape);
  }
  routine.step_lanes(
      {routine.rows(next.mean, shape), routine.rows(next.variance, shape)},
      {routine.rows(src, shape), routine.rows(previous.mean, shape), routine.rows(previous.variance, shape)},
      [&](Arrays out, Arrays in) {
        const Array x = floats(in[0]);
        const Array step = x - in[1];
        const Array mean = in[1] + step * count_inverse;
        out[0].write(mean);
        out[1].write(in[2] + step * (x - mean));
      });
  if (routine.core.has(arch::kWelfordReusesSource))
    spend_floats(routine, routine.rows(src, shape),
                 {routine.rows(next.mean, shape), routine.rows(next.variance, shape)});
}

void welford_finalize(const LibraryCall& call, const Moments& total, const Moments& parts, uint64_t length,
                      const SampleCounts& counts, float length_inverse, float count_inverse, const float* correction) {
  if (is_skipped()) return;
  Routine routine(call, parts.mean.type);
  routine.require_type(DataType::kFloat32, {total.mean, total.variance, parts.variance});
  routine.require_rows({1, length, length}, DataType::kFloat32);
  const bool is_even = !is_given(counts.each) && counts.tail_length == 0;
  const bool adds_up = is_given(counts.each) || uint64_t{counts.head_length} + counts.tail_length == length;
  constexpr auto kAddUp = "has a headCountLength of {} and a tailCountLength of {}, which must add up to abLength, {}";
  routine.require(adds_up || is_even, kAddUp, counts.head_length, counts.tail_length, length);
  routine.expect(adds_up, kAddUp, counts.head_length, counts.tail_length, length);
  check_variant(routine, variant::kEmptyTail, !is_given(counts.each) && counts.tail == 0 && counts.tail_length != 0);
  check_variant(routine, variant::kCorrection, correction != nullptr);
  check_sharing(
      routine, {routine.each(total.mean, 1), routine.each(total.variance, 1)},
      {routine.flat(parts.mean, length), routine.flat(parts.variance, length), routine.flat(counts.each, length)});
  const float variance_factor = correction != nullptr ? *correction : count_inverse;
  routine.take_scratch(1, length, DataType::kFloat32);
  routine.step_rows(
      {routine.each(total.mean, 1), routine.each(total.variance, 1)},
      {routine.flat(parts.mean, length), routine.flat(parts.variance, length), routine.flat(counts.each, length)},
      [&](Arrays out, Arrays in) {
        const Array weights(DataType::kFloat32, length);
        weights.write(!in[2].empty() ? in[2] : is_even ? counts.when_even : counts.tail);
        if (in[2].empty() && !is_even) weights.part(0, counts.head_length).write(counts.head);
        const Array mean = is_even ? tree_sum(in[0]) * length_inverse : tree_sum(in[0] * weights) * count_inverse;
        const Array centred = in[0] - mean;
        out[0].write(mean);
        out[1].write(tree_sum(in[1] + weights * (centred * centred)) * variance_factor);
      });
}

}  // namespace belay::kernel
