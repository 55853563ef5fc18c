// Conv3DBackpropInput: a convolution of grad_output, spread out by the stride, with the weights turned round.
//
// K runs over the blocks of output channels, the kernel's height and width, and a block's channels; each depth of the
// kernel that meets grad_output adds one such K.
#include "base/arithmetic.h"
#include "belay/abi/kernel/conv.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "library/cube/conv_parts.h"
#include "tiling/chip.h"

namespace belay::library {
namespace {

using isa::kFractalBytes;
using isa::kFractalRows;
using isa::Pipe;
using isa::Space;
using kernel::View;

class ConvEngine {
 public:
  void begin(const CubeUnit& unit, const kernel::ConvSettings& conv) {
    check(unit, conv);
    conv_ = conv;
    t_ = tiling::read_conv_tiling(conv.tiling);
    if (!conv.has_start) conv_.first_row = -int64_t{t_.backprop_pad_up};
    m_ = conv.single_m >= 0 ? conv.single_m : std::min<uint64_t>(t_.share_m, uint64_t{t_.in_height} * t_.in_width);
    n_ = round_up(conv.single_n >= 0 ? conv.single_n : t_.share_cin, kC0);
    depths_ = std::clamp<int64_t>(t_.in_depth - conv.first_depth, 0, t_.share_depths);
    next_ = 0;

    const uint64_t b_bytes = uint64_t{t_.step_kb} * t_.base_k * t_.base_n * sizeof(uint16_t);
    const uint64_t bytes = tiling::buffer_use(t_)->l1;
    const uint64_t a_bytes = (bytes - b_bytes * t_.l1b_buffers) / t_.l1a_buffers;
    const uint64_t first = reserve_l1(unit, bytes);
    if (!take_over_cube(unit, this)) wait_until_idle(unit);
    a_ = Stages({{Space::kL1, first, a_bytes, t_.l1a_buffers}, Pipe::kMte2, Pipe::kMte1, kL1ASlots});
    b_ = Stages(
        {{Space::kL1, first + a_bytes * t_.l1a_buffers, b_bytes, t_.l1b_buffers}, Pipe::kMte2, Pipe::kMte1, kL1BSlots});
    l0_ = {unit.core.soc().core(), t_.l0a_buffers, t_.l0b_buffers, t_.l0c_buffers};
  }

  bool iterate(const CubeUnit& unit) {
    const uint64_t m_blocks = m_ == 0 ? 0 : divide_up(m_, t_.base_m);
    const uint64_t n_blocks = n_ == 0 ? 0 : divide_up(n_, t_.base_n);
    has_result_ = next_ < depths_ * m_blocks * n_blocks;
    if (!has_result_) return false;
    if (take_over_cube(unit, this)) {
      a_.forget();
      b_.forget();
    }
    const uint64_t in_slice = next_ % (m_blocks * n_blocks);
    const bool m_first = t_.iterate_order == 0;
    depth_ = conv_.first_depth + static_cast<int64_t>(next_++ / (m_blocks * n_blocks));
    row_ = (m_first ? in_slice % m_blocks : in_slice / n_blocks) * t_.base_m;
    column_ = (m_first ? in_slice / m_blocks : in_slice % n_blocks) * t_.base_n;
    shape_ = {.m = static_cast<uint32_t>(std::min<uint64_t>(t_.base_m, m_ - row_)),
              .n = static_cast<uint32_t>(std::min<uint64_t>(t_.base_n, n_ - column_))};
    result_index_ = l0_.c.take(unit);
    for (int64_t tap = 0; tap < t_.kernel_depth; ++tap) {
      const int64_t spread = depth_ + t_.pad_front - tap * t_.dilation_depth;
      if (spread >= 0 && spread % t_.stride_depth == 0 && spread / t_.stride_depth < t_.out_depth)
        add_depth(unit, tap, spread / t_.stride_depth);
    }
    if (shape_.start == isa::Product::Start::kZero) clear_result(unit);
    return true;
  }

  void store(const CubeUnit& unit, const View& output) const {
    if (!has_result_) unit.fail(rule::kParamRange, "{} comes before an Iterate that returned true", unit.call.api);
    unit.core.require_same_type(unit.call, output, conv_.grad_output);
    const uint64_t plane = uint64_t{t_.in_height} * t_.in_width * kC0;
    l0_.c.hand_over(unit, result_index_);
    unit.write_out({skipping(output, (depth_ * t_.cin_blocks + column_ / kC0) * plane + row_ * kC0),
                    size_bytes(output.type, plane)},
                   {result(), round_up(shape_.m, kFractalRows)},
                   {.rows = shape_.m, .columns = shape_.n, .order = isa::WriteOut::Order::kGroups},
                   {.atomic = unit.core.control.atomic, .atomic_type = unit.core.control.atomic_type});
    l0_.c.give_back(unit, result_index_);
  }

