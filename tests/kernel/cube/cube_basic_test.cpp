// The cube's basic API, from global memory to global memory.
#include <bit>

#include "steps.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

template <typename T, typename Sum>
void expect_product(const char* soc) {
  Problem<T, Sum> problem(30, 40, 70, soc);
  const auto c = problem.device.template output<Sum>(30 * 40);
  EXPECT_EQ(problem.run([&] { Fixpipe(c, problem.sums(), problem.by_rows()); }), Rules{});
  EXPECT_EQ(values_of(c), problem.expected());
}

TEST(CubeBasic, MultipliesEachTypeAndIgnoresThePaddingOfFractals) {
  expect_product<half, float>("Ascend910B1");
  expect_product<bfloat16_t, float>("Ascend310B1");
  expect_product<float, float>("Ascend910B1");
  expect_product<int8_t, int32_t>("Ascend910B1");
}

TEST(CubeBasic, SaturatesItsSumsAndItsHalvesWhenAsked) {
  for (const bool saturates : {false, true}) {
    Problem<float, float> problem(16, 16, 8);
    problem.a = problem.b = problem.device.global(std::vector<float>(16 * 8, 1e30F));
    const auto sums = problem.device.output<float>(16 * 16);
    const auto halves = problem.device.output<half>(16 * 16);
    FixpipeParamsV220 narrowing = problem.by_rows();
    narrowing.quantPre = QuantMode_t::F322F16;
    EXPECT_EQ(
        on_cube(problem.device, {[&] { SetSaturationFlag<SaturationMode::FLOAT>(saturates); },
                                 [&] { problem.load_l1(); }, [&] { problem.load_a(); }, [&] { problem.load_b(); },
                                 [&] { problem.multiply(); }, [&] { Fixpipe(sums, problem.sums(), problem.by_rows()); },
                                 [&] { Fixpipe(halves, problem.sums(), narrowing); },
                                 [&] { SetSaturationFlag<SaturationMode::FLOAT>(false); }}),
        Rules{});
    EXPECT_THAT(values_of(sums), testing::Each(saturates ? std::numeric_limits<float>::max() : INFINITY));
    EXPECT_THAT(floats_of(halves), testing::Each(saturates ? 65504 : INFINITY));
  }
}

TEST(CubeBasic, The950KeepsTheLeftMatrixByColumns) {
  Problem<half, float> problem(32, 16, 48, "Ascend950PR_9599");
  const auto c = problem.device.output<float>(32 * 16);
  FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(16, 32, 32, 32);
  params.params.srcNzC0Stride = 1;
  EXPECT_EQ(on_cube(problem.device, {[&] { problem.load_l1(); },
                                     [&] {
                                       LoadData(whole<half>(TPosition::A2), whole<half>(TPosition::A1),
                                                LoadData2DParamsV2(0, 0, 2, 3, 2, 2, false, 0));
                                     },
                                     [&] { problem.load_b(); }, [&] { problem.multiply(); },
                                     [&] { Fixpipe<float, float, CFG_COLUMN_MAJOR>(c, problem.sums(), params); }}),
            Rules{});
  for (int i = 0; i < 32 * 16; ++i) ASSERT_EQ(values_of(c)[i % 16 * 32 + i / 16], problem.expected()[i]) << i;
}

