// What the 950's cube adds: narrow floats, scales, the paths to its vector cores, and the Tensor API.
#include <cmath>

#include "kernel/cube/steps.h"
#include "kernel/reg/function.h"
#include "lib/matmul_intf.h"
#include "tensor_api/tensor.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

constexpr int kM = 40;
constexpr int kN = 48;
constexpr int kK = 192;
constexpr int kScalesInRow = kK / 32;

// A [m, k] and B [n, k], with scales [m, k / 32] and [n, k / 32].
template <typename A, typename B>
struct Scaled {
  template <typename T>
  GlobalTensor<T> stored(const std::vector<float>& values) {
    constexpr DataType kType = kernel::data_type_of<T>();
    std::vector<uint8_t> bytes(size_bytes(kType, values.size()));
    for (size_t i = 0; i < values.size(); ++i)
      bytes[i * size_bits(kType) / 8] |= fp::encode_narrow(kType, values[i]) << i * size_bits(kType) % 8;
    return device.global(bytes).template ReinterpretCast<T>();
  }
  static std::vector<float> powers_of_two(size_t count, unsigned seed) {
    std::vector<float> values = small_integers<float>(count, seed, 2);
    for (float& value : values) value = std::exp2(value);
    return values;
  }
  std::vector<float> expected(bool has_scales) const {
    std::vector<float> sums(size_t{kM} * kN);
    for (int i = 0; i < kM * kN * kK; ++i) {
      const int left = i / kK / kN * kK + i % kK;
      const int right = i % (kN * kK);
      sums[i / kK] +=
          a_values[left] * b_values[right] * (has_scales ? a_factors[left / 32] * b_factors[right / 32] : 1);
    }
    return sums;
  }

  Device device{k950};
  std::vector<float> a_values = small_integers<float>(size_t{kM} * kK, 1, 1);
  std::vector<float> b_values = small_integers<float>(size_t{kN} * kK, 2, 1);
  std::vector<float> a_factors = powers_of_two(size_t{kM} * kScalesInRow, 3);
  std::vector<float> b_factors = powers_of_two(size_t{kN} * kScalesInRow, 4);
  GlobalTensor<A> a = stored<A>(a_values);
  GlobalTensor<B> b = stored<B>(b_values);
  GlobalTensor<fp8_e8m0_t> a_scales = stored<fp8_e8m0_t>(a_factors);
  GlobalTensor<fp8_e8m0_t> b_scales = stored<fp8_e8m0_t>(b_factors);
  GlobalTensor<float> c = device.fresh<float>(size_t{kM} * kN);
};

TCubeTiling small_blocks() {
  TCubeTiling tiling;
  tiling.M = tiling.singleCoreM = kM;
  tiling.N = tiling.singleCoreN = kN;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = kK;
  tiling.baseM = 16;
  tiling.baseN = 32;
  tiling.baseK = 64;
  tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
  tiling.stepKa = tiling.stepKb = tiling.dbL0A = tiling.dbL0B = 2;
  tiling.depthA1 = tiling.depthB1 = 4;
  return tiling;
}

template <typename A, typename B, bool HasScales>
void expect_matmul() {
  constexpr TPosition kGm = TPosition::GM;
  Scaled<A, B> problem;
  const TCubeTiling tiling = small_blocks();
  using C = MatmulType<kGm, CubeFormat::ND, float>;
  using Left = MatmulTypeWithScale<kGm, kGm, CubeFormat::ND, A>;
  using Right = MatmulTypeWithScale<kGm, kGm, CubeFormat::ND, B, true>;
  const Rules rules =
      on_cube(problem.device, {[&] {
                TPipe pipe;
                std::conditional_t<
                    HasScales,
                    MatmulImpl<Left, Right, C, C, CFG_MDL, MatmulCallBackFunc<>, Impl::Detail::MatmulWithScalePolicy>,
                    MatmulImpl<Left, Right, C, C, CFG_MDL>>
                    mm;
                mm.Init(&tiling);
                mm.SetTensorA(problem.a);
                mm.SetTensorB(problem.b, true);
                mm.SetTensorScaleA(problem.a_scales);
                mm.SetTensorScaleB(problem.b_scales);
                mm.IterateAll(problem.c);
                mm.End();
              }});
  ASSERT_EQ(rules, Rules{}) << to_string(problem.device.findings[0]);
  EXPECT_EQ(floats_of(problem.c), problem.expected(HasScales));
}

TEST(Cube950, MatmulTakesNarrowFloatsWithAndWithoutScales) {
  expect_matmul<fp8_e4m3fn_t, fp8_e5m2_t, false>();
  expect_matmul<hifloat8_t, hifloat8_t, false>();
  expect_matmul<fp8_e5m2_t, fp8_e4m3fn_t, true>();
  expect_matmul<fp4x2_e2m1_t, fp4x2_e1m2_t, true>();
}

