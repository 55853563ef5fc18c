// What the pages of the high-level API forbid, each beside the nearest thing that they allow.
#include "support/faults.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr const char* kA2 = "Ascend910B1";
constexpr const char* k310P = "Ascend310P3";
constexpr const char* k310B = "Ascend310B1";
constexpr const char* k950 = "Ascend950PR_9599";

// Hands out tensors of ones, 8 KiB each.
struct Given {
  bool bad;
  Ub ub;
  template <typename T = float>
  LocalTensor<T> next() {
    return ub.filled<T>(8192 / sizeof(T), 1);
  }
  // The same tensor in the faulty kernel, and another in its twin.
  template <typename T>
  LocalTensor<T> over(const LocalTensor<T>& tensor) {
    return bad ? tensor : next<T>();
  }
};

void twins(const char* rule, const char* message, const char* right_soc, const char* faulty_soc,
           void (*kernel)(Given&)) {
  expect_fault(rule, message, right_soc, faulty_soc, [&](Device& device, bool bad) {
    return device.run([&] {
      Given given{bad};
      kernel(given);
    });
  });
}

#define ON(soc, rule, message, ...) ONLY_ON(soc, soc, rule, message, __VA_ARGS__)
#define ONLY_ON(soc, other, rule, message, ...)                           \
  twins(rule, message, soc, other, [](Given& g) {                         \
    [[maybe_unused]] const auto x = g.next(), y = g.next(), z = g.next(); \
    [[maybe_unused]] const auto h = g.next<half>();                       \
    __VA_ARGS__;                                                          \
  })

template <typename Tiling>
Tiling rows_of(uint32_t rows, uint32_t columns) {
  Tiling tiling;
  tiling.bLength = 1;
  tiling.sLength = rows;
  tiling.hLength = tiling.originalHLength = columns;
  return tiling;
}

template <typename T>
void softmax_block(Given& g, uint32_t rows, uint32_t columns) {
  const auto x = g.ub.filled<T>(rows * columns, 1);
  SoftMax<T, false, true>(x, x, SoftMaxTiling{}, {rows, columns, rows, columns});
}

