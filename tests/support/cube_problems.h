// Whole matmul and convolution problems, run on the simulated chip under any tiling and compared with a direct sum.
// A benchmark uses this too, so it needs no gtest.
#pragma once

#include <fmt/format.h>

#include <cstring>
#include <random>
#include <string>

#include "base/arithmetic.h"
#include "belay/abi/kernel/conv.h"
#include "belay/abi/kernel/matmul.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "belay/tiling/cube_fields.h"
#include "isa/cube.h"
#include "kernel/launch.h"
#include "numeric/numeric.h"

namespace belay::test {

// Small whole numbers in global memory, so that every sum is exact.
class Values {
 public:
  // Zeros if `seed` is 0.
  Values(DataType type, uint64_t count, unsigned seed)
      : type_(type), buffer_(*machine::DeviceBuffer::allocate("a tensor", size_bytes(type, count))) {
    if (seed == 0) return;
    // A prime period, so that no wrong offset finds the same numbers.
    std::vector<int8_t> period(std::min<uint64_t>(count, 65521));
    std::minstd_rand random(seed);
    for (int8_t& value : period) value = static_cast<int8_t>(random() % 7 - 3);
    uint8_t* bytes = buffer_->host().data();
    if (type == DataType::kInt4) {
      for (uint64_t i = 0; i < count; ++i) bytes[i / 2] |= (period[i % period.size()] & 0xF) << i % 2 * 4;
    } else {
      for (uint64_t i = 0; i < count; i += period.size())
        numeric::convert(type, bytes + size_bytes(type, i), DataType::kInt8, period.data(),
                         std::min(period.size(), count - i));
    }
    period_ = std::move(period);
  }

  int given(uint64_t index) const { return period_[index % period_.size()]; }
  float now(uint64_t index) const {
    float value = 0;
    numeric::convert(DataType::kFloat32, &value, type_, &buffer_->host()[size_bytes(type_, index)], 1);
    return value;
  }
  // What an exact sum becomes when it is stored here.
  float rounded(float sum) const {
    uint32_t bits = 0;
    numeric::convert(type_, &bits, DataType::kFloat32, &sum, 1);
    numeric::convert(DataType::kFloat32, &sum, type_, &bits, 1);
    return sum;
  }

  kernel::View from(uint64_t index) const {
    return {.address = reinterpret_cast<uint64_t>(buffer_->device()) + index * size_bits(type_) / 8,
            .space = isa::Space::kGlobal,
            .type = type_};
  }
  machine::Binding as(isa::Role role) const { return {buffer_.get(), role}; }

 private:
  DataType type_;
  std::shared_ptr<machine::DeviceBuffer> buffer_;
  std::vector<int8_t> period_;
};

// The first finding; empty if there is none. A warning that ends with `due` must come instead, unless that is empty.
inline std::string run_quietly(machine::Launch launch, std::string_view due = {}) {
  std::string fault;
  bool has_come = due.empty();
  launch.jobs = 2;
  launch.on_finding = [&](const Finding& finding) {
    const bool is_due = !due.empty() && finding.severity == Severity::kWarning && finding.message.ends_with(due);
    has_come = has_come || is_due;
    if (fault.empty() && !is_due) fault = to_string(finding);
  };
  static_cast<void>(*kernel::run(launch));  // throws if it has failed
  return fault.empty() && !has_come ? fmt::format("no warning says \"{}\"", due) : fault;
}

// Calls differs(index) on every index of a small result, and on `most` spread over a large one, the last included.
template <typename Differs>
std::string first_difference(uint64_t count, uint64_t most, Differs differs) {
  std::minstd_rand random(1);
  for (uint64_t i = 0; i < std::min(count, most); ++i) {
    const uint64_t index = count <= most ? i : i == 0 ? count - 1 : random() % count;
    if (std::string fault = differs(index); !fault.empty()) return fault;
  }
  return "";
}

// A matrix of `rows` x `columns` as it is stored.
struct Stored {
  uint64_t rows;
  uint64_t columns;
  uint64_t group_columns;  // 0 for ND

