// A matmul under any tiling, as the published ones were run.
#pragma once

#include "kernel_operator.h"
#include "support/cube_problems.h"
#include "support/published/timed_launch.h"

namespace belay::test {

struct MatmulKernel {
  tiling::MatmulProblem problem;
  tiling::MatmulTiling tiling;
  uint64_t blocks = 0;  // shares beyond them are dealt out in turn; 0 for one each
  // Shares are numbered along M first, in bands of this many along one axis, with every other band backwards.
  uint64_t band_shares = 0;
  bool bands_cut_n = false;
  uint64_t passes = 1;          // M is cut into these, one after another, for the sake of L2
  bool is_handwritten = false;  // without the Matmul object's scalar work
  bool has_constant_tiling = false;
  bool staggers_loads = false;
  bool is_driven_by_vector_cores = false;
  bool dequantises_on_vector_cores = false;
};

class MatmulRun {
 public:
  MatmulRun(const arch::Soc& soc, const MatmulKernel& kernel)
      : kernel_(kernel),
        shape_(kernel.problem.shape),
        m_shares_(divide_up(shape_.m / kernel.passes, kernel.tiling.single_m)),
        n_shares_(divide_up(shape_.n, kernel.tiling.single_n)),
        k_shares_(divide_up(shape_.k, kernel.tiling.single_k)),
        blocks_(kernel.blocks != 0 ? kernel.blocks : m_shares_ * n_shares_ * k_shares_),
        launch_(soc,
                kernel.is_driven_by_vector_cores || kernel.dequantises_on_vector_cores ? isa::KernelType::kMix1To2
                                                                                       : isa::KernelType::kCubeOnly,
                blocks_),
        a_(matrix("a", kernel.problem.a, shape_.m, shape_.k, isa::Role::kInput)),
        b_(matrix("b", kernel.problem.b, shape_.k, shape_.n, isa::Role::kInput)),
        c_(matrix("c", kernel.problem.c, shape_.m, shape_.n, isa::Role::kAllocation)),
        bias_(matrix("bias", kernel.problem.bias, 1, shape_.n, isa::Role::kInput)),
        kind_{.a = a_.type,
              .b = b_.type,
              .c = c_.type,
              .bias = bias_.type,
              .driver = kernel.is_driven_by_vector_cores ? kernel::Driver::kClient : kernel::Driver::kDirect,
              .loads_steps = kernel.problem.loop == tiling::MatmulLoop::kMdl,
              .steps_are_free = true,
              .takes_long_rows = true,
              .takes_bias = true,
              .has_constant_tiling = kernel.has_constant_tiling,
              .staggers_loads = kernel.staggers_loads} {}

  timing::Trace trace() {
    timing::Trace trace = launch_.trace([&](machine::CoreKind core) { run(core); });
    for (timing::CoreTrace& core : trace.places) {
      std::erase_if(core.steps, [&](uint32_t step) {
        const timing::Action action = trace.operations[step].action;
        return kernel_.is_handwritten && action >= timing::Action::kMatmulSetup &&
               action <= timing::Action::kMatmulCopy;
      });
    }
    return trace;
  }

 private:
  struct Matrix {
    kernel::MatrixType type;
    Stored stored;
    bool transposed;
    uint8_t* first;

    kernel::View from(uint64_t row, uint64_t column) const {
      const uint64_t index = transposed ? stored.index(column, row) : stored.index(row, column);
      return {.address = reinterpret_cast<uint64_t>(first) + size_bytes(type.type, index),
              .space = isa::Space::kGlobal,
              .type = type.type};
    }
  };

  Matrix matrix(const char* name, const tiling::Matrix& given, uint64_t rows, uint64_t columns, isa::Role role) {
    const DataType type = type_of(given.element);
    const bool is_fractal = given.layout == tiling::Layout::kFractal;
    const Stored stored{given.transposed ? columns : rows, given.transposed ? rows : columns,
                        is_fractal ? isa::fractal_columns(type) : 0};
    return {{type, isa::Space::kGlobal, is_fractal ? kernel::MatrixFormat::kNz : kernel::MatrixFormat::kNd, {}, true},
            stored,
            given.transposed,
            launch_.allocate(name, size_bytes(type, stored.count()), role)};
  }

