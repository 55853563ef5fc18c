// Conv3D and Conv3DBackpropFilter: products of the unfolded input with the weights, or with grad_output.
#include "base/arithmetic.h"
#include "belay/abi/kernel/conv.h"
#include "library/cube/conv_parts.h"
#include "tiling/chip.h"
#include "tiling/windowed/product.h"

namespace belay::library {
namespace {

using isa::kFractalRows;
using isa::Pipe;
using isa::Space;
using kernel::View;

// Along one axis, counted from the start of the share.
struct Run {
  int64_t first = 0;
  int64_t count = 0;

  int64_t end() const { return first + count; }
};

// Where the planes of the unfolded input come from. A plane is one depth of one block of channels.
struct Planes {
  int64_t per_depth = INT64_MAX;
  int64_t first_depth = 0;  // of the input; negative in its padding
  int64_t depth_step = 1;
  int64_t depths = INT64_MAX;
  int64_t tensor_depth = 0;  // that the tensor starts at
};

class WindowedEngine {
 public:
  void forward(const CubeUnit& unit, const kernel::ConvForwardSettings& conv, const View& output) {
    const auto fields = tiling::read_conv_forward_fields(conv.tiling);
    begin(unit, "Conv3D", "SetInput and SetWeight", "TConv3DApiTiling", conv, fields);
    check_forward(unit, conv, output);
    const int64_t channels = conv.channels >= 0 ? conv.channels : fields.singleCoreCo;
    const int64_t depths = conv.depths >= 0 ? conv.depths : p_.slices;
    const int64_t first_depth = conv.first_padded_depth - c_.pad_before.depth;
    first_position_ = conv.first_position;
    shape_m_ = conv.positions >= 0 ? conv.positions : p_.m;
    shape_n_ = cost::ceil_to(channels, kC0);
    shape_k_ = p_.k;
    require_within(unit, "positions", {first_position_, shape_m_}, p_.out_height * p_.out_width);
    require_within(unit, "output channels", {0, channels}, cost::ceil_to(c_.weight.out_channels, kC0));
    require_within(unit, "output depths", {conv.first_padded_depth / c_.stride.depth, depths},
                   static_cast<int64_t>(fields.orgDo));

    const int64_t channel_blocks = cost::ceil_div(c_.weight.out_channels, kC0);
    const int64_t plane = p_.out_height * p_.out_width * kC0;
    const int64_t m_blocks = cost::ceil_div(shape_m_, t_.base_m);
    for (int64_t index = 0; place_block(index, depths * m_blocks); ++index) {
      const int64_t slice = m_index_ / m_blocks;
      rows_ = piece(m_index_ % m_blocks * t_.base_m, t_.base_m, shape_m_);
      planes_ = {cost::ceil_div(c_.input.channels, kC0), first_depth + slice * c_.stride.depth, c_.dilation.depth,
                 c_.input.size.depth, std::max<int64_t>(first_depth, 0)};
      compute(unit, conv.bias, std::min(columns_.count, channels - columns_.first));
      store(unit, skipping(output, (slice * channel_blocks + columns_.first / kC0) * plane + rows_.first * kC0), plane,
            {.atomic = unit.core.control.atomic, .atomic_type = unit.core.control.atomic_type});
    }
  }

  void begin_filter(const CubeUnit& unit, const kernel::ConvFilterSettings& conv) {
    const auto fields = tiling::read_conv_filter_fields(conv.tiling);
    begin(unit, "Conv3DBackpropFilter", "SetInput and SetGradOutput", "TConv3DBpFilterTiling", conv, fields);
    const auto or_tilings = [](int64_t given, uint64_t otherwise) {
      return given >= 0 ? given : static_cast<int64_t>(std::min<uint64_t>(otherwise, INT32_MAX));
    };
    first_position_ = conv.first_row * p_.out_width;
    shape_m_ = cost::ceil_to(or_tilings(conv.single_m, fields.singleCoreCout), kC0);
    shape_n_ = cost::ceil_to(or_tilings(conv.single_n, divide_up(fields.singleCoreCin, kC0) * p_.window), kC0);
    shape_k_ = or_tilings(conv.single_k, uint64_t{fields.singleCoreHo} * fields.wo);
    require_within(unit, "positions", {first_position_, shape_k_}, p_.k);
    require_within(unit, "output channels", {0, shape_m_}, p_.m);
    if (shape_n_ > p_.n && p_.split.channels > 1)
      unit.fail(rule::kUnsupportedApi,
                "N is {}, more than the {} of one depth of the kernel. With a dilation in depth, Belay's "
                "Conv3DBackpropFilter takes one depth in each call",
                shape_n_, p_.n);
    require_within(unit, "columns of N", {0, shape_n_}, p_.n);
    planes_ = {};
    next_ = 0;
  }

