// What the kernel needs of a tiling. It works from the fields alone and shares nothing with the search, so that each
// checks the other. Messages spell fields as the kernel does.
#include <algorithm>
#include <cstring>

#include "arch/soc.h"
#include "base/arithmetic.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "tiling/conv/problem.h"
#include "tiling/conv_pins.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace {

constexpr uint64_t kCubeRows = 16;
constexpr uint64_t kChannelBlockBytes = 32;
constexpr uint64_t kAccumulatorBytes = 4;
constexpr uint64_t kMaxByte = 255;
constexpr uint64_t kMaxCubeSize = 4095;
constexpr uint64_t kMaxL1Width = 32767;
constexpr uint64_t kMaxL1Index = 65535;

struct AxisFields {
  const char* name;
  int64_t in, out, kernel, stride, dilation, pad_before, pad_after;

  // The positions of the padded input that lie past the kernel's last placing.
  int64_t leftover() const { return in + pad_before + pad_after - (out - 1) * stride - (kernel - 1) * dilation - 1; }
};

// What follows from fields that are in range.
class Sizes {
 public:
  explicit Sizes(const ConvTiling& tiling) : t_(tiling) {}

  BufferBytes buffer_bytes() const {
    const uint64_t k_bytes = t_.base_k * element_bytes();
    const uint64_t padded_n = round_up(t_.base_n, kCubeRows);
    return {.l1 = static_cast<int64_t>(l1a_bytes() + l1b_bytes()),
            .l0a = static_cast<int64_t>(t_.base_m * k_bytes * t_.l0a_buffers),
            .l0b = static_cast<int64_t>(padded_n * k_bytes * t_.l0b_buffers),
            .l0c = static_cast<int64_t>(t_.base_m * padded_n * kAccumulatorBytes * t_.l0c_buffers)};
  }

 protected:
  uint64_t element_bytes() const { return kChannelBlockBytes / t_.block_channels; }
  uint64_t window_elements() const { return uint64_t{t_.kernel_height} * t_.kernel_width * t_.block_channels; }
  uint64_t k_elements() const { return window_elements() * t_.cout_blocks; }
  uint64_t padded_cin() const { return uint64_t{t_.cin_blocks} * t_.block_channels; }

  // L1 holds whole rows of grad_output with the stride's zeros put in, and the window is unrolled on the way to L0A.
  uint64_t l1a_bytes() const {
    uint64_t rows = t_.base_m / t_.in_width;
    if (t_.base_m % t_.in_width != 0) rows += t_.in_width % t_.base_m == 0 ? 1 : 2;
    rows += uint64_t{t_.kernel_height - 1} * t_.dilation_height;
    rows = std::min(rows, uint64_t{t_.out_height - 1} * t_.stride_height + 1);
    const uint64_t channel_blocks = divide_up(uint64_t{t_.step_ka} * t_.base_k, window_elements());
    return rows * t_.out_width * t_.stride_width * channel_blocks * kChannelBlockBytes * t_.l1a_buffers;
  }

  uint64_t l1b_bytes() const { return uint64_t{t_.step_kb} * t_.base_k * t_.base_n * element_bytes() * t_.l1b_buffers; }

  const ConvTiling& t_;
};

class Checker : public Sizes, public Verdict {
 public:
  using Sizes::Sizes;