 private:
  static void check(const CubeUnit& unit, const kernel::ConvSettings& conv) {
    require_ready(unit, "Conv3DBackpropInput", conv.has_tiling, conv.is_initialised_again);
    require_operands(unit, "Conv3DBackpropInput", "SetGradOutput and SetWeight", conv.grad_output, conv.weight);
    // The operator deals out the shares itself, so what the tiler would have chosen for them does not bind it.
    refuse_violations(unit, "TConv3DBackpropInputTiling",
                      tiling::validate(tiling::read_conv_tiling(conv.tiling), tiling::chip_of(unit.core.soc())),
                      [](std::string_view constraint) {
                        return !constraint.starts_with("share-") && !constraint.ends_with("-size") &&
                               constraint != "clear-output" && constraint != "fixed-field";
                      });
    if (conv.tiling.c0 != kC0)
      unit.fail(rule::kCubeTilingInvalid, "c0 is {}, so the tiling was made for another type than {}", conv.tiling.c0,
                name_of(conv.weight.type));
  }

  DataType type() const { return conv_.weight.type; }
  View result() const { return l0_.c.view(result_index_, DataType::kFloat32); }
  uint64_t taps() const { return uint64_t{t_.kernel_height} * t_.kernel_width; }

  // The blocks of output channels in the stage that holds column `k`, for a step of `step` base blocks.
  std::pair<uint64_t, uint64_t> stage_of(uint64_t k, uint64_t step) const {
    const uint64_t blocks = step * t_.base_k / (taps() * kC0);
    const uint64_t first = k / (taps() * kC0) / blocks * blocks;
    return {first, std::min<uint64_t>(blocks, t_.cout_blocks - first)};
  }

  void add_depth(const CubeUnit& unit, uint64_t kernel_depth, uint64_t out_depth) {
    const uint64_t all_k = t_.cout_blocks * taps() * kC0;
    for (uint64_t k = 0; k < all_k; k += t_.base_k) {
      shape_.k = static_cast<uint32_t>(std::min<uint64_t>(t_.base_k, all_k - k));
      multiply(
          unit, [&](const Fractals& left) { load_grad_output(unit, out_depth, k, left); },
          [&](const Fractals& right) { load_weights(unit, kernel_depth, k, right); });
    }
  }

  // For a depth that the stride steps over.
  void clear_result(const CubeUnit& unit) {
    shape_.k = kC0;
    const auto zeros = [&](uint64_t rows) {
      return [&unit, rows](const Fractals& l0) {
        unit.fill({l0.view}, 1, divide_up(rows, kFractalRows) * kFractalBytes, 0);
      };
    };
    multiply(unit, zeros(shape_.m), zeros(shape_.n));
  }

  template <typename LoadLeft, typename LoadRight>
  void multiply(const CubeUnit& unit, LoadLeft load_left, LoadRight load_right) {
    unit.announce(CubeUnit::Work::kMdlStep);
    l0_.multiply(unit, result(), {}, shape_, type(), type(), load_left, load_right);
    shape_.start = isa::Product::Start::kResult;
  }