  bool iterate_filter(const CubeUnit& unit) {
    has_result_ = shape_k_ > 0 && place_block(next_++, cost::ceil_div(shape_m_, t_.base_m));
    if (!has_result_) return false;
    rows_ = piece(m_index_ * t_.base_m, t_.base_m, shape_m_);
    compute(unit, {}, 0);
    return true;
  }

  void store_filter(const CubeUnit& unit, const View& output, bool adds) const {
    if (!has_result_) unit.fail(rule::kParamRange, "{} comes before an Iterate that returned true", unit.call.api);
    if (output.type != DataType::kFloat32)
      unit.fail(rule::kUnsupportedDtype, "Conv3DBackpropFilter gives float32, not {}", name_of(output.type));
    const int64_t group = p_.m * kC0;
    store(unit, skipping(output, columns_.first / kC0 * group + rows_.first * kC0), group,
          {.atomic = adds ? isa::Reduction::kSum : unit.core.control.atomic,
           .atomic_type = adds ? DataType::kFloat32 : unit.core.control.atomic_type});
  }

 private:
  void begin(const CubeUnit& unit, const char* object, const char* setters, const char* tiling_name,
             const kernel::WindowedSettings& conv, const auto& fields) {
    require_ready(unit, object, conv.has_tiling, conv.is_initialised_again);
    require_operands(unit, object, setters, conv.input, conv.other);
    // The operator deals out the shares itself, so they may be smaller than the blocks.
    refuse_violations(unit, tiling_name, tiling::validate(fields, tiling::chip_of(unit.core.soc())),
                      [](std::string_view constraint) { return !constraint.ends_with("-size"); });
    const auto [problem, blocks] = tiling::restated(fields);
    std::tie(c_, t_, input_, other_) = std::tie(problem.convolution, blocks, conv.input, conv.other);
    p_ = *tiling::windowed::product_of(problem);

    uint64_t address = reserve_l1(unit, tiling::windowed::buffer_bytes(t_, p_).l1);
    if (!take_over_cube(unit, this)) wait_until_idle(unit);
    const auto next_ring = [&](int64_t bytes, int64_t count, uint32_t slots) {
      const Ring::Place place{Space::kL1, address, static_cast<uint64_t>(bytes), static_cast<uint32_t>(count)};
      address += bytes * count;
      return Ring(place, Pipe::kMte2, Pipe::kMte1, slots);
    };
    a_ =
        Stages(next_ring(p_.stage_bytes(cost::Side::kA, t_.base_m, t_.step_ka * t_.base_k), t_.l1a_buffers, kL1ASlots));
    b_ =
        Stages(next_ring(p_.stage_bytes(cost::Side::kB, t_.base_n, t_.step_kb * t_.base_k), t_.l1b_buffers, kL1BSlots));
    bias_ = Stages(next_ring(t_.base_n * cost::kAccumulatorBytes, 1, kBiasSlot));
    const arch::Core& sizes = unit.core.soc().core();
    bias_table_ = {{Space::kBiasTable, 0, sizes.bias_table_bytes}, Pipe::kMte1, Pipe::kCube, kBiasTableSlot};
    l0_ = {sizes, t_.l0a_buffers, t_.l0b_buffers, t_.l0c_buffers};
  }

