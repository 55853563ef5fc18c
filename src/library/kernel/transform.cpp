// Calls that move elements and change none.
#include <algorithm>
#include <array>
#include <vector>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

constexpr uint64_t kTile = 16;

// Strides in elements.
struct Axis {
  uint64_t length;
  uint64_t dst_stride;
  uint64_t src_stride;
};

void move_nested(Routine& routine, const View& dst, const View& src, std::span<const Axis> axes, bool is_first) {
  if (axes.size() > 2) {
    for (uint64_t i = 0; i < axes[0].length; ++i) {
      move_nested(routine, from_element(dst, i * axes[0].dst_stride), from_element(src, i * axes[0].src_stride),
                  axes.subspan(1), is_first && i == 0);
    }
    return;
  }
  const Operand to = routine.stepped(dst, {axes[0].length, axes[1].length, axes[0].dst_stride}, axes[1].dst_stride);
  const Operand from = routine.stepped(src, {axes[0].length, axes[1].length, axes[0].src_stride}, axes[1].src_stride);
  is_first ? routine.move(to, from) : routine.move(unaligned(to), unaligned(from));
}

// The axes run from the outermost in. Neighbours that are one axis on both sides are joined.
void move_axes(Routine& routine, const View& dst, const View& src, std::span<const Axis> axes,
               bool starts_tensors = true) {
  thread_local std::vector<Axis> joined;
  joined.clear();
  for (const Axis& axis : axes) {
    if (axis.length == 0) return;
    if (axis.length == 1) continue;
    if (!joined.empty() && joined.back().dst_stride == axis.length * axis.dst_stride &&
        joined.back().src_stride == axis.length * axis.src_stride) {
      joined.back() = {joined.back().length * axis.length, axis.dst_stride, axis.src_stride};
    } else {
      joined.push_back(axis);
    }
  }
  while (joined.size() < 2) joined.insert(joined.begin(), {1, 1, 1});
  move_nested(routine, dst, src, joined, starts_tensors);
}

// Where one column of a [B, N, S, D] tensor starts, and the step along S.
struct Place {
  uint64_t first;
  uint64_t step;
  uint64_t run;  // how many columns from here on lie side by side
};

// The formats of attention heads. D is the width of a head, and H that of all N of them.
enum class Heads : uint8_t { kHeadsNz, kHeadsNd, kHiddenNz, kHiddenNd, kSwappedNd, kSwappedNz };

Place place_of(Heads format, const std::array<uint64_t, 4>& shape, uint64_t b, uint64_t n, uint64_t d) {
  using enum Heads;
  const auto [batches, heads, length, width] = shape;
  const uint64_t nz_s = round_up(length, kTile);
  const uint64_t wide_d = round_up(width, kTile);
  const uint64_t wide_h = round_up(heads * width, kTile);
  const uint64_t h = n * width + d;
  switch (format) {
    case kHeadsNz:
      return {((b * heads + n) * wide_d + round_down(d, kTile)) * nz_s + d % kTile, kTile, kTile - d % kTile};
    case kHeadsNd: return {(b * heads + n) * length * wide_d + d, wide_d, width};
    case kHiddenNz: return {(b * wide_h + round_down(h, kTile)) * nz_s + h % kTile, kTile, kTile - h % kTile};
    case kHiddenNd: return {b * length * wide_h + h, wide_h, width};
    case kSwappedNd: return {(b * length * heads + n) * wide_d + d, heads * wide_d, width};
    default:
      return {(b * length * wide_d + round_down(d, kTile)) * heads + n * kTile + d % kTile, heads * wide_d,
              kTile - d % kTile};
  }
}

void transpose_heads(Routine& routine, const View& dst, const View& src, uint32_t scene,
                     const std::array<uint64_t, 4>& shape) {
  using enum Heads;
  constexpr std::pair<Heads, Heads> kScenes[] = {{kHeadsNz, kSwappedNd}, {kHeadsNz, kSwappedNz}, {kHiddenNz, kHeadsNz},
                                                 {kHiddenNz, kHeadsNd},  {kHeadsNz, kHiddenNd},  {kHeadsNz, kHiddenNz}};
  for (uint64_t head = 0; head < shape[0] * shape[1]; ++head) {
    for (uint64_t d = 0, run = 0; d < shape[3]; d += run) {
      const Place from = place_of(kScenes[scene - 1].first, shape, head / shape[1], head % shape[1], d);
      const Place to = place_of(kScenes[scene - 1].second, shape, head / shape[1], head % shape[1], d);
      run = std::min({from.run, to.run, shape[3] - d});
      const Axis axes[] = {{shape[2], to.step, from.step}, {run, 1, 1}};
      move_axes(routine, from_element(dst, to.first), from_element(src, from.first), axes, head + d == 0);
    }
  }
}

uint64_t pairs_in(const Routine& routine, int64_t count) {
  routine.require(count % 2 == 0, "takes an even count, not {}", count);
  return routine.count(count) / 2;
}

}  // namespace