constexpr SoftMaxShapeInfo kRows{8, 64, 8, 64};
constexpr SoftmaxConfig kPacked{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr SoftmaxConfig kConstant{true, 4, 64};
constexpr TanhConfig kExactTanh{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr SinConfig kWholeSine{SinAlgo::RADIAN_REDUCTION};
constexpr PowerConfig kExactPower{PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr CumSumConfig kSklansky{true, false, false, CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY};
constexpr LayerNormConfig kVariance{false, false, false, false};
constexpr WelfordFinalizeConfig kCorrected{true};
constexpr TopKConfig kRadix{TopKAlgo::RADIX_SELECT};
constexpr SortConfig kMerging{SortType::MERGE_SORT};
constexpr QuantizeConfig kByGroup{QuantizePolicy::PER_GROUP, false};
constexpr QuantizeConfig kByToken{QuantizePolicy::PER_TOKEN, false};
constexpr uint32_t kSquare[] = {8, 8};

// clang-format off
TEST(LibraryPages, OperandsThatMayNotShareMemory) {
  ON(kA2, "vector-overlap", "RmsNorm", RmsNorm<float>(y, y, g.over(y), 0, rows_of<RmsNormTiling>(2, 8)));
  ON(kA2, "vector-overlap", "LayerNorm", LayerNorm<float>(x, g.over(y), z, x, y, y, 0, rows_of<LayerNormTiling>(2, 8)));
  ON(kA2, "vector-overlap?", "LayerNorm", LayerNorm(g.over(x), y, z, x, g.next(), g.next(), 0.1F, LayerNormPara{2, 8, 8}, {}));
  ON(kA2, "vector-overlap?", "Normalize", Normalize(g.over(x), y, z, z, x, z, z, 0.1F, NormalizePara{2, 8, 8}));
  ON(kA2, "vector-overlap?", "DeepNorm", const auto tiling = rows_of<DeepNormTiling>(2, 8); const auto w = g.next();
     g.bad ? DeepNorm<float, false>(x, y, z, x, w, w, w, 1, 1, tiling) : DeepNorm<float, true>(x, y, z, x, w, w, w, 1, 1, tiling));
  ON(kA2, "vector-overlap?", "WelfordUpdate", WelfordUpdate(y, z, y, z, g.over(y), WelfordUpdateParam{1, 8, 8, 1}));
  ON(kA2, "vector-overlap?", "WelfordFinalize", WelfordFinalize(g.over(x), y, x, z, WelfordFinalizePara{1, 8, 1, 8, 0, 0, 1, 1}));
  ON(kA2, "vector-overlap?", "ReduceSum", ReduceSum<float, Pattern::Reduce::AR>(g.over(x), x, kSquare, true));
  ON(kA2, "vector-overlap?", "Mean", Mean(g.over(x), x, MeanParams{2, 8, 8}));
  ON(kA2, "vector-overlap?", "LogSoftMax", LogSoftMax(g.over(x), y, z, x, LogSoftMaxTiling{}, kRows));
  ON(k950, "vector-overlap?", "SinCos", SinCos(y, g.over(x), x, 8));
  ON(k950, "vector-overlap", "Sort", Sort(g.over(x), x, 32));
  ON(kA2, "vector-overlap", "TopK", TopK(g.over(x), g.next<int32_t>(), x, {}, {}, 4, {}, {1, 32, 32}));
  ON(kA2, "vector-overlap", "AscendAntiQuant", const auto q = g.over(h).ReinterpretCast<int8_t>()[4096]; AscendAntiQuant<int8_t, half, false>(h, q, half(1), 64));
  ON(kA2, "vector-overlap?", "AscendDequant", AscendDequant(x, g.over(x).ReinterpretCast<int32_t>(), y, DequantParams{2, 8, 8}));
}

TEST(LibraryPages, BasicBlocks) {
  ON(kA2, "library-contract?", "128 to 2047", softmax_block<half>(g, 8, g.bad ? 64 : 128));
  ON(k310P, "library-contract?", "64 to 2047", softmax_block<float>(g, 8, g.bad ? 2048 : 1984));
  ONLY_ON(k310B, k950, "library-contract?", "basic block", softmax_block<float>(g, 4, 64));
  ON(kA2, "library-contract?", "basic block", g.bad ? softmax_block<float>(g, 4, 64) : SoftMax<float, false, true, kConstant>(x, x, SoftMaxTiling{}, {4, 64, 4, 64}));
  ON(kA2, "library-contract?", "basic block", const auto rows = g.ub.filled<half>(16384, 1);
     RmsNorm<half, true>(rows, rows, h, 1, rows_of<RmsNormTiling>(8, g.bad ? 2048 : 64)));
}

TEST(LibraryPages, OptionsThatOnlySomeChipsHave) {
  ONLY_ON(k950, kA2, "unsupported-api", "algo", Tanh<float, false, kExactTanh>(y, x, 8));
  ONLY_ON(k950, kA2, "unsupported-api", "algo", Sin<float, false, kWholeSine>(y, x, 8));
  ONLY_ON(k950, kA2, "unsupported-api", "algo", CumSum<float, kSklansky>(y, z, x, {2, 8}));
  ONLY_ON(kA2, k310B, "unsupported-api", "isDataFormatNZ", SoftMax<float, false, false, true>(x, y, z, x, SoftMaxTiling{}, {16, 16, 16, 16}));
  ONLY_ON(kA2, k310P, "unsupported-api", "WITHOUT_BRC", SoftmaxFlashV2<float, false, false, false, false, kPacked>(x, y, z, x, y, y, z, SoftMaxTiling{}, kRows));
  ON(kA2, "beyond-cann?", "WITHOUT_BRC", g.bad ? SoftMax<float, false, false, false, kPacked>(x, y, z, x, SoftMaxTiling{}, kRows) : SoftMax<float>(x, y, z, x, SoftMaxTiling{}, kRows));
  ON(kA2, "library-contract", "it is NZ", g.bad ? AdjustSoftMaxRes<float, float, true, 1>(x, y, 0, 0, kRows) : AdjustSoftMaxRes<float, float, false, 1>(x, y, 0, 0, kRows));
  ONLY_ON(k950, kA2, "unsupported-api", "isOutputRstd", LayerNorm<float, float, false, kVariance>(g.next(), y, z, x, x, x, 0.1F, LayerNormPara{2, 8, 8}, {}));
  ONLY_ON(k950, kA2, "unsupported-api", "isCorrection", WelfordFinalize<false, kCorrected>(y, z, x, x, WelfordFinalizePara{1, 8, 1, 8, 0, 0, 1, 1, 1}));
  ONLY_ON(k950, kA2, "unsupported-api", "tailCount of 0", WelfordFinalize(y, z, x, x, WelfordFinalizePara{1, 8, 1, 4, 0, 4, 1, 1}));
  ONLY_ON(k950, kA2, "beyond-cann?", "srcInnerPad", ReduceMax<float, Pattern::Reduce::AR>(y, x, kSquare, false));
  ONLY_ON(k950, kA2, "unsupported-api", "TopKConfig", TopK<float, false, false, false, TopKMode::TOPK_NORMAL, kRadix>(y, g.next<int32_t>(), x, {}, {}, 4, {}, {1, 32, 32}));
  ONLY_ON(kA2, k310P, "unsupported-api", "2048 halves", TopK(g.next<half>(), g.next<int32_t>(), h, {}, {}, 4, {}, {1, 2080, 2080}));
  ONLY_ON(kA2, k310P, "unsupported-api", "srcShape[0]", const uint32_t shapes[] = {3, 8, 3, 1}; Broadcast<float, 2, 1>(y, x, shapes, shapes + 2));
  ON(kA2, "beyond-cann?", "rows of bytes", const uint32_t width = g.bad ? 16 : 32; const uint32_t shapes[] = {2, width, 1, width};
     Broadcast<int8_t, 2, 0>(g.next<int8_t>(), g.next<int8_t>(), shapes, shapes + 2));
}

TEST(LibraryPages, DtypesOfEachFormAndChip) {
  using Brain = bfloat16_t;
  ONLY_ON(kA2, k310P, "unsupported-dtype", "ReGlu", const auto b = g.next<Brain>(); ReGlu(g.next<Brain>(), b, b, 16));
  ON(k950, "unsupported-dtype", "algo", const auto b = g.next<Brain>(), out = g.next<Brain>(); g.bad ? Power(out, b, b, 16) : Power<Brain, false, kExactPower>(out, b, b, 16));
  ON(k950, "unsupported-dtype", "bfloat16", const auto b = g.next<Brain>(), out = g.next<Brain>();
     g.bad ? LayerNorm<Brain>(out, out[64], out[128], b, b, b, 1, rows_of<LayerNormTiling>(2, 16)) : LayerNorm(out, y, z, b, b, b, 0.1F, LayerNormPara{2, 16, 16}, {}));
  ON(k950, "unsupported-dtype", "MERGE_SORT", const auto i = g.next<int32_t>(); g.bad ? Sort<int32_t, false, kMerging>(g.next<int32_t>(), i, 32) : Sort<float, false, kMerging>(y, x, 32));
  ON(k950, "unsupported-dtype", "MERGE_SORT", const auto i = g.next<int32_t>(), out = g.next<int32_t>(), places = g.next<int32_t>();
     g.bad ? TopK(out, places, i, {}, {}, 4, {}, {1, 32, 32}) : TopK(y, places, x, {}, {}, 4, {}, {1, 32, 32}));
  ON(kA2, "unsupported-dtype", "scale of float32", const auto i = g.next<int32_t>();
     g.bad ? AscendDequant(h, i, x, DequantParams{1, 16, 16}) : AscendDequant(h, i, g.next<uint64_t>(), DequantParams{1, 16, 16}));
  ONLY_ON(kA2, k310P, "unsupported-dtype", "bfloat16", AscendDequant(g.next<Brain>(), g.next<int32_t>(), 2.0F, DequantParams{1, 16, 16}));
  ONLY_ON(kA2, k950, "unsupported-dtype", "int4", AscendAntiQuant<int4b_t, half, false>(g.ub.filled<half>(16384), g.next<int8_t>().ReinterpretCast<int4b_t>(), half(1), 64));
  ON(k950, "unsupported-dtype", "scale of float16", const auto q = g.next<int8_t>(); g.bad ? Quantize<kByToken>(q, x, h, 0, {2, 32}) : Quantize<kByToken>(q, x, y, 0, {2, 32}));
  ON(kA2, "library-contract?", "isReuseSource", const auto tiling = rows_of<LayerNormGradBetaTiling>(2, 16);
     g.bad ? LayerNormGradBeta<half, true>(g.next<half>(), g.next<half>(), h, h, tiling) : LayerNormGradBeta<float, true>(y, z, x, x, tiling));
}

TEST(LibraryPages, ShapesAndCounts) {
  ON(kA2, "library-contract?", "one size", auto shorter = x; shorter.SetSize(g.bad ? 8 : 2048); Fmod(z, shorter, y));
  ON(kA2, "library-contract?", "diffValue", Arange(x, 0, g.bad ? -1 : 0, 8));
  ON(kA2, "library-contract?", "count", Arange(x, 0, 1, g.bad ? 0 : 1));
  ON(kA2, "library-contract?", "rounded up", Sum(y, x, SumParams{2, 16, g.bad ? 8U : 9U}));
  ON(kA2, "library-contract?", "rounded up", TopK(y, g.next<int32_t>(), x, {}, {}, 4, {}, {1, 64, g.bad ? 32 : 33}));
  ON(kA2, "library-contract", "isHasfinish", const auto places = g.next<int32_t>(); const auto done = g.next<uint8_t>().ReinterpretCast<bool>();
     g.bad ? TopK<float, false, true, false, TopKMode::TOPK_NSMALL>(y, places, x, {}, done, 4, {}, {1, 32, 32}) : TopK<float, false, true>(y, places, x, {}, done, 4, {}, {1, 32, 32}));
  ON(k950, "library-contract?", "8 bytes", Sort<float, false, kMerging>(g.ub.filled<float>(g.bad ? 32 : 64), x, 32));
  ON(kA2, "library-contract?", "add up", WelfordFinalize(y, z, x, x, WelfordFinalizePara{1, 8, 1, g.bad ? 0U : 8U, 0, 0, 1, 1}));
  ON(kA2, "library-contract?", "multiple of 32 bytes", PadTiling tiling; tiling.srcHeight = g.bad ? 3 : 4; tiling.srcWidth = tiling.srcOriWidth = 6; Pad(y, x, PadParams(0, 2, 0), tiling));
  ON(kA2, "library-contract?", "rightPad", UnPadTiling tiling; tiling.srcHeight = 2; tiling.srcWidth = 8; UnPad(y, x, UnPadParams(0, !g.bad), tiling));
  ON(kA2, "library-contract?", "even number", DropOut(y, x, g.next<uint8_t>(), 0.5F, {2, g.bad ? 8U : 16U, 4}));
  ON(kA2, "library-contract", "rows of a multiple of 32", AscendQuant(g.next<int8_t>(), h, h, 0, g.bad ? 16 : 32, 64));
  ON(kA2, "library-contract?", "rows of a multiple of 32", AscendQuant(g.next<int8_t>(), h, 1.0F, 0.0F, g.bad ? 48 : 64));
  ON(k950, "library-contract", "groupSize", Quantize<kByGroup>(g.next<int8_t>(), x, y, 0, {2, 64, g.bad ? 16U : 32U}));
  ON(k950, "library-contract", "scalar scale", const auto q = g.next<int8_t>(); g.bad ? Quantize<kByToken>(q, x, 1.0F, 0, {2, 32}) : Quantize<kByToken>(q, x, y, 0, {2, 32}));
}
// clang-format on

#undef ONLY_ON
#undef ON

TEST(LibraryPages, DropOutMayChangeAPaddedMask) {
  for (const uint32_t mask_columns : {32, 64}) {
    on_core([&](Ub& ub) {
      const auto x = ub.filled<float>(64, 1);
      const auto mask = ub.filled<uint8_t>(128, 1);
      DropOut(x, x, mask, 0.5F, {2, 32, mask_columns});
      EXPECT_EQ(values_of(mask)[0] == 1, mask_columns == 32);
    });
  }
}

TEST(LibraryPages, TopKOfThe310PSortsThePaddingToo) {
  for (const auto& [soc, first] : {std::pair(kA2, 19.0F), std::pair(k310P, 31.0F)}) {
    on_core(
        [&](Ub& ub) {
          const auto best = ub.filled<float>(8);
          TopK(best, ub.filled<int32_t>(8), ub.with(counting<float>(32)), {}, {}, 1, {}, {1, 32, 20});
          EXPECT_EQ(values_of(best)[0], first);
        },
        soc);
  }
}

TEST(LibraryPages, AscendQuantOfThe950MayNameItsResultsType) {
  on_core(
      [](Ub& ub) {
        const auto q = ub.filled<int8_t>(32);
        AscendQuant<int8_t, half>(q, ub.filled<half>(32, 3), 2.0F, 1.0F);
        EXPECT_EQ(values_of(q), std::vector<int8_t>(32, 7));
      },
      k950);
}

}  // namespace
}  // namespace belay::test