template <typename T>
void load_with_scales(TPosition l0, uint32_t address, const GlobalTensor<T>& matrix,
                      const GlobalTensor<fp8_e8m0_t>& scales, int rows, uint8_t scale_rows) {
  constexpr uint8_t kPairs = kScalesInRow / 2;
  const auto in_l1 = whole<fp8_e8m0_t>(TPosition::A1, address + 16384);
  to_l1(address, matrix, rows, kK);
  DataCopy(in_l1.template ReinterpretCast<half>(), scales.ReinterpretCast<half>(),
           Dn2NzParams{1, kPairs, rows, 0, kPairs, kPairs, 1, 0});
  PipeBarrier<PIPE_ALL>();
  LoadData(whole<T>(l0), whole<T>(TPosition::A1, address), in_l1,
           LoadData2DParamsV2(0, 0, fractals(rows), kK / 32, fractals(rows), fractals(rows), false, 0),
           {0, 0, scale_rows, kPairs, kPairs, kPairs});
}

TEST(Cube950, MmadMxNeedsAllItsScales) {
  using T = fp8_e4m3fn_t;
  for (const auto& [scale_rows, depth, rules] :
       {std::tuple(3, kK, Rules{}), {2, kK, {"uninitialized-use"}}, {3, kK - 32, {"param-range"}}}) {
    Scaled<T, T> problem;
    const auto sums = whole<float>(TPosition::CO1);
    EXPECT_EQ(
        on_cube(problem.device,
                {[&, rows = scale_rows] { load_with_scales(TPosition::A2, 0, problem.a, problem.a_scales, kM, rows); },
                 [&] { load_with_scales(TPosition::B2, 65536, problem.b, problem.b_scales, kN, 3); },
                 [&, k = depth] {
                   MmadMx(sums, whole<T>(TPosition::A2), whole<T>(TPosition::B2),
                          MmadParams(kM, kN, k, 0, false, true));
                 },
                 [&] { Fixpipe(problem.c, sums, FixpipeParamsV220(kN, kM, 48, kN, false)); }}),
        rules);
    if (rules.empty()) {
      EXPECT_EQ(floats_of(problem.c), problem.expected(true));
    }
  }
}

template <typename Place, typename T>
auto matrix_in(uint64_t address, auto layout) {
  return Te::MakeTensor(Te::MakeMemPtr<Place, T>(address), layout);
}

template <typename Pattern, typename T>
auto matrix_of(const GlobalTensor<T>& tensor, int rows, int columns) {
  return Te::MakeTensor(Te::MakeMemPtr(const_cast<T*>(tensor.GetPhyAddr())),
                        Te::MakeFrameLayout<Pattern>(rows, columns));
}

TEST(Cube950, TheTensorApiChoosesItsMovesByLayout) {
  namespace at = Te::Location;
  using Te::MakeFrameLayout, Te::NZLayoutPtn, Te::ZNLayoutPtn;
  Problem<half, float> problem(kM, kN, 64, k950);
  const auto c = problem.device.fresh<float>(size_t{kM} * kN);
  const auto a1 = matrix_in<at::L1, half>(0, MakeFrameLayout<NZLayoutPtn, half>(kM, 64));
  const auto b1 = matrix_in<at::L1, half>(8192, MakeFrameLayout<NZLayoutPtn, half>(64, kN));
  const auto a2 = matrix_in<at::L0A, half>(0, MakeFrameLayout<NZLayoutPtn, half>(kM, 32));
  const auto b2 = matrix_in<at::L0B, half>(0, MakeFrameLayout<ZNLayoutPtn, half>(32, kN));
  const auto sums = matrix_in<at::L0C, float>(0, MakeFrameLayout<NZLayoutPtn>(kM, kN));
  const auto step = [&](int k) {
    Te::Copy(Te::MakeCopy(Te::CopyL12L0A{}), a2, a1.Slice(MakeCoord(0, k), MakeShape(kM, 32)));
    Te::Copy(Te::MakeCopy(Te::CopyL12L0B{}), b2, b1(k, 0));
    PipeBarrier<PIPE_ALL>();
    Te::Mmad(Te::MakeMmad(Te::MmadOperation{}).with({kM, kN, 32, 0, k == 0}), sums, a2, b2);
  };
  const Rules rules =
      on_cube(problem.device,
              {[&] { Te::Copy(Te::MakeCopy(Te::CopyGM2L1{}), a1, matrix_of<Te::NDExtLayoutPtn>(problem.a, kM, 64)); },
               [&] { Te::Copy(Te::MakeCopy(Te::CopyGM2L1{}), b1, matrix_of<Te::DNExtLayoutPtn>(problem.b, 64, kN)); },
               [&] { step(0); }, [&] { step(32); },
               [&] { Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{}), matrix_of<Te::NDLayoutPtn>(c, kM, kN), sums); }});
  ASSERT_EQ(rules, Rules{}) << to_string(problem.device.findings[0]);
  EXPECT_EQ(floats_of(c), problem.expected());
}

