// The host's size functions against CANN's recorded answers, and the tiling functions.
#include <fmt/format.h>

#include <deque>
#include <functional>
#include <set>

#include "arch/soc.h"
#include "host/trace.h"
#include "support/reference.h"
#include "tiling/tiling_api.h"

namespace belay::test {
namespace {

using namespace AscendC;
using platform_ascendc::PlatformAscendC;

// One recorded call. Each parameter takes the next argument, unless it is the platform or a result.
struct Recorded {
  std::vector<std::string_view> arguments;
  const PlatformAscendC& platform;
  size_t next = 0;
  std::deque<uint32_t> results;

  std::vector<int64_t> numbers() {
    std::vector<int64_t> values;
    for (const std::string_view part : split(arguments.at(next++), 'x')) values.push_back(*parse_number<int64_t>(part));
    return values;
  }

  template <typename Parameter>
  std::conditional_t<std::is_same_v<Parameter, uint32_t&>, Parameter, std::decay_t<Parameter>> take() {
    using Type = std::decay_t<Parameter>;
    if constexpr (std::is_same_v<Parameter, uint32_t&>) {
      return results.emplace_back(UINT32_MAX);
    } else if constexpr (std::is_same_v<Type, PlatformAscendC>) {
      return platform;
    } else if constexpr (std::is_same_v<Type, ge::Shape>) {
      return ge::Shape(numbers());
    } else if constexpr (std::is_same_v<Type, SinConfig> || std::is_same_v<Type, CosConfig>) {
      return {static_cast<decltype(Type::algo)>(numbers()[0])};
    } else if constexpr (std::is_same_v<Type, SortConfig>) {
      const auto n = numbers();
      return {static_cast<SortType>(n[0]), n[1] != 0, n[2] != 0, n[3] != 0};
    } else if constexpr (std::is_same_v<Type, TopKConfig>) {
      const auto n = numbers();
      return {static_cast<TopKAlgo>(n[0]), static_cast<TopKOrder>(n[1]), n[2] != 0};
    } else if constexpr (std::is_same_v<Type, TransDataConfig>) {
      const auto names = split(arguments.at(next++), '>');
      const auto format = [](std::string_view name) {
        return name == "NCDHW"      ? DataFormat::NCDHW
               : name == "NDC1HWC0" ? DataFormat::NDC1HWC0
                                    : DataFormat::FRACTAL_Z_3D;
      };
      return {format(names[0]), format(names[1])};
    } else {
      return static_cast<Type>(numbers()[0]);
    }
  }
};

// Returns the function's own result as text.
using Caller = std::function<std::string(Recorded&)>;

template <typename Result, typename... Parameters>
struct Invocation {
  // Braces around these arguments fix the order in which they are taken.
  Invocation(Result (*function)(Parameters...), Parameters... arguments) {
    if constexpr (std::is_void_v<Result>) {
      function(arguments...);
    } else {
      returned = std::to_string(function(arguments...));
    }
  }
  std::string returned;
};

template <typename Result, typename... Parameters>
Caller caller_of(Result (*function)(Parameters...)) {
  return [function](Recorded& call) {
    return Invocation<Result, Parameters...>{function, call.take<Parameters>()...}.returned;
  };
}

// By name and overload.
std::map<std::string, Caller> all_functions() {
  using Shape = const ge::Shape&;
  using U = uint32_t;
  std::map<std::string, Caller> functions;
#define ONE(Name) functions[#Name "0"] = caller_of(Name);
#define OVERLOAD(Name, index, ...) functions[#Name #index] = caller_of(static_cast<__VA_ARGS__>(Name));
#define SIZE(Name, ...) ONE(Get##Name##MaxMinTmpSize)
#define BOTH(Name) SIZE(Name) ONE(Get##Name##TmpBufferFactorSize)
#define BOUNDS(Name) ONE(Get##Name##MaxTmpSize) ONE(Get##Name##MinTmpSize)
#define REDUCE(Name, fold) SIZE(Reduce##Name)
#define PLAIN(Name)                                                       \
  OVERLOAD(Get##Name##MaxMinTmpSize, 0, void (*)(Shape, U, bool, U&, U&)) \
  OVERLOAD(Get##Name##TmpBufferFactorSize, 0, void (*)(U, U&, U&))
#define CONFIGURED(Name)                                                                       \
  OVERLOAD(Get##Name##MaxMinTmpSize, 1, void (*)(const Name##Config&, Shape, U, bool, U&, U&)) \
  OVERLOAD(Get##Name##TmpBufferFactorSize, 1, void (*)(const Name##Config&, U, U&, U&))
  // clang-format off
  BELAY_PLAIN_SIZES(PLAIN) BELAY_PLATFORM_SIZES(BOTH) BELAY_REDUCTIONS(REDUCE) BOTH(Clamp) CONFIGURED(Sin) CONFIGURED(Cos)
  BOTH(SinCos) BOTH(Exp) BOTH(Power) BOTH(SwiGLU) BOTH(Mean) BOTH(AscendQuant) BOTH(Quantize) BOTH(AscendDequant)
  BOTH(Dequantize) BOTH(AscendAntiQuant) BOTH(AntiQuantize)
  SIZE(Sigmoid) SIZE(ReGlu) SIZE(Gelu) SIZE(DropOut) SIZE(Arange) SIZE(ArithProgression) SIZE(SoftMaxFlashV3)
  SIZE(LayerNormGrad) SIZE(LayerNormGradBeta) SIZE(Normalize) SIZE(RmsNorm) SIZE(DeepNorm) SIZE(BatchNorm)
  SIZE(GroupNorm) SIZE(WelfordUpdate) SIZE(WelfordFinalize) SIZE(Sum) SIZE(ReduceXorSum) SIZE(CumSum) SIZE(Sort)
  SIZE(BroadCast) SIZE(Pad) SIZE(UnPad) SIZE(Transpose) SIZE(ConfusionTranspose) SIZE(TransData)
  BOUNDS(Gelu) BOUNDS(DropOut) BOUNDS(SoftMax) BOUNDS(LogSoftMax) BOUNDS(SoftMaxFlash) BOUNDS(SoftMaxGrad)
  BOUNDS(SoftMaxFlashV2) BOUNDS(AscendAntiQuant)
  ONE(GetSiluTmpSize) ONE(GetSwishTmpSize) ONE(GetConcatTmpSize) ONE(GetSortTmpSize)
  OVERLOAD(GetLayerNormMaxMinTmpSize, 0, void (*)(Shape, U, bool, U&, U&))
  OVERLOAD(GetLayerNormMaxMinTmpSize, 1, void (*)(Shape, U, bool, bool, bool, U&, U&))
  OVERLOAD(GetTopKMaxMinTmpSize, 0, bool (*)(const PlatformAscendC&, int, int, bool, bool, TopKMode, bool, U, U&, U&))
  OVERLOAD(GetTopKMaxMinTmpSize, 1, bool (*)(int, int, int, bool, bool, TopKMode, bool, ge::DataType, const TopKConfig&, U&, U&))
  return functions;
  // clang-format on
}

void expect_recorded_answers(const std::vector<Row>& rows, const char* first, const char* second) {
  const auto functions = all_functions();
  size_t compared = 0;
  for (const auto& [arch, soc] : {std::pair("3510", "Ascend950PR_9599"), std::pair("2201", "Ascend910B1")}) {
    host::set_default_soc(soc);
    fe::PlatFormInfos info(**arch::find_soc(soc));
    const PlatformAscendC platform(&info);
    for (const Row& row : rows) {
      const std::string& name = row.at("function");
      // A result that CANN never wrote is no answer, unless the call also says that it failed.
      const bool is_nonsense = row.at(first) == "unset" && row.at("ret") != "0";
      if (name.starts_with("GetSelect") || row.at("error_logged") == "1" || is_nonsense ||
          row.at("npu_arch").find(arch) == std::string::npos)
        continue;
      Recorded call{{}, platform};
      for (const std::string_view argument : split(row.at("args"), ';'))
        call.arguments.push_back(argument.substr(argument.find('=') + 1));
      std::string answer = functions.at(name + row.at("overload"))(call);
      for (const uint32_t result : call.results) answer += result == UINT32_MAX ? " unset" : fmt::format(" {}", result);
      const std::string results = call.results.empty() ? "" : " " + row.at(first) + " " + row.at(second);
      EXPECT_EQ(answer, row.at("ret") + results) << name << " on " << arch << ": " << row.at("args");
      ++compared;
    }
  }
  EXPECT_GT(compared, rows.size() / 2);
  ::testing::Test::RecordProperty("compared", static_cast<int>(compared));
}

TEST(LibrarySizes, EqualTheVendorsOnEveryRecordedCall) {
  BELAY_ROWS_OR_SKIP(rows, "tmp_size.csv");
  expect_recorded_answers(rows, "max", "min");
}

TEST(LibrarySizes, FactorsEqualTheVendorsOnEveryRecordedCall) {
  BELAY_ROWS_OR_SKIP(rows, "tmp_factor.csv");
  expect_recorded_answers(rows, "live_nodes", "extra_buf");
}

TEST(LibrarySizes, NeverWrapToASmallSize) {
  EXPECT_EQ(GetSoftMaxMaxTmpSize(ge::Shape({1 << 20, 1 << 20}), 4, false), UINT32_MAX);
  EXPECT_EQ(GetGeluMaxTmpSize(ge::Shape({int64_t{1} << 40, int64_t{1} << 40, 16}), 2), UINT32_MAX);
}

std::vector<Finding> findings_of(const std::function<void()>& tiling_function) {
  std::vector<Finding> findings;
  host::Trace trace{[&](Finding finding) { findings.push_back(std::move(finding)); }};
  const host::TraceScope scope(trace);
  tiling_function();
  return findings;
}

TEST(LibrarySizes, NameAnUnknownDimensionOrAnImpossibleType) {
  for (const auto& findings : {findings_of([] {
                                 GetSoftMaxMinTmpSize(ge::Shape({-1, 64}), 4, false);
                               }),
                               findings_of([] {
                                 GetSoftMaxMinTmpSize(ge::Shape({8, 64}), 0, false);
                               })}) {
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings[0].rule, belay::rule::kLibraryContract);
  }
}

TEST(LibraryTilers, SplitSoftMaxIntoPassesThatCoverItsRows) {
  const ge::Shape shape({2, 25, 128});
  const uint32_t row_bytes = GetSoftMaxMinTmpSize(shape, 4, false);
  optiling::SoftMaxTiling tiling;
  SoftMaxTilingFunc(shape, 4, 20 * row_bytes, tiling);
  EXPECT_EQ(std::tuple(tiling.get_srcM(), tiling.get_splitM(), tiling.get_rangeM(), tiling.get_tailM()),
            std::tuple(50U, 16U, 3U, 2U));
  EXPECT_FALSE(IsBasicBlockInSoftMax(tiling, 4));
  SoftMaxTilingFunc(ge::Shape({48, 128}), 4, 20 * row_bytes, tiling);
  EXPECT_TRUE(IsBasicBlockInSoftMax(tiling, 4));
}

TEST(LibraryTilers, RefuseLessThanTheMinimum) {
  const ge::Shape shape({2, 8, 64});
  uint32_t most = 0;
  uint32_t least = 0;
  ASSERT_TRUE(GetRmsNormMaxMinTmpSize(shape, 4, most, least));
  optiling::RmsNormTiling tiling;
  EXPECT_TRUE(GetRmsNormTilingInfo(shape, shape, least, 4, tiling));
  EXPECT_EQ(tiling.get_loopRound(), 16U);
  EXPECT_EQ(findings_of([&] { EXPECT_FALSE(GetRmsNormTilingInfo(shape, shape, least - 1, 4, tiling)); }).size(), 1U);
}

}  // namespace
}  // namespace belay::test
