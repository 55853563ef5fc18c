// The 950's copy of up to five axes, each with strides and padding of its own. It becomes a few copies of rows.
#include <algorithm>
#include <array>

#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

constexpr uint32_t kMaxCopyAxes = 5;

struct Stretch {
  uint64_t count = 1;
  uint64_t dst_step_bytes = 0;
  uint64_t src_step_bytes = 0;
};

// Elements that are all copied, or all padding.
struct Box {
  View dst;
  View src;
  std::array<Stretch, kMaxCopyAxes> axes;
};

void copy_rows_along(Core& core, const Call& call, const Box& box, uint64_t row_bytes, size_t axis) {
  const Stretch& stretch = box.axes[axis];
  if (axis == 0) {
    isa::Operand to = core.rows(box.dst, stretch.count, row_bytes, stretch.dst_step_bytes);
    isa::Operand from = core.rows(box.src, stretch.count, row_bytes, stretch.src_step_bytes);
    to.alignment_bytes = 1;
    return core.issue(instruction_for(call, Opcode::kCopy, Pipe::kMte2, {&to, 1}, {&from, 1}, isa::kPartOfAxes));
  }
  for (uint64_t i = 0; i < stretch.count; ++i) {
    copy_rows_along(core, call,
                    {advanced(box.dst, i * stretch.dst_step_bytes, box.dst.type),
                     advanced(box.src, i * stretch.src_step_bytes, box.src.type), box.axes},
                    row_bytes, axis - 1);
  }
}

// In as few instructions as may be: what is unbroken on both sides is a row, and the longest axis gives the rows.
void copy_box(Core& core, const Call& call, Box box) {
  uint64_t row_bytes = size_bytes(box.dst.type);
  std::ranges::sort(box.axes, {}, &Stretch::dst_step_bytes);
  for (size_t axis = 0; axis < kMaxCopyAxes; ++axis) {
    Stretch& stretch = box.axes[axis];
    if (stretch.dst_step_bytes == row_bytes && stretch.src_step_bytes == row_bytes)
      row_bytes *= std::exchange(stretch.count, 1);
    // Kernels give an axis that they have no use for any count, and no strides.
    if (stretch.dst_step_bytes == 0 && stretch.src_step_bytes == 0) stretch.count = 1;
    for (Stretch& outer : std::span(box.axes).subspan(axis + 1)) {
      if (outer.dst_step_bytes == stretch.count * stretch.dst_step_bytes &&
          outer.src_step_bytes == stretch.count * stretch.src_step_bytes && stretch.count > 1)
        stretch.count *= std::exchange(outer.count, 1);
    }
  }
  std::ranges::stable_sort(box.axes, std::greater(), &Stretch::count);
  copy_rows_along(core, call, box, row_bytes, kMaxCopyAxes - 1);
}

// Each axis has three parts: its left padding, its elements and its right padding.
void copy_parts(Core& core, const Call& call, const Box& box, std::span<const CopyAxis> axes, const View* constant) {
  if (axes.empty()) return copy_box(core, call, box);
  const CopyAxis& axis = axes.back();
  const uint64_t bytes = size_bytes(box.dst.type);
  const auto copy_part = [&](uint64_t first, uint64_t count, std::optional<uint64_t> nearest) {
    if (count == 0) return;
    Box part = box;
    part.dst = advanced(box.dst, first * axis.dst_stride * bytes, box.dst.type);
    if (nearest && constant != nullptr) {
      part.src = *constant;
      for (Stretch& stretch : part.axes) stretch.src_step_bytes = 0;
    }
    const uint64_t src_step_bytes = part.src.space == Space::kGlobal ? axis.src_stride * bytes : 0;
    part.src = advanced(part.src, nearest.value_or(0) * src_step_bytes, part.src.type);
    part.axes[axes.size() - 1] = {count, axis.dst_stride * bytes, nearest ? 0 : src_step_bytes};
    copy_parts(core, call, part, axes.first(axes.size() - 1), constant);
  };
  copy_part(0, axis.left_padding, 0);
  copy_part(axis.left_padding, axis.size, std::nullopt);
  copy_part(axis.left_padding + axis.size, axis.right_padding, axis.size - 1);
}

}  // namespace

void copy_axes(const Call& call, const View& dst, const View& src, const CopyAxis* given, uint32_t count,
               bool pads_with_nearest, uint64_t constant) {
  constexpr uint64_t kMaxLocal = (1 << 20) - 1;
  constexpr uint64_t kMaxGlobal = (uint64_t{1} << 40) - 1;
  Core& core = Core::current();
  if (!core.has(arch::kExtendedCalls)) unsupported(call, "only the 950 copies several axes at once");
  if (core.skips_copy(dst.space, src.space)) return;
  if (dst.space != Space::kUnified) unsupported(call, "a copy of several axes goes from global memory to UB");
  core.require_type(call, src.type, size_bits(src.type) >= 8 && size_bits(src.type) <= 64);
  std::vector<CopyAxis> axes(given, given + count);
  for (CopyAxis& axis : axes) {
    axis.size = core.within(call, "loopSize", static_cast<int64_t>(axis.size), kMaxLocal);
    if (axis.size == 0) return;
    if (axis.left_padding + axis.size + axis.right_padding == 1) continue;
    axis.src_stride = core.within(call, "loopSrcStride", static_cast<int64_t>(axis.src_stride), kMaxGlobal);
    axis.dst_stride = core.within(call, "loopDstStride", static_cast<int64_t>(axis.dst_stride), kMaxLocal);
  }
  const bool pads =
      std::ranges::any_of(axes, [](const CopyAxis& axis) { return axis.left_padding + axis.right_padding != 0; });
  if (pads && size_bits(src.type) == 64 && (pads_with_nearest || constant != 0))
    core.report(call, rule::kParamRange, Severity::kError, "{} pads a 64-bit type only with the constant 0", call.api);
  const View value{.address = reinterpret_cast<uint64_t>(&constant), .space = Space::kScalar, .type = src.type};
  copy_parts(core, call, {dst, src}, axes, pads_with_nearest ? nullptr : &value);
}

}  // namespace belay::kernel