  static void check_forward(const CubeUnit& unit, const kernel::ConvForwardSettings& conv, const View& output) {
    unit.core.require_same_type(unit.call, output, conv.input);
    const DataType bias_type = conv.input.type == DataType::kFloat16 ? DataType::kFloat16 : DataType::kFloat32;
    if (conv.bias.space != Space::kNone && conv.bias.type != bias_type)
      unit.fail(rule::kUnsupportedDtype, "Conv3D of {} takes a bias of {}, not {}", name_of(conv.input.type),
                name_of(bias_type), name_of(conv.bias.type));
    if (conv.awaits_end)
      unit.core.report(unit.call, rule::kLibraryContract, Severity::kWarning,
                       "IterateAll comes again before End, which must follow each one");
  }

  static void require_within(const CubeUnit& unit, const char* what, const Run& share, int64_t whole) {
    if (share.first < 0 || share.count < 0 || share.count > whole - share.first)
      unit.fail(rule::kParamRange, "{} is asked for {} {} from {} on, and the tiling's convolution has {}",
                unit.call.api, share.count, what, share.first, whole);
  }

  // The piece of an axis that holds `index`.
  static Run piece(int64_t index, int64_t size, int64_t whole) {
    const int64_t first = index / size * size;
    return {first, std::min(size, whole - first)};
  }

  // False once all blocks are done.
  bool place_block(int64_t index, int64_t m_blocks) {
    const int64_t n_blocks = cost::ceil_div(shape_n_, t_.base_n);
    if (index >= m_blocks * n_blocks) return false;
    m_index_ = t_.order == 0 ? index % m_blocks : index / n_blocks;
    columns_ = piece((t_.order == 0 ? index / m_blocks : index % n_blocks) * t_.base_n, t_.base_n, shape_n_);
    return true;
  }

  DataType type() const { return input_.type; }
  View result() const { return l0_.c.view(result_index_, DataType::kFloat32); }
  static Stages::Tag tag(int64_t block, const Run& stage = {}) {
    return {static_cast<uint64_t>(block), static_cast<uint64_t>(stage.first)};
  }

  void compute(const CubeUnit& unit, const View& bias, int64_t bias_count) {
    using Start = isa::Product::Start;
    if (take_over_cube(unit, this)) {
      for (Stages* stages : {&a_, &b_, &bias_}) stages->forget();
    }
    result_index_ = l0_.c.take(unit);
    for (int64_t k = 0; k < shape_k_; k += t_.base_k) {
      const Run depth = piece(k, t_.base_k, shape_k_);
      const Run a_stage = piece(k, t_.step_ka * t_.base_k, shape_k_);
      const Run b_stage = piece(k, t_.step_kb * t_.base_k, shape_k_);
      const bool adds_bias = k == 0 && bias.space != Space::kNone;
      const View table = adds_bias ? load_bias(unit, bias, bias_count) : View{};
      unit.announce(CubeUnit::Work::kMdlStep);
      l0_.multiply(
          unit, result(), table,
          {.m = static_cast<uint32_t>(rows_.count),
           .n = static_cast<uint32_t>(columns_.count),
           .k = static_cast<uint32_t>(depth.count),
           .start = adds_bias ? Start::kBias
                    : k == 0  ? Start::kZero
                              : Start::kResult},
          type(), type(),
          [&](const Fractals& left) {
            if (p_.sums_positions) return load_grad_output(unit, left, a_stage, depth);
            load_input(unit, left, a_, tag(m_index_, a_stage), {rows_, a_stage}, {rows_, depth});
          },
          [&](const Fractals& right) {
            if (!p_.sums_positions) return load_weights(unit, right, b_stage, depth);
            load_input(unit, right, b_, tag(columns_.first, b_stage), {b_stage, columns_}, {depth, columns_});
          });
      if (adds_bias) bias_table_.give_back(unit, 0);
    }
  }