  // L1 gets the whole rows that the block's windows touch, with the stride's zeros put in.
  void load_grad_output(const CubeUnit& unit, uint64_t out_depth, uint64_t k, const Fractals& left) {
    const int64_t stride = t_.stride_height;
    const int64_t top = conv_.first_row + static_cast<int64_t>(row_ / t_.in_width);
    const int64_t bottom = conv_.first_row + static_cast<int64_t>((row_ + shape_.m - 1) / t_.in_width) +
                           int64_t{t_.kernel_height - 1} * t_.dilation_height + 1;
    const int64_t first_line = std::max<int64_t>(top, 0);
    const int64_t lines = std::max<int64_t>(0, std::min(bottom, (t_.out_height - 1) * stride + 1) - first_line);
    const int64_t width = int64_t{t_.out_width - 1} * t_.stride_width + 1;
    const uint64_t plane_bytes = lines * width * kPixelBytes;
    const auto stage = stage_of(k, t_.step_ka);
    const auto fill = [&](const View& l1) {
      if (stride > 1 || t_.stride_width > 1) {
        unit.fill({l1}, 1, stage.second * plane_bytes, 0);
        kernel::barrier(unit.call, Pipe::kMte2);
      }
      const uint64_t first_row = divide_up(first_line, stride);
      const uint64_t rows = lines == 0 ? 0 : divide_up(first_line + lines, stride) - first_row;
      const uint64_t row_elements = t_.out_width * kC0;
      const uint64_t tensor_row = divide_up(std::max<int64_t>(conv_.first_row, 0), stride);
      for (uint64_t block = 0; block < stage.second; ++block) {
        const uint64_t plane = out_depth * t_.cout_blocks + stage.first + block;
        unit.scatter_rows({skipping(l1, ((block * lines) + first_row * stride - first_line) * width * kC0),
                           stride * width * kPixelBytes},
                          t_.stride_width * kPixelBytes,
                          {skipping(conv_.grad_output, (plane * t_.out_height + first_row - tensor_row) * row_elements),
                           size_bytes(type(), row_elements)},
                          rows, size_bytes(type(), row_elements));
      }
    };
    a_.read(unit, {out_depth, row_, stage.first}, type(), fill, [&](const View& l1) {
      unit.unfold(left, l1,
                  {.height = {lines, t_.kernel_height, 1, t_.dilation_height, top - first_line},
                   .width = {width, t_.kernel_width, 1, t_.dilation_width, -int64_t{t_.backprop_pad_left}},
                   .positions_per_row = t_.in_width,
                   .channels = stage.second * kC0,
                   .group_pitch_bytes = plane_bytes,
                   .first_row = row_ % t_.in_width,
                   .rows = shape_.m,
                   .first_column = k - stage.first * taps() * kC0,
                   .columns = shape_.k},
                  0);
    });
  }

  // The weights are [depth][input block][tap][output block] fractals, each with a row for every output channel.
  void load_weights(const CubeUnit& unit, uint64_t kernel_depth, uint64_t k, const Fractals& right) {
    const auto stage = stage_of(k, t_.step_kb);
    const uint64_t tap_bytes = stage.second * kFractalBytes;
    const auto fill = [&](const View& l1) {
      const uint64_t first = (kernel_depth * t_.cin_blocks + column_ / kC0) * taps() * t_.cout_blocks + stage.first;
      unit.copy_rows({l1, tap_bytes},
                     {skipping(conv_.weight, first * kC0 * kC0), uint64_t{t_.cout_blocks} * kFractalBytes},
                     shape_.n / kC0 * taps(), tap_bytes);
    };
    b_.read(unit, {kernel_depth, column_, stage.first}, type(), fill, [&](const View& l1) {
      for (uint64_t done = 0; done < shape_.k; done += kC0) {
        const uint64_t fractal = (k + done) / kC0;
        const uint64_t turned_tap = taps() - 1 - fractal % taps();
        const View first = skipping(l1, (turned_tap * stage.second + fractal / taps() - stage.first) * kC0 * kC0);
        unit.transpose(right.from(0, done), {first, kFractalBytes, taps() * tap_bytes}, kC0, shape_.n);
      }
    });
  }

  kernel::ConvSettings conv_;
  tiling::ConvTiling t_;
  uint64_t m_ = 0;
  uint64_t n_ = 0;
  uint64_t depths_ = 0;
  uint64_t next_ = 0;
  Stages a_;
  Stages b_;
  L0Rings l0_;

  // The block in L0C.
  bool has_result_ = false;
  int64_t depth_ = 0;
  uint64_t row_ = 0;
  uint64_t column_ = 0;
  isa::Product shape_;
  uint32_t result_index_ = 0;
};

}  // namespace
}  // namespace belay::library

namespace belay::kernel {

bool conv_iterate(const Call& call, ConvSettings& conv, bool restarts) {
  const CubeUnit unit(Core::current(), call);
  if (unit.core.leaves_to_cube(call)) return false;
  auto& engine = library::engine_for<library::ConvEngine>(unit.core, conv.engine);
  if (restarts) engine.begin(unit, conv);
  return engine.iterate(unit);
}

void conv_fetch(const Call& call, ConvSettings& conv, const View& output) {
  const CubeUnit unit(Core::current(), call);
  if (!unit.core.skips_cube_work())
    library::engine_for<library::ConvEngine>(unit.core, conv.engine).store(unit, output);
}

}  // namespace belay::kernel