  // What the rest relies on to divide safely and not to overflow.
  bool check_ranges() {
    for (const auto& [name, value] :
         {Named{"batch", t_.batch}, Named{"cin", t_.cin}, Named{"cout", t_.cout}, Named{"cin1", t_.cin_blocks},
          Named{"cout1", t_.cout_blocks}, Named{"di", t_.in_depth}, Named{"hi", t_.in_height},
          Named{"dout", t_.out_depth}, Named{"ho", t_.out_height}, Named{"singleCoreCin", t_.share_cin}})
      in_range(name, value, UINT32_MAX);
    for (const auto& [name, value] : {Named{"dk", t_.kernel_depth}, Named{"hk", t_.kernel_height},
                                      Named{"wk", t_.kernel_width}, Named{"dilationD", t_.dilation_depth},
                                      Named{"dilationH", t_.dilation_height}, Named{"dilationW", t_.dilation_width}})
      in_range(name, value, kMaxByte);
    for (const auto& [name, value] :
         {Named{"strideD", t_.stride_depth}, Named{"strideH", t_.stride_height}, Named{"strideW", t_.stride_width}})
      in_range(name, value, arch::kMaxWindowStride);
    for (const auto& [name, value] :
         {Named{"al0Pbuffer", t_.l0a_buffers}, Named{"bl0Pbuffer", t_.l0b_buffers}, Named{"cl0Pbuffer", t_.l0c_buffers},
          Named{"al1Pbuffer", t_.l1a_buffers}, Named{"bl1Pbuffer", t_.l1b_buffers}})
      in_range(name, value, 2);
    for (const auto& [name, value] : {Named{"baseM", t_.base_m}, Named{"baseK", t_.base_k}, Named{"baseN", t_.base_n}})
      in_range(name, value, kMaxCubeSize);
    in_range("wi", t_.in_width, kMaxL1Index);
    in_range("wo * strideW", uint64_t{t_.out_width} * t_.stride_width, kMaxL1Width);
    in_range("stepKa * baseK", uint64_t{t_.step_ka} * t_.base_k, kMaxL1Index);
    in_range("stepKb", t_.step_kb, UINT32_MAX);
    in_range("singleCoreM", t_.share_m, INT64_MAX);
    require(t_.block_channels == 8 || t_.block_channels == 16, "field-range", "c0 is {}; it must be 8 or 16",
            t_.block_channels);
    return violations.empty();
  }

  void check_rules(const Chip& chip) {
    check_channels();
    check_axes();
    check_fixed_fields();
    check_share();
    check_base_block();
    check_steps();
    check_capacities(chip);
  }

 private:
  using Named = std::pair<const char*, uint64_t>;

  void in_range(const char* name, uint64_t value, uint64_t most) {
    require(value >= 1 && value <= most, "field-range", "{} is {}; it must be 1 to {}", name, value, most);
  }

  void equal(const char* constraint, const char* name, int64_t value, int64_t expected) {
    require(value == expected, constraint, "{} is {}; it must be {}", name, value, expected);
  }

  void check_channels() {
    const auto cin_blocks = static_cast<int64_t>(divide_up(t_.cin, t_.block_channels));
    const auto cout_blocks = static_cast<int64_t>(divide_up(t_.cout, t_.block_channels));
    equal("channel-blocks", "c0Bits", t_.block_channels_log2, t_.block_channels == 8 ? 3 : 4);
    equal("channel-blocks", "cin1", t_.cin_blocks, cin_blocks);
    equal("channel-blocks", "cin1G", t_.group_cin_blocks, cin_blocks);
    equal("channel-blocks", "cout1", t_.cout_blocks, cout_blocks);
    equal("channel-blocks", "cout1G", t_.group_cout_blocks, cout_blocks);
    equal("share-reduction", "singleCoreCout1", t_.share_cout_blocks, cout_blocks);
    equal("share-reduction", "singleCoreCout", t_.share_cout, cout_blocks * t_.block_channels);
  }

  void check_axes() {
    const AxisFields depth{"depth",         t_.in_depth,       t_.out_depth, t_.kernel_depth,
                           t_.stride_depth, t_.dilation_depth, t_.pad_front, t_.pad_back};
    const AxisFields height{"height",         t_.in_height,       t_.out_height, t_.kernel_height,
                            t_.stride_height, t_.dilation_height, t_.pad_up,     t_.pad_down};
    const AxisFields width{"width",         t_.in_width,       t_.out_width, t_.kernel_width,
                           t_.stride_width, t_.dilation_width, t_.pad_left,  t_.pad_right};
    for (const AxisFields& axis : {depth, height, width}) {
      const int64_t slack = std::max(axis.stride, axis.dilation);
      require(axis.leftover() >= 0 && axis.leftover() < slack, "shape",
              "the input's {} is {}; for grad_output's {} it must be {} to {}", axis.name, axis.in, axis.out,
              axis.in - axis.leftover(), axis.in - axis.leftover() + slack - 1);
      require(std::max(axis.pad_before, axis.pad_after) < axis.kernel, "padding",
              "the padding in {} is {} and {}; each must be less than the kernel's {}", axis.name, axis.pad_before,
              axis.pad_after, axis.kernel);
    }
    require(depth.stride <= depth.kernel, "depth-stride", "strideD is {}, more than dk, {}", depth.stride,
            depth.kernel);

    const auto before = [](const AxisFields& axis) { return (axis.kernel - 1) * axis.dilation - axis.pad_before; };
    const auto after = [](const AxisFields& axis) {
      return (axis.kernel - 1) * axis.dilation - axis.pad_after + axis.leftover();
    };
    equal("backprop-padding", "backpropPadTail", t_.backprop_pad_back, after(depth));
    equal("backprop-padding", "backpropPadUp", t_.backprop_pad_up, before(height));
    equal("backprop-padding", "backpropPadDown", t_.backprop_pad_down, after(height));
    equal("backprop-padding", "backpropPadLeft", t_.backprop_pad_left, before(width));
    equal("backprop-padding", "backpropPadRight", t_.backprop_pad_right, after(width));
    const uint32_t widest =
        std::max({t_.backprop_pad_up, t_.backprop_pad_down, t_.backprop_pad_left, t_.backprop_pad_right});
    require(widest <= kMaxByte, "backprop-padding", "grad_output is padded by {}; the most is {}", widest, kMaxByte);

    const bool has_gaps = depth.dilation > 1 || depth.leftover() > depth.pad_after || height.stride > height.kernel;
    require(t_.clear_output == 1 || (t_.clear_output == 0 && !has_gaps), "clear-output",
            "initOutputFlag is {}; it must be {}", t_.clear_output,
            has_gaps ? "1, since grad_output may not reach every slice and row" : "0 or 1");
  }