  void store(const CubeUnit& unit, const View& first, int64_t group_elements, const CubeUnit::Store& how) const {
    l0_.c.hand_over(unit, result_index_);
    unit.write_out({first, size_bytes(first.type, group_elements)}, {result(), round_up(rows_.count, kFractalRows)},
                   {.rows = static_cast<uint32_t>(rows_.count),
                    .columns = static_cast<uint32_t>(columns_.count),
                    .order = isa::WriteOut::Order::kGroups},
                   how);
    l0_.c.give_back(unit, result_index_);
  }

  // A part of the unfolded input.
  struct Patch {
    Run positions;
    Run columns;
  };

  // The row of the input where the window of a position starts; negative in the padding.
  int64_t top_of(int64_t position) const {
    return (first_position_ + position) / p_.out_width * p_.stride_height - c_.pad_before.height;
  }

  // L1 gets the whole rows and planes that `stage` touches, and `block` is unfolded from them.
  void load_input(const CubeUnit& unit, const Fractals& l0, Stages& stages, const Stages::Tag& name, const Patch& stage,
                  const Patch& block) const {
    const int64_t top = top_of(stage.positions.first);
    const int64_t first_line = std::max<int64_t>(top, 0);
    const Run lines{
        first_line,
        std::max<int64_t>(0, std::min(top_of(stage.positions.end() - 1) + p_.reach_height, p_.in_height) - first_line)};
    const int64_t first_plane = stage.columns.first / p_.window;
    const Run planes{first_plane, cost::ceil_div(stage.columns.end(), p_.window) - first_plane};
    const ConvAxes& kernel = c_.weight.kernel;
    stages.read(
        unit, name, type(), [&](const View& l1) { copy_planes(unit, l1, planes, lines); },
        [&](const View& l1) {
          unit.unfold(l0, l1,
                      {.height = {lines.count, kernel.height, p_.stride_height, c_.dilation.height, top - first_line},
                       .width = {p_.in_width, kernel.width, c_.stride.width, c_.dilation.width, -c_.pad_before.width},
                       .positions_per_row = p_.out_width,
                       .channels = planes.count * kC0,
                       .group_pitch_bytes = lines.count * p_.in_width * kPixelBytes,
                       .first_row = static_cast<uint64_t>((first_position_ + stage.positions.first) % p_.out_width +
                                                          block.positions.first - stage.positions.first),
                       .rows = static_cast<uint64_t>(block.positions.count),
                       .first_column = static_cast<uint64_t>(block.columns.first - first_plane * p_.window),
                       .columns = static_cast<uint64_t>(block.columns.count),
                       .transposes = p_.sums_positions},
                      0);
        });
  }

  void copy_planes(const CubeUnit& unit, const View& l1, const Run& planes, const Run& lines) const {
    const uint64_t bytes = lines.count * p_.in_width * kPixelBytes;
    const int64_t tensor_line = std::max<int64_t>(top_of(0), 0);
    for (int64_t plane = planes.first, count = 0; plane < planes.end(); plane += count) {
      count = std::min(planes.end() - plane, planes_.per_depth - plane % planes_.per_depth);
      const kernel::Pitched to{skipping(l1, (plane - planes.first) * lines.count * p_.in_width * kC0), bytes};
      const int64_t depth = planes_.first_depth + plane / planes_.per_depth * planes_.depth_step;
      if (depth < 0 || depth >= planes_.depths) {
        unit.fill(to, 1, count * bytes, 0);
        continue;
      }
      const int64_t source = (depth - planes_.tensor_depth) * planes_.per_depth + plane % planes_.per_depth;
      unit.copy_rows(to,
                     {skipping(input_, (source * p_.in_height + lines.first - tensor_line) * p_.in_width * kC0),
                      p_.in_height * p_.in_width * kPixelBytes},
                     count, bytes);
    }
  }

  // The weights are fractals already, with a row for each output channel.
  void load_weights(const CubeUnit& unit, const Fractals& right, const Run& stage, const Run& depth) {
    const uint64_t all_rows = round_up(c_.weight.out_channels, kC0);
    const uint64_t bytes = columns_.count * kPixelBytes;
    const auto fill = [&](const View& l1) {
      unit.copy_rows({l1, bytes},
                     {skipping(other_, stage.first * all_rows + columns_.first * kC0), all_rows * kPixelBytes},
                     stage.count / kC0, bytes);
    };
    b_.read(unit, tag(columns_.first, stage), type(), fill, [&](const View& l1) {
      unit.copy(right, Fractals::by_columns(l1, columns_.count).from(0, depth.first - stage.first), columns_.count,
                depth.count);
    });
  }