// B is given as [k, n], one square wide.
template <typename T, typename Sum>
void expect_transposed_product() {
  constexpr int kSide = sizeof(T) == 1 ? 32 : 16;
  Problem<T, Sum> problem(16, kSide, kSide);
  std::vector<T> turned(kSide * kSide);
  for (int i = 0; i < kSide * kSide; ++i) turned[i % kSide * kSide + i / kSide] = problem.b_values[i];
  problem.b = problem.device.global(turned);
  const auto c = problem.device.template output<Sum>(16 * kSide);
  EXPECT_EQ(on_cube(problem.device,
                    {[&] { problem.load_l1(); }, [&] { problem.load_a(); },
                     [&] {
                       LoadDataWithTranspose(whole<T>(TPosition::B2), whole<T>(TPosition::B1, problem.kBAddress),
                                             LoadData2dTransposeParams(0, 1, 1, 0, 0));
                     },
                     [&] { problem.multiply(); }, [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
            Rules{});
  EXPECT_EQ(values_of(c), problem.expected());
}

TEST(CubeBasic, TransposesSquaresOfEachWidth) {
  expect_transposed_product<half, float>();
  expect_transposed_product<float, float>();
  expect_transposed_product<int8_t, int32_t>();
}

TEST(CubeBasic, OneRowIsReadAsAPlainVector) {
  Problem<half, float> problem(1, 16, 256);
  const auto c = problem.device.output<float>(16);
  EXPECT_EQ(
      on_cube(problem.device,
              {[&] { problem.load_l1(); },
               [&] { LoadData(whole<half>(TPosition::A2), problem.a, LoadData2DParams(0, 1, 0, 0, 0, false, 0)); },
               [&] { problem.load_b(); }, [&] { problem.multiply(); },
               [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
      Rules{});
  EXPECT_EQ(values_of(c), problem.expected());
}

TEST(CubeBasic, StartsFromAWidenedBiasAndThenAccumulates) {
  Problem<half, float> problem(16, 32, 16);
  const auto bias = problem.device.global(counting<half>(32));
  const auto c = problem.device.output<float>(16 * 32);
  const auto in_l1 = [] { return whole<half>(TPosition::C1, 65536); };
  EXPECT_EQ(
      on_cube(problem.device, {[&] { problem.load_l1(); }, [&] { problem.load_a(); }, [&] { problem.load_b(); },
                               [&] { DataCopy(in_l1(), bias, 32); },
                               [&] { DataCopy(whole<float>(TPosition::C2), in_l1(), DataCopyParams(1, 1, 0, 0)); },
                               [&] { problem.multiply(false, true); }, [&] { problem.multiply(false); },
                               [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
      Rules{});
  for (int i = 0; i < 16 * 32; ++i)
    ASSERT_EQ(values_of(c)[i], 2 * problem.expected()[i] + static_cast<float>(i % 32)) << i;
}

TEST(CubeBasic, UnfoldsAPaddedStridedDilatedImage) {
  // A 5 x 6 image of 32 channels under a 2 x 3 filter: strides 2 and 1, dilations 1 and 2, padding 1 at the left and
  // top.
  constexpr int kRows = 3 * 3;
  constexpr int kDepth = 32 * 6;
  Problem<half, float> problem(kRows, 16, kDepth);
  const auto image = small_integers<half>(2 * 30 * 16, 3, 3);
  for (int i = 0; i < kRows * kDepth; ++i) {
    const int tap = i % kDepth / 16 % 6;
    const int y = i / kDepth / 3 * 2 + tap / 3 - 1;
    const int x = i / kDepth % 3 + tap % 3 * 2 - 1;
    problem.a_values[i] = y < 0 || x < 0 ? half(7) : image[((i % kDepth / 96 * 5 + y) * 6 + x) * 16 + i % 16];
  }
  const auto in_global = problem.device.global(image);
  const auto c = problem.device.output<float>(kRows * 16);
  const LoadData3DParamsV2<half> params({1, 0, 1, 0}, 5, 6, 32, kDepth, kRows, 0, 0, 1, 2, 3, 2, 2, 1, false, false, 7);
  EXPECT_EQ(on_cube(problem.device,
                    {[&] { problem.load_l1(); }, [&] { DataCopy(whole<half>(TPosition::A1), in_global, 960); },
                     [&] { LoadData(whole<half>(TPosition::A2), whole<half>(TPosition::A1), params); },
                     [&] { problem.load_b(); }, [&] { problem.multiply(); },
                     [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
            Rules{});
  EXPECT_EQ(values_of(c), problem.expected());
}

TEST(CubeBasic, AnImageWrapsRoundAtTheBoundary) {
  Problem<half, float> problem(32, 16, 16);
  const auto c = problem.device.output<float>(32 * 16);
  const auto unfold = [] {
    SetLoadDataBoundary(1024);
    LoadData(whole<half>(TPosition::A2), whole<half>(TPosition::A1, 512),
             LoadData3DParamsV2<half>({0, 0, 0, 0}, 1, 32, 16, 16, 32, 0, 0, 1, 1, 1, 1, 1, 1, false, false, 0));
    SetLoadDataBoundary(0);
  };
  EXPECT_EQ(
      on_cube(problem.device, {[&] { problem.load_l1(); }, unfold, [&] { problem.load_b(); },
                               [&] { problem.multiply(); }, [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
      Rules{});
  std::vector<float> swapped = problem.expected();
  std::rotate(swapped.begin(), swapped.begin() + 256, swapped.end());
  EXPECT_EQ(values_of(c), swapped);
}

TEST(CubeBasic, FixpipeAppliesReluScaleAndOffsetAndMergesBytesIntoWideFractals) {
  Problem<int8_t, int32_t> problem(16, 48, 32);
  const auto c = problem.device.output<int8_t>(16 * 48);
  // The low mantissa bits of 2.0001 are dropped; the offset is -5, and the result signed.
  const uint64_t scale = std::bit_cast<uint32_t>(2.0001F) | uint64_t{512 - 5} << 37 | uint64_t{1} << 46;
  EXPECT_EQ(problem.run([&] {
    Fixpipe<int8_t, int32_t, CFG_NZ>(c, problem.sums(), FixpipeParamsV220(48, 16, 16, 16, true, REQ8, scale));
  }),
            Rules{});
  for (int i = 0; i < 16 * 48; ++i) {
    const int place = i % 48 < 32 ? i / 48 * 32 + i % 48 : 512 + i / 48 * 16 + i % 16;
    ASSERT_EQ(values_of(c)[place], std::min(127, 2 * std::max(0, problem.expected()[i]) - 5)) << i;
  }
}

TEST(CubeBasic, FixpipeTakesAScaleForEachColumn) {
  Problem<int8_t, int32_t> problem(16, 16, 32);
  std::vector<uint64_t> scales(16);
  for (int i = 0; i < 16; ++i) scales[i] = std::bit_cast<uint32_t>(0.25F * static_cast<float>(i));
  const auto in_global = problem.device.global(scales);
  const auto c = problem.device.output<half>(256);
  EXPECT_EQ(problem.run([&] {
    const auto in_l1 = whole<uint64_t>(TPosition::C1, 65536);
    DataCopy(in_l1, in_global, 16);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(c, problem.sums(), in_l1, FixpipeParamsV220(16, 16, 16, 16, false, VDEQF16));
  }),
            Rules{});
  for (int i = 0; i < 256; ++i) ASSERT_EQ(floats_of(c)[i], 0.25F * (i % 16) * problem.expected()[i]) << i;
}

TEST(CubeBasic, Hf32RoundsTheOperands) {
  for (const bool ties_away : {false, true}) {
    Problem<float, float> problem(16, 16, 1);
    problem.a = problem.device.global(std::vector<float>(16, 1 + 0x1p-12F));
    problem.b = problem.device.global(std::vector<float>(16, 1));
    const auto c = problem.device.output<float>(256);
    const auto rounded = [&] {
      SetHF32Mode(HF32Mode::ENABLE);
      SetHF32TransMode(ties_away);
      problem.multiply();
      SetHF32TransMode(false);
      SetHF32Mode(HF32Mode::DISABLE);
      PipeBarrier<PIPE_ALL>();
      Fixpipe(c, problem.sums(), problem.by_rows());
    };
    EXPECT_EQ(problem.run(rounded), Rules{});
    EXPECT_EQ(values_of(c)[0], ties_away ? 1 + 0x1p-11F : 1);
  }
}

TEST(CubeBasic, ASparseProductPicksTwoOfEveryFour) {
  Problem<int8_t, int32_t> problem(16, 16, 64);
  // Each pair of kept values stands at places 1 and 3.
  const std::vector<int8_t> kept = small_integers<int8_t>(16 * 32, 4, 3);
  for (int i = 0; i < 16 * 64; ++i) problem.b_values[i] = static_cast<int8_t>(i % 2 == 1 ? kept[i / 2] : 0);
  const auto dense = problem.device.global(kept);
  const auto index = problem.device.global(std::vector<uint8_t>(128, 0b10'01'10'01));
  const auto c = problem.device.output<int32_t>(256);
  const auto index_in_l1 = [] { return whole<uint8_t>(TPosition::B1, 65536); };
  EXPECT_EQ(on_cube(problem.device,
                    {[&] { to_l1(0, problem.a, 16, 64); }, [&] { to_l1(problem.kBAddress, dense, 16, 32); },
                     [&] { DataCopy(index_in_l1(), index, 128); }, [&] { problem.load_a(); },
                     [&] {
                       LoadDataWithSparse(whole<int8_t>(TPosition::B2), whole<int8_t>(TPosition::B1, problem.kBAddress),
                                          index_in_l1(), LoadData2DParams(0, 1, 0, 0, 0, false, 0));
                     },
                     [&] {
                       MmadWithSparse(problem.sums(), whole<int8_t>(TPosition::A2), whole<int8_t>(TPosition::B2),
                                      MmadParams(16, 16, 64, 0, false, true));
                     },
                     [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
            Rules{});
  EXPECT_EQ(values_of(c), problem.expected());
}

TEST(CubeBasic, EachMemoryHasItsOwnSize) {
  const auto reserve = [](const char* soc, uint32_t bytes) {
    Device device(soc);
    return on_cube(device, {[&] {
                     TPipe pipe;
                     TQue<TPosition::CO1, 1> results;
                     TQue<TPosition::A2, 1> left;
                     pipe.InitBuffer(left, 2, 32768);
                     pipe.InitBuffer(results, 2, bytes);
                   }});
  };
  EXPECT_EQ(reserve("Ascend910B1", 65536), Rules{});
  EXPECT_EQ(reserve("Ascend910B1", 65568), Rules{"ub-capacity?"});
  EXPECT_EQ(reserve("Ascend950PR_9599", 131072), Rules{});
}

TEST(CubeBasic, NamesWhatTheChipWouldRefuse) {
  const auto refusal = [](const std::function<void(Problem<half, float>&)>& fault) {
    Problem<half, float> problem(16, 16, 16);
    problem.run([&] { fault(problem); });
    return problem.device.findings.empty() ? "" : to_string(problem.device.findings[0]);
  };
  const LoadData2DParams one(0, 1, 0, 0, 0, false, 0);
  EXPECT_EQ(refusal([&](auto&) { LoadData(whole<half>(TPosition::A2)[256], whole<half>(TPosition::A1), one); }), "");
  EXPECT_THAT(refusal([&](auto&) { LoadData(whole<half>(TPosition::A2)[16], whole<half>(TPosition::A1), one); }),
              HasSubstr("[ub-misaligned]"));
  EXPECT_THAT(refusal([&](auto&) { LoadData(whole<half>(TPosition::A2)[16384], whole<half>(TPosition::A1), one); }),
              HasSubstr("[ub-out-of-bounds]"));
  EXPECT_THAT(refusal([&](auto&) { LoadData(whole<half>(TPosition::A1), whole<half>(TPosition::A2), one); }),
              HasSubstr("from L0A to L1"));
  EXPECT_THAT(refusal([](auto& problem) {
                Mmad(problem.sums(), whole<half>(TPosition::A1), whole<half>(TPosition::B2),
                     MmadParams(16, 16, 16, 0, false, true));
              }),
              HasSubstr("must be in L0A"));
  EXPECT_THAT(refusal([](auto& problem) { Fixpipe(problem.a, problem.sums(), problem.by_rows()); }),
              HasSubstr("cannot use NoQuant"));
}

TEST(CubeBasic, RefusesByNameWhatItWouldNotRead) {
  const auto l1 = whole<half>(TPosition::A1);
  const auto l0 = whole<half>(TPosition::A2);
  const auto sums = whole<float>(TPosition::CO1);
  const auto expect_refused = [](const std::string& name, auto params, auto field, auto call) {
    params.*field = 2;
    Device device("Ascend310P3");
    ASSERT_EQ(device.run([&] { call(params); }), Rules{"unsupported-api"}) << name;
    EXPECT_THAT(device.findings[0].message, HasSubstr(": " + name + " must"));
  };
#define EXPECT_REFUSED(Params, field, call) expect_refused(#field, Params{}, &Params::field, call)
  const auto multiply = [&](const MmadParams& params) { Mmad(sums, l0, whole<half>(TPosition::B2), params); };
  EXPECT_REFUSED(MmadParams, fmOffset, multiply);
  EXPECT_REFUSED(MmadParams, enSsparse, multiply);
  EXPECT_REFUSED(MmadParams, enWinogradA, multiply);
  EXPECT_REFUSED(MmadParams, enWinogradB, multiply);
  const auto load = [&](const auto& params) { LoadData(l0, l1, params); };
  EXPECT_REFUSED(LoadData3DParamsV2<half>, enSmallK, load);
  EXPECT_REFUSED(LoadData3DParamsV2Pro, enSmallK, load);
  const auto drain = [&](const DataCopyCO12DstParams& params) { DataCopy(l1, sums, params); };
  EXPECT_REFUSED(DataCopyCO12DstParams, clipReluPre, drain);
  EXPECT_REFUSED(DataCopyCO12DstParams, eltWiseOp, drain);
  EXPECT_REFUSED(DataCopyCO12DstParams, reluPre, drain);
  const auto drain_to_ub = [&](DataCopyEnhancedParams params) {
    params.blockMode = BlockMode::BLOCK_MODE_MATRIX;
    DataCopy(whole<float>(TPosition::CO2), sums, DataCopyParams{}, params);
  };
  EXPECT_REFUSED(DataCopyEnhancedParams, padMode, drain_to_ub);
  EXPECT_REFUSED(DataCopyEnhancedParams, padValue, drain_to_ub);
#undef EXPECT_REFUSED
}

}  // namespace
}  // namespace belay::test