  // Its place along M and along N.
  std::pair<uint64_t, uint64_t> place_of(uint64_t share) const {
    const uint64_t cut = kernel_.bands_cut_n ? n_shares_ : m_shares_;
    const uint64_t other = kernel_.bands_cut_n ? m_shares_ : n_shares_;
    const uint64_t most = kernel_.band_shares != 0 ? kernel_.band_shares : cut;
    const uint64_t band = share / (most * other);
    const uint64_t within = share % (most * other);
    const uint64_t width = std::min(most, cut - band * most);
    const uint64_t across = band * most + within % width;
    const uint64_t along = band % 2 == 0 ? within / width : other - 1 - within / width;
    return kernel_.bands_cut_n ? std::pair(along, across) : std::pair(across, along);
  }

  void run(machine::CoreKind core) const {
    if (kernel::register_matmuls({"REGIST_MATMUL_OBJ", {}}, kind_.driver, 1)) return;
    const kernel::Identity& identity = kernel::identity();
    const uint64_t takers = kernel_.is_driven_by_vector_cores ? 2 : 1;
    kernel::MatmulSettings matmul{.kind = &kind_, .has_tiling = true};
    tiling::write_to({.tiling = kernel_.tiling}, kernel_.problem, matmul.tiling);
    const uint64_t shares = m_shares_ * n_shares_;
    for (uint64_t pass = 0; pass < kernel_.passes; ++pass) {
      for (uint64_t share = identity.block * takers + identity.sub_block % takers; share < shares * k_shares_;
           share += blocks_ * takers) {
        const auto [m_share, n_share] = place_of(share % shares);
        const auto m = static_cast<int64_t>(pass * shape_.m / kernel_.passes + m_share * kernel_.tiling.single_m);
        const auto n = static_cast<int64_t>(n_share * kernel_.tiling.single_n);
        const auto k = static_cast<int64_t>(share / shares * kernel_.tiling.single_k);
        matmul.single_m = std::min<int64_t>(kernel_.tiling.single_m, shape_.m - m);
        matmul.single_n = std::min<int64_t>(kernel_.tiling.single_n, shape_.n - n);
        matmul.single_k = std::min<int64_t>(kernel_.tiling.single_k, shape_.k - k);
        matmul.a = {a_.from(m, k), a_.transposed};
        matmul.b = {b_.from(k, n), b_.transposed};
        matmul.bias = kernel_.problem.has_bias && k == 0 ? bias_.from(0, n) : kernel::View{};
        kernel::matmul_all({"IterateAll", {}}, matmul, {c_.from(m, n), static_cast<uint8_t>(k_shares_ > 1 ? 1 : 0)},
                           false);
        if (kernel_.dequantises_on_vector_cores) dequantise(core, c_.from(m, n), matmul.single_m, matmul.single_n);
      }
    }
  }

  // Each vector core takes half of the rows, 32 at a time.
  void dequantise(machine::CoreKind core, const kernel::View& sums, uint64_t rows, uint64_t columns) const {
    using namespace AscendC;
    if (core == machine::CoreKind::kCube) return CrossCoreSetFlag<2, PIPE_FIX>(0);
    CrossCoreWaitFlag(0);
    constexpr uint16_t kRows = 32;
    const auto count = static_cast<uint32_t>(kRows * columns);
    const LocalTensor<int32_t> whole(TPosition::VECCALC, 0, count);
    const LocalTensor<float> values(TPosition::VECCALC, count * 4, count);
    const LocalTensor<float> scales(TPosition::VECCALC, count * 8, count);
    const LocalTensor<half> result(TPosition::VECCALC, count * 12, count);
    GlobalTensor<int32_t> global;
    for (uint64_t row = GetSubBlockIdx() * kRows; row < rows; row += uint64_t{2} * kRows) {
      global.SetGlobalBuffer(reinterpret_cast<int32_t*>(sums.address) + row * shape_.n);
      DataCopy(whole, global,
               {kRows, static_cast<uint16_t>(columns / 8), static_cast<uint16_t>((shape_.n - columns) / 8), 0});
      PipeBarrier<PIPE_ALL>();
      Cast(values, whole, RoundMode::CAST_RINT, count);
      for (int scale = 0; scale < 2; ++scale) Mul(values, values, scales, count);
      Cast(result, values, RoundMode::CAST_RINT, count);
      PipeBarrier<PIPE_ALL>();
      DataCopy(global.ReinterpretCast<half>(), result, count);
    }
  }

  const MatmulKernel& kernel_;
  decltype(tiling::MatmulProblem::shape) shape_;
  uint64_t m_shares_, n_shares_, k_shares_, blocks_;
  TimedLaunch launch_;
  Matrix a_, b_, c_, bias_;
  kernel::MatmulKind kind_;
};

}  // namespace belay::test
