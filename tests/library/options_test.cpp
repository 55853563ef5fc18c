// Each option of the vector and high-level calls either takes effect, or is refused by its name.
#include "host/trace.h"
#include "library/bounds.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;

struct Tensors {
  Ub ub;
  LocalTensor<float> x = ub.filled<float>(4096, 1);
  LocalTensor<float> y = ub.filled<float>(4096, 2);
  LocalTensor<float> z = ub.filled<float>(4096);
  LocalTensor<float> a = ub.filled<float>(512, 1);
  LocalTensor<float> b = ub.filled<float>(512, 1);
  LocalTensor<uint8_t> bytes = ub.filled<uint8_t>(8192);

  LocalTensor<half> halves(const LocalTensor<float>& tensor) const { return tensor.ReinterpretCast<half>(); }
  LocalTensor<int8_t> quantized() const { return z.ReinterpretCast<int8_t>(); }
};

using Kernel = std::function<void(Tensors&)>;

// The findings, each as its rule and its message.
std::vector<std::string> findings_of(const Kernel& kernel, const char* soc = k950) {
  Device device(soc);
  const Rules rules = device.run([&] {
    Tensors tensors;
    kernel(tensors);
  });
  std::vector<std::string> findings;
  findings.reserve(rules.size());
  for (size_t i = 0; i < rules.size(); ++i) findings.push_back(rules[i] + ": " + device.findings[i].message);
  return findings;
}

auto is_refusal_of(const std::string& option) {
  return ElementsAre(testing::AllOf(testing::StartsWith("unsupported-api: "), HasSubstr(option)));
}

// `call` runs with the default parameters, and is refused once any reserved field has changed.
template <typename Params>
void expect_reserved(void (*call)(Tensors&, const Params&)) {
  const auto changing = [&](void (*change)(Params&)) {
    Params params;
    change(params);
    return findings_of([&](Tensors& t) { call(t, params); });
  };
  EXPECT_THAT(changing([](Params& /*p*/) {}), ElementsAre());
  EXPECT_THAT(changing([](Params& p) { p.blockNumber = 4; }), ElementsAre());
  EXPECT_THAT(changing([](Params& p) { p.repeatStrideMode = true; }), is_refusal_of("repeatStrideMode"));
  EXPECT_THAT(changing([](Params& p) { p.strideSizeMode = true; }), is_refusal_of("strideSizeMode"));
  if constexpr (std::is_same_v<Params, UnaryRepeatParams>) {
    EXPECT_THAT(changing([](Params& p) { p.halfBlock = true; }), is_refusal_of("halfBlock"));
  }
}

TEST(Options, ReservedFieldsOfTheRepeatFormsAreRefused) {
  using Unary = UnaryRepeatParams;
  using Binary = BinaryRepeatParams;
  expect_reserved<Unary>([](Tensors& t, const Unary& p) { Abs(t.z, t.x, 64, 1, p); });
  expect_reserved<Unary>([](Tensors& t, const Unary& p) { Adds(t.z, t.x, 1, 64, 1, p); });
  expect_reserved<Unary>([](Tensors& t, const Unary& p) { Subs(t.z, 1.0F, t.x, 64, 1, p); });
  expect_reserved<Unary>([](Tensors& t, const Unary& p) { Cast(t.halves(t.z), t.x, RoundMode::CAST_NONE, 64, 1, p); });
  expect_reserved<Unary>([](Tensors& t, const Unary& p) { Compares(t.bytes, t.x, 0, CMPMODE::LT, 64, 1, p); });
  expect_reserved<Binary>([](Tensors& t, const Binary& p) { Add(t.z, t.x, t.y, 64, 1, p); });
  expect_reserved<Binary>([](Tensors& t, const Binary& p) { Compare(t.x, t.y, CMPMODE::LT, 64, p); });
  expect_reserved<Binary>(
      [](Tensors& t, const Binary& p) { Select(t.z, t.bytes, t.x, t.y, SELMODE::VSEL_CMPMASK_SPR, 64, 1, p); });
  expect_reserved<Binary>([](Tensors& t, const Binary& p) { Select(t.z, t.bytes, t.x, 1, p); });
}