  // It has a row for each position, so it is transposed on its way to L0A.
  void load_grad_output(const CubeUnit& unit, const Fractals& left, const Run& stage, const Run& depth) {
    const auto fill = [&](const View& l1) {
      unit.copy_rows({l1, round_up(stage.count, kFractalRows) * kPixelBytes},
                     {skipping(other_, rows_.first * p_.k + stage.first * kC0), p_.k * kPixelBytes}, rows_.count / kC0,
                     stage.count * kPixelBytes);
    };
    a_.read(unit, tag(m_index_, stage), type(), fill, [&](const View& l1) {
      unit.transpose(left, Fractals::by_columns(l1, stage.count).from(depth.first - stage.first, 0), depth.count,
                     rows_.count);
    });
  }

  // The channels that only fill the last block get zeros.
  View load_bias(const CubeUnit& unit, const View& bias, int64_t count) {
    const View table = bias_table_.view(bias_table_.take(unit), DataType::kFloat32);
    const auto fill = [&](const View& l1) {
      if (count < columns_.count) {
        unit.fill({l1}, 1, size_bytes(bias.type, columns_.count), 0);
        kernel::barrier(unit.call, Pipe::kMte2);
      }
      unit.scatter_rows({l1}, arch::kBlockBytes, {skipping(bias, columns_.first)}, 1, size_bytes(bias.type, count));
    };
    bias_.read(unit, tag(columns_.first), bias.type, fill,
               [&](const View& l1) { unit.copy_bias(table, l1, columns_.count); });
    bias_table_.hand_over(unit, 0);
    return table;
  }

  using ConvAxes = tiling::ConvAxes;

  tiling::Convolution c_;
  tiling::ConvBlocks t_;
  cost::WindowedProduct p_;
  View input_;
  View other_;
  Stages a_;
  Stages b_;
  Stages bias_;
  Ring bias_table_;
  L0Rings l0_;

  // The share.
  int64_t shape_m_ = 0, shape_n_ = 0, shape_k_ = 0;
  int64_t first_position_ = 0;
  int64_t next_ = 0;

  // The block in L0C.
  bool has_result_ = false;
  int64_t m_index_ = 0;
  Run rows_;
  Run columns_;
  Planes planes_;
  uint32_t result_index_ = 0;
};

}  // namespace
}  // namespace belay::library

namespace belay::kernel {

void conv_require_pipe(const Call& call) {
  Core& core = Core::current();
  if (core.buffers.newest_pipe() == nullptr)
    core.fail(call, rule::kLibraryContract, "Conv3D's Init takes its buffers from the TPipe, and there is none yet");
}

void conv_forward(const Call& call, ConvForwardSettings& conv, const View& output) {
  const CubeUnit unit(Core::current(), call);
  if (unit.core.leaves_to_cube(call)) return;
  library::engine_for<library::WindowedEngine>(unit.core, conv.engine).forward(unit, conv, output);
  conv.awaits_end = true;
}

bool conv_iterate(const Call& call, ConvFilterSettings& conv, bool restarts) {
  const CubeUnit unit(Core::current(), call);
  if (unit.core.leaves_to_cube(call)) return false;
  auto& engine = library::engine_for<library::WindowedEngine>(unit.core, conv.engine);
  if (restarts) engine.begin_filter(unit, conv);
  return engine.iterate_filter(unit);
}

void conv_fetch(const Call& call, ConvFilterSettings& conv, const View& output, bool adds) {
  const CubeUnit unit(Core::current(), call);
  if (!unit.core.skips_cube_work())
    library::engine_for<library::WindowedEngine>(unit.core, conv.engine).store_filter(unit, output, adds);
}

}  // namespace belay::kernel