void broadcast(const LibraryCall& call, const View& dst, const View& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, uint32_t rank, int32_t axis) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  const uint32_t most_axes = routine.core.has(arch::kExtendedCalls) ? 9 : 2;
  routine.require(rank >= 1 && rank <= most_axes, "takes 1 to {} axes, not {}", most_axes, rank);
  thread_local std::vector<Axis> axes;
  axes.assign(rank, {});
  uint64_t dst_size = 1;
  uint64_t src_size = 1;
  for (uint32_t i = rank; i-- > 0;) {
    routine.require(src_shape[i] == dst_shape[i] || src_shape[i] == 1, "cannot make axis {} of {} elements one of {}",
                    i, src_shape[i], dst_shape[i]);
    axes[i] = {dst_shape[i], dst_size, src_shape[i] == 1 ? 0 : src_size};
    dst_size = std::min<uint64_t>(dst_size * dst_shape[i], UINT32_MAX);
    src_size = std::min<uint64_t>(src_size * src_shape[i], UINT32_MAX);
  }
  if (src_size > 1 && dst_size > src_size && !routine.core.has(arch::kRegisterRoutines)) {
    const int32_t growing = src_shape[0] == 1 ? 0 : 1;
    routine.require(axis == growing, "is told to grow axis {}, and its shapes differ in axis {}", axis, growing);
    // Bytes travel as halves.
    const uint64_t row_bytes = std::max<uint64_t>(size_bytes(src.type), 2) * src_shape[1];
    routine.require(axis == 1 || row_bytes % arch::kBlockBytes == 0,
                    "along axis 0 takes rows of a multiple of 32 bytes, not {}", size_bytes(src.type, src_shape[1]));
    check_variant(routine, variant::kShortByteRows,
                  axis == 0 && size_bytes(src.type, src_shape[1]) % arch::kBlockBytes != 0);
    check_variant(routine, variant::kUnalignedColumn,
                  axis == 1 && size_bytes(src.type, src_shape[0]) % arch::kBlockBytes != 0);
    routine.take_scratch(
        broadcast_scratch(routine.problem(dst_shape[0], dst_shape[1], src.type), src_shape[0], src_shape[1]));
  }
  if (dst_size > src_size && src_size > 1)
    check_sharing(routine, routine.flat(dst, dst_size), routine.flat(src, src_size), Sharing::kRisky);
  // A lone element is read as a scalar is.
  move_axes(routine, dst, src, axes, src_size > 1);
}

void pad(const LibraryCall& call, const View& dst, const View& src, const Matrix& shape, uint64_t left, uint64_t right,
         int32_t value) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  const Problem problem = routine.problem(shape.rows, shape.pitch, src.type);
  const uint64_t pitch = round_up(shape.pitch, problem.block_elements());
  const bool is_aligned = pitch == shape.pitch;
  const uint64_t width = is_aligned ? shape.columns : shape.pitch;
  routine.require_rows({shape.rows, width, pitch}, src.type);
  routine.require(left + width + right <= pitch, "makes rows of {} + {} + {} elements, past the next block's start, {}",
                  left, width, right, pitch);
  routine.require(!is_aligned || left == 0, "pads rows of whole blocks on the right alone, and leftPad is {}", left);
  routine.expect(problem.bytes() % arch::kBlockBytes == 0, "takes a source of a multiple of 32 bytes, not {}",
                 problem.bytes());
  routine.take_scratch(scratch_of(call.id, problem));
  const auto part = [&](uint64_t first, uint64_t columns) {
    const Operand operand = routine.rows(from_element(dst, first), {shape.rows, columns, pitch});
    return first == 0 ? operand : unaligned(operand);
  };
  routine.move(part(left, shape.pitch), routine.rows(src, {shape.rows, shape.pitch, shape.pitch}));
  routine.fill(part(0, left), value);
  routine.fill(part(left + width, right), value);
}

void unpad(const LibraryCall& call, const View& dst, const View& src, uint64_t rows, uint64_t pitch, uint64_t right) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  routine.require_rows({rows, pitch, pitch}, src.type);
  routine.require(size_bytes(src.type, right) < arch::kBlockBytes,
                  "removes less than 32 bytes, and rightPad is {} elements", right);
  routine.expect(right != 0, "takes a rightPad above 0");
  const uint64_t width = pitch - right;
  routine.move(routine.rows(dst, {rows, width, width}), routine.rows(src, {rows, width, pitch}));
}