constexpr BinaryConfig kNoSide{2};
constexpr AtanConfig kAtanPolynomial{AtanAlgo::POLYNOMIAL_APPROXIMATION};
constexpr FmodConfig kCompensated{FmodAlgo::ITERATION_COMPENSATION};
constexpr FmodConfig kFewIterations{FmodAlgo::ITERATION_COMPENSATION, 2};
constexpr FmodConfig kUnusedIterations{FmodAlgo::NORMAL, 2};
constexpr LayerNormConfig kOnlyY{false, false, true};
constexpr NormalizeConfig kOnlyNormalized{ReducePattern::AR, -1, false, false, true};
constexpr NormalizeConfig kByColumns{ReducePattern::RA};
constexpr NormalizeConfig kTwoRows{ReducePattern::AR, 2};
constexpr SoftmaxConfig kPacked{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr AscendQuantConfig kUnequalCounts{64, 64, 32, 512};
constexpr AscendQuantConfig kMuchScratch{64, 0, 0, 16384};
constexpr uint32_t kTo[] = {4, 8};
constexpr uint32_t kFrom[] = {1, 8};
uint32_t constant_shape[] = {4, 8};

template <const NormalizeConfig& Config>
void normalize(Tensors& t, uint32_t rows = 8) {
  Normalize<float, float, false, Config>(t.z, t.z[1024], t.a, t.b, t.x, t.y, t.y, 1e-5F, {rows, 64, 64});
}

template <bool IsNz, const SoftmaxConfig& Config>
void flash_v3(Tensors& t) {
  SoftmaxFlashV3<half, float, false, false, false, IsNz, Config>(t.halves(t.z), t.a, t.a[64], t.a[128], t.halves(t.x),
                                                                 t.halves(t.b), t.y, t.y, t.y, {}, {8, 512, 8, 512});
}

template <int Rank, uint32_t* Shape = nullptr, bool IsPadded = false>
void broadcast(Tensors& t, bool is_padded = false) {
  BroadcastTiling tiling;
  GetBroadcastTilingInfo<float>(2, kTo, kFrom, is_padded, tiling);
  Broadcast<float, Rank, Shape, nullptr, IsPadded>(t.z, t.x, kTo, kFrom, &tiling);
}

#define KERNEL(t, ...) [](Tensors& t) { __VA_ARGS__; }

TEST(Options, ValuesThatBelayDoesNotFollowAreRefused) {
  const std::pair<const char*, Kernel> cases[] = {
      {"scalarTensorIndex", KERNEL(t, Subs<BinaryDefaultType, true, kNoSide>(t.z, t.x, t.y, 8))},
      {"transposeType", KERNEL(t, Transpose(t.z, t.x, t.bytes, {1, 2, 1, 8, TransposeType::TRANSPOSE_ND2ND_ONLY}))},
      {"POLYNOMIAL_APPROXIMATION", KERNEL(t, Atan<half, false, kAtanPolynomial>(t.halves(t.z), t.halves(t.x), 8))},
      {"ITERATION_COMPENSATION",
       KERNEL(t, Fmod<half, false, kCompensated>(t.halves(t.z), t.halves(t.x), t.halves(t.y), 8))},
      {"iterationNum", KERNEL(t, Fmod<float, false, kFewIterations>(t.z, t.x, t.y, 8))},
      {"isOnlyOutput",
       KERNEL(t, LayerNorm<float, float, false, kOnlyY>(t.z, t.a, t.b, t.x, t.y, t.y, 1e-5F, {8, 64, 64}, {}))},
      {"isOnlyOutput", KERNEL(t, normalize<kOnlyNormalized>(t))},
      {"reducePattern", KERNEL(t, normalize<kByColumns>(t))},
      {"aLength", KERNEL(t, normalize<kTwoRows>(t))},
      {"dataFormat", KERNEL(t, LayerNormGrad(t.z, t.z[2048], t.y, t.x, t.a, t.b, t.y, 1e-5F, {}, {DataFormat::NZ}))},
      {"reduceDim", KERNEL(t, Sum<float, 0>(t.z, t.x, {1, 8, 8}))},
      {"reduceDim", KERNEL(t, Mean<float, float, false, false, 0>(t.z, t.x, {1, 8, 8}))},
      {"isBasicBlock", KERNEL(t, Sum<float, -1, false, true>(t.z, t.x, {1, 8, 8}))},
      {"isBasicBlock", KERNEL(t, Mean<float, float, false, true>(t.z, t.x, {1, 8, 8}))},
      {"isDataFormatNZ", KERNEL(t, flash_v3<true, SOFTMAX_DEFAULT_CFG>(t))},
      {"mode", KERNEL(t, flash_v3<false, kPacked>(t))},
      {"offsetCount", KERNEL(t, AscendQuant(t.quantized(), t.x, t.a, t.b, 32, 64, 64))},
      {"offsetCount", KERNEL(t, AscendQuant<float, false, kUnequalCounts>(t.quantized(), t.x, t.a, t.b))},
      {"workLocalSize", KERNEL(t, AscendQuant<float, false, kMuchScratch>(t.quantized(), t.x, t.bytes, 1, 0))},
      {"offsetHeight", KERNEL(t, AscendAntiQuant<int8_t, half, false>(t.halves(t.x), t.quantized(), t.halves(t.a),
                                                                      t.halves(t.b), 512, {2, 32, 1, 32}))},
      {"leftPad", KERNEL(t, UnPad(t.z, t.x, {1, 1}, {2, 8}))},
      {"constRank", KERNEL(t, broadcast<3>(t))},
      {"constDstShape", KERNEL(t, broadcast<2, constant_shape>(t))},
      {"constSrcInnerPad", KERNEL(t, broadcast<2, nullptr, true>(t))},
      {"srcInnerPad", KERNEL(t, broadcast<2>(t, true))},
  };
  for (const auto& [option, kernel] : cases) EXPECT_THAT(findings_of(kernel), is_refusal_of(option)) << option;
}

TEST(Options, TheirNeighboursRun) {
  const Kernel cases[] = {
      KERNEL(t, Atan<float, false, kAtanPolynomial>(t.z, t.x, 8)),
      KERNEL(t, Fmod<float, false, kCompensated>(t.z, t.x, t.y, 8)),
      KERNEL(t, Fmod<float, false, kUnusedIterations>(t.z, t.x, t.y, 8)),
      KERNEL(t, normalize<kTwoRows>(t, 2)),
      KERNEL(t, flash_v3<false, SOFTMAX_DEFAULT_CFG>(t)),
      KERNEL(t, broadcast<2>(t)),
  };
  for (const Kernel& kernel : cases) EXPECT_THAT(findings_of(kernel), ElementsAre());
}

TEST(Options, ABasicBlockThatIsNoneIsAWarning) {
  using Call = void (*)(Tensors&, uint32_t);
  const Call calls[] = {
      [](Tensors& t, uint32_t rows) {
        RmsNorm<float, true>(t.z, t.x, t.y, 0, {1, rows, 64, 64});
      },
      [](Tensors& t, uint32_t rows) {
        DeepNorm<float, false, true>(t.z, t.a, t.b, t.x, t.x, t.y, t.y, 1, 1, {1, rows, 64, 64});
      },
      [](Tensors& t, uint32_t rows) {
        BatchNorm<float, false, true>(t.z, t.a, t.b, t.x, t.y, t.y, 1, {rows, 64});
      },
      [](Tensors& t, uint32_t rows) {
        SoftmaxGradFront<float, true>(t.z, t.y, t.x, {}, SoftMaxShapeInfo{rows, 64, rows, 64});
      },
  };
  for (const Call call : calls) {
    EXPECT_THAT(findings_of([&](Tensors& t) { call(t, 8); }, "Ascend910B1"), ElementsAre());
    EXPECT_THAT(findings_of([&](Tensors& t) { call(t, 7); }, "Ascend910B1"),
                ElementsAre(HasSubstr("is a basic block")));
  }
}

template <bool Reuses>
std::vector<std::pair<const char*, Kernel>> calls_that_may_reuse_x() {
  constexpr const char* kA2 = "Ascend910B1";
  return {
      {kA2,
       KERNEL(t, LayerNormGrad<float, Reuses>(t.z, t.z[2048], t.y, t.x, t.a, t.b, t.y, 1,
                                              {.bLength = 1, .sLength = 2, .hLength = 64, .originalHLength = 64}))},
      {kA2, KERNEL(t, LayerNormGradBeta<float, Reuses>(
                          t.a, t.b, t.y, t.x, {.bLength = 1, .sLength = 2, .hLength = 64, .originalHLength = 64}))},
      {kA2, KERNEL(t, WelfordUpdate<float, float, Reuses>(t.a, t.b, t.a, t.b, t.x, {1, 64, 64, 1}))},
      {k950, KERNEL(t, Sort<float, Reuses>(t.z, t.x, 64))},
      {k950, KERNEL(t, TopK<float, false, false, Reuses>(t.z, t.a.ReinterpretCast<int32_t>(), t.x, {}, {}, 2, {},
                                                         {1, 64, 64}))},
  };
}

bool keeps_x(const char* soc, const Kernel& kernel) {
  bool is_kept = false;
  const auto watched = [&](Tensors& t) {
    kernel(t);
    is_kept = values_of(t.x)[63] == 1;
  };
  EXPECT_THAT(findings_of(watched, soc), ElementsAre());
  return is_kept;
}

TEST(Options, ASourceIsOverwrittenOnlyWhereItsPageSaysThatItIsReused) {
  for (const auto& [soc, kernel] : calls_that_may_reuse_x<false>()) EXPECT_TRUE(keeps_x(soc, kernel));
  for (const auto& [soc, kernel] : calls_that_may_reuse_x<true>()) EXPECT_FALSE(keeps_x(soc, kernel));
  EXPECT_TRUE(keeps_x("Ascend910B1", KERNEL(t, Tanh<float, true>(t.z, t.x, 64))));
  EXPECT_TRUE(keeps_x("Ascend910B1", KERNEL(t, SoftMax<float, true>(t.z, t.x, {}, SoftMaxShapeInfo{1, 64, 1, 64}))));
  EXPECT_TRUE(keeps_x("Ascend310P3", calls_that_may_reuse_x<true>()[2].second));
}

constexpr AscendQuantConfig kFirst32{32, 0, 0, 512};
constexpr AscendQuantConfig kTwoRowsOf32{64, 32, 32, 512};

TEST(Options, TheConstantsOfAscendQuantTakeThePlaceOfItsCounts) {
  on_core([](Ub& ub) {
    const auto x = ub.filled<float>(128, 1);
    const auto z = ub.filled<int8_t>(128);
    AscendQuant<float, false, kFirst32>(z, x, 3, 0);
    EXPECT_THAT(values_of(z[31], 2), ElementsAre(3, 0));
    AscendQuant<float, false, kTwoRowsOf32>(z, x, ub.with(counting<float>(128)), ub.filled<float>(128));
    EXPECT_THAT(values_of(z[62], 3), ElementsAre(30, 31, 0));
  });
}

TEST(Options, TheHostsSizeFunctionsRefuseThemToo) {
  std::vector<std::string> messages;
  host::Trace trace{[&](const Finding& finding) { messages.push_back(finding.message); }};
  const host::TraceScope scope(trace);
  const ge::Shape shape({8, 64});
  uint32_t most = 0;
  uint32_t least = 0;
  GetLayerNormMaxMinTmpSize(shape, 4, false, true, false, most, least);
  GetNormalizeMaxMinTmpSize(shape, 4, 4, false, true, false, most, least);
  GetLayerNormMaxMinTmpSize(shape, 4, false, true, true, most, least);
  GetNormalizeMaxMinTmpSize(shape, 4, 4, false, false, true, most, least);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("isOnlyOutput"), HasSubstr("isComputeRstd"), HasSubstr("isOnlyOutput")));
}

}  // namespace
}  // namespace belay::test