  void check_fixed_fields() {
    for (const auto& [name, value] :
         {Named{"group", t_.groups}, Named{"singleCoreGroup", t_.share_groups}, Named{"baseGroup", t_.base_groups},
          Named{"stepGroup", t_.step_groups}, Named{"singleCoreBatch", t_.share_batches},
          Named{"baseBatch", t_.base_batches}, Named{"stepBatch", t_.step_batches}, Named{"baseD", t_.base_depths},
          Named{"singleCoreHo", t_.share_out_height}, Named{"stepM", t_.step_m}, Named{"stepN", t_.step_n},
          Named{"iterateOrder", t_.iterate_order}})
      require(value == 1, "fixed-field", "{} is {}; it must be 1", name, value);
    equal("fixed-field", "hf32Flag", t_.hf32, 0);
    equal("fixed-field", "reserved", t_.reserved, 0);
  }

  void check_share() {
    const uint64_t positions = uint64_t{t_.in_height} * t_.in_width;
    require(t_.share_m % t_.in_width == 0, "share-rows", "singleCoreM is {}, which is not whole rows of {}", t_.share_m,
            t_.in_width);
    require(t_.share_m <= round_up(positions, kCubeRows), "share-rows", "singleCoreM is {}, and a slice has only {}",
            t_.share_m, positions);
    require(t_.share_depths >= 1 && t_.share_depths <= t_.in_depth, "share-depths",
            "singleCoreDin is {}; it must be 1 to di, {}", t_.share_depths, t_.in_depth);
    require(t_.share_cin == uint64_t{t_.share_cin_blocks} * t_.block_channels, "share-channels",
            "singleCoreCin is {}, but singleCoreCin1 is {} blocks of {}", t_.share_cin, t_.share_cin_blocks,
            t_.block_channels);
    require(t_.share_cin <= padded_cin(), "share-channels", "singleCoreCin is {}, and there are only {} channels",
            t_.share_cin, padded_cin());
  }

  void check_base_block() {
    require(t_.base_m % kCubeRows == 0, "base-alignment", "baseM is {}, not a multiple of {}", t_.base_m, kCubeRows);
    require(t_.base_n % kCubeRows == 0 || t_.base_n == padded_cin(), "base-alignment",
            "baseN is {}, neither a multiple of {} nor all {} channels", t_.base_n, kCubeRows, padded_cin());
    require(t_.base_k % t_.block_channels == 0, "base-alignment", "baseK is {}, not a multiple of c0, {}", t_.base_k,
            t_.block_channels);
    require(t_.base_m <= round_up(t_.share_m, kCubeRows), "base-size", "baseM is {}, and singleCoreM only {}",
            t_.base_m, t_.share_m);
    require(t_.base_n <= t_.share_cin, "base-size", "baseN is {}, and singleCoreCin only {}", t_.base_n, t_.share_cin);
    require(t_.base_k <= k_elements(), "base-size", "baseK is {}, and K only {}", t_.base_k, k_elements());
    const uint64_t row_elements = uint64_t{t_.kernel_width} * t_.block_channels;
    require(nests(t_.base_k, row_elements) && nests(t_.base_k, window_elements()), "base-k-window",
            "baseK is {}; it must divide or be a multiple of both a kernel row ({}) and the window ({})", t_.base_k,
            row_elements, window_elements());
  }