TEST(Cube950, TheTensorApiMeasuresLayouts) {
  constexpr auto layout = Te::MakeLayout(MakeShape(10, 20), MakeStride(1, 100));
  EXPECT_EQ(Te::Size(layout), 200);
  EXPECT_EQ(Te::Capacity(layout), 2000);
  EXPECT_EQ(Te::Cosize(layout), 1910);
  EXPECT_EQ(Te::Rank<0>(layout), 1U);
  EXPECT_EQ(Te::MakeLayout(MakeShape(3, MakeShape(4, 5)))(MakeCoord(2, MakeCoord(1, 3))), 48);
  constexpr auto fractal = Te::MakeFrameLayout<Te::ZNLayoutPtn, float>(20, 40);
  EXPECT_EQ(fractal(MakeCoord(9, 17)), 8 * 48 + 1 + 128 + 8);
  static_assert(std::is_same_v<Te::GetLayoutPattern<decltype(fractal)>, Te::ZNLayoutPtn>);
}

constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};

// The cube core gives each vector core half of C, twice. `fault` leaves out one step.
TEST(Cube950, ResultsReachTheVectorCoresInTheOrderOfTheirFlags) {
  enum Fault { kNone, kWrongPipe, kNoAnswer, kNoB };
  constexpr int kHalf = kM / 2 * kN;
  for (const auto& [given, rule] :
       {std::pair(kNone, ""), {kWrongPipe, "pipe-race"}, {kNoAnswer, "pipe-race"}, {kNoB, "uninitialized-use"}}) {
    const Fault fault = given;
    Problem<half, float> problem(kM, kN, 16, k950);
    Device& device = problem.device;
    const auto c = device.fresh<float>(4 * kHalf);
    const auto ub = [] { return LocalTensor<float>(TPosition::VECCALC, 0, kHalf); };
    device.launch.type = isa::KernelType::kMix1To2;
    device.cube_kernel = [&] {
      problem.load_l1();
      PipeBarrier<PIPE_ALL>();
      LoadData(whole<half>(TPosition::A2), whole<half>(TPosition::A1), LoadData2DParams(0, 3, 1, 0, 0, false, 0));
      if (fault != kNoB) problem.load_b();
      PipeBarrier<PIPE_ALL>();
      problem.multiply();
      PipeBarrier<PIPE_ALL>();
      FixpipeParamsArch3510<> params(kN, kM, 48, kN);
      params.dualDstCtl = 1;
      for (int round = 0; round < 2; ++round) {
        Fixpipe<float, float, kToUb>(ub(), problem.sums(), params);
        fault == kWrongPipe ? CrossCoreSetFlag<2, PIPE_M>(0) : CrossCoreSetFlag<2, PIPE_FIX>(0);
        if (fault != kNoAnswer) CrossCoreWaitFlag(1);
      }
    };
    Rules rules = device.run([&] {
      InitSocState();
      for (int round = 0; round < 2; ++round) {
        CrossCoreWaitFlag(0);
        DataCopy(c[(2 * round + GetSubBlockIdx()) * kHalf], ub(), kHalf);
        if (fault != kNoAnswer) CrossCoreSetFlag<2, PIPE_MTE3>(1);
      }
    });
    if (fault != kNone) {
      EXPECT_THAT(rules, testing::Contains(rule)) << fault;
      continue;
    }
    ASSERT_EQ(rules, Rules{}) << to_string(device.findings[0]);
    EXPECT_EQ(floats_of(c[2 * kHalf], 2 * kHalf), problem.expected());
  }
}

TEST(Cube950, AVectorCoreFillsL1AndGetsItBack) {
  for (const char* soc : {k950, "ascend910b"}) {
    Device device(soc);
    const auto x = device.global(counting<float>(64));
    const auto y = device.fresh<float>(64);
    const auto ub = [](uint32_t address) { return LocalTensor<float>(TPosition::VECCALC, address, 64); };
    device.launch.type = isa::KernelType::kMix1To2;
    device.cube_kernel = [&] {
      CrossCoreWaitFlag(0);
      DataCopyL1ToUB<float, 1>(ub(256), whole<float>(TPosition::A1), 64);
      CrossCoreSetFlag<2, PIPE_MTE1>(1);
    };
    const Rules rules = device.run([&] {
      InitSocState();
      if (GetSubBlockIdx() == 0) {
        DataCopy(ub(0), x, 64);
        PipeBarrier<PIPE_ALL>();
        DataCopy(whole<float>(TPosition::A1), ub(0), 64);
      }
      CrossCoreSetFlag<2, PIPE_MTE3>(0);
      CrossCoreWaitFlag(1);
      if (GetSubBlockIdx() == 1) DataCopy(y, ub(256), 64);
    });
    if (soc != k950) {
      EXPECT_THAT(device.findings.at(0).message, HasSubstr("has no direct path"));
      continue;
    }
    ASSERT_EQ(rules, Rules{}) << to_string(device.findings[0]);
    EXPECT_EQ(floats_of(y), counting<float>(64));
  }
}

}  // namespace
}  // namespace belay::test