  uint64_t count() const {
    return group_columns == 0 ? rows * columns : round_up(rows, 16) * round_up(columns, group_columns);
  }
  uint64_t index(uint64_t row, uint64_t column) const {
    if (group_columns == 0) return row * columns + column;
    return (column / group_columns * round_up(rows, 16) + row) * group_columns + column % group_columns;
  }
};

inline DataType type_of(tiling::Element element) {
  using enum DataType;
  return std::array{kFloat32, kFloat16, kBfloat16, kOther, kOther, kInt32, kInt8, kInt4}[static_cast<size_t>(element)];
}

// Every operand is in global memory, and each block of the tiling runs on a cube core. Empty if all is right.
inline std::string matmul_fault(const arch::Soc& soc, const tiling::MatmulProblem& problem,
                                const tiling::MatmulTiling& chosen, uint64_t most_compared = UINT64_MAX) {
  using kernel::MatrixFormat;
  AscendC::tiling::TCubeTiling t;
  tiling::write_to({.tiling = chosen}, problem, t);
  const auto stored = [](const tiling::Matrix& matrix, uint64_t rows, uint64_t columns, uint64_t group_columns) {
    return Stored{matrix.transposed ? columns : rows, matrix.transposed ? rows : columns,
                  matrix.layout == tiling::Layout::kFractal ? group_columns : 0};
  };
  const DataType type = type_of(problem.a.element);
  const Stored a_shape = stored(problem.a, t.M, t.Ka, isa::fractal_columns(type));
  const Stored b_shape = stored(problem.b, t.Kb, t.N, isa::fractal_columns(type));
  const Stored c_shape = stored(problem.c, t.M, t.N, 16);
  const auto a_index = [&](uint64_t m, uint64_t k) {
    return problem.a.transposed ? a_shape.index(k, m) : a_shape.index(m, k);
  };
  const auto b_index = [&](uint64_t k, uint64_t n) {
    return problem.b.transposed ? b_shape.index(n, k) : b_shape.index(k, n);
  };
  const Values a(type, a_shape.count(), 1);
  const Values b(type, b_shape.count(), 2);
  const Values bias(type_of(problem.bias.element), t.N, 3);
  const Values c(type_of(problem.c.element), c_shape.count(), 0);

  const auto matrix_type = [](const tiling::Matrix& matrix) {
    return kernel::MatrixType{type_of(matrix.element),
                              isa::Space::kGlobal,
                              matrix.layout == tiling::Layout::kFractal ? MatrixFormat::kNz : MatrixFormat::kNd,
                              {},
                              matrix.transposed};
  };
  const kernel::MatmulKind kind{.a = matrix_type(problem.a),
                                .b = matrix_type(problem.b),
                                .c = matrix_type(problem.c),
                                .bias = matrix_type(problem.bias),
                                .driver = kernel::Driver::kDirect,
                                .loads_steps = problem.loop == tiling::MatmulLoop::kMdl,
                                .takes_long_rows = true,
                                .takes_bias = true};
  const int64_t all_m = problem.shape.m;
  const int64_t all_n = problem.shape.n;
  const int64_t all_k = problem.shape.k;
  const uint64_t m_shares = divide_up(all_m, t.singleCoreM);
  const uint64_t n_shares = divide_up(all_n, t.singleCoreN);
  const uint64_t k_shares = divide_up(all_k, t.singleCoreK);
  const auto kernel = [&](machine::CoreKind) {
    const uint64_t block = kernel::identity().block;
    const auto m = static_cast<int64_t>(block % m_shares * t.singleCoreM);
    const auto n = static_cast<int64_t>(block / m_shares % n_shares * t.singleCoreN);
    const auto k = static_cast<int64_t>(block / m_shares / n_shares * t.singleCoreK);
    kernel::MatmulSettings matmul{.kind = &kind,
                                  .tiling = t,
                                  .has_tiling = true,
                                  .has_local_workspace = true,
                                  .single_m = std::min<int64_t>(t.singleCoreM, all_m - m),
                                  .single_n = std::min<int64_t>(t.singleCoreN, all_n - n),
                                  .single_k = std::min<int64_t>(t.singleCoreK, all_k - k),
                                  .a = {a.from(a_index(m, k)), problem.a.transposed},
                                  .b = {b.from(b_index(k, n)), problem.b.transposed},
                                  .bias = problem.has_bias && k == 0 ? bias.from(n) : kernel::View{}};
    kernel::matmul_all({"IterateAll", {}}, matmul,
                       {c.from(c_shape.index(m, n)), static_cast<uint8_t>(k_shares > 1 ? 1 : 0)}, false);
  };
  const auto is_ragged = [&](int64_t columns) { return size_bytes(kind.c.type, columns) % arch::kBlockBytes != 0; };
  const bool is_doubted = soc.has(arch::kStagesInUb) && kind.c.format == kernel::MatrixFormat::kNd &&
                          (is_ragged(std::min<int64_t>(t.singleCoreN, all_n)) || is_ragged(all_n % t.singleCoreN));
  std::string fault = run_quietly({.soc = &soc,
                                   .type = isa::KernelType::kCubeOnly,
                                   .block_dim = static_cast<uint32_t>(m_shares * n_shares * k_shares),
                                   .kernel = kernel,
                                   .buffers = {a.as(isa::Role::kInput), b.as(isa::Role::kInput),
                                               bias.as(isa::Role::kInput), c.as(isa::Role::kAllocation)}},
                                  is_doubted ? "only if its rows are a multiple of 32 bytes" : "");
  if (!fault.empty()) return fault;
  return first_difference(all_m * all_n, most_compared, [&](uint64_t index) {
    const uint64_t m = index / all_n;
    const uint64_t n = index % all_n;
    // Each share of K is rounded to C's type by itself, and so is each atomic sum.
    float expected = 0;
    for (int64_t first = 0; first < all_k; first += t.singleCoreK) {
      int64_t sum = problem.has_bias && first == 0 ? bias.given(n) : 0;
      for (int64_t k = first; k < std::min(all_k, first + t.singleCoreK); ++k)
        sum += a.given(a_index(m, k)) * b.given(b_index(k, n));
      expected = c.rounded(expected + c.rounded(static_cast<float>(sum)));
    }
    const float found = c.now(c_shape.index(m, n));
    return found == expected ? "" : fmt::format("C[{}][{}] is {}, not {}", m, n, found, expected);
  });
}

// Runs the shares that the tiling states, dealt out over all cube cores. Empty if all is right.
inline std::string conv_fault(const arch::Soc& soc, DataType type, const tiling::ConvTiling& t,
                              uint64_t most_compared = UINT64_MAX) {
  constexpr int64_t kC0 = 16;
  const auto out_index = [&](int64_t batch, int64_t depth, int64_t channel, int64_t row, int64_t column) {
    return ((((batch * t.out_depth + depth) * t.cout_blocks + channel / kC0) * t.out_height + row) * t.out_width +
            column) *
               kC0 +
           channel % kC0;
  };
  const int64_t taps = int64_t{t.kernel_height} * t.kernel_width;
  const auto weight_index = [&](int64_t depth, int64_t in, int64_t tap, int64_t out) {
    return (((depth * t.cin_blocks + in / kC0) * taps + tap) * t.cout_blocks * kC0 + out) * kC0 + in % kC0;
  };
  const int64_t plane = int64_t{t.in_height} * t.in_width * kC0;
  const int64_t result_count = int64_t{t.batch} * t.in_depth * t.cin_blocks * plane;
  const Values grad_output(type, out_index(t.batch, 0, 0, 0, 0), 1);
  const Values weight(type, weight_index(t.kernel_depth, 0, 0, 0), 2);
  const Values grad_input(type, result_count, 3);

  const int64_t share_rows = static_cast<int64_t>(t.share_m / t.in_width);
  const auto kernel = [&](machine::CoreKind) {
    kernel::ConvSettings conv{.has_tiling = true, .has_start = true};
    tiling::write_to({.tiling = t}, conv.tiling);
    int64_t share = 0;
    for (int64_t batch = 0; batch < t.batch; ++batch) {
      for (conv.first_depth = 0; conv.first_depth < t.in_depth; conv.first_depth += t.share_depths) {
        for (int64_t block = 0; block < t.cin_blocks; block += t.share_cin_blocks) {
          for (int64_t row = 0; row < t.in_height; row += share_rows) {
            if (share++ % soc.cube_cores != kernel::identity().block) continue;
            conv.single_m = std::min(share_rows, t.in_height - row) * t.in_width;
            conv.single_n = std::min<int64_t>(t.share_cin_blocks, t.cin_blocks - block) * kC0;
            conv.first_row = row - t.backprop_pad_up;
            conv.grad_output = grad_output.from(
                out_index(batch, 0, 0,
                          static_cast<int64_t>(divide_up(std::max<int64_t>(conv.first_row, 0), t.stride_height)), 0));
            conv.weight = weight.from(weight_index(0, block * kC0, 0, 0));
            for (bool first = true; kernel::conv_iterate({"Iterate", {}}, conv, first); first = false)
              kernel::conv_fetch(
                  {"GetTensorC", {}}, conv,
                  grad_input.from((batch * t.in_depth * t.cin_blocks + block) * plane + row * t.in_width * kC0));
          }
        }
      }
    }
  };
  std::string fault = run_quietly({.soc = &soc,
                                   .type = isa::KernelType::kCubeOnly,
                                   .block_dim = soc.cube_cores,
                                   .kernel = kernel,
                                   .buffers = {grad_output.as(isa::Role::kInput), weight.as(isa::Role::kInput),
                                               grad_input.as(isa::Role::kOutput)}});
  if (!fault.empty()) return fault;

  // The position of grad_output that meets a position of the input at one tap; negative if none does.
  const auto meets = [](int64_t position, int64_t tap, int64_t pad, int64_t stride, int64_t dilation, int64_t length) {
    const int64_t spread = position + pad - tap * dilation;
    return spread >= 0 && spread % stride == 0 && spread / stride < length ? spread / stride : -1;
  };
  return first_difference(result_count, most_compared, [&](uint64_t flat) {
    const auto index = static_cast<int64_t>(flat);
    const int64_t slice = index / plane / t.cin_blocks;
    const int64_t in = index / plane % t.cin_blocks * kC0 + index % kC0;
    const int64_t position = index % plane / kC0;
    int64_t sum = 0;
    for (int64_t tap = 0; tap < t.kernel_depth * taps; ++tap) {
      const int64_t depth =
          meets(slice % t.in_depth, tap / taps, t.pad_front, t.stride_depth, t.dilation_depth, t.out_depth);
      const int64_t row = meets(position / t.in_width, tap % taps / t.kernel_width, t.pad_up, t.stride_height,
                                t.dilation_height, t.out_height);
      const int64_t column =
          meets(position % t.in_width, tap % t.kernel_width, t.pad_left, t.stride_width, t.dilation_width, t.out_width);
      for (int64_t out = 0; std::min(depth, std::min(row, column)) >= 0 && out < t.cout_blocks * kC0; ++out)
        sum += grad_output.given(out_index(slice / t.in_depth, depth, out, row, column)) *
               weight.given(weight_index(tap / taps, in, tap % taps, out));
    }
    const float expected = grad_input.rounded(static_cast<float>(sum));
    return grad_input.now(flat) == expected
               ? ""
               : fmt::format("element {} is {}, not {}", flat, grad_input.now(flat), expected);
  });
}

}  // namespace belay::test