  void check_steps() {
    const uint64_t k_blocks = divide_up(k_elements(), t_.base_k);
    for (const auto& [name, step] : {Named{"stepKa", t_.step_ka}, Named{"stepKb", t_.step_kb}}) {
      require(step * t_.base_k % window_elements() == 0, "step-window",
              "{} * baseK is {} * {}, which is not whole windows of {}", name, step, t_.base_k, window_elements());
      require(step <= k_blocks, "step-size", "{} is {}, and K has only {} base blocks", name, step, k_blocks);
    }
    require(nests(t_.step_ka, t_.step_kb), "step-ratio", "stepKa is {} and stepKb {}; one must divide the other",
            t_.step_ka, t_.step_kb);
  }

  void check_capacities(const Chip& chip) {
    const BufferBytes used = buffer_bytes();
    const BufferBytes& has = chip.capacity;
    require(used.l0a <= has.l0a, "l0a-capacity", "L0A needs {} bytes ({} of {} x {}), and has {}", used.l0a,
            t_.l0a_buffers, t_.base_m, t_.base_k, has.l0a);
    require(used.l0b <= has.l0b, "l0b-capacity", "L0B needs {} bytes ({} of {} x {}), and has {}", used.l0b,
            t_.l0b_buffers, t_.base_k, t_.base_n, has.l0b);
    require(used.l0c <= has.l0c, "l0c-capacity", "L0C needs {} bytes ({} of {} x {}), and has {}", used.l0c,
            t_.l0c_buffers, t_.base_m, t_.base_n, has.l0c);
    require(used.l1 <= has.l1, "l1-capacity",
            "L1 needs {} bytes ({} for rows of grad_output, {} for weights), and has {}", used.l1, l1a_bytes(),
            l1b_bytes(), has.l1);
  }

  static bool nests(uint64_t first, uint64_t second) { return first % second == 0 || second % first == 0; }
};

// The fields up to the buffer counts restate the problem.
void check_restated(const ConvTiling& tiling, const ConvTiling& expected, Violations& violations) {
  BoundedList<int64_t, sizeof(ConvTiling) / sizeof(uint32_t)> wanted;
  for_each_conv_field(expected, [&](const char* /*name*/, int64_t value) { wanted.push_back(value); });
  size_t index = 0;
  bool restates = true;
  for_each_conv_field(tiling, [&](const char* name, int64_t value) {
    restates = restates && std::strcmp(name, "al0Pbuffer") != 0;
    if (restates && value != wanted[index])
      violations.push_back(
          {"restated-field", because("{} is {}, but the problem gives {}", name, value, wanted[index])});
    ++index;
  });
}

}  // namespace

Violations validate(const ConvTiling& tiling, const Chip& chip) {
  Checker checker(tiling);
  if (checker.check_ranges()) checker.check_rules(chip);
  return checker.violations;
}

Violations validate(const ConvTiling& tiling, const ConvProblem& problem, const Chip& chip) {
  Violations violations = validate(tiling, chip);
  ConvTiling expected;
  if (const auto reason = conv::restate(problem, expected)) {
    violations.push_back({"problem", *reason});
    return violations;
  }
  check_restated(tiling, expected, violations);
  if (!problem.input && tiling.clear_output == 0)
    violations.push_back({"clear-output", because("initOutputFlag is 0; it must be 1 for a transposed convolution")});
  for (const auto& field : kPinnableFields<ConvTiling>) {
    const auto& pin = problem.pins.*field.pin;
    if (pin && *pin != tiling.*field.field)
      violations.push_back({"pin", because("{} is {}, but is pinned to {}", field.name, tiling.*field.field, *pin)});
  }
  return violations;
}

BufferBytes conv::buffer_bytes(const ConvTiling& tiling) { return Sizes(tiling).buffer_bytes(); }

Answer<BufferBytes> buffer_use(const ConvTiling& tiling) {
  Checker checker(tiling);
  if (!checker.check_ranges()) return checker.violations[0].reason;
  return checker.buffer_bytes();
}

}  // namespace belay::tiling