void transpose_axes(const LibraryCall& call, const View& dst, const View& src, uint32_t scene,
                    const AscendC::tiling::ConfusionTransposeTiling& tiling) {
  enum Scene : uint32_t { kPlain = 7, k021 = 13, k102, k210 };
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  if (scene == 0 || (scene > kPlain && (scene < k021 || scene > k210 || !routine.core.has(arch::kExtendedCalls))))
    unsupported(call, "the types are those of scenes 1 to 7, and on the 950 of scenes 13 to 15");
  routine.require(tiling.param4 == scene,
                  "is asked for scene {}, and GetTransposeTilingInfo made its tiling for scene {}", scene,
                  tiling.param4);
  if (scene <= kPlain) routine.require_type_in(isa::kFloats | isa::kIntegers, src, "scenes 1 to 7");
  const std::array<uint64_t, 4> shape{tiling.param0, tiling.param1, tiling.param2, tiling.param3};
  routine.take_scratch(transpose_scratch(routine.problem(shape[2], 1, src.type), scene));
  if (scene < kPlain) return transpose_heads(routine, dst, src, scene, shape);
  const auto [batches, n, h, w] = shape;
  routine.require(scene != kPlain || (h % kTile == 0 && w % kTile == 0),
                  "takes sides that are multiples of 16, not {} x {}", h, w);
  check_sharing(routine, routine.flat(dst, n * h * w), routine.flat(src, n * h * w),
                scene == kPlain ? Sharing::kRisky : Sharing::kHarmful);
  using Strides = std::array<uint64_t, 3>;
  const Strides to = scene == k102 ? Strides{w, n * w, 1} : scene == k210 ? Strides{1, n, h * n} : Strides{h * w, 1, h};
  const Axis axes[] = {{n, to[0], h * w}, {h, to[1], w}, {w, to[2], 1}};
  move_axes(routine, dst, src, axes);
}

void change_format(const LibraryCall& call, const View& dst, const View& src, const AscendC::TransDataConfig& config,
                   const uint64_t* ncdhw) {
  using enum AscendC::DataFormat;
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  const bool splits = config.srcFormat == NCDHW;
  const AscendC::DataFormat other = splits ? config.dstFormat : config.srcFormat;
  routine.require((splits || config.dstFormat == NCDHW) && (other == NDC1HWC0 || other == FRACTAL_Z_3D),
                  "converts between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");
  routine.take_scratch(change_format_scratch(config, ncdhw));
  const uint64_t n = ncdhw[0];
  const uint64_t c = ncdhw[1];
  const uint64_t d = ncdhw[2];
  const uint64_t area = ncdhw[3] * ncdhw[4];
  const uint64_t plane = round_up(area, kTile);
  const uint64_t groups = divide_up(c, kTile);
  const uint64_t position_stride = other == NDC1HWC0 ? kTile : round_up(n, kTile) * kTile;
  const uint64_t depth_stride = groups * area * position_stride;
  const uint64_t split_size = (other == NDC1HWC0 ? n : 1) * d * depth_stride;
  const uint64_t plain_size = n * c * d * plane;
  check_sharing(routine, {routine.flat(dst, splits ? split_size : plain_size)},
                {routine.flat(src, splits ? plain_size : split_size)});
  if (splits) routine.fill(routine.flat(dst, split_size), 0);
  for (uint64_t group = 0; group < groups; ++group) {
    Axis axes[] = {{n, other == NDC1HWC0 ? d * depth_stride : kTile, c * d * plane},
                   {d, depth_stride, plane},
                   {std::min(kTile, c - group * kTile), 1, d * plane},
                   {area, position_stride, 1}};
    std::pair offsets{group * area * position_stride, group * kTile * d * plane};
    if (!splits) {
      for (Axis& axis : axes) std::swap(axis.dst_stride, axis.src_stride);
      std::swap(offsets.first, offsets.second);
    }
    move_axes(routine, from_element(dst, offsets.first), from_element(src, offsets.second), axes);
  }
}

// The two results are made one after the other.
static void require_apart(Routine& routine, std::initializer_list<View> results, uint64_t result_count,
                          std::initializer_list<View> sources, uint64_t source_count) {
  for (const View& dst : results) {
    for (const View& src : sources) {
      if (!overlap(routine.flat(dst, result_count), routine.flat(src, source_count))) continue;
      routine.core.report(routine.call, rule::kVectorOverlap, Severity::kError, "a destination of {} overlaps a source",
                          routine.call.api);
    }
  }
}

void interleave(const LibraryCall& call, const View& dst0, const View& dst1, const View& src0, const View& src1,
                int64_t count) {
  if (is_skipped()) return;
  Routine routine(call, src0.type, {dst0, dst1, src1});
  const uint64_t half = pairs_in(routine, count);
  require_apart(routine, {dst0, dst1}, 2 * half, {src0, src1}, 2 * half);
  const Axis axes[] = {{half, 2, 1}};
  for (const uint64_t side : {0, 1}) {
    const View& src = side == 0 ? src0 : src1;
    move_axes(routine, from_element(dst0, side), src, axes, side == 0);
    move_axes(routine, from_element(dst1, side), from_element(src, half), axes, false);
  }
}

void deinterleave(const LibraryCall& call, const View& dst0, const View& dst1, const View& src0, const View& src1,
                  int64_t count) {
  if (is_skipped()) return;
  Routine routine(call, src0.type, {dst0, dst1, src1});
  const uint64_t half = pairs_in(routine, count);
  require_apart(routine, {dst0, dst1}, is_given(src1) ? 2 * half : half, {src0, src1}, 2 * half);
  const Axis axes[] = {{half, 1, 2}};
  for (const uint64_t side : {0, 1}) {
    const View& dst = side == 0 ? dst0 : dst1;
    move_axes(routine, dst, from_element(src0, side), axes, side == 0);
    if (is_given(src1)) move_axes(routine, from_element(dst, half), from_element(src1, side), axes, false);
  }
}

}  // namespace belay::kernel
